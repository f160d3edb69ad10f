// Cooperative groups.
#include "expect.h"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

__device__ int sum_in_memory(cg::thread_group group, int *cells, int value) {
    cells[group.thread_rank()] = value;
    group.sync();
    int sum = 0;
    for (int i = 0; i < group.size(); i++) sum += cells[i];
    cg::sync(group);
    return sum;
}

template <class Group> __device__ void fold(const Group &group) {
    int rank = group.thread_rank(), size = group.size();
    EXPECT(cg::reduce(group, rank, cg::plus<int>()) == size * (size - 1) / 2);
    EXPECT(cg::reduce(group, rank * 0.5, cg::greater<double>()) == (size - 1) * 0.5);
    EXPECT(cg::inclusive_scan(group, 1) == rank + 1);
    EXPECT(cg::exclusive_scan(group, 2.f) == 2 * rank);
    EXPECT(group.shfl(make_int3(0, 0, rank), size - 1).z == size - 1);
    EXPECT(group.any(rank == 0));
    EXPECT(!group.all(rank));
}

__global__ void parts(const int *numbers) {
    __shared__ int cells[128];
    cg::thread_block block = cg::this_thread_block();
    int i = block.thread_rank();
    EXPECT(sum_in_memory(block, cells, 1) == 128);

    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    auto eight = cg::tiled_partition<8>(warp);
    EXPECT(warp.meta_group_rank() == i / 32 && eight.meta_group_size() == 4 && eight.ballot(i % 2) == 0xaa && eight.match_any(i / 4) == 15 << (i & 4));
    EXPECT(sum_in_memory(cg::tiled_partition(block, 16), cells + i / 16 * 16, 2) == 32);
    fold(warp), fold(eight), fold(cg::tiled_partition<64>(block));

    cg::coalesced_group thirds = cg::labeled_partition(warp, i % 32 % 3);
    EXPECT(thirds.thread_rank() == i % 32 / 3 && thirds.meta_group_rank() == i % 32 % 3 && thirds.meta_group_size() == 3);
    fold(thirds), fold(cg::binary_partition(eight, i % 8 < 3));
    if (i % 4 == 1) {
        cg::coalesced_group active = cg::coalesced_threads();
        EXPECT(active.size() == 8 && active.ballot(i % 8 == 1) == 0x55 && active.shfl_down(i, 1) == (i % 32 == 29 ? i : i + 4));
        fold(cg::tiled_partition(active, 4));
    }

    block.sync();
    cg::memcpy_async(block, cells, numbers, sizeof cells);
    cg::wait(block);
    EXPECT(cells[127 - i] == 127 - i);
}

__global__ void across(int *cells) {
    cg::grid_group grid = cg::this_grid();
    int i = grid.thread_rank(), other = grid.size() - 1 - i;
    EXPECT(grid.is_valid());
    for (int round = 0; round < 3; round++) {
        cells[i] = i + round;
        grid.sync();
        EXPECT(cells[other] == other + round);
        grid.sync();
    }
}

int main() {
    int *cells = managed<int>(128), processors;
    for (int i = 0; i < 128; i++) cells[i] = i;
    parts<<<2, dim3(16, 8)>>>(cells);
    CALL(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
    void *arguments[] = {&cells};
    CALL(cudaLaunchCooperativeKernel((void *)across, min(processors, 2), 64, arguments));
    finish();
}
