// The primitives that do not depend on the launch. internal/compiler/gpu has the others.
#include "nvptx.h"

// All threads of a block must reach the same barrier, as OpenCL demands of work-items.
void __heddle_barrier(void) { nv_barrier(0); }

// The back end gives private and generic pointers one address space, so these casts change nothing.
bool __heddle_is_local(const generic void *p) { return nv_is_shared((const private void *)p); }
bool __heddle_is_private(const generic void *p) { return nv_is_local((const private void *)p); }

uint __heddle_sub_group_max_size(void) { return 32; }
ulong __heddle_sub_group_ballot(int predicate) { return nv_ballot(nv_active_lanes(), predicate != 0); }
uint __heddle_sub_group_shuffle(uint value, uint lane) { return nv_shuffle(nv_active_lanes(), value, lane, 31); }

// Lanes that have ended, or never existed, count as arrived.
void __heddle_sub_group_barrier(void) { nv_warp_barrier(~0u); }

// A cycle counter would not do for the device: each multiprocessor has its own.
ulong OVERLOAD clock_read_device(void) { return nv_nanoseconds(); }

uint2 OVERLOAD clock_read_hilo_device(void) {
    ulong ticks = nv_nanoseconds();
    return (uint2)((uint)ticks, (uint)(ticks >> 32));
}
