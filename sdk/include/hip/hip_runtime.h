// HIP's runtime calls, and under hipcc its device functions.
#pragma once

#include <hip/hip_common.h>
#include <heddle/standard_headers.h>
#include <heddle/vector_types.h>
#ifdef __HEDDLE__
#include <heddle/device.h>
#endif
#ifndef __HEDDLE_RTC__
#include <hip/hip_runtime_api.h>
#endif
#include <heddle/texture.h>

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#ifndef HIP_SYMBOL
#define HIP_SYMBOL(symbol) symbol
#endif

#ifdef __HEDDLE__
// The second macro sees the arguments after macros in them have expanded.
#define hipLaunchKernelGGL(kernel, ...) hipLaunchKernelGGLInternal((kernel), __VA_ARGS__)
#define hipLaunchKernelGGLInternal(kernel, grid, block, shared_bytes, stream, ...) \
    do {                                                                           \
        kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__);        \
    } while (0)
#endif
