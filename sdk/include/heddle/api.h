// What the generated declarations in api/ stand on.
#pragma once

#ifdef __HEDDLE_RTC__
typedef __SIZE_TYPE__ size_t;
#else
#include <stddef.h>
#include <stdint.h>
#endif

#include <heddle/vector_types.h>

#ifdef __cplusplus
#define __HEDDLE_DEFAULT(value) = value
#else
#define __HEDDLE_DEFAULT(value)
#endif

// A call for which the null stream is the thread's own has a symbol of its own.
#if defined(HIP_API_PER_THREAD_DEFAULT_STREAM) || defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
#define __HEDDLE_STREAM_SUFFIX "_spt"
#else
#define __HEDDLE_STREAM_SUFFIX ""
#endif

// Clang makes <<< >>> into calls of these two, in both languages. HIP's header declares its own hipLaunchKernel.
#if defined(__HEDDLE__) && defined(__HIP__)
extern "C" int __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes = 0, void *stream = 0)
    __asm__("__hipPushCallConfiguration" __HEDDLE_STREAM_SUFFIX);
#elif defined(__HEDDLE__)
extern "C" int __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes = 0, void *stream = 0)
    __asm__("heddle_cudaPushCallConfiguration" __HEDDLE_STREAM_SUFFIX);
extern "C++" int hipLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **args, size_t shared_bytes, void *stream);
#endif
