// CUDA's functions on the two halves or four bytes of a word.
#pragma once

#include "integer_intrinsics.h"

#ifndef __HEDDLE_HIP__
namespace __heddle {
enum class packed { add, sub, add_sat, sub_sat, distance, average, half_sum, min, max, eq, ne, lt, le, gt, ge };

// Applies an operation to each pair of elements of type T. A comparison gives all ones for true.
template <class T, packed op> __HEDDLE_DEVICE unsigned each_pair(unsigned left, unsigned right) {
    constexpr int bits = 8 * sizeof(T), ones = (1 << bits) - 1, least = T(-1) < 0 ? -(1 << (bits - 1)) : 0, most = least + ones;
    unsigned result = 0;
#pragma unroll
    for (int at = 0; at < 32; at += bits) {
        int a = T(left >> at), b = T(right >> at), r = 0;
        switch (op) {
        case packed::add: case packed::add_sat: r = a + b; break;
        case packed::sub: case packed::sub_sat: r = a - b; break;
        case packed::distance: r = a > b ? a - b : b - a; break;
        case packed::average: r = (a + b + (a + b >= 0)) >> 1; break;
        case packed::half_sum: r = (a + b) >> 1; break;
        case packed::min: r = a < b ? a : b; break;
        case packed::max: r = a > b ? a : b; break;
        case packed::eq: r = -(a == b); break;
        case packed::ne: r = -(a != b); break;
        case packed::lt: r = -(a < b); break;
        case packed::le: r = -(a <= b); break;
        case packed::gt: r = -(a > b); break;
        case packed::ge: r = -(a >= b); break;
        }
        if (op == packed::add_sat || op == packed::sub_sat) r = r < least ? least : r > most ? most : r;
        result |= unsigned(r & ones) << at;
    }
    return result;
}
__HEDDLE_DEVICE unsigned sum_of2(unsigned x) { return (x & 0xffff) + (x >> 16); }
__HEDDLE_DEVICE unsigned sum_of4(unsigned x) { return __dp4a(x, 0x01010101u, 0u); }
}

// As templates, they cost nothing until they are called.
#define __HEDDLE_WORDS(name, ...) template <class W = unsigned> __HEDDLE_DEVICE unsigned name(__VA_ARGS__)
#define __HEDDLE_PAIRS(name, T, op) \
    __HEDDLE_WORDS(name, __heddle::same<W> a, unsigned b) { return __heddle::each_pair<T, __heddle::packed::op>(a, b); }
#define __HEDDLE_COMPARE_PAIRS(name, T, op, one) \
    __HEDDLE_PAIRS(__vcmp##name, T, op) __HEDDLE_WORDS(__vset##name, __heddle::same<W> a, unsigned b) { return __vcmp##name(a, b) & one; }
#define __HEDDLE_PACKED_OF_SIGN(n, s, T, one)                                                                       \
    __HEDDLE_PAIRS(__vabsdiff##s##n, T, distance)                                                                   \
    __HEDDLE_PAIRS(__vavg##s##n, T, average) __HEDDLE_PAIRS(__vmin##s##n, T, min) __HEDDLE_PAIRS(__vmax##s##n, T, max) \
    __HEDDLE_COMPARE_PAIRS(lt##s##n, T, lt, one) __HEDDLE_COMPARE_PAIRS(le##s##n, T, le, one)                       \
    __HEDDLE_COMPARE_PAIRS(gt##s##n, T, gt, one) __HEDDLE_COMPARE_PAIRS(ge##s##n, T, ge, one)                       \
    __HEDDLE_WORDS(__vsad##s##n, __heddle::same<W> a, unsigned b) { return __heddle::sum_of##n(__vabsdiff##s##n(a, b)); }
#define __HEDDLE_PACKED(n, S, U, one)                                                                               \
    __HEDDLE_PACKED_OF_SIGN(n, s, S, one) __HEDDLE_PACKED_OF_SIGN(n, u, U, one)                                     \
    __HEDDLE_PAIRS(__vadd##n, U, add) __HEDDLE_PAIRS(__vsub##n, U, sub) __HEDDLE_PAIRS(__vhaddu##n, U, half_sum)    \
    __HEDDLE_PAIRS(__vaddss##n, S, add_sat) __HEDDLE_PAIRS(__vaddus##n, U, add_sat)                                 \
    __HEDDLE_PAIRS(__vsubss##n, S, sub_sat) __HEDDLE_PAIRS(__vsubus##n, U, sub_sat)                                 \
    __HEDDLE_COMPARE_PAIRS(eq##n, U, eq, one) __HEDDLE_COMPARE_PAIRS(ne##n, U, ne, one)                             \
    __HEDDLE_WORDS(__vneg##n, __heddle::same<W> a) { return __vsub##n(0, a); }                                      \
    __HEDDLE_WORDS(__vnegss##n, __heddle::same<W> a) { return __vsubss##n(0, a); }                                  \
    __HEDDLE_WORDS(__vabs##n, __heddle::same<W> a) { return __vabsdiffs##n(a, 0); }                                 \
    __HEDDLE_WORDS(__vabsss##n, __heddle::same<W> a) { return __vmaxs##n(a, __vnegss##n(a)); }
__HEDDLE_PACKED(2, short, unsigned short, 0x00010001)
__HEDDLE_PACKED(4, signed char, unsigned char, 0x01010101)
#endif
