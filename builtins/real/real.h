// What the elementary functions share. They hold their error bounds with and
// without fused multiply-add, and each has one definition for float and double.
// Coefficients are minimax fits on the interval that the reduction leaves.
#pragma once

#include "type.h"

FORBID_NARROWING

#define LIST(...) __VA_ARGS__
#if BITS == 32
#define BY_TYPE(for_float, for_double) LIST for_float
#else
#define BY_TYPE(for_float, for_double) LIST for_double
#endif

#define PI ((T)M_PI)
#define LN2 ((T)M_LN2)
// A small integer times a HIGH part is exact.
#define LN2_HIGH BY_TYPE((0x1.62e4p-1f), (0x1.62e42fefa2p-1))
#define LN2_LOW BY_TYPE((0x1.7f7d1cp-20f), (0x1.9ef35793c7673p-41))
#define LOG10_2_HIGH BY_TYPE((0x1.344p-2f), (0x1.34413509f6p-2))
#define LOG10_2_LOW BY_TYPE((0x1.3509f8p-18f), (0x1.9fef311f12b36p-42))

// Adding this rounds a number to an integer, and leaves that in the sum's low bits.
#define ROUNDER BY_TYPE((0x1.8p23f), (0x1.8p52))

HELPER T mul_add(T a, T b, T c) {
#pragma OPENCL FP_CONTRACT ON
    return a * b + c;
}

// Long polynomials run their even and odd terms side by side, to halve the latency.
HELPER T polynomial(T x, const T *c, int count) {
    int step = count > 8 ? 2 : 1;
    T power = step == 2 ? x * x : x, chain[2];
#pragma unroll
    for (int i = count - 1; i >= 1; i--)
        chain[i % step] = i + step >= count ? c[i] : mul_add(chain[i % step], power, c[i]);
    return mul_add(step == 2 ? mul_add(chain[0], x, chain[1]) : chain[0], x, c[0]);
}

// The coefficients start with the constant one.
#define POLYNOMIAL(x, ...) polynomial(x, (T[]){__VA_ARGS__}, sizeof((T[]){__VA_ARGS__}) / sizeof(T))

// These keep a NaN.
HELPER T at_most(T x, T limit) { return x > limit ? limit : x; }
HELPER T at_least(T x, T limit) { return x < limit ? limit : x; }

// Flips x's sign if the word's top bit is set.
HELPER T flip(T x, U word) { return from_bits(bits_of(x) ^ (word & SIGN_BIT)); }

// Keeps so few digits that the product of two such numbers is exact.
HELPER T upper_half(T x) { return from_bits(bits_of(x) & ((U)-1 << (FRACTION_BITS / 2 + 1))); }

// What rounding takes from a * b.
HELPER T product_error(T a, T b) {
    if (__heddle_has_fma())
        return __builtin_elementwise_fma(a, b, -(a * b));
    T a_high = upper_half(a), a_low = a - a_high, b_high = upper_half(b), b_low = b - b_high;
    return a_high * b_high - a * b + a_high * b_low + a_low * b_high + a_low * b_low;
}

// The functions in sleef.cl, for arguments of any size.
T OVERLOAD __sin_anywhere(T x);
T OVERLOAD __cos_anywhere(T x);
