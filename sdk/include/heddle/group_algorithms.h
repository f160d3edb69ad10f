// Reductions, scans and copies by a cooperative group.
#pragma once

namespace cooperative_groups {
#define __HEDDLE_OPERATION(name, result) \
    template <class T> struct name { __HEDDLE_DEVICE T operator()(T a, T b) const { return result; } };
__HEDDLE_OPERATION(plus, a + b)
__HEDDLE_OPERATION(less, b < a ? b : a)
__HEDDLE_OPERATION(greater, a < b ? b : a)
__HEDDLE_OPERATION(bit_and, a & b)
__HEDDLE_OPERATION(bit_or, a | b)
__HEDDLE_OPERATION(bit_xor, a ^ b)

template <class Group, class T, class Op = plus<T>> __HEDDLE_DEVICE T inclusive_scan(const __warp_part<Group> &part, T value, Op op = {}) {
    const Group &group = static_cast<const Group &>(part);
#pragma unroll
    for (unsigned by = 1; by < 32; by *= 2) {
        if (by < group.size()) {
            T before = group.shfl_up(value, by);
            if (by <= group.thread_rank()) value = op(before, value);
        }
    }
    return value;
}

template <class Group, class T, class Op = plus<T>> __HEDDLE_DEVICE T exclusive_scan(const __warp_part<Group> &part, T value, Op op = {}) {
    value = static_cast<const Group &>(part).shfl_up(inclusive_scan(part, value, op), 1);
    return part.thread_rank() == 0 ? T{} : value;
}

template <unsigned N, class T, class Op = plus<T>> __HEDDLE_DEVICE T inclusive_scan(const __tile<N, false> &tile, T value, Op op = {}) {
    value = inclusive_scan(__tile<32>(), value, op);
    T before = tile.__fold(value, op, tile.thread_rank() / 32);
    return tile.thread_rank() < 32 ? value : T(op(before, value));
}

template <unsigned N, class T, class Op = plus<T>> __HEDDLE_DEVICE T exclusive_scan(const __tile<N, false> &tile, T value, Op op = {}) {
    value = inclusive_scan(__tile<32>(), value, op);
    T before = tile.__fold(value, op, tile.thread_rank() / 32), within = __tile<32>().shfl_up(value, 1);
    if (__heddle::lane() == 0) return tile.thread_rank() == 0 ? T{} : before;
    return tile.thread_rank() < 32 ? within : T(op(before, within));
}

template <class T, class Op> __HEDDLE_DEVICE T reduce(const coalesced_group &group, T value, Op op) {
    return group.shfl(inclusive_scan(group, value, op), group.size() - 1);
}

template <unsigned N, class T, class Op> __HEDDLE_DEVICE T reduce(const __tile<N, true> &tile, T value, Op op) {
#pragma unroll
    for (unsigned by = N / 2; by != 0; by /= 2) value = op(value, tile.shfl_xor(value, by));
    return value;
}

// A GPU has an instruction for these.
#define __HEDDLE_WARP_REDUCTION(T, Op, name) \
    template <class = void> __HEDDLE_DEVICE T reduce(const __tile<32> &, T value, Op<T>) { return __heddle::reduce_##name(~0u, value); }
__HEDDLE_WARP_REDUCTION(int, plus, add) __HEDDLE_WARP_REDUCTION(int, less, min) __HEDDLE_WARP_REDUCTION(int, greater, max)
__HEDDLE_WARP_REDUCTION(unsigned, plus, add) __HEDDLE_WARP_REDUCTION(unsigned, less, min) __HEDDLE_WARP_REDUCTION(unsigned, greater, max)

template <unsigned N, class T, class Op> __HEDDLE_DEVICE T reduce(const __tile<N, false> &tile, T value, Op op) {
    return tile.__fold(reduce(__tile<32>(), value, op), op);
}

// Each thread copies its share at once, so waiting is a barrier. This form counts elements.
template <class Group, class T>
__HEDDLE_DEVICE void memcpy_async(const Group &group, T *to, __SIZE_TYPE__ to_count, const T *from, __SIZE_TYPE__ from_count) {
    for (__SIZE_TYPE__ i = group.thread_rank(); i < to_count && i < from_count; i += group.size()) to[i] = from[i];
}

template <class Group, class T> __HEDDLE_DEVICE void memcpy_async(const Group &group, T *to, const T *from, __SIZE_TYPE__ bytes) {
    memcpy_async(group, to, bytes / sizeof(T), from, bytes / sizeof(T));
    __SIZE_TYPE__ rest = bytes % sizeof(T);
    memcpy_async(group, (char *)to + bytes - rest, rest, (const char *)from + bytes - rest, rest);
}

template <class Group> __HEDDLE_DEVICE void memcpy_async(const Group &group, void *to, const void *from, __SIZE_TYPE__ bytes) {
    memcpy_async(group, (char *)to, bytes, (const char *)from, bytes);
}

template <class Group> __HEDDLE_DEVICE void wait(const Group &group) { group.sync(); }
template <unsigned, class Group> __HEDDLE_DEVICE void wait_prior(const Group &group) { group.sync(); }
}
