// The order among streams, events, host functions, occupancy and cooperative launches.
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_runtime.h>
#include <atomic>
#include <thread>

#include "check.h"

// The digits of *log tell in what order the kernels ran.
__global__ void append(long *log, int digit) { *log = *log * 10 + digit; }

__global__ void __launch_bounds__(128) count_blocks(int *counts) {
    extern __shared__ int scratch[];
    if (threadIdx.x == 0) scratch[0] = atomicAdd(counts, 1);
    cooperative_groups::this_grid().sync();
    if (threadIdx.x == 0 && scratch[0] >= 0 && counts[0] == gridDim.x) atomicAdd(counts + 1, 1);
}

// A gate holds a stream back until the host opens it.
struct Gate {
    std::atomic<bool> open{false};
    explicit Gate(hipStream_t stream) {
        CALL(hipLaunchHostFunc(stream, [](void *gate) { while (!((Gate *)gate)->open) std::this_thread::yield(); }, this));
    }
};

int main() {
    long *log;
    hipStream_t blocking, independent;
    int least, greatest, priority;
    CALL(hipHostMalloc(&log, 3 * sizeof(long)));
    CALL(hipStreamCreate(&blocking));
    CALL(hipDeviceGetStreamPriorityRange(&least, &greatest));
    CALL(hipStreamCreateWithPriority(&independent, hipStreamNonBlocking, greatest - 5));
    CALL(hipStreamGetPriority(independent, &priority));
    CHECK(priority == greatest && greatest < least);
    log[0] = log[1] = log[2] = 0;

    // The legacy stream and blocking ones wait for each other. Other streams wait for neither.
    Gate first(blocking);
    append<<<1, 1, 0, blocking>>>(log, 2);
    append<<<1, 1>>>(log, 3);
    append<<<1, 1, 0, hipStreamPerThread>>>(log, 4);
    append<<<1, 1, 0, independent>>>(log, 1);
    CALL(hipStreamSynchronize(independent));
    CHECK(hipStreamQuery(0) == hipErrorNotReady && hipGetLastError() == hipSuccess && *log == 1);
    first.open = true;
    CALL(hipStreamSynchronize(0));
    CHECK(*log == 1234);

    // Each thread has a stream of its own.
    Gate second(hipStreamPerThread);
    std::thread([&] {
        append<<<1, 1, 0, hipStreamPerThread>>>(log, 5);
        CALL(hipStreamSynchronize(hipStreamPerThread));
    }).join();
    second.open = true;

    hipEvent_t start, stop;
    float milliseconds;
    CALL(hipEventCreate(&start));
    CALL(hipEventCreate(&stop));
    CHECK(hipEventElapsedTime(&milliseconds, start, stop) == hipErrorInvalidHandle);
    CALL(hipEventRecord(start, blocking));
    CALL(hipStreamWaitValue64(blocking, log + 1, 9, hipStreamWaitValueEq));
    append<<<1, 1, 0, blocking>>>(log, 6);
    CALL(hipEventRecord(stop, blocking));
    CALL(hipStreamWaitEvent(independent, stop));
    CALL(hipStreamAddCallback(independent, [](hipStream_t, hipError_t status, void *log) { *(long *)log = *(long *)log * 10 + 7 + status; }, log, 0));
    CALL(hipStreamDestroy(independent)); // Its work goes on.
    CALL(hipEventSynchronize(start));
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    CHECK(hipEventQuery(stop) == hipErrorNotReady);
    CALL(hipStreamWriteValue64(hipStreamPerThread, log + 1, 9, 0));
    CALL(hipDeviceSynchronize());
    CALL(hipEventElapsedTime(&milliseconds, start, stop));
    CHECK(*log == 1234567 && milliseconds >= 19 && milliseconds < 60000);
    CHECK(hipStreamSynchronize(independent) == hipErrorContextIsDestroyed);

    // A cooperative launch takes as many blocks as the occupancy says, and no more.
    int device, units, blocks, *counts = (int *)(log + 2);
    void *args[] = {&counts};
    CALL(hipGetDevice(&device));
    CALL(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, device));
    CALL(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count_blocks, 128, 1024));
    CALL(hipLaunchCooperativeKernel(count_blocks, blocks * units, 128, args, 1024, 0));
    CALL(hipDeviceSynchronize());
    CHECK(counts[1] == blocks * units);
    CHECK(hipLaunchCooperativeKernel(count_blocks, blocks * units + 1, 128, args, 1024, 0) == hipErrorCooperativeLaunchTooLarge);
    CHECK(hipLaunchKernel((void *)count_blocks, 1, 256, args, 4) == hipErrorInvalidValue);
    CHECK(hipLaunchKernel((void *)count_blocks, 1, 1, args, 1 << 20) == hipErrorInvalidValue);
    append<<<1, 1025>>>(log, 0);
    CHECK(hipGetLastError() == hipErrorInvalidConfiguration);
}
