// C's mathematical functions for device code, with C++'s overloads.
#pragma once

#include "qualifiers.h"
#include "traits.h"

#define __HEDDLE_PURE __device__ __attribute__((const, nothrow))

// Declares name for double and float, and namef.
#define __HEDDLE_REAL(Result, name, parameters, for_float, for_double)                   \
    __HEDDLE_PURE Result(double) name parameters(double) __HEDDLE_BUILTIN(for_double);   \
    __HEDDLE_PURE Result(float) name parameters(float) __HEDDLE_BUILTIN(for_float);      \
    __HEDDLE_PURE Result(float) name##f parameters(float) __HEDDLE_BUILTIN(for_float);
#define __HEDDLE_SAME(T) T
#define __HEDDLE_INT(T) int
#define __HEDDLE_ONE(T) (T)
#define __HEDDLE_TWO(T) (T, T)
#define __HEDDLE_THREE(T) (T, T, T)
#define __HEDDLE_AND_INT(T) (T, int)

// Integers and mixed arguments become double.
#define __HEDDLE_PROMOTE1(Result, name) \
    template <class A> __HEDDLE_DEVICE __heddle::if_arithmetic<Result, A> name(A a) { return name(double(a)); }
#define __HEDDLE_PROMOTE2(name) \
    template <class A, class B> __HEDDLE_DEVICE __heddle::if_arithmetic<double, A, B> name(A a, B b) { return name(double(a), double(b)); }

// The number is the name's length, with which OpenCL C's symbol starts.
#define __HEDDLE_UNARY_AS(name, for_float, for_double) \
    __HEDDLE_REAL(__HEDDLE_SAME, name, __HEDDLE_ONE, for_float, for_double) __HEDDLE_PROMOTE1(double, name)
#define __HEDDLE_MATH1(n, name) __HEDDLE_UNARY_AS(name, "_Z" #n #name "f", "_Z" #n #name "d")
#define __HEDDLE_MATH2(n, name) \
    __HEDDLE_REAL(__HEDDLE_SAME, name, __HEDDLE_TWO, "_Z" #n #name "ff", "_Z" #n #name "dd") __HEDDLE_PROMOTE2(name)
#define __HEDDLE_SPECIAL(name) __HEDDLE_UNARY_AS(name, "__hip_" #name "f", "__hip_" #name)

#ifdef __HEDDLE_FAST_MATH__
#define __HEDDLE_FAST1(n, native, name) __HEDDLE_UNARY_AS(name, "_Z" #native "native_" #name "f", "_Z" #n #name "d")
#ifdef __HEDDLE_HIP__
#define __HEDDLE_POWF "_Z13__relaxed_powff"
#else
#define __HEDDLE_POWF "_Z11native_powrff"
#endif
#else
#define __HEDDLE_FAST1(n, native, name) __HEDDLE_MATH1(n, name)
#define __HEDDLE_POWF "_Z3powff"
#endif

__HEDDLE_FAST1(3, 10, sin) __HEDDLE_FAST1(3, 10, cos) __HEDDLE_FAST1(3, 10, tan)
__HEDDLE_FAST1(3, 10, exp) __HEDDLE_FAST1(4, 11, exp2) __HEDDLE_FAST1(5, 12, exp10)
__HEDDLE_FAST1(3, 10, log) __HEDDLE_FAST1(4, 11, log2) __HEDDLE_FAST1(5, 12, log10)
__HEDDLE_FAST1(4, 11, sqrt) __HEDDLE_FAST1(5, 12, rsqrt)
__HEDDLE_MATH1(4, acos) __HEDDLE_MATH1(5, acosh) __HEDDLE_MATH1(4, asin) __HEDDLE_MATH1(5, asinh)
__HEDDLE_MATH1(4, atan) __HEDDLE_MATH1(5, atanh) __HEDDLE_MATH1(4, cbrt) __HEDDLE_MATH1(4, ceil)
__HEDDLE_MATH1(4, cosh) __HEDDLE_MATH1(5, cospi) __HEDDLE_MATH1(3, erf) __HEDDLE_MATH1(4, erfc)
__HEDDLE_MATH1(5, expm1) __HEDDLE_MATH1(4, fabs) __HEDDLE_MATH1(5, floor) __HEDDLE_MATH1(6, lgamma)
__HEDDLE_MATH1(5, log1p) __HEDDLE_MATH1(4, logb) __HEDDLE_MATH1(4, rint) __HEDDLE_MATH1(5, round)
__HEDDLE_MATH1(4, sinh) __HEDDLE_MATH1(5, sinpi) __HEDDLE_MATH1(4, tanh) __HEDDLE_MATH1(6, tgamma)
__HEDDLE_MATH1(5, trunc) __HEDDLE_UNARY_AS(nearbyint, "_Z4rintf", "_Z4rintd")
__HEDDLE_MATH2(5, atan2) __HEDDLE_MATH2(8, copysign) __HEDDLE_MATH2(4, fdim) __HEDDLE_MATH2(4, fmax)
__HEDDLE_MATH2(4, fmin) __HEDDLE_MATH2(4, fmod) __HEDDLE_MATH2(5, hypot) __HEDDLE_MATH2(9, nextafter)
__HEDDLE_MATH2(9, remainder)
__HEDDLE_REAL(__HEDDLE_SAME, pow, __HEDDLE_TWO, __HEDDLE_POWF, "_Z3powdd") __HEDDLE_PROMOTE2(pow)
__HEDDLE_REAL(__HEDDLE_SAME, powi, __HEDDLE_AND_INT, "__hip_powif", "__hip_powi")
__HEDDLE_REAL(__HEDDLE_SAME, fma, __HEDDLE_THREE, "_Z3fmafff", "_Z3fmaddd")
__HEDDLE_REAL(__HEDDLE_SAME, ldexp, __HEDDLE_AND_INT, "_Z5ldexpfi", "_Z5ldexpdi")
__HEDDLE_REAL(__HEDDLE_SAME, scalbn, __HEDDLE_AND_INT, "_Z5ldexpfi", "_Z5ldexpdi")
__HEDDLE_REAL(__HEDDLE_INT, ilogb, __HEDDLE_ONE, "__hip_ilogbf", "__hip_ilogb") __HEDDLE_PROMOTE1(int, ilogb)
__HEDDLE_SPECIAL(j0) __HEDDLE_SPECIAL(j1) __HEDDLE_SPECIAL(y0) __HEDDLE_SPECIAL(y1)
__HEDDLE_PURE float jnf(int, float) __HEDDLE_BUILTIN("__hip_jnf");
__HEDDLE_PURE double jn(int, double) __HEDDLE_BUILTIN("__hip_jn");
__HEDDLE_PURE float ynf(int, float) __HEDDLE_BUILTIN("__hip_ynf");
__HEDDLE_PURE double yn(int, double) __HEDDLE_BUILTIN("__hip_yn");
__HEDDLE_PURE float abs(float) __HEDDLE_BUILTIN("_Z4fabsf");
__HEDDLE_PURE double abs(double) __HEDDLE_BUILTIN("_Z4fabsd");
__HEDDLE_PURE float pow(float, int) __HEDDLE_BUILTIN("__hip_powif");
__HEDDLE_PURE double pow(double, int) __HEDDLE_BUILTIN("__hip_powi");

template <class A, class B, class C> __HEDDLE_DEVICE __heddle::if_arithmetic<double, A, B, C> fma(A a, B b, C c) {
    return fma(double(a), double(b), double(c));
}
template <class A> __HEDDLE_DEVICE __heddle::if_arithmetic<double, A> ldexp(A a, int n) { return ldexp(double(a), n); }
template <class A> __HEDDLE_DEVICE __heddle::if_arithmetic<double, A> scalbn(A a, int n) { return ldexp(double(a), n); }

// The functions with other results than one real number. T's letter in symbols is t.
#define __HEDDLE_OTHER_RESULTS(T, t, suffix)                                                                   \
    __device__ T frexp##suffix(T, int *) __HEDDLE_BUILTIN("_Z5frexp" t "PU3AS4i");                             \
    __device__ T modf##suffix(T, T *) __HEDDLE_BUILTIN("_Z4modf" t "PU3AS4" t);                                \
    __device__ T remquo##suffix(T, T, int *) __HEDDLE_BUILTIN("_Z6remquo" t t "PU3AS4i");                      \
    __HEDDLE_PURE long lrint##suffix(T) __HEDDLE_BUILTIN("_Z20convert_long_sat_rte" t);                        \
    __HEDDLE_PURE long long llrint##suffix(T) __HEDDLE_BUILTIN("_Z20convert_long_sat_rte" t);                  \
    __HEDDLE_DEVICE long lround##suffix(T x) { return lrint##suffix(round(x)); }                               \
    __HEDDLE_DEVICE long long llround##suffix(T x) { return lrint##suffix(round(x)); }                         \
    __HEDDLE_DEVICE T scalbln##suffix(T x, long n) { return ldexp(x, int(n < -9999 ? -9999 : n > 9999 ? 9999 : n)); } \
    __HEDDLE_DEVICE void sincos##suffix(T x, T *sine, T *cosine) { *sine = __heddle::sine_and_cosine(x, cosine); }    \
    __HEDDLE_DEVICE void sincospi##suffix(T x, T *sine, T *cosine) { *sine = sinpi(x), *cosine = cospi(x); }
namespace __heddle {
#ifdef __HEDDLE_FAST_MATH__
__HEDDLE_DEVICE float sine_and_cosine(float x, float *cosine) { return *cosine = cosf(x), sinf(x); }
#else
__device__ float sine_and_cosine(float, float *) __HEDDLE_BUILTIN("_Z6sincosfPU3AS4f");
#endif
__device__ double sine_and_cosine(double, double *) __HEDDLE_BUILTIN("_Z6sincosdPU3AS4d");
}
__HEDDLE_OTHER_RESULTS(float, "f", f) __HEDDLE_OTHER_RESULTS(float, "f", ) __HEDDLE_OTHER_RESULTS(double, "d", )
__HEDDLE_PROMOTE1(long, lrint) __HEDDLE_PROMOTE1(long long, llrint) __HEDDLE_PROMOTE1(long, lround) __HEDDLE_PROMOTE1(long long, llround)

// The argument could only choose among the NaNs.
__HEDDLE_DEVICE float nanf(const char *) { return __builtin_nanf(""); }
__HEDDLE_DEVICE double nan(const char *) { return __builtin_nan(""); }

#ifdef __HEDDLE_RTC__
// Otherwise <cmath> has these, for both sides.
#define __HEDDLE_CLASSIFY(name)                                       \
    __HEDDLE_DEVICE bool name(float x) { return __builtin_##name(x); } \
    __HEDDLE_DEVICE bool name(double x) { return __builtin_##name(x); } __HEDDLE_PROMOTE1(bool, name)
__HEDDLE_CLASSIFY(isnan) __HEDDLE_CLASSIFY(isinf) __HEDDLE_CLASSIFY(isfinite) __HEDDLE_CLASSIFY(isnormal) __HEDDLE_CLASSIFY(signbit)
#else
namespace std {
using ::abs; using ::acos; using ::acosh; using ::asin; using ::asinh; using ::atan; using ::atan2; using ::atanh;
using ::cbrt; using ::ceil; using ::copysign; using ::cos; using ::cosh; using ::erf; using ::erfc; using ::exp;
using ::exp2; using ::expm1; using ::fabs; using ::fdim; using ::floor; using ::fma; using ::fmax; using ::fmin;
using ::fmod; using ::frexp; using ::hypot; using ::ilogb; using ::ldexp; using ::lgamma; using ::llrint;
using ::llround; using ::log; using ::log10; using ::log1p; using ::log2; using ::logb; using ::lrint; using ::lround;
using ::modf; using ::nearbyint; using ::nextafter; using ::pow; using ::remainder; using ::remquo; using ::rint;
using ::round; using ::scalbln; using ::scalbn; using ::sin; using ::sinh; using ::sqrt; using ::tan; using ::tanh;
using ::tgamma; using ::trunc;
}
#endif

// Clang calls these for complex division, and for a product that came out as NaN.
#define __HEDDLE_COMPLEX_ARITHMETIC(T, letter)                                                        \
    extern "C" __device__ inline _Complex T __mul##letter##c3(T a, T b, T c, T d) {                   \
        bool left = __builtin_isinf(a) || __builtin_isinf(b), right = __builtin_isinf(c) || __builtin_isinf(d); \
        T scale = left || right ? T(__builtin_inf()) : T(1);                                          \
        if (left || right)                                                                            \
            a = __heddle::direction(a, left), b = __heddle::direction(b, left), c = __heddle::direction(c, right), d = __heddle::direction(d, right); \
        return __builtin_complex(scale * (a * c - b * d), scale * (a * d + b * c));                   \
    }                                                                                                 \
    extern "C" __device__ inline _Complex T __div##letter##c3(T a, T b, T c, T d) {                   \
        if (c == 0 && d == 0) return __builtin_complex(a / c, b / c);                                 \
        bool steep = fabs(d) > fabs(c);                                                               \
        T ratio = steep ? c / d : d / c, size = steep ? c * ratio + d : d * ratio + c;                \
        return __builtin_complex((steep ? a * ratio + b : b * ratio + a) / size, (steep ? b * ratio - a : b - a * ratio) / size); \
    }
namespace __heddle {
// A part of a factor, reduced to what decides the direction of an infinite product.
template <class T> __HEDDLE_DEVICE T direction(T x, bool infinite) {
    return infinite || __builtin_isnan(x) ? copysign(T(__builtin_isinf(x) ? 1 : 0), x) : x;
}
}
__HEDDLE_COMPLEX_ARITHMETIC(float, s)
__HEDDLE_COMPLEX_ARITHMETIC(double, d)
