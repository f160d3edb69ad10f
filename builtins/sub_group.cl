// The sub-group and work-group functions that take no value of a generic type.
#include "group.h"

uint OVERLOAD get_max_sub_group_size(void) { return MAX_LANES; }
uint OVERLOAD get_sub_group_local_id(void) { return this_lane(); }
uint OVERLOAD get_sub_group_id(void) { return this_sub_group(); }
uint OVERLOAD get_num_sub_groups(void) { return sub_groups_for(group_size()); }

uint OVERLOAD get_sub_group_size(void) {
    uint rest = group_size() % MAX_LANES;
    return rest != 0 && this_item() >= group_size() - rest ? rest : MAX_LANES;
}

uint OVERLOAD get_enqueued_num_sub_groups(void) {
    return sub_groups_for(__heddle_enqueued_local_size_x() * __heddle_enqueued_local_size_y() * __heddle_enqueued_local_size_z());
}

void COLLECTIVE sub_group_barrier(cl_mem_fence_flags) { __heddle_sub_group_barrier(); }

void COLLECTIVE sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    bool beyond = scope != memory_scope_sub_group;
    if (beyond)
        atomic_work_item_fence(flags, memory_order_release, scope);
    __heddle_sub_group_barrier();
    if (beyond)
        atomic_work_item_fence(flags, memory_order_acquire, scope);
}

int COLLECTIVE sub_group_non_uniform_any(int predicate) { return !is_empty(lanes_where(predicate)); }
int COLLECTIVE sub_group_non_uniform_all(int predicate) { return is_empty(lanes_where(!predicate)); }
int COLLECTIVE sub_group_any(int predicate) { return __converge(), sub_group_non_uniform_any(predicate); }
int COLLECTIVE sub_group_all(int predicate) { return __converge(), sub_group_non_uniform_all(predicate); }
int COLLECTIVE sub_group_elect(void) { return is_empty(both(active_lanes(), lanes_below())); }

int COLLECTIVE work_group_any(int predicate) { return work_group_reduce_max((uint)predicate) != 0; }
int COLLECTIVE work_group_all(int predicate) { return work_group_reduce_min((uint)predicate) != 0; }

HELPER uint4 ballot_of(lane_mask mask) { return (uint4)(mask.low, mask.high, 0, 0); }
HELPER lane_mask lanes_of(uint4 ballot) { return mask_of(ballot.x, ballot.y); }

uint4 COLLECTIVE sub_group_ballot(int predicate) { return ballot_of(lanes_where(predicate)); }
int OVERLOAD sub_group_inverse_ballot(uint4 ballot) { return has_lane(lanes_of(ballot), this_lane()); }
int OVERLOAD sub_group_ballot_bit_extract(uint4 ballot, uint lane) { return has_lane(lanes_of(ballot), lane); }
uint OVERLOAD sub_group_ballot_bit_count(uint4 ballot) { return count_lanes(both(lanes_of(ballot), all_lanes())); }
uint OVERLOAD sub_group_ballot_inclusive_scan(uint4 ballot) { return count_lanes(both(lanes_of(ballot), lanes_up_to())); }
uint OVERLOAD sub_group_ballot_exclusive_scan(uint4 ballot) { return count_lanes(both(lanes_of(ballot), lanes_below())); }
uint OVERLOAD sub_group_ballot_find_lsb(uint4 ballot) { return lowest_lane(both(lanes_of(ballot), all_lanes())); }
uint OVERLOAD sub_group_ballot_find_msb(uint4 ballot) { return highest_lane(both(lanes_of(ballot), all_lanes())); }

uint4 OVERLOAD get_sub_group_eq_mask(void) { return ballot_of(run_of_lanes(this_lane(), 1)); }
uint4 OVERLOAD get_sub_group_ge_mask(void) { return ballot_of(without(all_lanes(), lanes_below())); }
uint4 OVERLOAD get_sub_group_gt_mask(void) { return ballot_of(without(all_lanes(), lanes_up_to())); }
uint4 OVERLOAD get_sub_group_le_mask(void) { return ballot_of(lanes_up_to()); }
uint4 OVERLOAD get_sub_group_lt_mask(void) { return ballot_of(lanes_below()); }

// A logical operation is the bitwise one on 0 and 1.
#define LOGICAL_FORM(form, operation)    \
    int COLLECTIVE form##operation(int); \
    int COLLECTIVE form##logical_##operation(int predicate) { return form##operation(predicate != 0) & 1; }
#define LOGICAL_FORMS(scope, operation)             \
    LOGICAL_FORM(scope##reduce_, operation)         \
    LOGICAL_FORM(scope##scan_inclusive_, operation) \
    LOGICAL_FORM(scope##scan_exclusive_, operation)
#define LOGICAL(operation)                                                                    \
    LOGICAL_FORMS(work_group_, operation)                                                     \
    LOGICAL_FORMS(sub_group_, operation)                                                      \
    LOGICAL_FORMS(sub_group_non_uniform_, operation)                                          \
    int COLLECTIVE sub_group_clustered_reduce_logical_##operation(int predicate, uint size) { \
        return sub_group_clustered_reduce_##operation(predicate != 0, size);                  \
    }

LOGICAL(and)
LOGICAL(or)
LOGICAL(xor)
