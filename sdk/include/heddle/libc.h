// The part of C's library that device code has, but for mathematics.
#pragma once

#include "qualifiers.h"

#ifdef __HEDDLE_RTC__
typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef long clock_t;
#ifndef NULL
#define NULL __null
#endif
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif
#endif

extern "C" {
__device__ int printf(const char *, ...);

// The runtime sets this when it loads the program.
struct __heddle_heap { void *base; __SIZE_TYPE__ size; };
inline __device__ __heddle_heap __hip_device_heap;
}

namespace __heddle {
__device__ void *allocate(void *heap, __SIZE_TYPE__ heap_size, __SIZE_TYPE__ size) __HEDDLE_BUILTIN("__hip_malloc");
__device__ void release(void *heap, void *block) __HEDDLE_BUILTIN("__hip_free");
}

__HEDDLE_DEVICE void *malloc(__SIZE_TYPE__ size) { return __heddle::allocate(__hip_device_heap.base, __hip_device_heap.size, size); }
__HEDDLE_DEVICE void free(void *block) { __heddle::release(__hip_device_heap.base, block); }
__HEDDLE_DEVICE void *memcpy(void *to, const void *from, __SIZE_TYPE__ size) { return __builtin_memcpy(to, from, size); }
__HEDDLE_DEVICE void *memset(void *to, int byte, __SIZE_TYPE__ size) { return __builtin_memset(to, byte, size); }
__HEDDLE_DEVICE void abort() { __builtin_trap(); }
__device__ long clock() __HEDDLE_BUILTIN("__hip_clock");
__device__ void __assert_fail(const char *expression, const char *file, unsigned line, const char *function) __HEDDLE_BUILTIN("__hip_assert_fail");

__HEDDLE_DEVICE int abs(int x) { return __builtin_elementwise_abs(x); }
__HEDDLE_DEVICE long abs(long x) { return __builtin_elementwise_abs(x); }
__HEDDLE_DEVICE long long abs(long long x) { return __builtin_elementwise_abs(x); }
__HEDDLE_DEVICE long labs(long x) { return abs(x); }
__HEDDLE_DEVICE long long llabs(long long x) { return abs(x); }

// A table of virtual functions names these where it has no function.
extern "C" __device__ inline __attribute__((weak)) void __cxa_pure_virtual() { __builtin_trap(); }
extern "C" __device__ inline __attribute__((weak)) void __cxa_deleted_virtual() { __builtin_trap(); }

#ifdef __HEDDLE_RTC__
// Otherwise clang's <new> has these.
__device__ inline void *operator new(size_t size) { return malloc(size); }
__device__ inline void *operator new[](size_t size) { return malloc(size); }
__device__ inline void *operator new(size_t, void *place) noexcept { return place; }
__device__ inline void *operator new[](size_t, void *place) noexcept { return place; }
__device__ inline void operator delete(void *block) noexcept { free(block); }
__device__ inline void operator delete[](void *block) noexcept { free(block); }
__device__ inline void operator delete(void *block, size_t) noexcept { free(block); }
__device__ inline void operator delete[](void *block, size_t) noexcept { free(block); }
#else
// Clang's <new> calls these, also from the host's side of a function.
extern "C" void *malloc(__SIZE_TYPE__) noexcept;
extern "C" void free(void *) noexcept;
#endif
