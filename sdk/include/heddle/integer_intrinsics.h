// Functions on the bits and halves of integers.
#pragma once

#include "libm.h"
#include "vector_types.h"

// HIP's counts are unsigned, CUDA's signed.
#ifdef __HEDDLE_HIP__
#define __HEDDLE_COUNT unsigned
#else
#define __HEDDLE_COUNT int
#endif
__HEDDLE_DEVICE __HEDDLE_COUNT __popc(unsigned x) { return __builtin_popcount(x); }
__HEDDLE_DEVICE __HEDDLE_COUNT __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__HEDDLE_DEVICE __HEDDLE_COUNT __ffs(int x) { return __builtin_ffs(x); }
__HEDDLE_DEVICE __HEDDLE_COUNT __ffsll(long long x) { return __builtin_ffsll(x); }
__HEDDLE_DEVICE int __clz(int x) { return __builtin_clzg(unsigned(x), 32); }
__HEDDLE_DEVICE int __clzll(long long x) { return __builtin_clzg((unsigned long long)x, 64); }
__HEDDLE_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__HEDDLE_DEVICE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }

__HEDDLE_DEVICE int __mul24(int a, int b) { return int(unsigned(int(unsigned(a) << 8) >> 8) * unsigned(int(unsigned(b) << 8) >> 8)); }
__HEDDLE_DEVICE unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
__HEDDLE_PURE int __mulhi(int, int) __HEDDLE_BUILTIN("_Z6mul_hiii");
__HEDDLE_PURE unsigned __umulhi(unsigned, unsigned) __HEDDLE_BUILTIN("_Z6mul_hijj");
__HEDDLE_PURE long long __mul64hi(long long, long long) __HEDDLE_BUILTIN("_Z6mul_hill");
__HEDDLE_PURE unsigned long long __umul64hi(unsigned long long, unsigned long long) __HEDDLE_BUILTIN("_Z6mul_himm");
__HEDDLE_PURE int __hadd(int, int) __HEDDLE_BUILTIN("_Z4haddii");
__HEDDLE_PURE int __rhadd(int, int) __HEDDLE_BUILTIN("_Z5rhaddii");
__HEDDLE_PURE unsigned __uhadd(unsigned, unsigned) __HEDDLE_BUILTIN("_Z4haddjj");
__HEDDLE_PURE unsigned __urhadd(unsigned, unsigned) __HEDDLE_BUILTIN("_Z5rhaddjj");

namespace __heddle {
__HEDDLE_PURE unsigned distance(int, int) __HEDDLE_BUILTIN("_Z8abs_diffii");
__HEDDLE_PURE unsigned distance(unsigned, unsigned) __HEDDLE_BUILTIN("_Z8abs_diffjj");
__HEDDLE_PURE unsigned permute(unsigned, unsigned, unsigned) __HEDDLE_BUILTIN("__hip_permute");
}
__HEDDLE_DEVICE unsigned __sad(int a, int b, unsigned sum) { return __heddle::distance(a, b) + sum; }
__HEDDLE_DEVICE unsigned __usad(unsigned a, unsigned b, unsigned sum) { return __heddle::distance(a, b) + sum; }
__HEDDLE_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) { return __heddle::permute(low, high, selectors & 0x7777); }

__HEDDLE_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) { return __builtin_elementwise_fshl(high, low, by); }
__HEDDLE_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) { return __builtin_elementwise_fshr(high, low, by); }
__HEDDLE_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned by) { return by < 32 ? __funnelshift_l(low, high, by) : low; }
__HEDDLE_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned by) { return by < 32 ? __funnelshift_r(low, high, by) : high; }

// The place of the nth set bit from base on, downwards if n is negative; all ones if there is none.
__HEDDLE_DEVICE unsigned __fns(unsigned mask, unsigned base, int n) {
    if (n == 0) return mask >> base & 1 ? base : ~0u;
    unsigned rest = n > 0 ? mask >> base : __brev(mask) >> (31 - base), skip = (n > 0 ? n : 0u - n) - 1, place = 0;
    if (skip >= unsigned(__popc(rest))) return ~0u;
#pragma unroll
    for (unsigned step = 16; step != 0; step /= 2)
        place += unsigned(__popc(rest & ((1u << (place + step)) - 1))) <= skip ? step : 0;
    return n > 0 ? base + place : base - place;
}

__HEDDLE_PURE int __dp4a(int, int, int) __HEDDLE_BUILTIN("__hip_dot4_ss");
__HEDDLE_PURE unsigned __dp4a(unsigned, unsigned, unsigned) __HEDDLE_BUILTIN("__hip_dot4_uu");
#define __HEDDLE_DOTS(T, Half, Byte, Halves, Bytes)                                                                        \
    __HEDDLE_DEVICE T __dp4a(Bytes a, Bytes b, T sum) { return __dp4a(__builtin_bit_cast(T, a), __builtin_bit_cast(T, b), sum); } \
    __HEDDLE_DEVICE T __dp2a_lo(T a, T b, T sum) { return T(unsigned(sum) + Half(a) * Byte(b) + Half(a >> 16) * Byte(b >> 8)); }   \
    __HEDDLE_DEVICE T __dp2a_hi(T a, T b, T sum) { return __dp2a_lo(a, b >> 16, sum); }                                    \
    __HEDDLE_DEVICE T __dp2a_lo(Halves a, Bytes b, T sum) { return T(unsigned(sum) + a.x * b.x + a.y * b.y); }             \
    __HEDDLE_DEVICE T __dp2a_hi(Halves a, Bytes b, T sum) { return T(unsigned(sum) + a.x * b.z + a.y * b.w); }
typedef signed char __heddle_byte;
typedef unsigned char __heddle_ubyte;
typedef unsigned short __heddle_ushort;
__HEDDLE_DOTS(int, short, __heddle_byte, short2, char4)
__HEDDLE_DOTS(unsigned, __heddle_ushort, __heddle_ubyte, ushort2, uchar4)
