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

// Masks have a bit for each lane.
HELPER uint all_lanes(void) { return ~0u >> (32 - MAX_LANES); }
HELPER uint active_lanes(void) { return __heddle_sub_group_ballot(1); }
HELPER uint lanes_below(void) { return (1u << this_lane()) - 1; }
HELPER uint lanes_up_to(void) { return (2u << this_lane()) - 1; }
HELPER uint lowest_lane(uint mask) { return __builtin_ctzg(mask, 32); }
HELPER uint highest_lane(uint mask) { return 31 - __builtin_clzg(mask, 32); }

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
