// The common calls of CUDA's driver API. They reach Heddle's devices, and not NVIDIA's driver.
#pragma once

// Libraries look for this.
#define __cuda_cuda_h__

#define CUDA_VERSION 12040
#define CUDAAPI
#define CUDA_CB

#ifndef __HEDDLE_RTC__
#include <stdlib.h>

#include <heddle/api/cu_functions.h>

typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;
#endif
