// Powers of two, shared by the exponential and power functions.
#pragma once

#include "real.h"

// As ROUNDER, and the low bits are the sum of two biased exponents.
#define EXPONENT_ROUNDER (ROUNDER + 2 * BIAS)

// x * 2^n, given n + EXPONENT_ROUNDER, for an n of up to twice the normal range.
HELPER T scale(T x, T rounded) {
    if (__heddle_has_math_primitives())
        return MATH_PRIMITIVE(scalef)(x, rounded - EXPONENT_ROUNDER);
    U first = bits_of(rounded) >> 1 << FRACTION_BITS;
    return x * from_bits(first) * from_bits((bits_of(rounded) << FRACTION_BITS) - first);
}

// 2^r for r in [-1/2, 1/2].
HELPER T exp2_near_zero(T r) {
    return POLYNOMIAL(r, 1, BY_TYPE(
        (0x1.62e42ap-1f, 0x1.ebf9cp-3f, 0x1.c6b6cap-5f, 0x1.3ce94cp-7f, 0x1.5be27ep-10f),
        (0x1.62e42fefa39efp-1, 0x1.ebfbdff82c59cp-3, 0x1.c6b08d704a0d4p-5, 0x1.3b2ab6fba110cp-7,
         0x1.5d87fe78b3bcep-10, 0x1.4309130c28cd8p-13, 0x1.ffcbfbf9009c3p-17, 0x1.62bfcd86bd717p-20,
         0x1.b5260cb383786p-24, 0x1.e612286d5a1d9p-28, 0x1.e810cef33f8c4p-32)));
}
