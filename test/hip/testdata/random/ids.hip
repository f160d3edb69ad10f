// Each case is an expression of the ids. A kernel that uses nothing else has no place of its own to
// write to, so the threads add up a hash of their values.
#include <hip/hip_runtime.h>

#include "../features/check.h"

using Sum = unsigned long long;

__host__ __device__ Sum hash(Sum value) { return (value ^ value >> 29) * (value + 0x9e3779b97f4a7c15); }

#define CASE(number, grid, block, expression) \
    __global__ void kernel##number(Sum *sum, int n) { atomicAdd(sum, hash(expression)); }
#include "cases.h"
#undef CASE

uint3 idAt(unsigned index, dim3 size) { return {index % size.x, index / size.x % size.y, index / size.x / size.y}; }

int main() {
    Sum *sum;
    CALL(hipMalloc(&sum, sizeof *sum));
    int n = -1000;
#define CASE(number, grid, block, expression)                                   \
    {                                                                           \
        dim3 gridDim = grid, blockDim = block;                                  \
        Sum got, want = 0;                                                      \
        for (unsigned b = 0; b < gridDim.x * gridDim.y * gridDim.z; b++)        \
            for (unsigned t = 0; t < blockDim.x * blockDim.y * blockDim.z; t++) { \
                uint3 blockIdx = idAt(b, gridDim), threadIdx = idAt(t, blockDim); \
                want += hash(expression);                                       \
            }                                                                   \
        CALL(hipMemset(sum, 0, sizeof *sum));                                   \
        kernel##number<<<gridDim, blockDim>>>(sum, n);                          \
        CALL(hipMemcpy(&got, sum, sizeof got, hipMemcpyDeviceToHost));          \
        if (got != want) return printf("wrong: %s\n", #expression), 1;          \
    }
#include "cases.h"
}
