// The atomic functions of OpenCL C 2.0 and of cl_ext_float_atomics. Every scope
// is served by the widest one.
#include "type.h"

#define LIST(...) __VA_ARGS__

// A function's three forms. The body names its order `order`.
#define FORMS(result, name, parameters, arguments, body)                                         \
    result OVERLOAD name##_explicit(LIST parameters, memory_order order) { body; }               \
    result OVERLOAD name##_explicit(LIST parameters, memory_order order, memory_scope) {         \
        return name##_explicit(LIST arguments, order);                                           \
    }                                                                                            \
    result OVERLOAD name(LIST parameters) { return name##_explicit(LIST arguments, memory_order_seq_cst); }

#define FETCH(operation, space, operand)                                       \
    FORMS(T, atomic_fetch_##operation, (space T *p, operand value), (p, value), \
          return __atomic_fetch_##operation(p, (T)value, order))

#define ARITHMETIC(space, operand) \
    FETCH(add, space, operand) FETCH(sub, space, operand) FETCH(min, space, operand) FETCH(max, space, operand)
#define LOGIC(space, operand) FETCH(and, space, operand) FETCH(or, space, operand) FETCH(xor, space, operand)

// Failure is as strong as success may be, whatever order it asks for.
#define COMPARE_EXCHANGE(name, space)                                                                     \
    bool OVERLOAD name##_explicit(space T *p, T *expected, T desired, memory_order success, memory_order) { \
        U old = AS(U, *expected), wanted = AS(U, desired);                                                \
        bool done = success == memory_order_relaxed                                                       \
            ? __atomic_compare_exchange_n((space U *)p, &old, wanted, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)  \
            : __atomic_compare_exchange_n((space U *)p, &old, wanted, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
        if (!done)                                                                                        \
            *expected = AS(T, old);                                                                       \
        return done;                                                                                      \
    }                                                                                                     \
    bool OVERLOAD name##_explicit(space T *p, T *expected, T desired, memory_order success,               \
                                  memory_order failure, memory_scope) {                                   \
        return name##_explicit(p, expected, desired, success, failure);                                   \
    }                                                                                                     \
    bool OVERLOAD name(space T *p, T *expected, T desired) {                                              \
        return name##_explicit(p, expected, desired, memory_order_seq_cst, memory_order_seq_cst);         \
    }

#define ACCESSES(space)                                                                                  \
    void OVERLOAD atomic_init(space T *p, T value) { *p = value; }                                       \
    FORMS(T, atomic_load, (space T *p), (p), return AS(T, __atomic_load_n((space U *)p, order)))         \
    FORMS(void, atomic_store, (space T *p, T value), (p, value),                                         \
          __atomic_store_n((space U *)p, AS(U, value), order))                                           \
    FORMS(T, atomic_exchange, (space T *p, T value), (p, value),                                         \
          return AS(T, __atomic_exchange_n((space U *)p, AS(U, value), order)))                          \
    COMPARE_EXCHANGE(atomic_compare_exchange_strong, space)                                              \
    COMPARE_EXCHANGE(atomic_compare_exchange_weak, space)

#define FLAGS(space)                                                                                        \
    FORMS(bool, atomic_flag_test_and_set, (space int *p), (p), return __atomic_exchange_n(p, 1, order) != 0) \
    FORMS(void, atomic_flag_clear, (space int *p), (p), __atomic_store_n(p, 0, order))

#if FRACTION_BITS != 0
#define UPDATES(space) ARITHMETIC(space, T)
#elif BITS == 64
// Pointer-sized atomics take operands of either signedness.
#define UPDATES(space) ARITHMETIC(space, S) ARITHMETIC(space, U) LOGIC(space, S) LOGIC(space, U)
#elif IS_SIGNED
#define UPDATES(space) ARITHMETIC(space, T) LOGIC(space, T) FLAGS(space)
#else
#define UPDATES(space) ARITHMETIC(space, T) LOGIC(space, T)
#endif

// Each address space has its own, since a back end treats local memory apart.
#define IN_SPACE(space) ACCESSES(space) UPDATES(space)
IN_SPACE(global)
IN_SPACE(local)
IN_SPACE(generic)
