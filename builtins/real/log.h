// The argument reduction of the logarithms and the power functions.
#pragma once

#include "real.h"

// A number is (1 + fraction) * 2^exponent, with 1 + fraction between sqrt(1/2) and sqrt(2).
typedef struct {
    T fraction, exponent;
} reduced;

HELPER reduced reduce_normal(T x) {
    U lowest = bits_of((T)M_SQRT1_2), offset = bits_of(x) - lowest;
    return (reduced){from_bits((offset & FRACTION_MASK) + lowest) - 1, (T)(int)((S)offset >> FRACTION_BITS)};
}

// Where the logarithm is infinite or NaN, so is one of the parts.
HELPER reduced reduce(T x) {
    if (__heddle_has_math_primitives()) {
        T mantissa = MATH_PRIMITIVE(getmant)(x), exponent = MATH_PRIMITIVE(getexp)(x);
        bool large = mantissa >= (T)M_SQRT2;
        return (reduced){large ? mul_add(mantissa, 0.5f, -1) : mantissa - 1, large ? exponent + 1 : exponent};
    }
    reduced parts = reduce_normal(x);
    if (RARELY(bits_of(x) - bits_of(SMALLEST_NORMAL) >= bits_of(T_INFINITY) - bits_of(SMALLEST_NORMAL))) {
        parts = reduce_normal(x * two_to(FRACTION_BITS));
        T special = x == 0 ? -T_INFINITY : x > 0 ? x : T_NAN;
        parts.exponent = ((x > 0) & (x < 1)) ? parts.exponent - FRACTION_BITS : special;
    }
    return parts;
}
