// Reductions and scans over the active lanes of a warp. Every active lane runs every shuffle, and
// ignores the result where it may come from an inactive lane.
#include "nvptx.h"

#define SHUFFLE_32(type) \
    HELPER type OVERLOAD from(uint active, type x, uint lane) { return AS(type, nv_shuffle(active, AS(uint, x), lane, 31)); }
#define SHUFFLE_64(type)                                                                   \
    HELPER type OVERLOAD from(uint active, type x, uint lane) {                            \
        uint2 halves = AS(uint2, x);                                                       \
        return AS(type, (uint2)(from(active, halves.x, lane), from(active, halves.y, lane))); \
    }
SHUFFLE_32(uint) SHUFFLE_32(int) SHUFFLE_32(float)
SHUFFLE_64(ulong) SHUFFLE_64(long) SHUFFLE_64(double)

HELPER int highest(uint lanes) { return 31 - __builtin_clzg(lanes, 32); }

// Each step joins two blocks of lanes. The last active lane of the lower block
// has that block's total, so the inactive lanes need no identity.
#define FOLD(operation, suffix, type, combine)                                        \
    HELPER type scan_##operation##_##suffix(uint active, type b) {                    \
        uint lane = nv_lane();                                                        \
        _Pragma("unroll") for (uint block = 1; block < 32; block *= 2) {              \
            uint lower = active & ((1u << (lane & block)) - 1) << (lane & -2 * block); \
            type a = from(active, b, highest(lower));                                 \
            b = lower != 0 ? (type)(combine) : b;                                     \
        }                                                                             \
        return b;                                                                     \
    }                                                                                 \
    type __heddle_sub_group_scan_##operation##_##suffix(type x) {                     \
        return scan_##operation##_##suffix(nv_active_lanes(), x);                     \
    }                                                                                 \
    type __heddle_sub_group_reduce_##operation##_##suffix(type b) {                   \
        uint active = nv_active_lanes(), lane = nv_lane();                            \
        if (RARELY(active != ~0u))                                                    \
            return from(active, scan_##operation##_##suffix(active, b), highest(active)); \
        _Pragma("unroll") for (uint block = 1; block < 32; block *= 2) {              \
            type a = from(~0u, b, lane ^ block);                                      \
            b = combine;                                                              \
        }                                                                             \
        return b;                                                                     \
    }

// Unsigned arithmetic wraps.
#define INTEGER(suffix, type, wrapping)                 \
    FOLD(add, suffix, type, (wrapping)a + (wrapping)b)  \
    FOLD(mul, suffix, type, (wrapping)a * (wrapping)b)  \
    FOLD(min, suffix, type, a < b ? a : b)              \
    FOLD(max, suffix, type, a > b ? a : b)              \
    FOLD(and, suffix, type, a & b)                      \
    FOLD(or, suffix, type, a | b)                       \
    FOLD(xor, suffix, type, a ^ b)
#define FLOATING(suffix, type)                                  \
    FOLD(add, suffix, type, a + b)                              \
    FOLD(mul, suffix, type, a * b)                              \
    FOLD(min, suffix, type, __builtin_elementwise_minnum(a, b)) \
    FOLD(max, suffix, type, __builtin_elementwise_maxnum(a, b))

INTEGER(i32, int, uint)
INTEGER(u32, uint, uint)
INTEGER(i64, long, ulong)
INTEGER(u64, ulong, ulong)
FLOATING(f32, float)
FLOATING(f64, double)
