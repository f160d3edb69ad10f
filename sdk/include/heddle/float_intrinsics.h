// Fast forms, arithmetic and conversions with a rounding mode, and casts of bits.
#pragma once

#include "libm.h"

// Glibc declares some of these names for the host.
__HEDDLE_PURE float __sinf(float) __HEDDLE_BUILTIN("_Z10native_sinf");
__HEDDLE_PURE float __cosf(float) __HEDDLE_BUILTIN("_Z10native_cosf");
__HEDDLE_PURE float __tanf(float) __HEDDLE_BUILTIN("_Z10native_tanf");
__HEDDLE_PURE float __expf(float) __HEDDLE_BUILTIN("_Z10native_expf");
__HEDDLE_PURE float __exp10f(float) __HEDDLE_BUILTIN("_Z12native_exp10f");
__HEDDLE_PURE float __logf(float) __HEDDLE_BUILTIN("_Z10native_logf");
__HEDDLE_PURE float __log2f(float) __HEDDLE_BUILTIN("_Z11native_log2f");
__HEDDLE_PURE float __log10f(float) __HEDDLE_BUILTIN("_Z12native_log10f");
__HEDDLE_PURE float __powf(float, float) __HEDDLE_BUILTIN("_Z11native_powrff");
__HEDDLE_PURE float __fdividef(float, float) __HEDDLE_BUILTIN("_Z13native_divideff");
__HEDDLE_PURE float __tanhf(float) __HEDDLE_BUILTIN("_Z4tanhf");
__HEDDLE_DEVICE void __sincosf(float x, float *sine, float *cosine) { *sine = __sinf(x), *cosine = __cosf(x); }
__HEDDLE_DEVICE float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
__HEDDLE_DEVICE float __frsqrt_rn(float x) { return float(1 / sqrt(double(x))); }

// The library does the arithmetic, where no compiler flag can fuse or reorder it.
#define __HEDDLE_ROUNDED(T, letter, f, fma, mode)                                                  \
    __HEDDLE_PURE T __##letter##add_##mode(T, T) __HEDDLE_BUILTIN("__hip_add_" #mode f);           \
    __HEDDLE_PURE T __##letter##mul_##mode(T, T) __HEDDLE_BUILTIN("__hip_mul_" #mode f);           \
    __HEDDLE_PURE T __##letter##div_##mode(T, T) __HEDDLE_BUILTIN("__hip_div_" #mode f);           \
    __HEDDLE_PURE T __##letter##sqrt_##mode(T) __HEDDLE_BUILTIN("__hip_sqrt_" #mode f);            \
    __HEDDLE_PURE T fma##_##mode(T, T, T) __HEDDLE_BUILTIN("__hip_fma_" #mode f);                  \
    __HEDDLE_DEVICE T __##letter##sub_##mode(T a, T b) { return __##letter##add_##mode(a, -b); }   \
    __HEDDLE_DEVICE T __##letter##rcp_##mode(T x) { return __##letter##div_##mode(1, x); }

// A conversion to an integer saturates, and takes NaN to 0.
#define __HEDDLE_TO_INTEGERS(T, t, mode, cl)                                                               \
    __HEDDLE_PURE int __##T##2int_##mode(T) __HEDDLE_BUILTIN("_Z19convert_int_sat_" cl t);                 \
    __HEDDLE_PURE unsigned __##T##2uint_##mode(T) __HEDDLE_BUILTIN("_Z20convert_uint_sat_" cl t);          \
    __HEDDLE_PURE long long __##T##2ll_##mode(T) __HEDDLE_BUILTIN("_Z20convert_long_sat_" cl t);           \
    __HEDDLE_PURE unsigned long long __##T##2ull_##mode(T) __HEDDLE_BUILTIN("_Z21convert_ulong_sat_" cl t);

#define __HEDDLE_MODE(mode, cl)                                                                            \
    __HEDDLE_ROUNDED(float, f, "f", __fmaf, mode) __HEDDLE_ROUNDED(double, d, "", __fma, mode)             \
    __HEDDLE_PURE float __fmaf_ieee_##mode(float, float, float) __HEDDLE_BUILTIN("__hip_fma_" #mode "f");  \
    __HEDDLE_TO_INTEGERS(float, "f", mode, cl) __HEDDLE_TO_INTEGERS(double, "d", mode, cl)                 \
    __HEDDLE_PURE float __double2float_##mode(double) __HEDDLE_BUILTIN("_Z17convert_float_" cl "d");       \
    __HEDDLE_PURE float __int2float_##mode(int) __HEDDLE_BUILTIN("_Z17convert_float_" cl "i");             \
    __HEDDLE_PURE float __uint2float_##mode(unsigned) __HEDDLE_BUILTIN("_Z17convert_float_" cl "j");       \
    __HEDDLE_PURE float __ll2float_##mode(long long) __HEDDLE_BUILTIN("_Z17convert_float_" cl "l");        \
    __HEDDLE_PURE float __ull2float_##mode(unsigned long long) __HEDDLE_BUILTIN("_Z17convert_float_" cl "m"); \
    __HEDDLE_PURE double __ll2double_##mode(long long) __HEDDLE_BUILTIN("_Z18convert_double_" cl "l");     \
    __HEDDLE_PURE double __ull2double_##mode(unsigned long long) __HEDDLE_BUILTIN("_Z18convert_double_" cl "m");
__HEDDLE_MODE(rn, "rte") __HEDDLE_MODE(rz, "rtz") __HEDDLE_MODE(ru, "rtp") __HEDDLE_MODE(rd, "rtn")

__HEDDLE_DEVICE double __int2double_rn(int x) { return x; }
__HEDDLE_DEVICE double __uint2double_rn(unsigned x) { return x; }

__HEDDLE_DEVICE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
__HEDDLE_DEVICE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
__HEDDLE_DEVICE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
__HEDDLE_DEVICE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
__HEDDLE_DEVICE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
__HEDDLE_DEVICE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
__HEDDLE_DEVICE int __double2hiint(double x) { return int(__double_as_longlong(x) >> 32); }
__HEDDLE_DEVICE int __double2loint(double x) { return int(__double_as_longlong(x)); }
__HEDDLE_DEVICE double __hiloint2double(int high, int low) { return __longlong_as_double((unsigned long long)high << 32 | unsigned(low)); }
