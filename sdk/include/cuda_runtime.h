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
// CUB names this in a branch that only kernels which launch kernels take. It has no definition.
extern "C" __host__ __device__ cudaError_t __cudaDeviceSynchronizeDeprecationAvoidance();
#endif
