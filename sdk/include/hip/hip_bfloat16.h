// HIP's older bfloat16 type, which converts from float only when asked.
#pragma once

#include <hip/hip_common.h>

#ifndef __cplusplus
typedef struct { unsigned short data; } hip_bfloat16;
#else
#include <heddle/narrow.h>

struct hip_bfloat16 {
    unsigned short data;
    enum truncate_t { truncate };

    hip_bfloat16() = default;
    __HEDDLE_BOTH explicit hip_bfloat16(float x) : data(__heddle::bfloat16_format::nearest(x)) {}
    __HEDDLE_BOTH explicit hip_bfloat16(float x, truncate_t) : data(x != x ? 0x7fff : __heddle::bits_as<unsigned>(x) >> 16) {}
    __HEDDLE_BOTH static hip_bfloat16 round_to_bfloat16(float x) { return hip_bfloat16(x); }
    __HEDDLE_BOTH static hip_bfloat16 round_to_bfloat16(float x, truncate_t) { return hip_bfloat16(x, truncate); }
    __HEDDLE_BOTH hip_bfloat16 &operator=(float x) { return *this = hip_bfloat16(x); }
    __HEDDLE_BOTH operator float() const { return __heddle::bfloat16_format::value(data); }
};

// Comparisons are those of float.
#define __HEDDLE_BFLOAT16_OPERATOR(op)                                                                                \
    __HEDDLE_BOTH hip_bfloat16 operator op(hip_bfloat16 a, hip_bfloat16 b) { return hip_bfloat16(float(a) op float(b)); } \
    __HEDDLE_BOTH hip_bfloat16 &operator op##=(hip_bfloat16 &a, hip_bfloat16 b) { return a = a op b; }
__HEDDLE_BFLOAT16_OPERATOR(+) __HEDDLE_BFLOAT16_OPERATOR(-) __HEDDLE_BFLOAT16_OPERATOR(*) __HEDDLE_BFLOAT16_OPERATOR(/)
__HEDDLE_BOTH hip_bfloat16 operator+(hip_bfloat16 a) { return a; }
__HEDDLE_BOTH hip_bfloat16 operator-(hip_bfloat16 a) { return a.data ^= 0x8000, a; }
__HEDDLE_BOTH hip_bfloat16 &operator++(hip_bfloat16 &a) { return a += hip_bfloat16(1); }
__HEDDLE_BOTH hip_bfloat16 &operator--(hip_bfloat16 &a) { return a -= hip_bfloat16(1); }
__HEDDLE_BOTH hip_bfloat16 operator++(hip_bfloat16 &a, int) { hip_bfloat16 old = a; return ++a, old; }
__HEDDLE_BOTH hip_bfloat16 operator--(hip_bfloat16 &a, int) { hip_bfloat16 old = a; return --a, old; }

namespace std {
__HEDDLE_BOTH bool isinf(hip_bfloat16 a) { return (a.data & 0x7fff) == 0x7f80; }
__HEDDLE_BOTH bool isnan(hip_bfloat16 a) { return (a.data & 0x7fff) > 0x7f80; }
__HEDDLE_BOTH bool iszero(hip_bfloat16 a) { return (a.data & 0x7fff) == 0; }
}
#endif
