#include <hip/hip_runtime.h>

#include <cstdio>

template <class T> __global__ void gather(T *to, const T *from, const int *places) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    T value = from[places[i]];
    to[i] = value + 1;
}

// The argument is the place that the last thread reads.
int main(int, char **argv) {
    int places[64] = {}, *devicePlaces;
    float *to, *from;
    places[63] = atoi(argv[1]);
    if (hipMalloc(&to, 256) || hipMalloc(&from, 256) || hipMalloc(&devicePlaces, 256) || hipMemset(from, 0, 256)) return 1;
    if (hipMemcpy(devicePlaces, places, 256, hipMemcpyHostToDevice)) return 1;
    gather<<<2, 32>>>(to, places[63] < 0 ? nullptr : from, devicePlaces);
    std::puts(hipGetErrorName(hipDeviceSynchronize()));
}
