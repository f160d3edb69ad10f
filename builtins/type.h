// For a source that is compiled once for each type T: the integer types U and S
// of T's size, and T's properties.
#pragma once

#include "common.h"

#define PROPERTIES_char(pick) pick(8, char, 0, 1)
#define PROPERTIES_uchar(pick) pick(8, char, 0, 0)
#define PROPERTIES_short(pick) pick(16, short, 0, 1)
#define PROPERTIES_ushort(pick) pick(16, short, 0, 0)
#define PROPERTIES_int(pick) pick(32, int, 0, 1)
#define PROPERTIES_uint(pick) pick(32, int, 0, 0)
#define PROPERTIES_long(pick) pick(64, long, 0, 1)
#define PROPERTIES_ulong(pick) pick(64, long, 0, 0)
#define PROPERTIES_half(pick) pick(16, short, 10, 1)
#define PROPERTIES_float(pick) pick(32, int, 23, 1)
#define PROPERTIES_double(pick) pick(64, long, 52, 1)

#define PICK_BITS(bits, integer, fraction, is_signed) bits
#define PICK_INTEGER(bits, integer, fraction, is_signed) integer
#define PICK_FRACTION(bits, integer, fraction, is_signed) fraction
#define PICK_SIGNED(bits, integer, fraction, is_signed) is_signed

// JOIN cannot serve here, since it would not expand inside itself.
#define PROPERTY_(type, pick) PROPERTIES_##type(pick)
#define PROPERTY(type, pick) PROPERTY_(type, pick)
#define UNSIGNED_(type) u##type
#define UNSIGNED(type) UNSIGNED_(type)

#define BITS PROPERTY(T, PICK_BITS)
#define FRACTION_BITS PROPERTY(T, PICK_FRACTION)
#define IS_SIGNED PROPERTY(T, PICK_SIGNED)
#define S PROPERTY(T, PICK_INTEGER)
#define U UNSIGNED(S)
#define VECTOR(n) JOIN(T, n)

#define SIGN_BIT ((U)((U)1 << (BITS - 1)))

#if FRACTION_BITS == 0
#define T_MAX ((T)(IS_SIGNED ? SIGN_BIT - 1 : (U)-1))
#define T_MIN ((T)(IS_SIGNED ? SIGN_BIT : 0))
#else
#define BIAS ((1 << (BITS - FRACTION_BITS - 2)) - 1)
#define FRACTION_MASK (((U)1 << FRACTION_BITS) - 1)
#define T_INFINITY ((T)INFINITY)
#define T_NAN ((T)NAN)
#define SMALLEST_NORMAL two_to(1 - BIAS)

// W is the type in which to compute results of type T.
#if BITS == 16
#define W float
#else
#define W T
#endif

#if BITS == 64
#define MATH_PRIMITIVE(instruction) __heddle_math_##instruction##_pd
#else
#define MATH_PRIMITIVE(instruction) __heddle_math_##instruction##_ps
#endif

HELPER U bits_of(T x) { return AS(U, x); }
HELPER T from_bits(U bits) { return AS(T, bits); }

// The exponent must be that of a normal number.
HELPER T two_to(int exponent) { return from_bits((U)(exponent + BIAS) << FRACTION_BITS); }
#endif
