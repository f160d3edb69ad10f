// Uses each thing that an executable and the runtime must agree on: variables, arguments, shared memory, printf and structs.
#include <hip/hip_runtime.h>

struct Terms {
    char unused;
    const int *values;
};

__constant__ int factor;
__managed__ int total;
__device__ int launches = 1;

__global__ void sum(Terms terms, float offset) {
    extern __shared__ int cells[];
    cells[threadIdx.x] = terms.values[threadIdx.x] * factor + (int)sqrtf(offset);
    __syncthreads();
    int value = cells[blockDim.x - 1 - threadIdx.x];
    for (int by = 16; by > 0; by /= 2) value += __shfl_down(value, by);
    if (threadIdx.x % warpSize == 0) atomicAdd(&total, value);
}

__global__ void report() {
    launches++;
    printf("kernel: %d\n", total);
}

int main() {
    int values[64], *onDevice, three = 3, count;
    for (int i = 0; i < 64; i++) values[i] = i;
    hipDeviceProp_t properties;
    hipGetDeviceProperties(&properties, 0);
    hipMalloc(&onDevice, sizeof values);
    hipMemcpy(onDevice, values, sizeof values, hipMemcpyHostToDevice);
    hipMemcpyToSymbol(factor, &three, sizeof three);
    sum<<<1, 64, sizeof values>>>(Terms{0, onDevice}, 16);
    report<<<1, 1>>>();
    hipMemcpyFromSymbol(&count, launches, sizeof count);
    hipDeviceSynchronize();
    printf("host: %d %d %d\n", total, count, properties.warpSize);
    return hipGetLastError();
}
