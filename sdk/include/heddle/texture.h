// Reading textures, and reading and writing surfaces, in device code.
#pragma once

#ifdef __HEDDLE__
#pragma clang system_header

#ifdef __HEDDLE_HIP__
#include <heddle/api/hip_types.h>
#else
#include <heddle/api/cuda_types.h>
#endif

namespace __heddle {
typedef unsigned texel __attribute__((ext_vector_type(4)));

__device__ texel fetch(const void *, unsigned channels, int x) __HEDDLE_BUILTIN("__hip_texture_fetch");
__device__ texel sample(const void *, unsigned dimensions, unsigned channels, float x, float y, float z, int layer) __HEDDLE_BUILTIN("__hip_texture_sample");
__device__ texel sample(const void *, unsigned dimensions, unsigned channels, float x, float y, float z, int layer, float level)
    __HEDDLE_BUILTIN("__hip_texture_sample_level");
__device__ float level_of(const void *, float, float, float, float, float, float) __HEDDLE_BUILTIN("__hip_texture_level_of");
__device__ texel gather(const void *, float x, float y, int channel) __HEDDLE_BUILTIN("__hip_texture_gather");
__device__ unsigned long surface_address(const void *, unsigned size, int x, int y, int z, int outside) __HEDDLE_BUILTIN("__hip_surface_address");

#ifdef __HEDDLE_HIP__
typedef hipTextureObject_t texture;
typedef hipSurfaceObject_t surface;
constexpr int usual_boundary = hipBoundaryModeZero;
#else
typedef cudaTextureObject_t texture;
typedef cudaSurfaceObject_t surface;
constexpr int usual_boundary = cudaBoundaryModeTrap;
#endif

// How a type is made of a texel's bits. It has no members for a type that a texture cannot give.
template <class T> struct channels;
template <class E> __HEDDLE_DEVICE E channel(unsigned bits) { return (E)bits; }
template <> __HEDDLE_DEVICE float channel<float>(unsigned bits) { return __builtin_bit_cast(float, bits); }

#define __HEDDLE_CHANNELS(T, n, made)                                \
    template <> struct channels<T> {                                 \
        static constexpr unsigned count = n;                         \
        static __HEDDLE_DEVICE T of(texel t) { return made; }        \
    };
#define __HEDDLE_TEXELS(E, V)                                                       \
    __HEDDLE_CHANNELS(E, 1, channel<E>(t.x))                                        \
    __HEDDLE_CHANNELS(V##1, 1, make_##V##1(channel<E>(t.x)))                        \
    __HEDDLE_CHANNELS(V##2, 2, make_##V##2(channel<E>(t.x), channel<E>(t.y)))       \
    __HEDDLE_CHANNELS(V##4, 4, make_##V##4(channel<E>(t.x), channel<E>(t.y), channel<E>(t.z), channel<E>(t.w)))
__HEDDLE_CHANNELS(char, 1, channel<char>(t.x))
__HEDDLE_TEXELS(signed char, char)
__HEDDLE_TEXELS(unsigned char, uchar)
__HEDDLE_TEXELS(short, short)
__HEDDLE_TEXELS(unsigned short, ushort)
__HEDDLE_TEXELS(int, int)
__HEDDLE_TEXELS(unsigned, uint)
__HEDDLE_TEXELS(float, float)
#undef __HEDDLE_TEXELS
#undef __HEDDLE_CHANNELS

// Each of these takes a level last, or none.
template <class T, class... Level> __HEDDLE_DEVICE T sampled(texture t, unsigned dimensions, float x, float y, float z, int layer, Level... level) {
    return channels<T>::of(sample((const void *)t, dimensions, channels<T>::count, x, y, z, layer, level...));
}

template <class T, class... Level> __HEDDLE_DEVICE T cube_sampled(texture t, float x, float y, float z, int layer, Level... level) {
    constexpr unsigned face_of_cube = 4;
    float ax = __builtin_fabsf(x), ay = __builtin_fabsf(y), az = __builtin_fabsf(z);
    int axis = ax > ay && ax > az ? 0 : ay > az ? 1 : 2;
    float major = axis == 0 ? x : axis == 1 ? y : z, length = __builtin_fabsf(major);
    float u = axis == 0 ? -z / major : axis == 1 ? x / length : x / major, v = axis == 1 ? z / major : -y / length;
    return sampled<T>(t, face_of_cube, (u + 1) / 2, (v + 1) / 2, 0, 6 * layer + 2 * axis + (major < 0), level...);
}

__HEDDLE_DEVICE float level_of(texture t, float2 a, float2 b) { return level_of((const void *)t, a.x, a.y, 0, b.x, b.y, 0); }
__HEDDLE_DEVICE float level_of(texture t, float4 a, float4 b) { return level_of((const void *)t, a.x, a.y, a.z, b.x, b.y, b.z); }
__HEDDLE_DEVICE float level_of(texture t, float a, float b) { return level_of((const void *)t, a, 0, 0, b, 0, 0); }

// A step of the direction moves a face's coordinates by about this much.
__HEDDLE_DEVICE float cube_level_of(texture t, float x, float y, float z, float4 a, float4 b) {
    float across = 2 * __builtin_fmaxf(__builtin_fabsf(x), __builtin_fmaxf(__builtin_fabsf(y), __builtin_fabsf(z)));
    return level_of(t, __builtin_sqrtf(a.x * a.x + a.y * a.y + a.z * a.z) / across, __builtin_sqrtf(b.x * b.x + b.y * b.y + b.z * b.z) / across);
}

template <class T> __HEDDLE_DEVICE T surface_read(surface s, int x, int y, int z, int outside) {
    T *at = (T *)surface_address((const void *)s, sizeof(T), x, y, z, outside);
    return at ? *at : T();
}

template <class T> __HEDDLE_DEVICE void surface_write(T value, surface s, int x, int y, int z, int outside) {
    if (T *at = (T *)surface_address((const void *)s, sizeof(T), x, y, z, outside)) *at = value;
}
} // namespace __heddle

#define __HEDDLE_LIST(...) __VA_ARGS__

// Each function gives its result back, or through a pointer.
#define __HEDDLE_TEXTURE(name, parameters, ...)                                                                                 \
    template <class T> __HEDDLE_DEVICE T name(__heddle::texture t, __HEDDLE_LIST parameters) { return __heddle::__VA_ARGS__; }  \
    template <class T> __HEDDLE_DEVICE void name(T *result, __heddle::texture t, __HEDDLE_LIST parameters) { *result = __heddle::__VA_ARGS__; }
#define __HEDDLE_SAMPLERS(name, parameters, Step, function, place, level_of_steps)                  \
    __HEDDLE_TEXTURE(name, parameters, function<T>(t, __HEDDLE_LIST place))                         \
    __HEDDLE_TEXTURE(name##Lod, (__HEDDLE_LIST parameters, float level), function<T>(t, __HEDDLE_LIST place, level)) \
    __HEDDLE_TEXTURE(name##Grad, (__HEDDLE_LIST parameters, Step dx, Step dy), function<T>(t, __HEDDLE_LIST place, __heddle::level_of_steps))

__HEDDLE_TEXTURE(tex1Dfetch, (int x), channels<T>::of(__heddle::fetch((const void *)t, __heddle::channels<T>::count, x)))
__HEDDLE_TEXTURE(tex2Dgather, (float x, float y, int channel = 0), channels<T>::of(__heddle::gather((const void *)t, x, y, channel)))
__HEDDLE_SAMPLERS(tex1D, (float x), float, sampled, (1, x, 0, 0, 0), level_of(t, dx, dy))
__HEDDLE_SAMPLERS(tex2D, (float x, float y), float2, sampled, (2, x, y, 0, 0), level_of(t, dx, dy))
__HEDDLE_SAMPLERS(tex3D, (float x, float y, float z), float4, sampled, (3, x, y, z, 0), level_of(t, dx, dy))
__HEDDLE_SAMPLERS(tex1DLayered, (float x, int layer), float, sampled, (1, x, 0, 0, layer), level_of(t, dx, dy))
__HEDDLE_SAMPLERS(tex2DLayered, (float x, float y, int layer), float2, sampled, (2, x, y, 0, layer), level_of(t, dx, dy))
__HEDDLE_SAMPLERS(texCubemap, (float x, float y, float z), float4, cube_sampled, (x, y, z, 0), cube_level_of(t, x, y, z, dx, dy))
__HEDDLE_SAMPLERS(texCubemapLayered, (float x, float y, float z, int layer), float4, cube_sampled, (x, y, z, layer), cube_level_of(t, x, y, z, dx, dy))

#define __HEDDLE_SURFACE(name, parameters, ...)                                                                                              \
    template <class T> __HEDDLE_DEVICE T name##read(__heddle::surface s, __HEDDLE_LIST parameters, int outside = __heddle::usual_boundary) { \
        return __heddle::surface_read<T>(s, __VA_ARGS__, outside);                                                                           \
    }                                                                                                                                        \
    template <class T>                                                                                                                       \
    __HEDDLE_DEVICE void name##read(T *result, __heddle::surface s, __HEDDLE_LIST parameters, int outside = __heddle::usual_boundary) {      \
        *result = __heddle::surface_read<T>(s, __VA_ARGS__, outside);                                                                        \
    }                                                                                                                                        \
    template <class T>                                                                                                                       \
    __HEDDLE_DEVICE void name##write(T value, __heddle::surface s, __HEDDLE_LIST parameters, int outside = __heddle::usual_boundary) {       \
        __heddle::surface_write(value, s, __VA_ARGS__, outside);                                                                             \
    }

__HEDDLE_SURFACE(surf1D, (int x), x, 0, 0)
__HEDDLE_SURFACE(surf2D, (int x, int y), x, y, 0)
__HEDDLE_SURFACE(surf3D, (int x, int y, int z), x, y, z)
__HEDDLE_SURFACE(surf1DLayered, (int x, int layer), x, 0, layer)
__HEDDLE_SURFACE(surf2DLayered, (int x, int y, int layer), x, y, layer)
__HEDDLE_SURFACE(surfCubemap, (int x, int y, int face), x, y, face)
__HEDDLE_SURFACE(surfCubemapLayered, (int x, int y, int layer_and_face), x, y, layer_and_face)

#undef __HEDDLE_SURFACE
#undef __HEDDLE_SAMPLERS
#undef __HEDDLE_TEXTURE
#undef __HEDDLE_LIST
#endif
