// flags: -std=c++20
// C++ in kernels, and the ways in which values reach them.
#include <hip/hip_runtime.h>

#include <array>
#include <concepts>
#include <vector>

#include "check.h"

constexpr int N = 1000;

template <class F> __global__ void each(int n, F f) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) f(i);
}

// Runs a function of the index on the device, and compares each result with the host's.
template <class Device, class Host> void compare(int line, Device device, Host host) {
    long *out;
    CALL(hipMalloc(&out, N * sizeof *out));
    each<<<3, 96>>>(N, [=] __device__(int i) { out[i] = device(i); });
    std::vector<long> got(N);
    CALL(hipMemcpy(got.data(), out, N * sizeof *out, hipMemcpyDeviceToHost));
    for (int i = 0; i < N; i++)
        if (got[i] != host(i)) printf("line %d: %ld at %d, not %ld\n", line, got[i], i, (long)host(i)), exit(1);
    CALL(hipFree(out));
}
#define SAME(...) [&](auto f) { compare(__LINE__, f, f); }([=] __host__ __device__(int i) -> long { __VA_ARGS__; })

struct Shape {
    __host__ __device__ virtual int area(int side) const = 0;
};
struct Square : Shape {
    __host__ __device__ int area(int side) const override { return side * side; }
};
struct Strip : Shape {
    int width = 3;
    __host__ __device__ int area(int side) const override { return side * width; }
};

__host__ __device__ int twice(int x) { return 2 * x; }
__host__ __device__ int negated(int x) { return -x; }
__host__ __device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
template <std::integral... T> __host__ __device__ long sum(T... terms) { return (terms + ...); }

__device__ int (*operation)(int) = negated;
__constant__ int weights[4];
template <class T> __device__ T counter = 7;

struct Mixed {
    char tag;
    union {
        int *pointer;
        double number;
    };
    struct {
        short small;
        long large;
    } inner;
};
struct Table {
    int values[300];
};
struct Empty {};

__global__ void scalars(long *out, bool flag, Empty, signed char letter, short small, Mixed mixed, float single, Table table, unsigned long long wide) {
    mixed.inner.large += threadIdx.x; // Each thread has its own copy.
    out[threadIdx.x] = flag + letter + small + mixed.tag + (long)mixed.number + mixed.inner.small + mixed.inner.large + (long)single +
                       table.values[threadIdx.x * 7] + (wide >> 40);
}

__device__ __noinline__ int neighbour() {
    extern __shared__ int words[];
    return words[(threadIdx.x + 1) % blockDim.x];
}

__global__ void __launch_bounds__(128) rotate(long *out, int live) {
    extern __shared__ int same[];
    __shared__ int fixed[128];
    same[threadIdx.x] = threadIdx.x, fixed[threadIdx.x] = 1000;
    __syncthreads();
    if (threadIdx.x >= live) return;
    int value = neighbour();
    __syncthreads(); // Some threads have returned.
    fixed[threadIdx.x] += value;
    __syncthreads();
    out[threadIdx.x] = fixed[live - 1 - threadIdx.x];
}

struct Views {
    int *to;
    const int *from;
};

// With one buffer behind both pointers, each load must see the store before it.
__global__ void accumulate(Views v) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int k = 0; k < 4; k++) v.to[i] += v.from[i];
}

void arguments() {
    long *out, got[128];
    CALL(hipMalloc(&out, sizeof got));
    Mixed mixed{.tag = 5, .number = 600.5, .inner = {-7, 1l << 35}};
    Table table;
    for (int i = 0; i < 300; i++) table.values[i] = i;
    scalars<<<1, 40>>>(out, true, {}, -3, 300, mixed, 20.5f, table, 9ull << 40);
    CALL(hipMemcpy(got, out, sizeof got, hipMemcpyDeviceToHost));
    for (int i = 0; i < 40; i++) CHECK(got[i] == 1 - 3 + 300 + 5 + 600 - 7 + (1l << 35) + i + 20 + 7 * i + 9);

    for (int live : {128, 77, 1}) {
        rotate<<<1, 128, 128 * sizeof(int)>>>(out, live);
        CALL(hipMemcpy(got, out, sizeof got, hipMemcpyDeviceToHost));
        for (int i = 0; i < live; i++) CHECK(got[i] == 1000 + (live - i) % 128);
    }
    rotate<<<1, 256, 1024>>>(out, 1);
    CHECK(hipGetLastError() != hipSuccess);

    int *a, *b;
    std::vector<int> ones(2048, 1), result(2048);
    CALL(hipMalloc(&a, 8192));
    CALL(hipMalloc(&b, 8192));
    for (int round = 0; round < 40; round++) {
        CALL(hipMemcpy(a, ones.data(), 8192, hipMemcpyHostToDevice));
        CALL(hipMemcpy(b, ones.data(), 8192, hipMemcpyHostToDevice));
        bool aliased = round % 8 == 7;
        accumulate<<<8, 256>>>({a, aliased ? a : b});
        CALL(hipMemcpy(result.data(), a, 8192, hipMemcpyDeviceToHost));
        for (int value : result) CHECK(value == (aliased ? 16 : 5));
    }
}

int main() {
    std::array<int, 3> captured{4, 5, 6};
    SAME(return sum(i, 2L, 'a') + captured[i % 3]);
    SAME(Square square; Strip strip; const Shape *shape = i % 3 ? (Shape *)&square : &strip; return shape->area(i));
    SAME(int (*f)(int) = i % 2 ? twice : negated; return f(i));
    SAME(return fibonacci(i % 12));
    SAME(auto [low, high] = std::pair(i & 7, i >> 3); return std::max(low, high));
    SAME(return (long)(((__int128)i << 70) / 3 >> 64));
    compare(__LINE__, [] __device__(int i) { return operation(i) + counter<int>; }, [](int i) { return 7 - i; });
    compare(__LINE__, [] __device__(int i) { Shape *shape = new Strip; int area = shape->area(i); delete (Strip *)shape; return area; },
            [](int i) { return 3 * i; });
    for (int scale : {1, 10}) {
        int values[] = {scale, 2 * scale, 3 * scale, 4 * scale};
        CALL(hipMemcpyToSymbol(HIP_SYMBOL(weights), values, sizeof values));
        compare(__LINE__, [] __device__(int i) { return weights[i % 4] + weights[0]; }, [=](int i) { return (i % 4 + 2) * scale; });
    }
    arguments();
}
