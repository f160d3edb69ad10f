// Where functions run and variables live. For a host compiler the qualifiers mean nothing.
#pragma once

// Without this, Thrust removes the qualifiers to make room for the definitions it expects.
#define __HOST_DEFINES_H__

#ifdef __HEDDLE__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((managed))
#define __launch_bounds__(...) __HEDDLE_LAUNCH_BOUNDS(__VA_ARGS__, 0)
#define __HEDDLE_LAUNCH_BOUNDS(threads, ...) __attribute__((annotate("heddle.launch_bounds", threads)))
#else
#ifndef __host__
#define __host__
#endif
#ifndef __device__
#define __device__
#endif
#ifndef __global__
#define __global__
#endif
#ifndef __shared__
#define __shared__
#endif
#ifndef __constant__
#define __constant__
#endif
#define __managed__
#define __launch_bounds__(...)
#endif

// Hints for a register allocator and for the place of a parameter.
#define __maxnreg__(registers)
#define __grid_constant__

#ifndef __forceinline__
#define __forceinline__ __inline__ __attribute__((always_inline))
#endif
#ifndef __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif
#define __builtin_align__(bytes) __align__(bytes)

// The headers' own functions. A debugger or a report names their caller's line.
#ifdef __HEDDLE__
#define __HEDDLE_DEVICE __device__ __inline__ __attribute__((__always_inline__, __nodebug__))
#define __HEDDLE_BOTH __host__ __HEDDLE_DEVICE
#elif defined(__cplusplus)
#define __HEDDLE_BOTH inline
#else
#define __HEDDLE_BOTH static __inline__
#endif

// Binds a declaration to a function of the built-in library.
#define __HEDDLE_BUILTIN(symbol) __asm__("spirv.builtin." symbol)

// Where the two languages differ, HIP's way is taken under this name.
#if defined(__HIP_PLATFORM_AMD__) || defined(__HIP_PLATFORM_HCC__) || defined(__HIPCC__)
#define __HEDDLE_HIP__ 1
#endif
