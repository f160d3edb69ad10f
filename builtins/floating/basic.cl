// The math and common functions that take a few instructions.
#include "type.h"

FORBID_NARROWING

T OVERLOAD fabs(T x) { return ABS(x); }
T OVERLOAD copysign(T x, T y) { return COPYSIGN(x, y); }
T OVERLOAD ceil(T x) { return __builtin_elementwise_ceil(x); }
T OVERLOAD floor(T x) { return __builtin_elementwise_floor(x); }
T OVERLOAD trunc(T x) { return __builtin_elementwise_trunc(x); }
T OVERLOAD rint(T x) { return __builtin_elementwise_roundeven(x); }
T OVERLOAD round(T x) { return trunc(x + COPYSIGN(from_bits(bits_of((T)0.5f) - 1), x)); }
T OVERLOAD sqrt(T x) { return SQRT(x); }

#if BITS == 16
// On x86, LLVM's own maximum of halves is a library call for each lane.
T OVERLOAD fmax(T x, T y) { return ((x < y) | IS_NAN(x)) ? y : x; }
T OVERLOAD fmin(T x, T y) { return ((y < x) | IS_NAN(x)) ? y : x; }
#else
T OVERLOAD fmax(T x, T y) { return __builtin_elementwise_max(x, y); }
T OVERLOAD fmin(T x, T y) { return __builtin_elementwise_min(x, y); }
#endif

T OVERLOAD maxmag(T x, T y) { return ABS(x) > ABS(y) ? x : ABS(y) > ABS(x) ? y : fmax(x, y); }
T OVERLOAD minmag(T x, T y) { return ABS(x) < ABS(y) ? x : ABS(y) < ABS(x) ? y : fmin(x, y); }
T OVERLOAD fdim(T x, T y) { return x <= y ? 0 : x - y; }
T OVERLOAD nan(U code) { return from_bits(bits_of(T_INFINITY) | (U)1 << (FRACTION_BITS - 1) | (code & FRACTION_MASK)); }

T OVERLOAD mad(T a, T b, T c) {
#pragma OPENCL FP_CONTRACT ON
    return a * b + c;
}

// A double holds the product of two narrower values exactly.
T OVERLOAD fma(T a, T b, T c) {
#if BITS == 16
    if (__heddle_has_half_arithmetic())
        return __builtin_elementwise_fma(a, b, c);
    return convert_half((double)a * (double)b + (double)c);
#else
    if (BITS == 64 || __heddle_has_fma())
        return __builtin_elementwise_fma(a, b, c);
    // Rounding the sum to odd keeps the second rounding from going wrong.
    double product = (double)a * b, sum = product + c;
    double share = sum - product, error = (product - (sum - share)) + (c - share);
    bool inexact = (error < 0) | (error > 0), rounded_away = (AS(long, error) ^ AS(long, sum)) < 0;
    return (T)AS(double, (AS(long, sum) - (inexact & rounded_away)) | inexact);
#endif
}

T OVERLOAD fract(T x, T *whole) {
    T below_one = from_bits(bits_of(1) - 1), part = x - floor(x);
    *whole = floor(x);
    part = part > below_one ? below_one : part;
    return x == 0 || ABS(x) == T_INFINITY ? COPYSIGN((T)0, x) : part;
}

T OVERLOAD modf(T x, T *whole) {
    *whole = trunc(x);
    return COPYSIGN(ABS(x) == T_INFINITY ? (T)0 : x - trunc(x), x);
}

T OVERLOAD nextafter(T x, T y) {
    T next = from_bits(bits_of(x) + ((y > x) == (x > 0) ? 1 : -1));
    next = x == 0 ? COPYSIGN(from_bits(1), y) : next;
    return IS_NAN(x) || IS_NAN(y) ? x + y : x == y ? y : next;
}

HELPER bool has_exponent(T x) { return (x != 0) & (ABS(x) < T_INFINITY); }

T OVERLOAD frexp(T x, int *exponent) {
    bool subnormal = ABS(x) < SMALLEST_NORMAL;
    U bits = bits_of(subnormal ? x * two_to(FRACTION_BITS) : x);
    int biased = (bits & ~SIGN_BIT) >> FRACTION_BITS;
    *exponent = has_exponent(x) ? biased - (BIAS - 1) - (subnormal ? FRACTION_BITS : 0) : 0;
    return has_exponent(x) ? from_bits((bits & (SIGN_BIT | FRACTION_MASK)) | bits_of((T)0.5f)) : x;
}

int OVERLOAD ilogb(T x) {
    int exponent;
    frexp(x, &exponent);
    return has_exponent(x) ? exponent - 1 : x == 0 ? FP_ILOGB0 : IS_NAN(x) ? FP_ILOGBNAN : INT_MAX;
}

T OVERLOAD logb(T x) { return has_exponent(x) ? (T)ilogb(x) : x == 0 ? -T_INFINITY : x * x; }

HELPER int within(int n, int limit) { return n < -limit ? -limit : n > limit ? limit : n; }

T OVERLOAD ldexp(T x, int n) {
    if (__heddle_has_math_primitives())
        return (T)MATH_PRIMITIVE(scalef)(x, (W)n);
    if (!RARELY((n <= -BIAS) | (n > BIAS)))
        return x * two_to(n);
    // The first product is exact, so a subnormal result is rounded only once.
    int exponent;
    T fraction = frexp(x, &exponent);
    n = within(within(n, 4 * BIAS) + exponent, 2 * (BIAS - 2));
    return fraction * two_to(n >> 1) * two_to(n - (n >> 1));
}

T OVERLOAD max(T x, T y) { return x < y ? y : x; }
T OVERLOAD min(T x, T y) { return y < x ? y : x; }
T OVERLOAD clamp(T x, T low, T high) { return fmin(fmax(x, low), high); }
T OVERLOAD degrees(T x) { return (T)(x * (W)(180 / M_PI)); }
T OVERLOAD radians(T x) { return (T)(x * (W)(M_PI / 180)); }
T OVERLOAD step(T edge, T x) { return x < edge ? 0 : 1; }
T OVERLOAD sign(T x) { return IS_NAN(x) ? 0 : x == 0 ? x : COPYSIGN((T)1, x); }

T OVERLOAD mix(T x, T y, T a) {
#pragma OPENCL FP_CONTRACT ON
    return (T)(x + ((W)y - x) * a);
}

T OVERLOAD smoothstep(T edge0, T edge1, T x) {
#pragma OPENCL FP_CONTRACT ON
    W t = ((W)x - edge0) / ((W)edge1 - edge0);
    t = t > 0 ? t : 0;
    t = t < 1 ? t : 1;
    return (T)(t * t * (3 - 2 * t));
}
