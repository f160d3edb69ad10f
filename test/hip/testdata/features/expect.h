// Checks within kernels, for HIP and CUDA alike.
#pragma once

#include "check.h"

#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#define API(name) hip##name
#else
#define API(name) cuda##name
#endif

__device__ int failed_line;

#define EXPECT(...) ((__VA_ARGS__) ? 0 : atomicCAS(&failed_line, 0, __LINE__))

// These keep a value from the compiler, so that the device computes with it.
__device__ int hidden_zero;
template <class T> __device__ T hide(T x) { return hidden_zero ? T(hidden_zero) : x; }

template <class T> T *managed(size_t count) {
    T *p;
    CALL(API(MallocManaged)(&p, count * sizeof(T)));
    memset((void *)p, 0, count * sizeof(T));
    return p;
}

// Waits for the kernels, and ends the program if one of their checks failed.
inline void finish() {
    int line;
    CALL(API(GetLastError)());
    CALL(API(DeviceSynchronize)());
    CALL(API(MemcpyFromSymbol)(&line, failed_line, sizeof line));
    if (line != 0) {
        fprintf(stderr, "the check in line %d failed\n", line);
        exit(1);
    }
}
