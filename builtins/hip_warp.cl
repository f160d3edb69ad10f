// The warp functions and counting barriers of HIP and CUDA, where a sub-group has 32 lanes. The lanes
// of a warp run in lock step here, so a mask only chooses whose values count.
#include "group.h"

#define CONVERGENT __attribute__((convergent))

HELPER uint lane(void) { return this_item() & 31; }

uint __hip_lane(void) { return lane(); }
uint CONVERGENT __hip_active_lanes(void) { return __heddle_sub_group_ballot(1); }
uint __hip_implied_mask(void) { return ~0u; }
void CONVERGENT __hip_sync_warp(uint) { __heddle_sub_group_barrier(); }

uint CONVERGENT __hip_ballot(uint mask, int predicate) { return __heddle_sub_group_ballot(predicate) & mask; }
int CONVERGENT __hip_any(uint mask, int predicate) { return __hip_ballot(mask, predicate) != 0; }
int CONVERGENT __hip_all(uint mask, int predicate) { return __hip_ballot(mask, !predicate) == 0; }

// The bounds are those of PTX's shfl. The range test follows the shuffle, whose source then has a
// form that the vectoriser knows. An absent lane gives 0, as on AMD's GPUs, where programs rely on it.
HELPER uint segment(uint bounds) { return bounds >> 8 & 31; }
HELPER int limit(uint bounds) { return (lane() & segment(bounds)) | (bounds & 31 & ~segment(bounds)); }

#define SHUFFLE(kind, source, within)                                                \
    uint CONVERGENT __hip_shuffle_##kind(uint, uint value, uint by, uint bounds) {   \
        by &= 31;                                                                    \
        uint moved = __heddle_sub_group_shuffle(value, source);                      \
        moved = ~__hip_active_lanes() >> (source) & 1 ? 0 : moved;                   \
        return (int)(source) within limit(bounds) ? moved : value;                   \
    }
SHUFFLE(idx, (lane() & segment(bounds)) | (by & ~segment(bounds)), <=)
SHUFFLE(up, lane() - by, >=)
SHUFFLE(down, lane() + by, <=)
SHUFFLE(bfly, lane() ^ by, <=)

// Lanes are equal if they agree in every bit.
uint CONVERGENT __hip_match(uint mask, uint value) {
    uint equal = __hip_ballot(mask, 1);
#pragma nounroll
    for (uint bits = __heddle_sub_group_reduce_or_u32(value); bits != 0; bits &= bits - 1) {
        bool set = value & bits & -bits;
        equal &= __hip_ballot(~0u, set) ^ (set ? 0 : ~0u);
    }
    return equal;
}

// Each turn serves the lanes that gave the same mask as the first one that is left.
#define REDUCE(name, type, primitive, identity)                                              \
    type CONVERGENT __hip_reduce_##name(uint mask, type value) {                             \
        if (__hip_all(~0u, mask == ~0u))                                                     \
            return __heddle_sub_group_reduce_##primitive(value);                             \
        type result = value;                                                                 \
        _Pragma("nounroll") for (uint left = __hip_active_lanes(); left != 0;) {             \
            bool served = __heddle_sub_group_shuffle(mask, __builtin_ctz(left)) == mask;     \
            type total = __heddle_sub_group_reduce_##primitive(served ? value : (identity)); \
            result = served ? total : result;                                                \
            left &= __hip_ballot(~0u, !served);                                              \
        }                                                                                    \
        return result;                                                                       \
    }
REDUCE(add, uint, add_u32, 0)
REDUCE(min, int, min_i32, INT_MAX)
REDUCE(max, int, max_i32, INT_MIN)
REDUCE(umin, uint, min_u32, UINT_MAX)
REDUCE(umax, uint, max_u32, 0)
REDUCE(and, uint, and_u32, UINT_MAX)
REDUCE(or, uint, or_u32, 0)
REDUCE(xor, uint, xor_u32, 0)

// No thread has a special part, since any may have returned. The warps of a block take turns on one
// processor, so the last to come here stores the whole count.
int CONVERGENT __hip_barrier_count(int predicate) {
    local uint *total = (local uint *)&__heddle_group_slots()->total, *result = (local uint *)&__heddle_group_slots()->result;
    uint count = __builtin_popcount(__hip_ballot(~0u, predicate));
    *total = 0;
    __heddle_barrier();
    if (is_empty(both(active_lanes(), lanes_below())))
        *result = *total += count;
    __heddle_barrier();
    return *result;
}

int CONVERGENT __hip_barrier_and(int predicate) { return __hip_barrier_count(!predicate) == 0; }
int CONVERGENT __hip_barrier_or(int predicate) { return __hip_barrier_count(predicate) != 0; }
