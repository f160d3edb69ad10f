#include "api.h"

__device__ int factor = 6;
static __device__ int offset = 1;

__device__ int scaled(int x) { return x * factor + offset; }
