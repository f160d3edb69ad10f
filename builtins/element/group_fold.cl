// Reductions and scans over sub-groups and work-groups.
#include "group_value.h"

// The primitives take no type narrower than 32 bits.
#if FRACTION_BITS != 0 && BITS == 64
#define WIDE f64
#elif FRACTION_BITS != 0
#define WIDE f32
#elif BITS == 64 && IS_SIGNED
#define WIDE i64
#elif BITS == 64
#define WIDE u64
#elif IS_SIGNED
#define WIDE i32
#else
#define WIDE u32
#endif

#if FRACTION_BITS != 0
#define LOWEST (-INFINITY)
#define HIGHEST INFINITY
HELPER T add_of(T a, T b) { return a + b; }
HELPER T mul_of(T a, T b) { return a * b; }
HELPER T min_of(T a, T b) { return __builtin_elementwise_minnum(a, b); }
HELPER T max_of(T a, T b) { return __builtin_elementwise_maxnum(a, b); }
#else
#define LOWEST T_MIN
#define HIGHEST T_MAX
// Unsigned arithmetic wraps.
HELPER T add_of(T a, T b) { return (U)a + (U)b; }
HELPER T mul_of(T a, T b) { return 1u * (U)a * (U)b; }
HELPER T min_of(T a, T b) { return a < b ? a : b; }
HELPER T max_of(T a, T b) { return a > b ? a : b; }
HELPER T and_of(T a, T b) { return a & b; }
HELPER T or_of(T a, T b) { return a | b; }
HELPER T xor_of(T a, T b) { return a ^ b; }
#endif

#define SUB_GROUP_FOLDS(op, identity)                                                      \
    HELPER T reduce_##op(T x) { return JOIN(__heddle_sub_group_reduce_##op##_, WIDE)(x); } \
    HELPER T scan_##op(T x) { return JOIN(__heddle_sub_group_scan_##op##_, WIDE)(x); }     \
    T COLLECTIVE sub_group_reduce_##op(T x) { return __converge(), reduce_##op(x); }       \
    T COLLECTIVE sub_group_scan_inclusive_##op(T x) { return __converge(), scan_##op(x); } \
    T COLLECTIVE sub_group_non_uniform_reduce_##op(T x) { return reduce_##op(x); }         \
    T COLLECTIVE sub_group_non_uniform_scan_inclusive_##op(T x) { return scan_##op(x); }   \
    T COLLECTIVE sub_group_scan_exclusive_##op(T x) {                                      \
        T before = from_lane(sub_group_scan_inclusive_##op(x), this_lane() - 1);           \
        return this_lane() == 0 ? (T)(identity) : before;                                  \
    }                                                                                      \
    T COLLECTIVE sub_group_non_uniform_scan_exclusive_##op(T x) {                          \
        lane_mask earlier = both(active_lanes(), lanes_below());                           \
        T before = from_lane(scan_##op(x), highest_lane(earlier));                         \
        return is_empty(earlier) ? (T)(identity) : before;                                 \
    }

// Each step joins two blocks of lanes. Any active lane of a block has its total.
#define CLUSTERED_FOLD(op)                                                                            \
    T COLLECTIVE sub_group_clustered_reduce_##op(T x, uint size) {                                    \
        lane_mask active = active_lanes();                                                            \
        _Pragma("unroll") for (uint block = 1; block < 64; block *= 2) {                              \
            if (block < size && block < MAX_LANES) {                                                  \
                lane_mask others = both(active, run_of_lanes((this_lane() ^ block) & -block, block)); \
                T total = from_lane(x, lowest_lane(others));                                          \
                x = is_empty(others) ? x : op##_of(x, total);                                         \
            }                                                                                         \
        }                                                                                             \
        return x;                                                                                     \
    }

HELPER local T *total_of(uint sub_group) { return (local T *)&__heddle_group_slots()[sub_group].total; }
HELPER local T *result_of(uint sub_group) { return (local T *)&__heddle_group_slots()[sub_group].result; }

// The first sub-group scans the totals of all. It is full unless it is the only one.
#define WORK_GROUP_FOLDS(op, identity)                                                               \
    HELPER void scan_totals_##op(T x) {                                                              \
        T total = sub_group_reduce_##op(x);                                                          \
        if (this_lane() == 0)                                                                        \
            *total_of(this_sub_group()) = total;                                                     \
        __heddle_barrier();                                                                          \
        if (this_sub_group() == 0) {                                                                 \
            uint count = sub_groups_for(group_size());                                               \
            T carry = identity;                                                                      \
            _Pragma("nounroll") for (uint first = 0; first < count; first += MAX_LANES) {            \
                uint i = first + this_lane();                                                        \
                T scanned = sub_group_scan_inclusive_##op(i < count ? *total_of(i) : (T)(identity)); \
                scanned = first == 0 ? scanned : op##_of(carry, scanned);                            \
                if (i < count)                                                                       \
                    *result_of(i) = scanned;                                                         \
                carry = sub_group_broadcast(scanned, MAX_LANES - 1);                                 \
            }                                                                                        \
        }                                                                                            \
        __heddle_barrier();                                                                          \
    }                                                                                                \
    HELPER T after_earlier_##op(T within) {                                                          \
        return this_sub_group() == 0 ? within : op##_of(*result_of(this_sub_group() - 1), within);   \
    }                                                                                                \
    T COLLECTIVE work_group_reduce_##op(T x) {                                                       \
        scan_totals_##op(x);                                                                         \
        return *result_of(sub_groups_for(group_size()) - 1);                                         \
    }                                                                                                \
    T COLLECTIVE work_group_scan_inclusive_##op(T x) {                                               \
        scan_totals_##op(x);                                                                         \
        return after_earlier_##op(sub_group_scan_inclusive_##op(x));                                 \
    }                                                                                                \
    T COLLECTIVE work_group_scan_exclusive_##op(T x) {                                               \
        scan_totals_##op(x);                                                                         \
        return after_earlier_##op(sub_group_scan_exclusive_##op(x));                                 \
    }

#define FOLDS(op, identity) SUB_GROUP_FOLDS(op, identity) CLUSTERED_FOLD(op) WORK_GROUP_FOLDS(op, identity)

FOLDS(add, 0)
FOLDS(mul, 1)
FOLDS(min, HIGHEST)
FOLDS(max, LOWEST)
#if FRACTION_BITS == 0
FOLDS(and, -1)
FOLDS(or, 0)
FOLDS(xor, 0)
#endif
