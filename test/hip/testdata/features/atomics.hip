// Atomics and fences, and the heap that rests on them.
#include "expect.h"

constexpr int blocks = 16, threads = 96, all = blocks * threads;

template <class T> struct cells { T sum, difference, least, most, swapped, exchanged, taken; };

template <class T> __global__ void update(cells<T> *c) {
    __shared__ T in_block;
    T i = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x == 0) in_block = 0;
    __syncthreads();
    atomicAdd_block(&in_block, T(1));
    atomicAdd_system(&c->sum, i);
    atomicSub(&c->difference, T(1));
    atomicMin(&c->least, i + 5);
    atomicMax(&c->most, i);
    atomicAdd(&c->taken, atomicExch(&c->exchanged, i));
    for (T seen = 0, old; (old = atomicCAS(&c->swapped, seen, seen + 2)) != seen;) seen = old;
    __syncthreads();
    EXPECT(in_block == threads);
}

template <class T> void check() {
    cells<T> *c = managed<cells<T>>(1);
    c->least = 99, c->difference = all + 1;
    update<<<blocks, threads>>>(c);
    finish();
    CHECK(c->sum == all * (all - 1) / 2 && c->taken + c->exchanged == c->sum && c->difference == 1);
    CHECK(c->least == 5 && c->most == all - 1 && c->swapped == 2 * all);
}

// The last block to take a ticket sees what all the others wrote.
__global__ void words(unsigned *w, volatile unsigned *parts) {
    atomicInc(&w[0], 99), atomicDec(&w[1], 99);
    atomicOr(&w[2], 1u << threadIdx.x % 31), atomicXor(&w[3], blockIdx.x + threadIdx.x == 0 ? 6u : 1u), atomicAnd(&w[4], ~(threadIdx.x & 3));
    if (threadIdx.x != 0) return;
    parts[blockIdx.x] = blockIdx.x;
    __threadfence();
    if (atomicInc(&w[5], blocks) == blocks - 1)
        for (int i = 0; i < blocks; i++) w[6] += parts[i];
}

struct node {
    int value;
    __device__ virtual int twice() const { return 2 * value; }
    __device__ virtual ~node() {}
};

__global__ void allocate(unsigned char **kept) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, size = 1 + i % 300;
    for (int round = 0; round < 4; round++) {
        free(kept[i]);
        kept[i] = (unsigned char *)malloc(size);
        EXPECT(kept[i] && (size_t)kept[i] % 16 == 0);
        memset(kept[i], i, size);
        node *n = new node;
        n->value = i;
        EXPECT(n->twice() == 2 * i);
        delete n;
    }
    EXPECT(malloc(1ull << 40) == nullptr);
}

__global__ void release(unsigned char **kept) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int k = 0; k <= i % 300; k++) EXPECT(kept[i][k] == i % 256);
    free(kept[i]);
    kept[i] = nullptr;
}

int main() {
    check<int>(), check<unsigned long long>(), check<float>(), check<double>();
    unsigned *w = managed<unsigned>(7 + blocks);
    w[4] = 15;
    words<<<blocks, threads>>>(w, w + 7);
    finish();
    CHECK(w[0] == all % 100 && w[1] == 100 - all % 100 && w[2] == INT_MAX && w[3] == 7 && w[4] == 12 && w[6] == blocks * (blocks - 1) / 2);

    // In all, this takes several times the heap's size.
    unsigned char **kept = managed<unsigned char *>(all);
    for (int i = 0; i < 64; i++) {
        allocate<<<blocks, threads>>>(kept);
        release<<<blocks, threads>>>(kept);
    }
    finish();
}
