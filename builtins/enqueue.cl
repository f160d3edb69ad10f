// Device-side queues, under the names that clang calls. A kernel only writes
// down its commands; the runtime runs them after it.
#include "enqueue_tree.h"

// An abi.Record.
struct record {
    uint block, event;
    uint waits, locals, capture_bytes, dimensions;
    ulong offset[3], global_size[3], local_size[3];
    ulong rest[];
};

struct ocl_queue;

// The compiler replaces the address of a block's kernel by its number.
typedef void *block_t;
typedef struct ocl_clkevent *event_handle;

#define ADD(counter, n) __atomic_fetch_add(&(counter), (n), __ATOMIC_RELAXED)

HELPER ulong index_of(event_handle event) { return ((ulong)event - (ulong)TREE->events) / sizeof *event; }

HELPER bool is_event(event_handle event) {
    return index_of(event) < EVENTS && event == TREE->events + index_of(event) && event->references != 0;
}

HELPER event_handle new_event(uint references, int status) {
    if (ADD(TREE->live_events, 1) >= EVENTS) {
        ADD(TREE->live_events, -1);
        return 0;
    }
    for (;;) {
        global struct ocl_clkevent *event = &TREE->events[ADD(TREE->next_event, 1) % EVENTS];
        uint none = 0;
        if (__atomic_compare_exchange_n(&event->references, &none, references, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
            event->status = status;
            event->profile = 0;
            return event;
        }
    }
}

HELPER void drop(event_handle event, uint references) {
    if (__atomic_sub_fetch(&event->references, references, __ATOMIC_RELEASE) == 0)
        ADD(TREE->live_events, -1);
}

ulong __null_queue(void) { return 0; }
ulong __null_event(void) { return 0; }

// Under their own names these would clash with clang's declarations.
ulong default_queue(void) __asm__("_Z17get_default_queuev");
event_handle user_event(void) __asm__("_Z17create_user_eventv");

ulong default_queue(void) { return TREE->default_queue; }
event_handle user_event(void) { return new_event(1, CL_SUBMITTED); }
bool OVERLOAD is_valid_event(event_handle event) { return is_event(event); }

void OVERLOAD retain_event(event_handle event) {
    if (is_event(event))
        ADD(event->references, 1);
}

void OVERLOAD release_event(event_handle event) {
    if (is_event(event))
        drop(event, 1);
}

void OVERLOAD set_user_event_status(event_handle event, int status) {
    if (is_event(event) && event->status == CL_SUBMITTED && status <= CL_COMPLETE) {
        event->status = status;
        ADD(TREE->signals, 1);
    }
}

// The stores also make a bad pointer fault here, and not later in the runtime.
void OVERLOAD capture_event_profiling_info(event_handle event, clk_profiling_info, global void *value) {
    if (!is_event(event))
        return;
    global ulong *times = event->profile = value;
    times[0] = event->status == CL_COMPLETE ? event->times[0] : 0;
    times[1] = event->status == CL_COMPLETE ? event->times[1] : 0;
}

HELPER global struct record *new_record(ulong bytes) {
    ulong used = __atomic_load_n(&TREE->used, __ATOMIC_RELAXED);
    while (used + bytes <= TREE->limit)
        if (__atomic_compare_exchange_n(&TREE->used, &used, used + bytes, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return (global struct record *)(TREE->records + used);
    return 0;
}

HELPER bool is_range(const private ndrange_t *range) {
    uint dimensions = range->workDimension;
    if (dimensions < 1 || dimensions > 3)
        return false;
    ulong items = 1;
    bool valid = true;
    for (uint i = 0; i < 3; i++) {
        ulong size = i < dimensions ? range->localWorkSize[i] : 1;
        items *= size;
        valid &= size != 0 && size <= TREE->max_group_size;
        valid &= i >= dimensions || !TREE->uniform_groups || range->globalWorkSize[i] % (size | !size) == 0;
    }
    return range->localWorkSize[0] == 0 || (valid && items <= TREE->max_group_size);
}

HELPER bool are_local_sizes(uint count, const private ulong *sizes) {
    ulong total = 0;
    bool valid = true;
    for (uint i = 0; i < count; i++) {
        valid &= sizes[i] != 0 && sizes[i] <= TREE->local_bytes;
        total += sizes[i];
    }
    return valid && total <= TREE->local_bytes;
}

HELPER bool are_events(uint count, const event_handle *events) {
    bool valid = (count == 0) == (events == 0);
    for (uint i = 0; valid && i < count; i++)
        valid = is_event(events[i]);
    return valid;
}

// A marker has no block and no range. The flags only permit an earlier start than the runtime's.
int __enqueue_kernel_sized(ulong queue, int, const private ndrange_t *range, uint waits, const event_handle *wait_list,
                           event_handle *event_out, block_t block, const void *captures, uint capture_bytes, uint locals,
                           const private ulong *local_sizes) {
    if (queue == 0 || (block && !is_range(range)) || !are_events(waits, wait_list) || !are_local_sizes(locals, local_sizes))
        return CLK_ENQUEUE_FAILURE;
    event_handle event = event_out ? new_event(2, CL_QUEUED) : 0;
    if (event_out && !event)
        return CLK_ENQUEUE_FAILURE;
    global struct record *record = new_record(sizeof *record + 8 * ((ulong)waits + locals + (capture_bytes + 7ul) / 8));
    if (!record) {
        if (event)
            drop(event, 2);
        return CLK_ENQUEUE_FAILURE;
    }
    record->block = (ulong)block;
    record->event = event ? index_of(event) + 1 : 0;
    record->waits = waits;
    record->locals = locals;
    record->capture_bytes = capture_bytes;
    if (block) {
        record->dimensions = range->workDimension;
        for (uint i = 0; i < 3; i++) {
            record->offset[i] = range->globalWorkOffset[i];
            record->global_size[i] = range->globalWorkSize[i];
            record->local_size[i] = range->localWorkSize[0] == 0 ? 0 : range->localWorkSize[i];
        }
    }
    global ulong *rest = record->rest;
    for (uint i = 0; i < waits; i++) {
        ADD(wait_list[i]->references, 1);
        *rest++ = index_of(wait_list[i]);
    }
    for (uint i = 0; i < locals; i++)
        *rest++ = local_sizes[i];
    __builtin_memcpy(rest, captures, capture_bytes);
    if (event_out)
        *event_out = event;
    return CLK_SUCCESS;
}

// Clang's captures start with their own size.
int __enqueue_kernel_events_varargs(ulong queue, int flags, const private ndrange_t *range, uint waits,
                                    const event_handle *wait_list, event_handle *event_out, block_t block,
                                    const uint *captures, uint locals, const private ulong *local_sizes) {
    return __enqueue_kernel_sized(queue, flags, range, waits, wait_list, event_out, block, captures, *captures, locals,
                                  local_sizes);
}

int __enqueue_kernel_basic_events(ulong queue, int flags, const private ndrange_t *range, uint waits,
                                  const event_handle *wait_list, event_handle *event_out, block_t block, const uint *captures) {
    return __enqueue_kernel_events_varargs(queue, flags, range, waits, wait_list, event_out, block, captures, 0, 0);
}

int __enqueue_kernel_varargs(ulong queue, int flags, const private ndrange_t *range, block_t block, const uint *captures,
                             uint locals, const private ulong *local_sizes) {
    return __enqueue_kernel_events_varargs(queue, flags, range, 0, 0, 0, block, captures, locals, local_sizes);
}

int __enqueue_kernel_basic(ulong queue, int flags, const private ndrange_t *range, block_t block, const uint *captures) {
    return __enqueue_kernel_varargs(queue, flags, range, block, captures, 0, 0);
}

int OVERLOAD enqueue_marker(struct ocl_queue *queue, uint waits, const event_handle *wait_list, event_handle *event_out) {
    if (waits == 0)
        return CLK_ENQUEUE_FAILURE;
    return __enqueue_kernel_sized((ulong)queue, 0, 0, waits, wait_list, event_out, 0, 0, 0, 0, 0);
}

uint __get_kernel_work_group_size_impl(block_t, void *) { return TREE->max_group_size; }
uint __get_kernel_preferred_work_group_size_multiple_impl(block_t, void *) { return TREE->preferred_multiple; }
uint __get_kernel_max_sub_group_size_for_ndrange_impl(const private ndrange_t *, block_t, void *) { return TREE->sub_group_size; }

uint __get_kernel_sub_group_count_for_ndrange_impl(const private ndrange_t *range, block_t, void *) {
    uint items = 1;
    for (uint i = 0; i < 3; i++)
        items *= i < range->workDimension ? range->localWorkSize[i] : 1;
    return (items + TREE->sub_group_size - 1) / TREE->sub_group_size;
}

// A local size of 0 leaves the choice to the device.
HELPER ndrange_t range_of(uint dimensions, const size_t *offset, const size_t *global_size, const size_t *local_size) {
    ndrange_t range = {.workDimension = dimensions};
    for (uint i = 0; i < dimensions; i++) {
        range.globalWorkOffset[i] = offset ? offset[i] : 0;
        range.globalWorkSize[i] = global_size[i];
        range.localWorkSize[i] = local_size ? local_size[i] : 0;
    }
    return range;
}

ndrange_t OVERLOAD ndrange_1D(size_t size) { return range_of(1, 0, &size, 0); }
ndrange_t OVERLOAD ndrange_1D(size_t size, size_t group) { return range_of(1, 0, &size, &group); }
ndrange_t OVERLOAD ndrange_1D(size_t offset, size_t size, size_t group) { return range_of(1, &offset, &size, &group); }

#define RANGES(n)                                                                                                      \
    ndrange_t OVERLOAD ndrange_##n##D(const size_t *size) { return range_of(n, 0, size, 0); }                          \
    ndrange_t OVERLOAD ndrange_##n##D(const size_t *size, const size_t *group) { return range_of(n, 0, size, group); } \
    ndrange_t OVERLOAD ndrange_##n##D(const size_t *offset, const size_t *size, const size_t *group) {                 \
        return range_of(n, offset, size, group);                                                                       \
    }

RANGES(2)
RANGES(3)
