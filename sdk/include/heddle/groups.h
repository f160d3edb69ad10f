// Cooperative groups: the grid, the block, and parts of a block.
#pragma once
#pragma GCC system_header

#ifdef __HEDDLE__
#include "device.h"

namespace __heddle {
__HEDDLE_COLLECTIVE void grid_barrier(unsigned fences) __HEDDLE_BUILTIN("_Z20intel_device_barrierj");
__HEDDLE_PURE bool is_cooperative() __HEDDLE_BUILTIN("_Z29intel_is_device_barrier_validv");

__HEDDLE_DEVICE unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__HEDDLE_DEVICE unsigned rank_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
__HEDDLE_DEVICE unsigned tile_lanes(unsigned size) { return size >= 32 ? ~0u : ((1u << size) - 1) << (lane() & -size); }

// What the warps of a tile larger than one share. Each tile of each size has its own count.
struct tile_memory {
    unsigned arrivals[32];
    unsigned long long values[32][4];
};
__HEDDLE_DEVICE tile_memory &shared_by_tiles() {
    __shared__ tile_memory memory;
    return memory;
}
__HEDDLE_DEVICE unsigned *arrivals_of(unsigned size) { return &shared_by_tiles().arrivals[(1024 + rank_in_block()) / size]; }

// The count only rises, so a warp that hurries on to the next barrier hides nothing from a slow one.
__HEDDLE_DEVICE void sync_warps(unsigned size) {
    unsigned warps = size / 32, turn = 0;
    sync_warp(~0u);
    if (lane() == 0) turn = __scoped_atomic_fetch_add(arrivals_of(size), 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_WRKGRP);
    unsigned all = (__shfl_sync(~0u, turn, 0) / warps + 1) * warps;
    while (int(__scoped_atomic_load_n(arrivals_of(size), __ATOMIC_ACQUIRE, __MEMORY_SCOPE_WRKGRP) - all) < 0) {}
    sync_warp(~0u);
}
}

namespace cooperative_groups {
// Any group. The classes below hide its functions with ones that need no choice.
class thread_group {
public:
    enum class __kind : unsigned { lanes, warps, block, grid };
    __HEDDLE_DEVICE thread_group(__kind kind, unsigned mask, unsigned long long size, unsigned long long rank)
        : __type(kind), __mask(mask), __size(size), __rank(rank) {}

#ifdef __HEDDLE_HIP__
    typedef unsigned __count;
#else
    typedef unsigned long long __count;
#endif
    __HEDDLE_DEVICE __count size() const { return __size; }
    __HEDDLE_DEVICE __count num_threads() const { return __size; }
    __HEDDLE_DEVICE __count thread_rank() const { return __rank; }
    __HEDDLE_DEVICE bool is_valid() const { return __type != __kind::grid || __heddle::is_cooperative(); }
    __HEDDLE_DEVICE void sync() const {
        if (__type == __kind::lanes) __heddle::sync_warp(__mask);
        else if (__type == __kind::warps) __heddle::sync_warps(__size);
        else if (__type == __kind::block) __syncthreads();
        else __sync_grid();
    }

    __HEDDLE_DEVICE static void __sync_grid() {
        if (!__heddle::is_cooperative()) __assert_fail("the launch is cooperative", __FILE__, __LINE__, "grid_group::sync");
        __heddle::grid_barrier(3);
    }

    __kind __type;
    unsigned __mask; // the group's lanes in this thread's warp
    unsigned long long __size, __rank;
};

class thread_block : public thread_group {
public:
    struct arrival_token {};
    __HEDDLE_DEVICE thread_block() : thread_group(__kind::block, ~0u, size(), thread_rank()) {}
    __HEDDLE_DEVICE static void sync() { __syncthreads(); }
    __HEDDLE_DEVICE static arrival_token barrier_arrive() { return {}; }
    __HEDDLE_DEVICE static void barrier_wait(arrival_token &&) { sync(); }
    __HEDDLE_DEVICE static unsigned size() { return __heddle::block_size(); }
    __HEDDLE_DEVICE static unsigned num_threads() { return size(); }
    __HEDDLE_DEVICE static unsigned thread_rank() { return __heddle::rank_in_block(); }
    __HEDDLE_DEVICE static dim3 group_index() { return blockIdx; }
    __HEDDLE_DEVICE static dim3 thread_index() { return threadIdx; }
    __HEDDLE_DEVICE static dim3 group_dim() { return blockDim; }
    __HEDDLE_DEVICE static dim3 dim_threads() { return blockDim; }
};

class grid_group : public thread_group {
public:
    __HEDDLE_DEVICE grid_group() : thread_group(__kind::grid, ~0u, size(), thread_rank()) {}
    __HEDDLE_DEVICE static void sync() { __sync_grid(); }
    __HEDDLE_DEVICE static __count num_blocks() { return __count(gridDim.x) * gridDim.y * gridDim.z; }
    __HEDDLE_DEVICE static __count block_rank() { return (__count(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
    __HEDDLE_DEVICE static __count size() { return num_blocks() * __heddle::block_size(); }
    __HEDDLE_DEVICE static __count num_threads() { return size(); }
    __HEDDLE_DEVICE static __count thread_rank() { return block_rank() * __heddle::block_size() + __heddle::rank_in_block(); }
    __HEDDLE_DEVICE static dim3 group_dim() { return gridDim; }
    __HEDDLE_DEVICE static dim3 dim_blocks() { return gridDim; }
    __HEDDLE_DEVICE static dim3 block_index() { return blockIdx; }
};

// A group within a warp. Its votes have a bit for each rank.
template <class Group> class __warp_part : public thread_group {
public:
    using thread_group::thread_group;
    __HEDDLE_DEVICE unsigned size() const { return __size; }
    __HEDDLE_DEVICE unsigned num_threads() const { return __size; }
    __HEDDLE_DEVICE unsigned thread_rank() const { return __rank; }
    __HEDDLE_DEVICE unsigned meta_group_rank() const { return __meta_rank; }
    __HEDDLE_DEVICE unsigned meta_group_size() const { return __meta_size; }
    __HEDDLE_DEVICE void sync() const { __heddle::sync_warp(__mask); }
    __HEDDLE_DEVICE int any(int predicate) const { return __heddle::any(__mask, predicate); }
    __HEDDLE_DEVICE int all(int predicate) const { return __heddle::all(__mask, predicate); }
    __HEDDLE_DEVICE __heddle::lanes ballot(int predicate) const { return __ranks(__heddle::ballot(__mask, predicate)); }
    template <class T> __HEDDLE_DEVICE __heddle::lanes match_any(T value) const { return __ranks(__heddle::match(__mask, value)); }
    template <class T> __HEDDLE_DEVICE __heddle::lanes match_all(T value, int &all_equal) const {
        return __ranks(__match_all_sync(__mask, value, &all_equal));
    }

    unsigned __meta_rank = 0, __meta_size = 1;

private:
    __HEDDLE_DEVICE unsigned __ranks(unsigned lanes) const { return static_cast<const Group *>(this)->__ranks_of(lanes); }
};

class coalesced_group : public __warp_part<coalesced_group> {
public:
    __HEDDLE_DEVICE explicit coalesced_group(unsigned mask)
        : __warp_part(__kind::lanes, mask, __popc(mask), __popc(mask & ((1u << __heddle::lane()) - 1))) {}

    template <class T> __HEDDLE_DEVICE T shfl(T value, unsigned rank) const { return __from(value, rank % size()); }
    template <class T> __HEDDLE_DEVICE T shfl_up(T value, unsigned by) const {
        return __from(value, thread_rank() - (by <= thread_rank() ? by : 0));
    }
    template <class T> __HEDDLE_DEVICE T shfl_down(T value, unsigned by) const {
        return __from(value, thread_rank() + (by < size() - thread_rank() ? by : 0));
    }

    __HEDDLE_DEVICE unsigned __ranks_of(unsigned lanes) const {
        unsigned ranks = 0;
        for (; lanes != 0; lanes &= lanes - 1) ranks |= 1u << __popc(__mask & ((lanes & -lanes) - 1));
        return ranks;
    }

private:
    template <class T> __HEDDLE_DEVICE T __from(T value, unsigned rank) const {
        return __heddle::shuffle<__heddle::source::idx>(__mask, value, __mask == ~0u ? rank : __fns(__mask, 0, rank + 1), 32);
    }
};

template <unsigned N, bool = (N <= 32)> class __tile : public __warp_part<__tile<N>> {
public:
    __HEDDLE_DEVICE __tile() : __warp_part<__tile>(thread_group::__kind::lanes, __heddle::tile_lanes(N), N, thread_rank()) {}
    __HEDDLE_DEVICE static unsigned thread_rank() { return __heddle::lane() % N; }
    __HEDDLE_DEVICE void sync() const { __heddle::sync_warp(__heddle::tile_lanes(N)); }
#define __HEDDLE_TILE_SHUFFLE(name, kind)                                                          \
    template <class T> __HEDDLE_DEVICE T name(T value, unsigned by) const {                        \
        return __heddle::shuffle<__heddle::source::kind>(__heddle::tile_lanes(N), value, by, N);   \
    }
    __HEDDLE_TILE_SHUFFLE(shfl, idx) __HEDDLE_TILE_SHUFFLE(shfl_up, up) __HEDDLE_TILE_SHUFFLE(shfl_down, down) __HEDDLE_TILE_SHUFFLE(shfl_xor, bfly)

    __HEDDLE_DEVICE unsigned __ranks_of(unsigned lanes) const { return lanes >> (__heddle::lane() & -N); }
};

// A tile of several warps. The whole block must take part in making it.
template <unsigned N> class __tile<N, false> : public thread_group {
public:
    __HEDDLE_DEVICE __tile() : thread_group(__kind::warps, ~0u, N, thread_rank()) {}
    __HEDDLE_DEVICE static unsigned thread_rank() { return __heddle::rank_in_block() % N; }
    __HEDDLE_DEVICE unsigned meta_group_rank() const { return __meta_rank; }
    __HEDDLE_DEVICE unsigned meta_group_size() const { return __meta_size; }
    __HEDDLE_DEVICE void sync() const { __heddle::sync_warps(N); }
    __HEDDLE_DEVICE int any(int predicate) const { return __fold(__heddle::any(~0u, predicate), [](int a, int b) { return a | b; }); }
    __HEDDLE_DEVICE int all(int predicate) const { return !any(!predicate); }
    template <class T> __HEDDLE_DEVICE T shfl(T value, unsigned rank) const {
        value = __heddle::shuffle<__heddle::source::idx>(~0u, value, rank, 32);
        return __fold(value, [](T, T last) { return last; }, rank % N / 32 + 1);
    }

    // Combines the values that the last lanes of the first so many warps give.
    template <class T, class Op> __HEDDLE_DEVICE T __fold(T value, Op op, unsigned warps = N / 32) const {
        static_assert(sizeof(T) <= 32, "a tile of several warps exchanges at most 32 bytes");
        auto *values = __heddle::shared_by_tiles().values + __heddle::rank_in_block() / N * (N / 32);
        if (__heddle::lane() == 31) *(T *)values[thread_rank() / 32] = value;
        sync();
        T total = *(T *)values[0];
        for (unsigned i = 1; i < warps; i++) total = op(total, *(T *)values[i]);
        sync();
        return total;
    }

    unsigned __meta_rank, __meta_size;
};

template <unsigned N, class Parent = void> class thread_block_tile : public thread_block_tile<N> {
public:
    __HEDDLE_DEVICE explicit thread_block_tile(const Parent &parent) : thread_block_tile<N>(parent.thread_rank(), parent.size()) {
        if (N > 32 && __is_same(Parent, thread_block)) {
            __syncthreads();
            if (parent.thread_rank() < 32) __heddle::shared_by_tiles().arrivals[parent.thread_rank()] = 0;
            __syncthreads();
        }
    }
};

template <unsigned N> class thread_block_tile<N, void> : public __tile<N> {
    static_assert(N != 0 && N <= 1024 && (N & (N - 1)) == 0, "a tile's size is a power of two, up to 1024");

public:
    __HEDDLE_DEVICE thread_block_tile(unsigned parent_rank, unsigned parent_size) {
        this->__meta_rank = parent_rank / N, this->__meta_size = (parent_size + N - 1) / N;
    }
    __HEDDLE_BOTH static constexpr unsigned size() { return N; }
    __HEDDLE_BOTH static constexpr unsigned num_threads() { return N; }
};

// Tiles bring their own shared memory.
template <unsigned = 1024> struct block_tile_memory {};

__HEDDLE_DEVICE grid_group this_grid() { return {}; }
__HEDDLE_DEVICE thread_block this_thread_block() { return {}; }
template <unsigned N> __HEDDLE_DEVICE thread_block this_thread_block(block_tile_memory<N> &) { return {}; }
__HEDDLE_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__heddle::active_lanes()); }
template <class = void> __HEDDLE_DEVICE thread_block_tile<1> this_thread() { return {0, 1}; }

template <unsigned N, class Parent> __HEDDLE_DEVICE thread_block_tile<N, Parent> tiled_partition(const Parent &parent) {
    return thread_block_tile<N, Parent>(parent);
}

// The size is a power of two, up to 32.
__HEDDLE_DEVICE coalesced_group tiled_partition(const thread_group &parent, unsigned size) {
    unsigned tile = unsigned(parent.thread_rank()) / size;
    coalesced_group part(parent.__type == thread_group::__kind::lanes ? __heddle::match(parent.__mask, tile) : __heddle::tile_lanes(size));
    part.__meta_rank = tile, part.__meta_size = (parent.size() + size - 1) / size;
    return part;
}

// Parts are ranked by their first lanes.
template <class Group, class Label> __HEDDLE_DEVICE coalesced_group labeled_partition(const __warp_part<Group> &parent, Label label) {
    coalesced_group part(__heddle::match(parent.__mask, label));
    unsigned firsts = __heddle::ballot(parent.__mask, part.thread_rank() == 0);
    part.__meta_rank = __popc(firsts & ((part.__mask & -part.__mask) - 1)), part.__meta_size = __popc(firsts);
    return part;
}

template <class Group> __HEDDLE_DEVICE coalesced_group binary_partition(const __warp_part<Group> &parent, bool predicate) {
    unsigned yes = __heddle::ballot(parent.__mask, predicate);
    coalesced_group part(predicate ? yes : parent.__mask & ~yes);
    bool split = part.__mask != parent.__mask;
    part.__meta_rank = split && predicate, part.__meta_size = 1 + split;
    return part;
}

template <class Group> __HEDDLE_DEVICE void sync(const Group &group) { group.sync(); }
template <class Group> __HEDDLE_DEVICE void synchronize(const Group &group) { group.sync(); }
template <class Group> __HEDDLE_DEVICE auto thread_rank(const Group &group) -> decltype(group.thread_rank()) { return group.thread_rank(); }
template <class Group> __HEDDLE_DEVICE auto group_size(const Group &group) -> decltype(group.size()) { return group.size(); }
template <class Group> __HEDDLE_DEVICE bool is_valid(const Group &group) { return group.is_valid(); }

template <class Group, class F, class... Args> __HEDDLE_DEVICE void invoke_one(const Group &group, F &&f, Args &&...args) {
    if (group.thread_rank() == 0) f(static_cast<Args &&>(args)...);
}
template <class Group, class F, class... Args>
__HEDDLE_DEVICE auto invoke_one_broadcast(const Group &group, F &&f, Args &&...args) -> __decay(decltype(f(args...))) {
    __decay(decltype(f(args...))) result{};
    if (group.thread_rank() == 0) result = f(static_cast<Args &&>(args)...);
    return group.shfl(result, 0);
}
}

#include "group_algorithms.h"
#endif
