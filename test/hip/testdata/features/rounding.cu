// flags: -Xcompiler -frounding-math
// Arithmetic and conversions with a rounding mode, against the host's processor in that mode.
#include "expect.h"

#include <cfenv>
#include <limits>
#include <random>

constexpr int cases = 1 << 14, operations = 6;

#define IN_MODE(letter, fma, mode)                                                                                    \
    *out++ = __##letter##add_##mode(a, b), *out++ = __##letter##sub_##mode(a, b), *out++ = __##letter##mul_##mode(a, b), \
    *out++ = __##letter##div_##mode(a, b), *out++ = __##letter##sqrt_##mode(a), *out++ = fma##_##mode(a, b, c);
#define KERNEL(T, letter, fma)                                                                          \
    __global__ void compute(const T *in, T *out) {                                                      \
        int i = blockIdx.x * blockDim.x + threadIdx.x;                                                  \
        T a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];                                          \
        out += 4 * operations * i;                                                                      \
        IN_MODE(letter, fma, rn) IN_MODE(letter, fma, rz) IN_MODE(letter, fma, ru) IN_MODE(letter, fma, rd) \
    }
KERNEL(float, f, __fmaf)
KERNEL(double, d, __fma)

template <class T> void compare() {
    using limits = std::numeric_limits<T>;
    T *in = managed<T>(3 * cases), *out = managed<T>(4 * operations * cases);
    const T edges[] = {0, 1, 3, limits::max(), limits::min(), limits::denorm_min(), limits::infinity(), limits::epsilon()};
    std::mt19937_64 random;
    for (int i = 0; i < 3 * cases; i++) {
        unsigned long long bits = random();
        memcpy(&in[i], &bits, sizeof(T));
        int kind = random() % 8;
        if (kind < 2) in[i] = std::copysign(edges[random() % 8], in[i]);
        else if (kind < 5) in[i] = T((long long)bits) / T(1ull << random() % 64);
        else if (kind == 5 && i % 3 == 2) in[i] = -in[i - 1] * in[i - 2];
    }
    compute<<<cases / 128, 128>>>(in, out);
    finish();
    for (int i = 0; i < cases; i++)
        for (int mode : {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD}) {
            volatile T a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];
            fesetround(mode);
            volatile T wanted[] = {a + b, a - b, a * b, a / b, std::sqrt(T(a)), std::fma(T(a), T(b), T(c))};
            fesetround(FE_TONEAREST);
            for (int k = 0; k < operations; k++) {
                T want = wanted[k], got = *out++;
                if (memcmp(&got, &want, sizeof(T)) != 0 && !(got != got && want != want)) {
                    fprintf(stderr, "operation %d in mode %#x on %a, %a, %a: %a, not %a\n", k, mode, a, b, c, got, want);
                    exit(1);
                }
            }
        }
}

__global__ void convert() {
    float x = hide(-2.5f), near_one = hide(1 + 0x1p-12f);
    EXPECT(__float2int_rn(x) == -2 && __float2int_rz(x) == -2 && __float2int_ru(x) == -2 && __float2int_rd(x) == -3);
    EXPECT(__float2uint_rn(x) == 0 && __float2int_rz(x * 1e20f) == INT_MIN && __float2int_rn(sqrtf(x)) == 0 && __double2ull_ru(-x) == 3);
    EXPECT(__int2float_ru(hide(0x1000001)) == 0x1000002 && __uint2float_rz(hide(~0u)) == 0xffffff00 && __ll2double_rd(hide(LLONG_MAX)) < 0x1p63);
    EXPECT(__double2float_ru(hide(1e-60)) == 0x1p-149f && __double2float_rz(hide(1e60)) == 0x1.fffffep127f);
    EXPECT(__fmul_rn(near_one, near_one) - 1 == 0x1p-11f && __frcp_rd(hide(3.f)) < __frcp_ru(hide(3.f)) && __frsqrt_rn(hide(4.f)) == 0.5f);
    EXPECT(__float_as_uint(x) == 0xc0200000 && __hiloint2double(__double2hiint(hide(0.1)), __double2loint(hide(0.1))) == 0.1);
}

int main() {
    compare<float>();
    compare<double>();
    convert<<<1, 1>>>();
    finish();
}
