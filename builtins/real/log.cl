// Logarithms and inverse hyperbolic functions.
#include "log.h"

// log(1 + f) - f, for a reduced fraction.
HELPER T log_tail(T f) {
#if BITS == 32
    return f * f * POLYNOMIAL(f,
        -0x1.fffffap-2f, 0x1.5556f4p-2f, -0x1.0004bp-2f, 0x1.98d2a2p-3f, -0x1.535a0cp-3f, 0x1.318402p-3f,
        -0x1.2516e4p-3f, 0x1.65f33cp-4f);
#else
    // log(1 + f) = 2 atanh(s), and 2s = f - sf.
    T s = f / (2 + f), z = s * s, half_square = 0.5 * f * f;
    return mul_add(s, mul_add(z, POLYNOMIAL(z,
        0x1.5555555555592p-1, 0x1.999999997ff07p-2, 0x1.24924941e2f06p-2, 0x1.c71c5212a3d7p-3, 0x1.74663d55748dap-3,
        0x1.39a1dce9aa72dp-3, 0x1.2f043e4546139p-3), half_square), -half_square);
#endif
}

T OVERLOAD log(T x) {
    reduced parts = reduce(x);
    return mul_add(parts.exponent, LN2, parts.fraction + log_tail(parts.fraction));
}

// The logarithm of 1 + f in a base, given that of e in two parts, plus something small.
HELPER T scaled_log(T f, T high, T low, T addend) {
    return mul_add(f, high, mul_add(log_tail(f), high, mul_add(f, low, addend)));
}

T OVERLOAD log2(T x) {
    reduced parts = reduce(x);
    return parts.exponent + scaled_log(parts.fraction, (T)M_LOG2E, BY_TYPE((0x1.4ae0cp-26f), (0x1.777d0ffda0d24p-56)), 0);
}

T OVERLOAD log10(T x) {
    reduced parts = reduce(x);
    T low = BY_TYPE((-0x1.5b235ep-27f), (0x1.95355baaafad3p-57));
    return mul_add(parts.exponent, LOG10_2_HIGH, scaled_log(parts.fraction, (T)M_LOG10E, low, parts.exponent * LOG10_2_LOW));
}

T OVERLOAD log1p(T x) {
    T sum = 1 + x;
    reduced parts = reduce_normal(sum);
    // Near zero, x is the fraction. Elsewhere the sum's rounding error is put back.
    bool near_zero = parts.exponent == 0;
    T f = near_zero ? x : parts.fraction, lost = near_zero ? 0 : (x - (sum - 1)) / sum;
    T result = mul_add(parts.exponent, LN2_HIGH, f + (log_tail(f) + mul_add(parts.exponent, LN2_LOW, lost)));
    T special = x == -1 ? -T_INFINITY : x < -1 ? T_NAN : x + x;
    return ((x > -1) & (x < T_INFINITY) & (x != 0)) ? result : special;
}

// From here on, asinh(x) and acosh(x) are log(2x).
#define LARGE two_to(FRACTION_BITS + 3)

T OVERLOAD asinh(T x) {
    T a = ABS(x), z = a * a;
    return COPYSIGN(log1p(a > LARGE ? a : a + z / (1 + SQRT(1 + z))) + (a > LARGE ? LN2 : 0), x);
}

T OVERLOAD acosh(T x) {
    T t = x - 1;
    return x < 1 ? T_NAN : log1p(x > LARGE ? x : t + SQRT(mul_add(t, t, t + t))) + (x > LARGE ? LN2 : 0);
}

T OVERLOAD atanh(T x) {
    T a = ABS(x);
    return COPYSIGN(0.5f * log1p((a + a) / (1 - a)), x);
}
