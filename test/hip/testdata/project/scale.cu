#include "api.h"

extern __device__ int factor;
static __device__ int offset = 100;
__device__ int scaled(int x);

static __global__ void kernel(int *values) { values[threadIdx.x] = scaled(threadIdx.x) + factor + offset; }

void scale(int *values, int count) { kernel<<<1, count>>>(values); }
