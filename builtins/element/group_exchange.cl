// Broadcasts, shuffles and rotations within sub-groups and work-groups.
#include "group_value.h"

T COLLECTIVE sub_group_broadcast(T x, uint lane) { return __converge(), from_lane(x, lane); }
T COLLECTIVE sub_group_non_uniform_broadcast(T x, uint lane) { return from_lane(x, lane); }
T COLLECTIVE sub_group_broadcast_first(T x) { return from_lane(x, lowest_lane(active_lanes())); }
T COLLECTIVE sub_group_shuffle(T x, uint lane) { return from_lane(x, lane); }
T COLLECTIVE sub_group_shuffle_xor(T x, uint mask) { return from_lane(x, this_lane() ^ mask); }
T COLLECTIVE sub_group_shuffle_up(T x, uint delta) { return from_lane(x, this_lane() - delta); }
T COLLECTIVE sub_group_shuffle_down(T x, uint delta) { return from_lane(x, this_lane() + delta); }

T COLLECTIVE sub_group_clustered_rotate(T x, int delta, uint size) {
    return from_lane(x, (this_lane() & -size) | ((this_lane() + delta) & (size - 1)));
}

T COLLECTIVE sub_group_rotate(T x, int delta) { return sub_group_clustered_rotate(x, delta, MAX_LANES); }

int COLLECTIVE sub_group_non_uniform_all_equal(T x) {
    return is_empty(lanes_where(x != sub_group_broadcast_first(x)));
}

T COLLECTIVE work_group_broadcast(T value, size_t x, size_t y, size_t z) {
    local T *slot = (local T *)&__heddle_group_slots()->result;
    __heddle_barrier();
    if (this_item() == linear_id(x, y, z))
        *slot = value;
    __heddle_barrier();
    return *slot;
}

T COLLECTIVE work_group_broadcast(T value, size_t x, size_t y) { return work_group_broadcast(value, x, y, 0); }
T COLLECTIVE work_group_broadcast(T value, size_t x) { return work_group_broadcast(value, x, 0, 0); }
