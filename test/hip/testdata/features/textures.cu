// Arrays, texture objects in every mode, and surfaces.
#include <math.h>
#include <vector>

#include "check.h"

template <class T> cudaArray_t array_of(const std::vector<T> &data, cudaExtent extent, unsigned flags = 0) {
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
    CALL(cudaMalloc3DArray(&array, &format, extent, flags));
    cudaMemcpy3DParms copy = {};
    copy.extent = make_cudaExtent(extent.width, extent.height ?: 1, extent.depth ?: 1);
    copy.srcPtr = make_cudaPitchedPtr((void *)data.data(), extent.width * sizeof(T), extent.width, copy.extent.height);
    copy.dstArray = array, copy.kind = cudaMemcpyHostToDevice;
    CALL(cudaMemcpy3D(&copy));
    return array;
}

cudaResourceDesc resource_of(cudaArray_t array) {
    cudaResourceDesc resource = {cudaResourceTypeArray};
    resource.res.array.array = array;
    return resource;
}

cudaTextureObject_t texture_of(cudaResourceDesc resource, cudaTextureAddressMode mode, cudaTextureFilterMode filter, bool normalised = false,
                               cudaTextureReadMode read = cudaReadModeElementType) {
    cudaTextureDesc sampler = {{mode, mode, mode}, filter, read};
    sampler.normalizedCoords = normalised, sampler.mipmapFilterMode = filter, sampler.maxMipmapLevelClamp = 8, sampler.borderColor[0] = -7;
    cudaTextureObject_t texture;
    CALL(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
    return texture;
}

__managed__ float got[64];

template <class F> __global__ void each(F f) { got[threadIdx.x] = f((int)threadIdx.x); }

template <class F, class G> void expect(int line, F on_device, G on_host) {
    each<<<1, 64>>>(on_device);
    CALL(cudaDeviceSynchronize());
    for (int i = 0; i < 64; i++) {
        if (fabsf(got[i] - on_host(i)) < 1e-4f) continue;
        fprintf(stderr, "line %d, thread %d: %g, not %g\n", line, i, got[i], (double)on_host(i));
        exit(1);
    }
}
#define EXPECT(on_device, on_host) expect(__LINE__, [=] __device__(int i) -> float { return on_device; }, [=](int i) -> float { return on_host; })

__global__ void shift(cudaSurfaceObject_t to, cudaSurfaceObject_t from) {
    int x = threadIdx.x, y = threadIdx.y;
    float sum = surf2Dread<float>(from, (x + 1) * 4, y, cudaBoundaryModeClamp) + surf2Dread<float>(from, x * 4, y - 1, cudaBoundaryModeZero);
    surf2Dwrite(sum, to, x * 4, y);
}

int main() {
    std::vector<float> ramp(8 * 8 * 6);
    for (size_t i = 0; i < ramp.size(); i++) ramp[i] = i;
    cudaResourceDesc plane = resource_of(array_of(ramp, {8, 8, 0}, cudaArraySurfaceLoadStore));

    for (auto mode : {cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder}) {
        auto t = texture_of(plane, mode, cudaFilterModePoint, true);
        auto column = [=](int x) {
            int folded = x & 15;
            return mode == cudaAddressModeWrap ? x & 7 : mode == cudaAddressModeMirror ? min(folded, 15 - folded) : min(max(x, 0), 7);
        };
        EXPECT(tex2D<float>(t, (i - 29.5f) / 8, 0.3f), mode == cudaAddressModeBorder && (i < 30 || i > 37) ? -7 : 16 + column(i - 30));
        CALL(cudaDestroyTextureObject(t));
    }
    auto smooth = texture_of(plane, cudaAddressModeClamp, cudaFilterModeLinear);
    EXPECT(tex2D<float>(smooth, 0.5f + i / 16.0f, 1.75f), 10 + i / 16.0f);
    EXPECT(tex2Dgather<float4>(smooth, 1 + i % 7, 2).x * 100 + tex2Dgather<float4>(smooth, 1 + i % 7, 2).z, (16 + i % 7) * 100 + 9 + i % 7);

    auto space = texture_of(resource_of(array_of(ramp, {8, 8, 6})), cudaAddressModeClamp, cudaFilterModeLinear);
    EXPECT(tex3D<float>(space, 1, 1, 0.5f + i / 16.0f), 4.5f + 4 * i);
    auto layers = texture_of(resource_of(array_of(ramp, {8, 8, 6}, cudaArrayLayered)), cudaAddressModeClamp, cudaFilterModePoint);
    EXPECT(tex2DLayered<float>(layers, 2, 3, i), min(i, 5) * 64 + 26);
    auto cube = texture_of(resource_of(array_of(ramp, {8, 8, 6}, cudaArrayCubemap)), cudaAddressModeClamp, cudaFilterModePoint, true);
    static const int faces[] = {16, 64 + 23, 128 + 61, 192 + 5, 256 + 21, 320 + 18};
    EXPECT(texCubemap<float>(cube, i % 6 == 0 ? 1 : i % 6 == 1 ? -1 : 0.3f, i % 6 == 2 ? 1 : i % 6 == 3 ? -1 : 0.3f, i % 6 == 4 ? 1 : i % 6 == 5 ? -1 : 0.9f),
           faces[i % 6]);

    std::vector<char4> bytes(64);
    for (int i = 0; i < 64; i++) bytes[i] = make_char4(i, -2 * i, 0, 0);
    cudaResourceDesc linear = {cudaResourceTypeLinear};
    linear.res.linear.desc = cudaCreateChannelDesc<char4>(), linear.res.linear.sizeInBytes = 60 * 4;
    CALL(cudaMalloc(&linear.res.linear.devPtr, 256));
    CALL(cudaMemcpy(linear.res.linear.devPtr, bytes.data(), 256, cudaMemcpyHostToDevice));
    auto raw = texture_of(linear, cudaAddressModeClamp, cudaFilterModePoint);
    auto scaled = texture_of(linear, cudaAddressModeClamp, cudaFilterModePoint, false, cudaReadModeNormalizedFloat);
    EXPECT(tex1Dfetch<char4>(raw, i).y, i < 60 ? -2 * i : 0);
    EXPECT(tex1Dfetch<float4>(scaled, i % 60).y, -2 * (i % 60) / 127.0f);

    cudaResourceDesc pyramid = {cudaResourceTypeMipmappedArray};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    CALL(cudaMallocMipmappedArray(&pyramid.res.mipmap.mipmap, &format, {8, 8, 0}, 4));
    for (int level = 0; level < 4; level++) {
        cudaArray_t array;
        std::vector<float> flat(64, 10.0f * level);
        CALL(cudaGetMipmappedArrayLevel(&array, pyramid.res.mipmap.mipmap, level));
        CALL(cudaMemcpy2DToArray(array, 0, 0, flat.data(), 32, 32 >> level, 8 >> level, cudaMemcpyHostToDevice));
    }
    auto mipmap = texture_of(pyramid, cudaAddressModeWrap, cudaFilterModeLinear, true);
    EXPECT(tex2DLod<float>(mipmap, 0.3f, 0.6f, i / 16.0f), fminf(10 * i / 16.0f, 30));
    EXPECT(tex2DGrad<float>(mipmap, 0.3f, 0.6f, make_float2((1 << i % 4) / 8.0f, 0), make_float2(0, 0.01f)), 10 * (i % 4));

    cudaResourceDesc target = resource_of(array_of(ramp, {8, 8, 0}, cudaArraySurfaceLoadStore));
    cudaSurfaceObject_t from, to;
    CALL(cudaCreateSurfaceObject(&from, &plane));
    CALL(cudaCreateSurfaceObject(&to, &target));
    shift<<<1, dim3(8, 8)>>>(to, from);
    float shifted[64];
    CALL(cudaMemcpy2DFromArray(shifted, 32, target.res.array.array, 0, 0, 32, 8, cudaMemcpyDeviceToHost));
    for (int i = 0; i < 64; i++) CHECK(shifted[i] == i + (i % 8 < 7) + max(i - 8, 0));
    CALL(cudaDestroySurfaceObject(from));
    CHECK(cudaDestroySurfaceObject(from) == cudaErrorInvalidValue);
    CALL(cudaFreeArray(target.res.array.array));
    CALL(cudaFreeMipmappedArray(pyramid.res.mipmap.mipmap));
}
