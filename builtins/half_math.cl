// The elementary functions in half precision, which round the float ones.
#include "common.h"

FORBID_NARROWING

#define UNARY(name)             \
    float OVERLOAD name(float); \
    half OVERLOAD name(half x) { return (half)name((float)x); }

#define BINARY(name)                   \
    float OVERLOAD name(float, float); \
    half OVERLOAD name(half x, half y) { return (half)name((float)x, (float)y); }

#define WITH(name, type)              \
    float OVERLOAD name(float, type); \
    half OVERLOAD name(half x, type other) { return (half)name((float)x, other); }

UNARY(acos) UNARY(acosh) UNARY(acospi) UNARY(asin) UNARY(asinh) UNARY(asinpi) UNARY(atan) UNARY(atanh) UNARY(atanpi)
UNARY(cos) UNARY(cosh) UNARY(cospi) UNARY(sin) UNARY(sinh) UNARY(sinpi) UNARY(tan) UNARY(tanh) UNARY(tanpi)
UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
UNARY(cbrt) UNARY(rsqrt) UNARY(erf) UNARY(erfc) UNARY(lgamma) UNARY(tgamma)
BINARY(atan2) BINARY(atan2pi) BINARY(fmod) BINARY(remainder) BINARY(hypot) BINARY(pow) BINARY(powr)
WITH(pown, int) WITH(rootn, int) WITH(lgamma_r, int *)

half OVERLOAD sincos(half x, half *cosine) {
    *cosine = cos(x);
    return sin(x);
}

float OVERLOAD remquo(float, float, int *);
half OVERLOAD remquo(half x, half y, int *quotient) { return (half)remquo((float)x, (float)y, quotient); }
