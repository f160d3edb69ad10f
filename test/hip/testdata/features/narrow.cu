// half and bfloat16, on the host and the device.
#include "expect.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

// Every number survives a trip through float, and what lies just above it rounds either way.
__host__ __device__ bool converts(unsigned short bits) {
    half h = __ushort_as_half(bits), next = __ushort_as_half(bits + 1);
    nv_bfloat16 b = __ushort_as_bfloat16(bits), next_b = __ushort_as_bfloat16(bits + 1);
    unsigned short even = bits + bits % 2;
    bool good = true;
    if ((bits & 0x7fff) < 0x7bff) {
        float middle = (float(h) + float(next)) / 2;
        good &= __half_as_ushort(float(h)) == bits && __half_as_ushort(middle) == even && __half_as_ushort(__float2half_rz(middle)) == bits;
        good &= __half_as_ushort(middle * (1 + 1e-12)) == bits + 1 && __half_as_ushort(__float2half_ru(middle)) == bits + (middle > 0);
    }
    if ((bits & 0x7fff) < 0x7f7f) {
        float middle = (double(float(b)) + float(next_b)) / 2;
        good &= __bfloat16_as_ushort(middle) == even && __bfloat16_as_ushort(middle * (1 + 1e-12)) == bits + 1;
        good &= __bfloat16_as_ushort(__float2bfloat16_rd(middle)) == bits + (middle < 0);
    }
    return good;
}

template <class H, class H2> __host__ __device__ bool computes(float one) {
    H a = 3 * one, b = -0.5, nan = H(0) / H(0);
    H2 v(a, b), w = __hfma2(v, v, __lowhigh2highlow(v));
    bool good = a * b + H(1) == b && a / b == H(-6) && __habs(b) < a && -b > H(0) && int(++a) == 4;
    good &= __low2float(w) == 8.5f && __high2float(w) == 3.25f && __hbgt2(w, v) && v + v - v == v && __hlt2_mask(v, -v) == 0xffff0000;
    good &= __hisnan(nan) && __hneu(nan, nan) && !__hne(nan, nan) && __hmax(nan, b) == b && __hisnan(__hmin_nan(nan, b));
    return good && __hadd_sat(a, b) == H(1) && __hfma_relu(a, b, b) == H(0) && __hisinf(b / H(0)) == -1;
}

__global__ void convert() { EXPECT(converts(blockIdx.x * blockDim.x + threadIdx.x)); }

__global__ void compute(half2 *sums, nv_bfloat162 *wide_sums) {
    EXPECT(computes<half, half2>(hide(1.f)) && computes<nv_bfloat16, nv_bfloat162>(hide(1.f)));
    half lane = threadIdx.x % 32;
    EXPECT(__shfl_xor_sync(~0u, lane, 1) == half(threadIdx.x % 32 ^ 1) && hsqrt(lane * lane) == lane && hexp2(half(hide(3))) == half(8));
    EXPECT(__half2int_rd(-lane / half(64)) == -(lane > half(0)) && __half2ushort_rn(-lane) == 0 && __int2half_rz(hide(70000)) == half(65504));
    EXPECT(float(__ll2bfloat16_ru(hide((1ll << 60) + 1))) == 0x1.02p60f);
    atomicAdd(sums, make_half2(1, 2));
    atomicAdd(&sums[1].y, half(1));
    atomicAdd(wide_sums, make_bfloat162(1, 2));
    atomicAdd(&wide_sums[1].y, nv_bfloat16(1));
}

int main() {
    for (int bits = 0; bits < 65536; bits++) CHECK(converts(bits));
    CHECK(computes<half, half2>(1) && computes<nv_bfloat16, nv_bfloat162>(1));
    half2 *sums = managed<half2>(2);
    nv_bfloat162 *wide_sums = managed<nv_bfloat162>(2);
    convert<<<256, 256>>>();
    compute<<<2, 64>>>(sums, wide_sums);
    finish();
    CHECK(sums[0] == make_half2(128, 256) && sums[1] == make_half2(0, 128));
    CHECK(wide_sums[0] == make_bfloat162(128, 256) && wide_sums[1] == make_bfloat162(0, 128));
}
