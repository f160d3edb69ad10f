// A library with a kernel, for lifetime.cpp to open and close.
#include <hip/hip_runtime.h>

__device__ int runs;

__global__ void count() { runs++; }

extern "C" int run() {
    int result = -1;
    count<<<1, 1>>>();
    (void)hipMemcpyFromSymbol(&result, runs, sizeof result);
    return result;
}
