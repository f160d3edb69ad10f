// Thrust's sorts, reductions and scans.
#include "check.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <vector>

static std::vector<int> on_host(const thrust::device_vector<int> &v) {
    std::vector<int> copy(v.size());
    thrust::copy(v.begin(), v.end(), copy.begin());
    return copy;
}

int main() {
    std::vector<int> keys(100003), order(keys.size()), sums(keys.size());
    std::mt19937 random;
    for (int &key : keys) key = int(random() % 20001) - 10000;
    std::iota(order.begin(), order.end(), 0);
    thrust::device_vector<int> device_keys = keys, device_order = order, device_sums(keys.size());

    std::partial_sum(keys.begin(), keys.end(), sums.begin());
    CHECK(thrust::reduce(device_keys.begin(), device_keys.end()) == sums.back());
    thrust::inclusive_scan(device_keys.begin(), device_keys.end(), device_sums.begin());
    CHECK(on_host(device_sums) == sums);

    // This is a radix sort, and the one with a comparison is a merge sort.
    thrust::sort_by_key(device_keys.begin(), device_keys.end(), device_order.begin());
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return keys[a] < keys[b]; });
    CHECK(on_host(device_order) == order);
    thrust::sort(device_sums.begin(), device_sums.end(), [] __device__(int a, int b) { return a > b; });
    std::sort(sums.rbegin(), sums.rend());
    CHECK(on_host(device_sums) == sums);
}
