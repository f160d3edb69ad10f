// Each case is steps that the lanes of a warp take on two arrays of their own.
#include <hip/hip_runtime.h>

#include "../features/check.h"

#define STEP(condition, statement) \
    if (condition) statement;
#define BARRIER __syncthreads();
#define CASE(number, qualifier, block, ...)                                                      \
    __global__ void kernel##number(unsigned *out, int n) {                                       \
        __shared__ unsigned first[64], second[64];                                               \
        unsigned t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;        \
        unsigned lane = t % 32, x = t * 77;                                                      \
        qualifier unsigned *a = first + t / 32 * 32, *b = second + t / 32 * 32;                  \
        a[lane] = t, b[lane] = ~t;                                                               \
        __syncthreads();                                                                         \
        __VA_ARGS__                                                                              \
        __syncthreads();                                                                         \
        out[t] = x + 5 * a[lane] + 7 * b[lane];                                                  \
    }
#include "cases.h"
#undef STEP
#undef BARRIER
#undef CASE

#define EACH_LANE for (unsigned lane = 0; lane < 32; lane++)
#define STEP(condition, statement) \
    EACH_LANE {                    \
        unsigned &x = xs[lane];    \
        if (condition) statement;  \
    }
#define BARRIER

int main() {
    unsigned *out, got[64];
    CALL(hipMalloc(&out, sizeof got));
    int n = 3;
#define CASE(number, qualifier, block, ...)                                                          \
    kernel##number<<<1, block>>>(out, n);                                                            \
    CALL(hipMemcpy(got, out, sizeof got, hipMemcpyDeviceToHost));                                    \
    for (unsigned start = 0; start < block.x * block.y * block.z; start += 32) {                     \
        unsigned a[32], b[32], xs[32];                                                               \
        EACH_LANE a[lane] = start + lane, b[lane] = ~a[lane], xs[lane] = a[lane] * 77;               \
        __VA_ARGS__                                                                                  \
        EACH_LANE if (got[start + lane] != xs[lane] + 5 * a[lane] + 7 * b[lane])                     \
            return printf("case %d, thread %u: %s %s %s\n", number, start + lane, #qualifier, #block, #__VA_ARGS__), 1; \
    }
#include "cases.h"
}
