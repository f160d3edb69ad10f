// CUDA's runtime calls, and under nvcc its device functions.
#pragma once

// Libraries look for this.
#define __CUDA_RUNTIME_H__

#include <heddle/standard_headers.h>
#include <heddle/vector_types.h>
#ifdef __HEDDLE__
#include <heddle/device.h>
#endif
#ifndef __HEDDLE_RTC__
#include <cuda_runtime_api.h>
#endif
#include <heddle/texture.h>

#if defined(__HEDDLE__) && !defined(__HEDDLE_RTC__)
// Thrust and CUB name these in code that only kernels which launch kernels reach. They have no definitions.
extern "C" __device__ void *cudaGetParameterBuffer(size_t alignment, size_t size);
extern "C" __device__ cudaError_t cudaLaunchDevice(void *kernel, void *parameters, dim3 grid, dim3 block, unsigned shared_bytes, cudaStream_t stream);
extern "C" __host__ __device__ cudaError_t __cudaDeviceSynchronizeDeprecationAvoidance();
#endif
