// All that device code has without asking. It needs no system header.
#pragma once
#pragma clang system_header

#include "prelude.h"
#include "vector_types.h"

extern "C" {
extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;
}
constexpr int warpSize = 32;

#include "atomic.h"
#include "float_intrinsics.h"
#include "integer_intrinsics.h"
#include "math_extras.h"
#include "memory_access.h"
#include "packed_integers.h"
#include "warp.h"

__device__ long long clock64() __HEDDLE_BUILTIN("__hip_clock");
__device__ void __nanosleep(unsigned nanoseconds) __HEDDLE_BUILTIN("__hip_sleep");
__HEDDLE_DEVICE void __trap() { __builtin_trap(); }
__HEDDLE_DEVICE void __brkpt() { __builtin_trap(); }

#ifdef __HEDDLE_HIP__
#include "amd_names.h"
#endif
