// Work-item functions, barriers and fences.
#include "common.h"

#define PER_DIMENSION(name, otherwise)                                                      \
    size_t OVERLOAD get_##name(uint dimension) {                                            \
        size_t x = __heddle_##name##_x(), y = __heddle_##name##_y(), z = __heddle_##name##_z(); \
        return dimension == 0 ? x : dimension == 1 ? y : dimension == 2 ? z : otherwise;    \
    }

PER_DIMENSION(global_id, 0)
PER_DIMENSION(global_size, 1)
PER_DIMENSION(global_offset, 0)
PER_DIMENSION(local_id, 0)
PER_DIMENSION(local_size, 1)
PER_DIMENSION(enqueued_local_size, 1)
PER_DIMENSION(group_id, 0)
PER_DIMENSION(num_groups, 1)

uint OVERLOAD get_work_dim(void) { return __heddle_work_dim(); }

size_t OVERLOAD get_global_linear_id(void) {
    size_t x = get_global_id(0) - get_global_offset(0);
    size_t y = get_global_id(1) - get_global_offset(1);
    size_t z = get_global_id(2) - get_global_offset(2);
    return (z * get_global_size(1) + y) * get_global_size(0) + x;
}

size_t OVERLOAD get_local_linear_id(void) {
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

#define CONVERGENT __attribute__((convergent))

void OVERLOAD CONVERGENT barrier(cl_mem_fence_flags) { __heddle_barrier(); }
void OVERLOAD CONVERGENT work_group_barrier(cl_mem_fence_flags) { __heddle_barrier(); }

// The work-group's scope is the one that the forms above have, and SPIR-V always names it.
void OVERLOAD CONVERGENT work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    bool beyond = scope != memory_scope_work_group;
    if (beyond)
        atomic_work_item_fence(flags, memory_order_release, scope);
    __heddle_barrier();
    if (beyond)
        atomic_work_item_fence(flags, memory_order_acquire, scope);
}

// Programs count on these to order memory between work-groups, as they do on GPUs.
void OVERLOAD mem_fence(cl_mem_fence_flags) { __scoped_atomic_thread_fence(__ATOMIC_ACQ_REL, __MEMORY_SCOPE_DEVICE); }
void OVERLOAD read_mem_fence(cl_mem_fence_flags) { __scoped_atomic_thread_fence(__ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE); }
void OVERLOAD write_mem_fence(cl_mem_fence_flags) { __scoped_atomic_thread_fence(__ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE); }

void OVERLOAD atomic_work_item_fence(cl_mem_fence_flags, memory_order order, memory_scope) {
    if (order == memory_order_seq_cst)
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
    else if (order != memory_order_relaxed)
        __atomic_thread_fence(__ATOMIC_ACQ_REL);
}

// Each work-item copies its share in async_work_group_copy itself.
struct ocl_event;
void OVERLOAD CONVERGENT wait_group_events(int, struct ocl_event *) { __heddle_barrier(); }
