// Vector loads and stores, and copies between global and local memory.
#include "type.h"

#define LOAD_AND_STORE(n)                                               \
    VECTOR(n) OVERLOAD vload##n(size_t offset, const T *p) {            \
        VECTOR(n) data;                                                 \
        UNROLLED_FOR(i, n)                                              \
            data[i] = (p + offset * n)[i];                              \
        return data;                                                    \
    }                                                                   \
    void OVERLOAD vstore##n(VECTOR(n) data, size_t offset, T *p) {      \
        UNROLLED_FOR(i, n)                                              \
            (p + offset * n)[i] = data[i];                              \
    }
EACH_WIDTH(LOAD_AND_STORE)

typedef struct ocl_event *event;

// Each work-item copies its share at once, and wait_group_events is a barrier.
#define EACH_OWN(i, count) \
    for (size_t i = get_local_linear_id(); i < (count); i += get_local_size(0) * get_local_size(1) * get_local_size(2))

// A dense copy goes by scalars, so that neighbouring work-items touch neighbouring memory.
#define COPIES_BETWEEN(type, to_space, from_space, to_stride, from_stride)                                     \
    event OVERLOAD async_work_group_copy(to_space type *to, const from_space type *from, size_t count,         \
                                         event event) {                                                        \
        EACH_OWN(i, count * (sizeof(type) / sizeof(T)))                                                        \
            ((to_space T *)to)[i] = ((const from_space T *)from)[i];                                           \
        return event;                                                                                          \
    }                                                                                                          \
    event OVERLOAD async_work_group_strided_copy(to_space type *to, const from_space type *from, size_t count, \
                                                 size_t stride, event event) {                                 \
        EACH_OWN(i, count)                                                                                     \
            to[i * to_stride] = from[i * from_stride];                                                         \
        return event;                                                                                          \
    }

#define COPIES(type)                                   \
    COPIES_BETWEEN(type, local, global, 1, stride)     \
    COPIES_BETWEEN(type, global, local, stride, 1)     \
    void OVERLOAD prefetch(const global type *, size_t) {}
#define VECTOR_COPIES(n) COPIES(VECTOR(n))

COPIES(T)
EACH_WIDTH(VECTOR_COPIES)
