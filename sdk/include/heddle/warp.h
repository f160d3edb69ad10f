// Barriers, and the functions through which the threads of a warp exchange values.
#pragma once

#include "libm.h"

#define __HEDDLE_COLLECTIVE __device__ __attribute__((convergent, nothrow))

namespace __heddle {
#ifdef __HEDDLE_HIP__
typedef unsigned long long lanes;
#else
typedef unsigned lanes;
#endif

__HEDDLE_COLLECTIVE void barrier(unsigned fences) __HEDDLE_BUILTIN("_Z7barrierj");
__HEDDLE_PURE unsigned lane() __HEDDLE_BUILTIN("__hip_lane");
__HEDDLE_COLLECTIVE unsigned active_lanes() __HEDDLE_BUILTIN("__hip_active_lanes");
// The mask of a function that takes none.
__HEDDLE_COLLECTIVE unsigned implied_mask() __HEDDLE_BUILTIN("__hip_implied_mask");
__HEDDLE_COLLECTIVE void sync_warp(unsigned mask) __HEDDLE_BUILTIN("__hip_sync_warp");
__HEDDLE_COLLECTIVE unsigned ballot(unsigned mask, int predicate) __HEDDLE_BUILTIN("__hip_ballot");
__HEDDLE_COLLECTIVE int any(unsigned mask, int predicate) __HEDDLE_BUILTIN("__hip_any");
__HEDDLE_COLLECTIVE int all(unsigned mask, int predicate) __HEDDLE_BUILTIN("__hip_all");
__HEDDLE_COLLECTIVE unsigned match_word(unsigned mask, unsigned value) __HEDDLE_BUILTIN("__hip_match");

// The bounds are those of PTX's shfl: a mask of the bits that name a segment, times 256, plus the last lane.
__HEDDLE_COLLECTIVE unsigned shuffle_idx(unsigned mask, unsigned value, unsigned by, unsigned bounds) __HEDDLE_BUILTIN("__hip_shuffle_idx");
__HEDDLE_COLLECTIVE unsigned shuffle_up(unsigned mask, unsigned value, unsigned by, unsigned bounds) __HEDDLE_BUILTIN("__hip_shuffle_up");
__HEDDLE_COLLECTIVE unsigned shuffle_down(unsigned mask, unsigned value, unsigned by, unsigned bounds) __HEDDLE_BUILTIN("__hip_shuffle_down");
__HEDDLE_COLLECTIVE unsigned shuffle_bfly(unsigned mask, unsigned value, unsigned by, unsigned bounds) __HEDDLE_BUILTIN("__hip_shuffle_bfly");
enum class source { idx, up, down, bfly };

// Moves a value of any type, a word at a time. A width of 64, as on AMD's GPUs, means the whole warp.
template <source kind, class T> __HEDDLE_DEVICE T shuffle(unsigned mask, T value, unsigned by, int width) {
    unsigned words[(sizeof(T) + 3) / 4] = {}, bounds = (-width & 31) << 8 | (kind == source::up ? 0 : 31);
    __builtin_memcpy(words, &value, sizeof(T));
#pragma unroll
    for (unsigned &w : words)
        w = kind == source::idx    ? shuffle_idx(mask, w, by, bounds)
            : kind == source::up   ? shuffle_up(mask, w, by, bounds)
            : kind == source::down ? shuffle_down(mask, w, by, bounds)
                                   : shuffle_bfly(mask, w, by, bounds);
    __builtin_memcpy((void *)&value, words, sizeof(T));
    return value;
}

template <class T> __HEDDLE_DEVICE unsigned match(unsigned mask, T value) {
    unsigned words[(sizeof(T) + 3) / 4] = {}, equal = ~0u;
    __builtin_memcpy(words, &value, sizeof(T));
#pragma unroll
    for (unsigned w : words) equal &= match_word(mask, w);
    return equal;
}
}

__HEDDLE_DEVICE void __syncthreads() { __heddle::barrier(3); }
__HEDDLE_COLLECTIVE int __syncthreads_count(int predicate) __HEDDLE_BUILTIN("__hip_barrier_count");
__HEDDLE_COLLECTIVE int __syncthreads_and(int predicate) __HEDDLE_BUILTIN("__hip_barrier_and");
__HEDDLE_COLLECTIVE int __syncthreads_or(int predicate) __HEDDLE_BUILTIN("__hip_barrier_or");

__HEDDLE_DEVICE void __syncwarp(__heddle::lanes mask) { __heddle::sync_warp(mask); }
#ifdef __HEDDLE_HIP__
__HEDDLE_DEVICE void __syncwarp() { __heddle::sync_warp(__heddle::implied_mask()); }
#else
__HEDDLE_DEVICE void __syncwarp() { __heddle::sync_warp(~0u); }
#endif
__HEDDLE_DEVICE __heddle::lanes __activemask() { return __heddle::active_lanes(); }

__HEDDLE_DEVICE __heddle::lanes __ballot_sync(__heddle::lanes mask, int predicate) { return __heddle::ballot(mask, predicate); }
__HEDDLE_DEVICE int __any_sync(__heddle::lanes mask, int predicate) { return __heddle::any(mask, predicate); }
__HEDDLE_DEVICE int __all_sync(__heddle::lanes mask, int predicate) { return __heddle::all(mask, predicate); }
__HEDDLE_DEVICE int __uni_sync(__heddle::lanes mask, int predicate) { return __all_sync(mask, predicate) | !__any_sync(mask, predicate); }
__HEDDLE_DEVICE __heddle::lanes __ballot(int predicate) { return __ballot_sync(__heddle::implied_mask(), predicate); }
__HEDDLE_DEVICE int __any(int predicate) { return __any_sync(__heddle::implied_mask(), predicate); }
__HEDDLE_DEVICE int __all(int predicate) { return __all_sync(__heddle::implied_mask(), predicate); }

#define __HEDDLE_SHUFFLE(T, name, kind, By)                                               \
    __HEDDLE_DEVICE T name##_sync(__heddle::lanes mask, T value, By by, int width = 32) { \
        return __heddle::shuffle<__heddle::source::kind>(mask, value, by, width);         \
    }                                                                                     \
    __HEDDLE_DEVICE T name(T value, By by, int width = 32) { return name##_sync(__heddle::implied_mask(), value, by, width); }
#define __HEDDLE_SHUFFLES(T)                                                              \
    __HEDDLE_SHUFFLE(T, __shfl, idx, int) __HEDDLE_SHUFFLE(T, __shfl_up, up, unsigned)    \
    __HEDDLE_SHUFFLE(T, __shfl_down, down, unsigned) __HEDDLE_SHUFFLE(T, __shfl_xor, bfly, int)
__HEDDLE_SHUFFLES(int) __HEDDLE_SHUFFLES(unsigned) __HEDDLE_SHUFFLES(long) __HEDDLE_SHUFFLES(unsigned long)
__HEDDLE_SHUFFLES(long long) __HEDDLE_SHUFFLES(unsigned long long) __HEDDLE_SHUFFLES(float) __HEDDLE_SHUFFLES(double)

template <class T> __HEDDLE_DEVICE __heddle::lanes __match_any_sync(__heddle::lanes mask, T value) { return __heddle::match(mask, value); }
template <class T> __HEDDLE_DEVICE __heddle::lanes __match_all_sync(__heddle::lanes mask, T value, int *all_equal) {
    *all_equal = __heddle::match(mask, value) == __heddle::ballot(mask, 1);
    return *all_equal ? mask : 0;
}
template <class T> __HEDDLE_DEVICE __heddle::lanes __match_any(T value) { return __match_any_sync(__heddle::implied_mask(), value); }
template <class T> __HEDDLE_DEVICE __heddle::lanes __match_all(T value, int *all_equal) { return __match_all_sync(__activemask(), value, all_equal); }

#define __HEDDLE_REDUCE(name, T, symbol)                                                                       \
    namespace __heddle { __HEDDLE_COLLECTIVE T reduce_##name(unsigned, T) __HEDDLE_BUILTIN("__hip_reduce_" symbol); } \
    __HEDDLE_DEVICE T __reduce_##name##_sync(__heddle::lanes mask, T value) { return __heddle::reduce_##name(mask, value); }
__HEDDLE_REDUCE(add, int, "add") __HEDDLE_REDUCE(min, int, "min") __HEDDLE_REDUCE(max, int, "max")
__HEDDLE_REDUCE(add, unsigned, "add") __HEDDLE_REDUCE(min, unsigned, "umin") __HEDDLE_REDUCE(max, unsigned, "umax")
__HEDDLE_REDUCE(and, unsigned, "and") __HEDDLE_REDUCE(or, unsigned, "or") __HEDDLE_REDUCE(xor, unsigned, "xor")
