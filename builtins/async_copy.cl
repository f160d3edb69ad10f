// cl_khr_extended_async_copies and cl_khr_async_work_group_copy_fence. As with
// the plain copies, each work-item copies its share at once.
#include "group.h"

typedef struct ocl_event *event;

// A sub-group takes a line at a time, and its lanes take neighbouring units.
#define COPY_LINES(unit, to_space, from_space)                                                     \
    for (size_t plane = 0; plane < planes; plane++)                                                \
        for (size_t line = this_sub_group(); line < lines; line += get_num_sub_groups()) {         \
            to_space unit *target = (to_space unit *)(to + (plane * to_plane + line * to_line) * size); \
            const from_space unit *source = (const from_space unit *)(from + (plane * from_plane + line * from_line) * size); \
            for (size_t i = this_lane(); i < length * size / sizeof(unit); i += get_sub_group_size()) \
                target[i] = source[i];                                                             \
        }

#define COPIES_BETWEEN(to_space, from_space)                                                                          \
    event OVERLOAD async_work_group_copy_3D3D(to_space void *to_base, size_t to_offset, const from_space void *from_base, \
                                              size_t from_offset, size_t size, size_t length, size_t lines,           \
                                              size_t planes, size_t from_line, size_t from_plane, size_t to_line,     \
                                              size_t to_plane, event event) {                                         \
        to_space uchar *to = (to_space uchar *)to_base + to_offset * size;                                            \
        const from_space uchar *from = (const from_space uchar *)from_base + from_offset * size;                      \
        if (((uintptr_t)to | (uintptr_t)from | size) % sizeof(uint) == 0) {                                           \
            COPY_LINES(uint, to_space, from_space)                                                                    \
        } else {                                                                                                      \
            COPY_LINES(uchar, to_space, from_space)                                                                   \
        }                                                                                                             \
        return event;                                                                                                 \
    }                                                                                                                 \
    event OVERLOAD async_work_group_copy_2D2D(to_space void *to, size_t to_offset, const from_space void *from,       \
                                              size_t from_offset, size_t size, size_t length, size_t lines,           \
                                              size_t from_line, size_t to_line, event event) {                        \
        return async_work_group_copy_3D3D(to, to_offset, from, from_offset, size, length, lines, 1, from_line, 0,     \
                                          to_line, 0, event);                                                         \
    }

COPIES_BETWEEN(local, global)
COPIES_BETWEEN(global, local)

void COLLECTIVE async_work_group_copy_fence(cl_mem_fence_flags) { __heddle_barrier(); }
