// The mathematical functions that HIP and CUDA add to C's.
#pragma once

#include "libm.h"

__HEDDLE_SPECIAL(erfinv) __HEDDLE_SPECIAL(erfcinv) __HEDDLE_SPECIAL(erfcx) __HEDDLE_SPECIAL(normcdf) __HEDDLE_SPECIAL(normcdfinv)
__HEDDLE_SPECIAL(cyl_bessel_i0) __HEDDLE_SPECIAL(cyl_bessel_i1) __HEDDLE_SPECIAL(rcbrt)

namespace __heddle {
// The length of a vector, or its reciprocal. A power of two scales the elements, so that no square overflows.
template <bool reciprocal, class T> __HEDDLE_DEVICE T length(int count, const T *x) {
    T largest = 0, sum = 0;
    for (int i = 0; i < count; i++) largest = fmax(largest, fabs(x[i]));
    T step = sizeof(T) == 4 ? T(0x1p90) : T(0x1p600), limit = sizeof(T) == 4 ? T(0x1p50) : T(0x1p400);
    T scale = largest > limit ? 1 / step : largest < 1 / limit ? step : 1;
    for (int i = 0; i < count; i++) sum = fma(x[i] * scale, x[i] * scale, sum);
    if (__builtin_isinf(largest)) sum = largest;
    return reciprocal ? rsqrt(sum) * scale : sqrt(sum) * (1 / scale);
}
}

#define __HEDDLE_NORMS(T, f)                                                                                             \
    __HEDDLE_DEVICE T rhypot##f(T a, T b) { T x[] = {a, b}; return __heddle::length<true>(2, x); }                       \
    __HEDDLE_DEVICE T norm3d##f(T a, T b, T c) { T x[] = {a, b, c}; return __heddle::length<false>(3, x); }              \
    __HEDDLE_DEVICE T rnorm3d##f(T a, T b, T c) { T x[] = {a, b, c}; return __heddle::length<true>(3, x); }              \
    __HEDDLE_DEVICE T norm4d##f(T a, T b, T c, T d) { T x[] = {a, b, c, d}; return __heddle::length<false>(4, x); }      \
    __HEDDLE_DEVICE T rnorm4d##f(T a, T b, T c, T d) { T x[] = {a, b, c, d}; return __heddle::length<true>(4, x); }      \
    __HEDDLE_DEVICE T norm##f(int count, const T *x) { return __heddle::length<false>(count, x); }                       \
    __HEDDLE_DEVICE T rnorm##f(int count, const T *x) { return __heddle::length<true>(count, x); }
__HEDDLE_NORMS(float, f)
__HEDDLE_NORMS(double, )

__HEDDLE_DEVICE float fdividef(float x, float y) { return x / y; }
__HEDDLE_DEVICE double fdivide(double x, double y) { return x / y; }

__HEDDLE_DEVICE int __isnanf(float x) { return __builtin_isnan(x); }
__HEDDLE_DEVICE int __isnan(double x) { return __builtin_isnan(x); }
__HEDDLE_DEVICE int __isinff(float x) { return __builtin_isinf(x); }
__HEDDLE_DEVICE int __isinf(double x) { return __builtin_isinf(x); }
__HEDDLE_DEVICE int __finitef(float x) { return __builtin_isfinite(x); }
__HEDDLE_DEVICE int __finite(double x) { return __builtin_isfinite(x); }
__HEDDLE_DEVICE int __signbitf(float x) { return __builtin_signbit(x); }
__HEDDLE_DEVICE int __signbit(double x) { return __builtin_signbit(x); }

// The templates serve the host and mixed types, and yield to any min or max of the program's own.
// Each side has its own: only then does clang pass over the other side's better matches.
#define __HEDDLE_MIXED_EXTREME(side, name, op)                                                               \
    template <class A, class B, __heddle::if_arithmetic<int, A, B> = 0> side auto name(A a, B b) -> decltype(a + b) { \
        decltype(a + b) x = a, y = b;                                                                        \
        return y op x || x != x ? y : x;                                                                     \
    }
#define __HEDDLE_INTEGER_EXTREME(name, T, builtin) __HEDDLE_DEVICE T name(T a, T b) { return __builtin_elementwise_##builtin(a, b); }
#define __HEDDLE_EXTREME(name, op)                                                                                  \
    __HEDDLE_INTEGER_EXTREME(name, int, name) __HEDDLE_INTEGER_EXTREME(name, unsigned, name)                        \
    __HEDDLE_INTEGER_EXTREME(name, long, name) __HEDDLE_INTEGER_EXTREME(name, unsigned long, name)                  \
    __HEDDLE_INTEGER_EXTREME(name, long long, name) __HEDDLE_INTEGER_EXTREME(name, unsigned long long, name)        \
    __HEDDLE_PURE float name(float, float) __HEDDLE_BUILTIN("_Z4f" #name "ff");                                     \
    __HEDDLE_PURE double name(double, double) __HEDDLE_BUILTIN("_Z4f" #name "dd");                                  \
    __HEDDLE_MIXED_EXTREME(__HEDDLE_DEVICE, name, op) __HEDDLE_MIXED_EXTREME(inline, name, op)                      \
    template <class = void> __HEDDLE_BOTH unsigned u##name(unsigned a, unsigned b) { return b op a ? b : a; }       \
    template <class = void> __HEDDLE_BOTH long long ll##name(long long a, long long b) { return b op a ? b : a; }   \
    template <class = void> __HEDDLE_BOTH unsigned long long ull##name(unsigned long long a, unsigned long long b) { return b op a ? b : a; }
__HEDDLE_EXTREME(min, <)
__HEDDLE_EXTREME(max, >)

#if !defined(__HEDDLE_HIP__) && !defined(__HEDDLE_RTC__)
// CUDA has these on the host too. As templates they yield to a C library's or a program's own.
#define __HEDDLE_ON_HOST(name, value)                                                    \
    template <class = void> inline double name(double x) { return double(value); }       \
    template <class = void> inline float name##f(float x) { return float(name(double(x))); }
__HEDDLE_ON_HOST(rsqrt, 1 / __builtin_sqrtl(x))
__HEDDLE_ON_HOST(rcbrt, 1 / __builtin_cbrtl(x))
__HEDDLE_ON_HOST(normcdf, __builtin_erfcl(-x / __builtin_sqrtl(2)) / 2)
__HEDDLE_ON_HOST(sinpi, x == __builtin_floor(x) ? 0 * x : __builtin_sinl(__builtin_remainder(x, 2) * __builtin_acosl(-1)))
__HEDDLE_ON_HOST(cospi, sinpi(0.5 - __builtin_fabs(__builtin_remainder(x, 2))))
#endif
