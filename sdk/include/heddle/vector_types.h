// float4 and its kin, their make_ functions, and dim3.
#pragma once

#include "qualifiers.h"

#define __HEDDLE_EACH_ELEMENT(F)                                                                    \
    F(char, signed char) F(uchar, unsigned char) F(short, short) F(ushort, unsigned short)          \
    F(int, int) F(uint, unsigned int) F(long, long) F(ulong, unsigned long) F(longlong, long long) \
    F(ulonglong, unsigned long long) F(float, float) F(double, double)

#if defined(__HEDDLE_HIP__) && defined(__cplusplus)
#include "vector_class.h"
#define __HEDDLE_VECTORS(name, T)          \
    typedef HIP_vector_type<T, 1> name##1; \
    typedef HIP_vector_type<T, 2> name##2; \
    typedef HIP_vector_type<T, 3> name##3; \
    typedef HIP_vector_type<T, 4> name##4;
#else
#ifdef __HEDDLE_HIP__
#define __HEDDLE_ALIGN4(T) __align__(4 * sizeof(T))
#else
#define __HEDDLE_ALIGN4(T) __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16)
#endif
#define __HEDDLE_VECTORS(name, T)                                        \
    typedef struct name##1 { T x; } name##1;                             \
    typedef struct __align__(2 * sizeof(T)) name##2 { T x, y; } name##2; \
    typedef struct name##3 { T x, y, z; } name##3;                       \
    typedef struct __HEDDLE_ALIGN4(T) name##4 { T x, y, z, w; } name##4;
#endif
__HEDDLE_EACH_ELEMENT(__HEDDLE_VECTORS)

#if defined(__cplusplus) && __cplusplus >= 201103L
#define __HEDDLE_MAKE(V, parameters, ...) \
    __HEDDLE_BOTH constexpr V make_##V parameters { return V{__VA_ARGS__}; }
#else
#define __HEDDLE_MAKE(V, parameters, ...) \
    __HEDDLE_BOTH V make_##V parameters { V v = {__VA_ARGS__}; return v; }
#endif
#define __HEDDLE_MAKERS(name, T)                     \
    __HEDDLE_MAKE(name##1, (T x), x)                 \
    __HEDDLE_MAKE(name##2, (T x, T y), x, y)         \
    __HEDDLE_MAKE(name##3, (T x, T y, T z), x, y, z) \
    __HEDDLE_MAKE(name##4, (T x, T y, T z, T w), x, y, z, w)
__HEDDLE_EACH_ELEMENT(__HEDDLE_MAKERS)

typedef struct dim3 {
    unsigned int x, y, z;
#if defined(__cplusplus) && __cplusplus >= 201103L
    __HEDDLE_BOTH constexpr dim3(unsigned int nx = 1, unsigned int ny = 1, unsigned int nz = 1) : x(nx), y(ny), z(nz) {}
    __HEDDLE_BOTH constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    __HEDDLE_BOTH constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;
