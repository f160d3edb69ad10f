// A kernel's fault is the result of the next call that waits, in whatever stream.
#include <hip/hip_runtime.h>
#include <string.h>

#include "check.h"

__global__ void store(int *to) { *to = 1; }

int main() {
    int *memory, value = 0, device;
    hipDeviceProp_t properties;
    hipStream_t stream;
    CALL(hipGetDevice(&device));
    CALL(hipGetDeviceProperties(&properties, device));
    CALL(hipMalloc(&memory, 4));
    CALL(hipStreamCreate(&stream));
    store<<<1, 1, 0, stream>>>((int *)8);
    CHECK(hipMemcpy(&value, memory, 4, hipMemcpyDeviceToHost) == hipErrorIllegalAddress && hipGetLastError() == hipErrorIllegalAddress);
    if (strcmp(properties.gcnArchName, "heddle-cpu") != 0) return 0; // A GPU is lost to the process.

    (void)hipDeviceSynchronize();
    store<<<1, 1, 0, stream>>>(memory);
    CALL(hipMemcpy(&value, memory, 4, hipMemcpyDeviceToHost));
    CHECK(value == 1);
}
