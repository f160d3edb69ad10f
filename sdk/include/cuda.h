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

#ifdef __cplusplus
// The form of CUDA 13. A context can have neither a share of a device nor a graphics client.
struct CUctxCreateParams {
    void *execAffinityParams;
    int numExecAffinityParams;
    void *cigParams;
};
extern "C++" inline CUresult cuCtxCreate(CUcontext *context, CUctxCreateParams *more, unsigned flags, CUdevice device) {
    return more && (more->numExecAffinityParams || more->cigParams) ? CUDA_ERROR_NOT_SUPPORTED : cuCtxCreate(context, flags, device);
}
#endif
#endif
