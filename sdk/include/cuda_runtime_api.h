// CUDA's runtime calls. Any C or C++ compiler can use them.
#pragma once

// Libraries look for this.
#define __CUDA_RUNTIME_API_H__

#define CUDART_VERSION 12040

#include <driver_types.h>
#include <heddle/api/cuda_functions.h>

#ifdef __cplusplus
extern "C++" inline cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags) { return cudaEventCreateWithFlags(event, flags); }
#endif
