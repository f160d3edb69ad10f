// cl_intel_concurrent_dispatch.
#include "common.h"

#define CONVERGENT __attribute__((convergent))

bool OVERLOAD intel_is_device_barrier_valid(void) { return __heddle_arrivals() != 0; }

// The count only rises, so a group that hurries on to the next barrier hides nothing from a slow one.
void OVERLOAD CONVERGENT intel_device_barrier(cl_mem_fence_flags) {
    global ulong *arrivals = __heddle_arrivals();
    __heddle_barrier();
    if (arrivals && get_local_linear_id() == 0) {
        ulong groups = get_num_groups(0) * get_num_groups(1) * get_num_groups(2);
        ulong all = (__atomic_fetch_add(arrivals, 1, __ATOMIC_SEQ_CST) / groups + 1) * groups;
        while (__atomic_load_n(arrivals, __ATOMIC_ACQUIRE) < all) {}
    }
    __heddle_barrier();
}

void OVERLOAD CONVERGENT intel_device_barrier(cl_mem_fence_flags flags, memory_scope) { intel_device_barrier(flags); }
