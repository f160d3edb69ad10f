// Sine, cosine and tangent. They share their work when a kernel calls several.
#include "real.h"

// The sine and cosine of an angle's remainder, and its quarter turns in the low bits.
typedef struct {
    T sine, cosine;
    U quarters;
} angle;

HELPER angle near_axis(T r, T rounded) {
    T z = r * r;
    // Adding zero keeps the sign of a zero r.
    T sine = mul_add(r, mul_add(z, POLYNOMIAL(z, BY_TYPE(
        (-0x1.555544p-3f, 0x1.1106b6p-7f, -0x1.991336p-13f),
        (-0x1.5555555555549p-3, 0x1.111111110f8a4p-7, -0x1.a01a019c15a68p-13, 0x1.71de357a9dec4p-19,
         -0x1.ae5e682ca8daap-26, 0x1.5d937f92a422p-33))), 0), r);
    return (angle){sine, POLYNOMIAL(z, 1, BY_TYPE(
        (-0x1p-1f, 0x1.55554ap-5f, -0x1.6c0c0ap-10f, 0x1.99d92ap-16f),
        (-0x1p-1, 0x1.555555555554cp-5, -0x1.6c16c16c1517cp-10, 0x1.a01a019cb1985p-16, -0x1.27e4f809d4a55p-22,
         0x1.1ee9ebd589a51p-29, -0x1.8fae91fe31443p-37))), bits_of(rounded)};
}

HELPER T sine_of(angle a) { return flip((a.quarters & 1) ? a.cosine : a.sine, a.quarters << (BITS - 2)); }
HELPER T cosine_of(angle a) { return flip((a.quarters & 1) ? a.sine : a.cosine, (a.quarters + 1) << (BITS - 2)); }

HELPER T tangent_of(angle a) {
    bool odd = a.quarters & 1;
    return (odd ? -a.cosine : a.sine) / (odd ? a.sine : a.cosine);
}

// Three parts of pi/2 serve up to this size, and only when fused.
HELPER bool is_far(T x) { return !__heddle_has_fma() | (ABS(x) > BY_TYPE((0x1p17f), (0x1p30))); }

HELPER angle in_radians(T x) {
    T rounded = mul_add(x, (T)M_2_PI, ROUNDER), n = rounded - ROUNDER;
    T r = mul_add(n, BY_TYPE((-0x1.921fb4p0f), (-0x1.921fb54442d18p0)), x);
    r = mul_add(n, BY_TYPE((-0x1.4442dp-24f), (-0x1.1a62633145c06p-54)), r);
    r = mul_add(n, BY_TYPE((-0x1.84698ap-48f), (-0x1.c1cd129024e09p-107)), r);
    return near_axis(r, rounded);
}

#define NEAR_OR_FAR(name, near, far) \
    T OVERLOAD name(T x) {           \
        T result = near(in_radians(x)); \
        if (RARELY(is_far(x)))       \
            result = far;            \
        return result;               \
    }

NEAR_OR_FAR(sin, sine_of, __sin_anywhere(x))
NEAR_OR_FAR(cos, cosine_of, __cos_anywhere(x))
NEAR_OR_FAR(tan, tangent_of, __sin_anywhere(x) / __cos_anywhere(x))

T OVERLOAD sincos(T x, T *cosine) {
    *cosine = cos(x);
    return sin(x);
}

// Both subtractions are exact.
HELPER angle in_half_turns(T x) {
    x = mul_add(__builtin_elementwise_roundeven(x / 2), -2, x);
    T rounded = mul_add(x, 2, ROUNDER);
    return near_axis(mul_add(rounded - ROUNDER, -0.5f, x) * PI, rounded);
}

// The remainder is +0 on every axis, which gives zeros and poles the signs specified.
T OVERLOAD sinpi(T x) { return flip(sine_of(in_half_turns(ABS(x))) + 0, bits_of(x)); }
T OVERLOAD cospi(T x) { return cosine_of(in_half_turns(ABS(x))) + 0; }

T OVERLOAD tanpi(T x) {
    angle a = in_half_turns(ABS(x));
    return flip((sine_of(a) + 0) / (cosine_of(a) + 0), bits_of(x));
}
