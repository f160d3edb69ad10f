// CUB's block and warp primitives.
#include "expect.h"

#include <cub/block/block_exchange.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

constexpr int threads = 128, each = 4, all = threads * each, bins = 16;

// Each use has shared memory of its own.
template <class Primitive> __device__ Primitive use(int warp = 0) {
    __shared__ typename Primitive::TempStorage storage[sizeof(typename Primitive::TempStorage) < 64 ? threads : 1];
    return Primitive(storage[warp]);
}

__global__ void primitives(int *numbers) {
    __shared__ unsigned counts[bins];
    int i = threadIdx.x, items[each], sums[each], total;
    use<cub::BlockLoad<int, threads, each, cub::BLOCK_LOAD_WARP_TRANSPOSE>>().Load(numbers, items);
    EXPECT(items[1] == numbers[each * i + 1]);
    total = use<cub::BlockReduce<int, threads>>().Sum(items);
    EXPECT(i != 0 || total == all * (all - 1) / 2);
    double most = use<cub::BlockReduce<double, threads, cub::BLOCK_REDUCE_RAKING>>().Reduce(i * 0.5, cub::Max(), 100);
    EXPECT(i != 0 || most == 49.5);

    use<cub::BlockRadixSort<int, threads, each>>().Sort(items);
    use<cub::BlockScan<int, threads>>().InclusiveSum(items, sums);
    for (int k = 0; k < each; k++) EXPECT(items[k] == each * i + k && sums[k] == items[k] * (items[k] + 1) / 2);
    long long before;
    use<cub::BlockScan<long long, threads, cub::BLOCK_SCAN_WARP_SCANS>>().ExclusiveSum(1ll << 33, before);
    EXPECT(before == i * (1ll << 33));

    for (int k = 0; k < each; k++) sums[k] = items[k] * 7 % bins;
    use<cub::BlockHistogram<int, threads, each, bins>>().Histogram(sums, counts);
    __syncthreads();
    EXPECT(counts[i % bins] == all / bins);

    float scanned;
    use<cub::WarpScan<float, 8>>(i / 8).InclusiveSum(1.f, scanned);
    total = use<cub::WarpReduce<int>>(i / 32).HeadSegmentedSum(1, i % 4 == 0);
    EXPECT(scanned == i % 8 + 1 && (i % 4 != 0 || total == 4));

    use<cub::BlockExchange<int, threads, each>>().BlockedToStriped(items, sums);
    EXPECT(sums[2] == 2 * threads + i);
    use<cub::BlockStore<int, threads, each, cub::BLOCK_STORE_VECTORIZE>>().Store(numbers, items);
}

int main() {
    int *numbers = managed<int>(all);
    for (int i = 0; i < all; i++) numbers[i] = i * 77 % all;
    primitives<<<1, threads>>>(numbers);
    finish();
    for (int i = 0; i < all; i++) CHECK(numbers[i] == i);
}
