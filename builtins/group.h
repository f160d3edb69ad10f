// Where a work-item stands in its sub-group and work-group.
#pragma once

#include "common.h"

#define COLLECTIVE OVERLOAD __attribute__((convergent))
#define MAX_LANES __heddle_sub_group_max_size()

HELPER uint group_size(void) { return __heddle_local_size_x() * __heddle_local_size_y() * __heddle_local_size_z(); }

HELPER uint linear_id(uint x, uint y, uint z) {
    return (z * (uint)__heddle_local_size_y() + y) * (uint)__heddle_local_size_x() + x;
}

HELPER uint this_item(void) { return linear_id(__heddle_local_id_x(), __heddle_local_id_y(), __heddle_local_id_z()); }
HELPER uint this_lane(void) { return this_item() & (MAX_LANES - 1); }
HELPER uint this_sub_group(void) { return this_item() / MAX_LANES; }
HELPER uint sub_groups_for(uint items) { return (items + MAX_LANES - 1) / MAX_LANES; }

// A bit for each lane. It is two words, and no ulong, so that the high one folds away unless a
// sub-group has more than 32 lanes.
typedef struct {
    uint low, high;
} lane_mask;

HELPER lane_mask mask_of(uint low, uint high) { return (lane_mask){low, MAX_LANES > 32 ? high : 0}; }
HELPER bool in_high_word(uint lane) { return MAX_LANES > 32 && lane >= 32; }
HELPER lane_mask both(lane_mask a, lane_mask b) { return mask_of(a.low & b.low, a.high & b.high); }
HELPER lane_mask without(lane_mask a, lane_mask b) { return mask_of(a.low & ~b.low, a.high & ~b.high); }
HELPER bool is_empty(lane_mask mask) { return (mask.low | mask.high) == 0; }
HELPER uint count_lanes(lane_mask mask) { return __builtin_popcount(mask.low) + __builtin_popcount(mask.high); }

// In OpenCL C a shift takes its count modulo 32, which is a lane's place in its word.
HELPER bool has_lane(lane_mask mask, uint lane) { return (in_high_word(lane) ? mask.high : mask.low) >> lane & 1; }

HELPER uint lowest_lane(lane_mask mask) {
    return MAX_LANES > 32 && mask.low == 0 ? 32 + __builtin_ctzg(mask.high, 32) : __builtin_ctzg(mask.low, 32);
}

HELPER uint highest_lane(lane_mask mask) {
    return mask.high != 0 ? 63 - __builtin_clzg(mask.high, 32) : 31 - __builtin_clzg(mask.low, 32);
}

// The run must lie within one word.
HELPER lane_mask run_of_lanes(uint first, uint count) {
    uint bits = ~0u >> (32 - count) << first;
    return in_high_word(first) ? mask_of(0, bits) : mask_of(bits, 0);
}

// Takes the bits for this lane's word, and adds all lanes of the word below.
HELPER lane_mask from_first_lane(uint bits) { return in_high_word(this_lane()) ? mask_of(~0u, bits) : mask_of(bits, 0); }
HELPER lane_mask lanes_below(void) { return from_first_lane((1u << this_lane()) - 1); }
HELPER lane_mask lanes_up_to(void) { return from_first_lane((2u << this_lane()) - 1); }
HELPER lane_mask all_lanes(void) { return mask_of(~0u >> (32 - MAX_LANES), ~0u); }

HELPER lane_mask lanes_where(int predicate) {
    ulong ballot = __heddle_sub_group_ballot(predicate);
    return mask_of(ballot, ballot >> 32);
}

HELPER lane_mask active_lanes(void) { return lanes_where(1); }

// Brings together the lanes of a sub-group, where they can drift apart. It
// precedes the primitives in a function that the whole sub-group must reach.
void PRIMITIVE_COLLECTIVE __converge(void);

// Local memory for the work-group functions, with a slot for each sub-group.
// A function writes totals before its first barrier and results between its two,
// and reads each just after the next barrier, so calls need none between them.
struct group_slot {
    ulong total, result;
};
local struct group_slot *PRIMITIVE_QUERY __heddle_group_slots(void);
