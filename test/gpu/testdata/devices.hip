// What HIP does on two GPUs and the CPU, but for the results of kernels.
#include <hip/hip_runtime.h>
#include <vector>

#include "../../hip/testdata/features/check.h"

constexpr int devices = 3, n = 100000, bytes = n * sizeof(int);

__device__ int variable;
__managed__ int managed;

__global__ void touch(int *p) { *p = variable + managed; }

int last_of(const int *memory) {
    int value;
    CALL(hipMemcpy(&value, memory + n - 1, 4, hipMemcpyDefault));
    return value;
}

int main() {
    int count, value = 0, *pinned;
    CALL(hipGetDeviceCount(&count));
    CHECK(count == devices);
    std::vector<int> pageable(n), registered(n + 1);
    std::vector<int *> memory(devices);
    hipStream_t streams[devices];
    for (int d = 0; d < devices; d++) {
        hipDeviceProp_t properties;
        CALL(hipSetDevice(d));
        CALL(hipGetDeviceProperties(&properties, d));
        CHECK(properties.major == (d < 2 ? 9 : 8));
        CALL(hipMalloc(&memory[d], bytes));
        CALL(hipStreamCreate(&streams[d]));
        CALL(hipMemcpyToSymbol(variable, &d, 4));
    }
    CALL(hipHostMalloc(&pinned, bytes));
    CALL(hipHostRegister(&registered[1], bytes, 0));
    memory.insert(memory.end(), {pinned, &registered[1]});

    // Every pair of ends, in a stream of every device.
    for (hipStream_t stream : streams) {
        for (int *from : memory) {
            for (int *to : memory) {
                CALL(hipMemsetD32Async(from, ++value, n, stream));
                CALL(hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, stream));
                CALL(hipMemcpyAsync(pageable.data(), to, bytes, hipMemcpyDefault, stream));
                CHECK(pageable[n - 1] == value);
            }
            int small = -value;
            CALL(hipMemcpyAsync(from + n - 1, &small, 4, hipMemcpyDefault, stream));
            small = 0;
            CALL(hipStreamWaitValue32(stream, from + n - 1, -value, hipStreamWaitValueEq));
            CALL(hipStreamSynchronize(stream));
        }
    }

    for (int d = 0; d < devices; d++) {
        hipGraph_t graph;
        hipGraphExec_t exec;
        hipEvent_t start, stop;
        int blocks;
        float milliseconds;
        CALL(hipSetDevice(d));
        CALL(hipMemcpyFromSymbol(&value, variable, 4));
        CALL(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, touch, 64, 0));
        CHECK(value == d && blocks > 0);
        CALL(hipDeviceSetLimit(hipLimitStackSize, 4096));
        CALL(hipStreamBeginCapture(streams[d], hipStreamCaptureModeGlobal));
        touch<<<1, 1, 0, streams[d]>>>(memory[d]);
        CALL(hipMemsetD32Async(memory[d], 7 + d, n, streams[d]));
        CALL(hipMemcpyAsync(memory[(d + 1) % devices], memory[d], bytes, hipMemcpyDefault, streams[d]));
        CALL(hipMemcpyAsync(pageable.data(), memory[d], bytes, hipMemcpyDefault, streams[d]));
        CALL(hipStreamEndCapture(streams[d], &graph));
        CALL(hipGraphInstantiateWithFlags(&exec, graph, 0));
        CALL(hipEventCreate(&start));
        CALL(hipEventCreate(&stop));
        CALL(hipEventRecord(start));
        for (int i = 0; i < 5; i++) CALL(hipGraphLaunch(exec, streams[d]));
        for (int i = 0; i < 100; i++) touch<<<1, 1, 0, i % 40 ? streams[d] : 0>>>(memory[d]);
        CALL(hipGetLastError());
        CALL(hipEventRecord(stop));
        CALL(hipEventSynchronize(stop));
        CALL(hipEventElapsedTime(&milliseconds, start, stop));
        CHECK(last_of(memory[(d + 1) % devices]) == 7 + d && pageable[n - 1] == 7 + d && milliseconds >= 0);
        CALL(hipGraphExecDestroy(exec));
    }
    CALL(hipHostUnregister(&registered[1]));
    for (int d = 0; d < devices; d++) {
        CALL(hipSetDevice(d));
        CALL(hipDeviceReset());
    }
}
