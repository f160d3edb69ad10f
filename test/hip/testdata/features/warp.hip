// Shuffles, votes, matches and reductions, and barriers that count.
#include "expect.h"

__global__ void whole(int by) {
    int lane = (threadIdx.y * blockDim.x + threadIdx.x) % warpSize, equal;
    EXPECT(__lane_id() == lane && __activemask() == ~0u && __ballot(lane % 2) == 0xaaaaaaaa && __any(lane == 31) && !__all(lane));
    EXPECT(__shfl(lane, 37) == 5 && __shfl(lane * 0.5, 31 - lane) == (31 - lane) * 0.5 && __shfl(lane, by, 8) == lane / 8 * 8 + by);
    EXPECT(__shfl_up(lane, by) == (lane < by ? lane : lane - by) && __shfl_up(lane, 1, 4) == lane - (lane % 4 != 0));
    EXPECT(__shfl_down(lane, by, 16) == (lane % 16 + by < 16 ? lane + by : lane) && __shfl_down(lane, 32, 64) == lane);
    EXPECT(__shfl_xor(lane * (1ll << 40), by) == (lane ^ by) * (1ll << 40) && __shfl_xor(lane, 8, 8) == (lane & ~8));
    EXPECT(__match_any(lane / 8 * 1e9) == 0xffu << lane / 8 * 8 && __match_all(by, &equal) == ~0u && equal && !__match_all(lane, &equal) && !equal);
    EXPECT(__reduce_add_sync(~0ull, lane) == 496 && __reduce_min_sync(~0ull, -lane) == -31 && __reduce_max_sync(~0ull, 0u - lane) == ~0u);

    // Two halves at once, each with its own mask.
    unsigned mask = 0xffffu << lane / 16 * 16;
    EXPECT(__ballot_sync(mask, 1) == mask && __any_sync(mask, lane == 0) == (lane < 16) && __reduce_or_sync(mask, 1u << lane) == mask);

    if (lane % 3 == 0) {
        EXPECT(__activemask() == 0x49249249 && __shfl(lane, 6) == 6 && __all(lane % 3 == 0) && __reduce_add_sync(0x49249249, 1) == 11);
        __syncwarp();
    }
}

__global__ void counting(int staying) {
    __shared__ int cells[128];
    int i = threadIdx.x;
    for (int round = 1; round < 4; round++) EXPECT(__syncthreads_count(i % round == 0) == (blockDim.x + round - 1) / round);
    if (i < blockDim.x - staying) return;
    cells[i] = i;
    __syncthreads();
    EXPECT(cells[2 * blockDim.x - staying - 1 - i] == 2 * blockDim.x - staying - 1 - i);
    EXPECT(__syncthreads_count(1) == staying);
    EXPECT(__syncthreads_and(i >= blockDim.x - staying));
    EXPECT(!__syncthreads_and(i != blockDim.x - 1));
    EXPECT(__syncthreads_or(i == blockDim.x - 1));
    EXPECT(!__syncthreads_or(i < 0));
}

// Programs count on a lane that is absent to give 0, as it does on AMD's GPUs. NVIDIA's promise nothing.
__global__ void partial() {
    int sum = 1;
    for (int by = 16; by > 0; by /= 2) sum += __shfl_down(sum, by);
    EXPECT(threadIdx.x != 0 || sum == blockDim.x);
}

int main() {
    whole<<<2, 64>>>(3);
    whole<<<1, dim3(8, 12)>>>(7);
    counting<<<3, 128>>>(128);
    counting<<<3, 100>>>(45);
    hipDeviceProp_t properties;
    CALL(hipGetDeviceProperties(&properties, 0));
    if (strcmp(properties.gcnArchName, "heddle-cpu") == 0) partial<<<1, 20>>>();
    finish();
}
