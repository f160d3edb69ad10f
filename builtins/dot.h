// Dot products of four bytes, for use where __heddle_has_dot_product() holds.
#pragma once
#include "common.h"

#define native_dot_ss __heddle_math_dot_ss
#define native_dot_uu __heddle_math_dot_uu

// An unsigned byte is 128 more than the signed one with its top bit flipped.
static inline uint native_dot_us(uint a, uint b, uint sum) {
    return native_dot_ss(a ^ 0x80808080, b, sum) - native_dot_ss(0x80808080, b, 0);
}

static inline uint native_dot_su(uint a, uint b, uint sum) { return native_dot_us(b, a, sum); }
