// The device functions and macros that only HIP has.
#pragma once

#define hipThreadIdx_x (threadIdx.x)
#define hipThreadIdx_y (threadIdx.y)
#define hipThreadIdx_z (threadIdx.z)
#define hipBlockIdx_x (blockIdx.x)
#define hipBlockIdx_y (blockIdx.y)
#define hipBlockIdx_z (blockIdx.z)
#define hipBlockDim_x (blockDim.x)
#define hipBlockDim_y (blockDim.y)
#define hipBlockDim_z (blockDim.z)
#define hipGridDim_x (gridDim.x)
#define hipGridDim_y (gridDim.y)
#define hipGridDim_z (gridDim.z)
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define HIP_DYNAMIC_SHARED_ATTRIBUTE

#ifndef __AMDGCN_WAVEFRONT_SIZE
#define __AMDGCN_WAVEFRONT_SIZE 32
#define __AMDGCN_WAVEFRONT_SIZE__ 32
#endif

#ifdef __HEDDLE_DEVICE_PASS__
#define __HEDDLE_ARCH_HAS 1
#else
#define __HEDDLE_ARCH_HAS 0
#endif
#define __HIP_ARCH_HAS_GLOBAL_INT32_ATOMICS__ __HEDDLE_ARCH_HAS
#define __HIP_ARCH_HAS_GLOBAL_FLOAT_ATOMIC_EXCH__ __HEDDLE_ARCH_HAS
#define __HIP_ARCH_HAS_SHARED_INT32_ATOMICS__ __HEDDLE_ARCH_HAS
#define __HIP_ARCH_HAS_SHARED_FLOAT_ATOMIC_EXCH__ __HEDDLE_ARCH_HAS
#define __HIP_ARCH_HAS_FLOAT_ATOMIC_ADD__ __HEDDLE_ARCH_HAS
#define __HIP_ARCH_HAS_GLOBAL_INT64_ATOMICS__ __HEDDLE_ARCH_HAS
#define __HIP_ARCH_HAS_SHARED_INT64_ATOMICS__ __HEDDLE_ARCH_HAS
#define __HIP_ARCH_HAS_DOUBLES__ __HEDDLE_ARCH_HAS
#define __HIP_ARCH_HAS_WARP_VOTE__ __HEDDLE_ARCH_HAS
#define __HIP_ARCH_HAS_WARP_BALLOT__ __HEDDLE_ARCH_HAS
#define __HIP_ARCH_HAS_WARP_SHUFFLE__ __HEDDLE_ARCH_HAS
#define __HIP_ARCH_HAS_WARP_FUNNEL_SHIFT__ __HEDDLE_ARCH_HAS
#define __HIP_ARCH_HAS_THREAD_FENCE_SYSTEM__ __HEDDLE_ARCH_HAS
#define __HIP_ARCH_HAS_SYNC_THREAD_EXT__ __HEDDLE_ARCH_HAS
#define __HIP_ARCH_HAS_SURFACE_FUNCS__ __HEDDLE_ARCH_HAS
#define __HIP_ARCH_HAS_3DGRID__ __HEDDLE_ARCH_HAS
#define __HIP_ARCH_HAS_DYNAMIC_PARALLEL__ 0

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

__device__ long long __clock() __HEDDLE_BUILTIN("__hip_clock");
__device__ long long __clock64() __HEDDLE_BUILTIN("__hip_clock");
__device__ long long wall_clock64() __HEDDLE_BUILTIN("_Z17clock_read_devicev");
#define __builtin_amdgcn_s_sleep(units) __nanosleep(32 * (units))

__HEDDLE_DEVICE unsigned __lane_id() { return __heddle::lane(); }
__HEDDLE_DEVICE unsigned long long __ballot64(int predicate) { return __ballot(predicate); }
__HEDDLE_DEVICE unsigned long long __lanemask_eq() { return 1u << __lane_id(); }
__HEDDLE_DEVICE unsigned long long __lanemask_lt() { return (1u << __lane_id()) - 1; }
__HEDDLE_DEVICE unsigned long long __lanemask_gt() { return ~1u << __lane_id(); }

__HEDDLE_DEVICE unsigned __fns32(unsigned long long mask, unsigned base, int n) { return __fns(unsigned(mask), base, n); }
__HEDDLE_DEVICE unsigned __fns64(unsigned long long mask, unsigned base, int n) {
    if (n == 0) return mask >> base & 1 ? base : ~0u;
    for (int step = n > 0 ? 1 : -1; base < 64; base += step)
        if (mask >> base & 1 && (n -= step) == 0) return base;
    return ~0u;
}
__HEDDLE_DEVICE unsigned __lastbit_u32_u64(unsigned long long x) { return __ffsll(x) - 1; }

#define __HEDDLE_BIT_FIELDS(T, bits)                                                     \
    __HEDDLE_DEVICE T __bitextract_u##bits(T x, unsigned at, unsigned width) {           \
        return x >> at % bits & ((T)1 << width % bits) - 1;                              \
    }                                                                                    \
    __HEDDLE_DEVICE T __bitinsert_u##bits(T x, T field, unsigned at, unsigned width) {   \
        T mask = (((T)1 << width % bits) - 1) << at % bits;                              \
        return (x & ~mask) | (field << at % bits & mask);                                \
    }
__HEDDLE_BIT_FIELDS(unsigned, 32)
__HEDDLE_BIT_FIELDS(unsigned long, 64)

__HEDDLE_DEVICE int amd_mixed_dot(char4 a, char4 b, int sum, bool saturate) {
    return saturate ? __builtin_elementwise_add_sat(__dp4a(a, b, 0), sum) : __dp4a(a, b, sum);
}
__HEDDLE_DEVICE unsigned amd_mixed_dot(uchar4 a, uchar4 b, unsigned sum, bool saturate) {
    return saturate ? __builtin_elementwise_add_sat(__dp4a(a, b, 0u), sum) : __dp4a(a, b, sum);
}

// The unsafe forms differ only on AMD's hardware.
#define __HEDDLE_SAFE_AND_UNSAFE(T, op)                                            \
    __HEDDLE_DEVICE T safeAtomic##op(T *p, T value) { return atomic##op(p, value); } \
    __HEDDLE_DEVICE T unsafeAtomic##op(T *p, T value) { return atomic##op(p, value); }
__HEDDLE_SAFE_AND_UNSAFE(float, Add) __HEDDLE_SAFE_AND_UNSAFE(float, Min) __HEDDLE_SAFE_AND_UNSAFE(float, Max)
__HEDDLE_SAFE_AND_UNSAFE(double, Add) __HEDDLE_SAFE_AND_UNSAFE(double, Min) __HEDDLE_SAFE_AND_UNSAFE(double, Max)
__HEDDLE_DEVICE void atomicAddNoRet(float *p, float value) { atomicAdd(p, value); }
