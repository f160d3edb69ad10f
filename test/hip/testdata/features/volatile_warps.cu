// Warps that talk through volatile memory, as older programs do.
#include <vector>

#include "check.h"

__global__ void reduce(const int *in, int *out) {
    __shared__ int words[256];
    unsigned t = threadIdx.y * blockDim.x + threadIdx.x;
    words[t] = in[blockIdx.x * 256 + t];
    __syncthreads();
    for (unsigned step = 128; step > 32; step /= 2) {
        if (t < step) words[t] += words[t + step];
        __syncthreads();
    }
    if (t < 32) {
        volatile int *v = words;
        for (int step = 32; step > 0; step /= 2) v[t] += v[t + step];
    }
    if (t == 0) out[blockIdx.x] = words[0];
}

// Each warp scans its own 32 words of global memory in place.
__global__ void scan(volatile int *words) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int step = 1; step < 32; step *= 2)
        if (i % 32 >= step) words[i] += words[i - step];
}

// The threads of a warp take turns at one lock.
__global__ void count(int *lock, volatile int *total) {
    while (atomicCAS(lock, 0, 1)) {}
    __threadfence();
    *total = *total + 1;
    __threadfence();
    atomicExch(lock, 0);
}

int main() {
    const int n = 2048;
    std::vector<int> values(n), got(n);
    for (int i = 0; i < n; i++) values[i] = i * 7 % 13;
    int *in, *out;
    CALL(cudaMalloc(&in, n * sizeof(int)));
    CALL(cudaMalloc(&out, n * sizeof(int)));
    CALL(cudaMemcpy(in, values.data(), n * sizeof(int), cudaMemcpyHostToDevice));
    for (dim3 block : {dim3(256), dim3(16, 16), dim3(4, 64)}) {
        reduce<<<n / 256, block>>>(in, out);
        CALL(cudaMemcpy(got.data(), out, n * sizeof(int), cudaMemcpyDeviceToHost));
        for (int i = 0; i < n; i++) got[i / 256] -= values[i];
        for (int i = 0; i < n / 256; i++) CHECK(got[i] == 0);
    }
    scan<<<n / 64, 64>>>(in);
    CALL(cudaMemcpy(got.data(), in, n * sizeof(int), cudaMemcpyDeviceToHost));
    for (int i = 0, sum = 0; i < n; i++) CHECK(got[i] == (sum = (i % 32 ? sum : 0) + values[i]));

    CALL(cudaMemset(out, 0, 8));
    count<<<2, 64>>>(out, out + 1);
    CALL(cudaMemcpy(got.data(), out, 8, cudaMemcpyDeviceToHost));
    CHECK(got[1] == 128);
}
