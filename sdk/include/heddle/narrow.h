// Conversions to and from the 16-bit floating-point formats, on bits.
#pragma once

#include "traits.h"
#include "vector_types.h"
#ifdef __HEDDLE__
#include "device.h"
#endif

namespace __heddle {
enum rounding { rn, rz, ru, rd };

template <class To, class From> __HEDDLE_BOTH To bits_as(From from) {
    To to;
    __builtin_memcpy((void *)&to, &from, sizeof to);
    return to;
}

// Rounds to the format that has so many bits of fraction.
template <int fraction> __HEDDLE_BOTH unsigned short narrow(double x, rounding mode) {
    constexpr int bias = (1 << (14 - fraction)) - 1, infinity = (2 * bias + 1) << fraction;
    unsigned long bits = bits_as<unsigned long>(x), size = bits << 1 >> 1;
    unsigned sign = unsigned(bits >> 63) << 15;
    if (size >= 0x7fful << 52) return size > 0x7fful << 52 ? 0x7fff : sign | infinity;
    int exponent = int(size >> 52) - 1023 + bias, lost = 52 - fraction + (exponent < 1 ? 1 - exponent : 0);
    lost = lost > 60 ? 60 : lost;
    unsigned long digits = size == 0 ? 0 : (size << 12 >> 12) | 1ul << 52, all = (1ul << lost) - 1;
    bool away = mode == (sign ? rd : ru);
    digits += mode == rn ? all / 2 + (digits >> lost & 1) : away ? all : 0;
    int result = int(digits >> lost) + ((exponent < 1 ? 0 : exponent - 1) << fraction), most = infinity - (mode != rn && !away);
    return sign | (result < most ? result : most);
}

// Keeps a mark of the digits that a double lacks, so that one more rounding is still right.
__HEDDLE_BOTH double to_odd(unsigned long long x) { return x >> 53 ? double((x | ((x & 0x7ff) + 0x7ff)) & ~0x7ffull) : double(x); }
__HEDDLE_BOTH double to_odd(long long x) { return x < 0 ? -to_odd(0ull - x) : to_odd((unsigned long long)x); }
template <class T> __HEDDLE_BOTH double widest(T x) {
    return sizeof(T) < 8 || T(0.5) != 0 ? double(x) : T(-1) < T(0) ? to_odd((long long)x) : to_odd((unsigned long long)x);
}

// Saturates, and takes NaN to 0.
template <class T> __HEDDLE_BOTH T to_integer(float x, rounding mode) {
    constexpr T half_range = T(1) << (8 * sizeof(T) - 2), most = T(-1) < 0 ? half_range - 1 + half_range : T(-1), least = T(~most);
    x = mode == rn ? __builtin_rintf(x) : mode == ru ? __builtin_ceilf(x) : mode == rd ? __builtin_floorf(x) : x;
    return x != x ? 0 : x >= float(most) ? most : x <= float(least) ? least : T(x);
}

// Each format says how it computes: in Scalar, and pairs in Pair.
struct float_pair { float x, y; };
#define __HEDDLE_PAIR_OPERATOR(op) \
    __HEDDLE_BOTH float_pair operator op(float_pair a, float_pair b) { return {a.x op b.x, a.y op b.y}; }
__HEDDLE_PAIR_OPERATOR(+) __HEDDLE_PAIR_OPERATOR(-) __HEDDLE_PAIR_OPERATOR(*)
__HEDDLE_BOTH float fused(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
__HEDDLE_BOTH float_pair fused(float_pair a, float_pair b, float_pair c) { return {fused(a.x, b.x, c.x), fused(a.y, b.y, c.y)}; }

template <class Format> struct in_float {
    __HEDDLE_BOTH static float_pair pair(unsigned bits) { return {Format::value(bits), Format::value(bits >> 16)}; }
    __HEDDLE_BOTH static unsigned pair_bits(float_pair v) { return Format::nearest(v.x) | unsigned(Format::nearest(v.y)) << 16; }
};

struct bfloat16_format : in_float<bfloat16_format> {
    static constexpr int fraction = 7;
    __HEDDLE_BOTH static float value(unsigned short bits) { return bits_as<float>(unsigned(bits) << 16); }
    __HEDDLE_BOTH static unsigned short nearest(float x) {
        unsigned bits = bits_as<unsigned>(x);
        return x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }
    template <class T> __HEDDLE_BOTH static unsigned short nearest(T x) { return narrow<fraction>(widest(x), rn); }
};

#ifdef __HEDDLE_DEVICE_PASS__
typedef _Float16 half_pair __attribute__((ext_vector_type(2)));
__HEDDLE_BOTH _Float16 fused(_Float16 a, _Float16 b, _Float16 c) { return __builtin_elementwise_fma(a, b, c); }
__HEDDLE_BOTH half_pair fused(half_pair a, half_pair b, half_pair c) { return __builtin_elementwise_fma(a, b, c); }
__HEDDLE_PURE _Float16 nearest_half(double) __HEDDLE_BUILTIN("_Z16convert_half_rted");

struct half_format {
    static constexpr int fraction = 10;
    __HEDDLE_BOTH static _Float16 value(unsigned short bits) { return __builtin_bit_cast(_Float16, bits); }
    __HEDDLE_BOTH static unsigned short nearest(_Float16 x) { return __builtin_bit_cast(unsigned short, x); }
    __HEDDLE_BOTH static unsigned short nearest(double x) { return nearest(nearest_half(x)); }
    template <class T> __HEDDLE_BOTH static unsigned short nearest(T x) { return nearest(_Float16(float(x))); }
    __HEDDLE_BOTH static half_pair pair(unsigned bits) { return __builtin_bit_cast(half_pair, bits); }
    __HEDDLE_BOTH static unsigned pair_bits(half_pair v) { return __builtin_bit_cast(unsigned, v); }
};
#else
struct half_format : in_float<half_format> {
    static constexpr int fraction = 10;
    __HEDDLE_BOTH static float value(unsigned short bits) {
        unsigned rest = unsigned(bits & 0x7fff) << 13;
        float size = rest >= 0x0f800000 ? bits_as<float>(rest | 0x7f800000)
                     : rest < 0x00800000 ? float(bits & 0x3ff) / (1 << 24) : bits_as<float>(rest + 0x38000000);
        return bits >> 15 ? -size : size;
    }
    template <class T> __HEDDLE_BOTH static unsigned short nearest(T x) { return narrow<fraction>(widest(x), rn); }
};
#endif
}
