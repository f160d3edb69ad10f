// Exponentials and hyperbolic functions. None of them branches.
#include "exp.h"

#define LOG2_E ((T)M_LOG2E)

// Past this power of two, every result is zero or infinite.
#define REACH ((T)(BIAS + FRACTION_BITS + 4))

HELPER T within(T x, T limit) { return at_least(at_most(x, limit), -limit); }

// e^x * 2^shift.
HELPER T shifted_exp(T x, T shift) {
    x = within(x, REACH * LN2);
    T rounded = mul_add(x, LOG2_E, EXPONENT_ROUNDER + shift), n = rounded - (EXPONENT_ROUNDER + shift);
    T r = mul_add(n, -LN2_LOW, mul_add(n, -LN2_HIGH, x));
    return scale(POLYNOMIAL(r, 1, BY_TYPE(
        (0x1.fffff6p-1f, 0x1.fffdc4p-2f, 0x1.555a7cp-3f, 0x1.573acep-5f, 0x1.0fa26cp-7f),
        (0x1p0, 0x1.000000000000ap-1, 0x1.55555555554fap-3, 0x1.555555555086fp-5, 0x1.1111111127bf3p-7,
         0x1.6c16c1842d42fp-10, 0x1.a01a012a595b2p-13, 0x1.a0199a033761dp-16, 0x1.71df2540afe91p-19,
         0x1.28ad7bbae60fdp-22, 0x1.ad7fa03c8ad6ep-26))), rounded);
}

T OVERLOAD exp(T x) { return shifted_exp(x, 0); }

T OVERLOAD exp2(T x) {
    x = within(x, REACH);
    T rounded = x + EXPONENT_ROUNDER;
    return scale(exp2_near_zero(x - (rounded - EXPONENT_ROUNDER)), rounded);
}

T OVERLOAD exp10(T x) {
    x = within(x, REACH * (T)(M_LN2 / M_LN10));
    T rounded = mul_add(x, (T)(M_LN10 / M_LN2), EXPONENT_ROUNDER), n = rounded - EXPONENT_ROUNDER;
    T r = mul_add(n, -LOG10_2_LOW, mul_add(n, -LOG10_2_HIGH, x));
    return scale(POLYNOMIAL(r, 1, BY_TYPE(
        (0x1.26bb1cp1f, 0x1.53524ap1f, 0x1.046f9cp1f, 0x1.2bd9fep0f, 0x1.156a3cp-1f, 0x1.a63d58p-3f),
        (0x1.26bb1bbb55516p1, 0x1.53524c73cea6fp1, 0x1.0470591de2b7cp1, 0x1.2bd7609fd6542p0, 0x1.1429ffd210b55p-1,
         0x1.a7ed709cdfa32p-3, 0x1.16e4df1b3cb07p-4, 0x1.411665e32a87ap-6, 0x1.48995f611121p-8, 0x1.2f6c7bf88eaaap-10,
         0x1.f863ed42703f3p-13))), rounded);
}

T OVERLOAD expm1(T x) {
    T bounded = at_least(at_most(x, (BIAS + 1.25f) * LN2), -64 * LN2);
    // The power is halved, since the whole may overflow when the result does not.
    T rounded = mul_add(bounded, LOG2_E, ROUNDER + (BIAS - 1)), n = rounded - (ROUNDER + (BIAS - 1));
    T power = from_bits(bits_of(rounded) << FRACTION_BITS);
    T high = mul_add(n, -LN2_HIGH, bounded), r = mul_add(n, -LN2_LOW, high);
    T tail = mul_add(r * r, POLYNOMIAL(r, BY_TYPE(
        (0x1.fffffep-2f, 0x1.5554b4p-3f, 0x1.5556f2p-5f, 0x1.122544p-7f, 0x1.6b9c56p-10f),
        (0x1p-1, 0x1.5555555555559p-3, 0x1.5555555555548p-5, 0x1.111111110f7e3p-7, 0x1.6c16c16c1cd2bp-10,
         0x1.a01a01af79c0ep-13, 0x1.a01a0182f0fe8p-16, 0x1.71ddf94802b0ep-19, 0x1.27e52b5434ca3p-22,
         0x1.af5d372c784e6p-26, 0x1.1ef4efdf960b1p-29))), n * -LN2_LOW);
    T result = 2 * mul_add(power, tail, mul_add(power, high, power - 0.5f));
    return ABS(x) < two_to(-60) ? x : result;
}

T OVERLOAD cosh(T x) {
    T half_exp = shifted_exp(ABS(x), -1);
    return half_exp + 0.25f / half_exp;
}

T OVERLOAD sinh(T x) {
    T a = ABS(x), z = a * a, half_exp = shifted_exp(a, -1);
    T small = mul_add(a * z, POLYNOMIAL(z, BY_TYPE(
        (0x1.55559ap-3f, 0x1.10f6fap-7f, 0x1.ab5438p-13f),
        (0x1.5555555555556p-3, 0x1.111111111102p-7, 0x1.a01a01a036d9dp-13, 0x1.71de3a3b52e0fp-19,
         0x1.ae646fb141852p-26, 0x1.61171067f29cbp-33, 0x1.b5c0110348ec1p-41))), a);
    return COPYSIGN(a < 1 ? small : half_exp - 0.25f / half_exp, x);
}

// tanh(a) = q / (q + 2), where q = e^2a - 1.
T OVERLOAD tanh(T x) {
    T a = at_most(ABS(x), 20);
    T rounded = mul_add(a, 2 * LOG2_E, ROUNDER + BIAS), power = from_bits(bits_of(rounded) << FRACTION_BITS);
    T r = mul_add(rounded - (ROUNDER + BIAS), -LN2 / 2, a);
    T q = mul_add(power * r, POLYNOMIAL(r, 2, BY_TYPE(
        (0x1.fffffep0f, 0x1.5554b4p0f, 0x1.5556f2p-1f, 0x1.122544p-2f, 0x1.6b9c56p-4f),
        (0x1.0000000000005p1, 0x1.5555555555549p0, 0x1.55555555521a4p-1, 0x1.11111111159a8p-2, 0x1.6c16c17f03395p-4,
         0x1.a01a0185ece3cp-6, 0x1.a019a720a9cf6p-8, 0x1.71de649df72cap-10, 0x1.28a2197ef99b8p-12,
         0x1.aea1281981267p-15))), power - 1);
    return COPYSIGN(q / (q + 2), x);
}
