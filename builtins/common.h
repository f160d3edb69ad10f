// What every source of the built-in library starts from.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#include "primitives.h"

#define OVERLOAD __attribute__((overloadable))
#define HELPER static inline __attribute__((always_inline, unused))

// Guards a slow path, which a vector skips when none of its lanes takes it.
#define RARELY(condition) __builtin_expect((condition), 0)

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define AS(type, value) __builtin_astype((value), type)

#define EACH_WIDTH(define) define(2) define(3) define(4) define(8) define(16)
#define UNROLLED_FOR(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)

// Defining an overload hides clang's own declarations of that name from the rest
// of the source, which must not make a call narrow its argument unnoticed.
#define FORBID_NARROWING _Pragma("clang diagnostic error \"-Wimplicit-float-conversion\"")

// These never become a call, and so serve any floating-point type.
#define ABS __builtin_elementwise_abs
#define COPYSIGN __builtin_elementwise_copysign
#define IS_NAN __builtin_isnan
#define SQRT __builtin_elementwise_sqrt

// The linker makes these constants: whether fused multiply-add is one instruction,
// on halves too, and whether the primitives for math and for dot products exist.
bool __attribute__((const)) __heddle_has_fma(void);
bool __attribute__((const)) __heddle_has_half_arithmetic(void);
bool __attribute__((const)) __heddle_has_math_primitives(void);
bool __attribute__((const)) __heddle_has_dot_product(void);
