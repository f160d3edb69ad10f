// The atomic functions of OpenCL C 1.x, which order no other memory.
#include "type.h"

#define UPDATE(name, space, builtin) \
    T OVERLOAD name(space T *p, T value) { return builtin(p, value, __ATOMIC_RELAXED); }

#define EXCHANGE(prefix, space)                                                          \
    T OVERLOAD prefix##xchg(space T *p, T value) {                              \
        return AS(T, __atomic_exchange_n((space U *)p, AS(U, value), __ATOMIC_RELAXED)); \
    }

#if FRACTION_BITS == 0
#define FUNCTIONS(prefix, space)                                                                       \
    EXCHANGE(prefix, space)                                                                            \
    UPDATE(prefix##add, space, __atomic_fetch_add)                                                     \
    UPDATE(prefix##sub, space, __atomic_fetch_sub)                                                     \
    UPDATE(prefix##min, space, __atomic_fetch_min)                                                     \
    UPDATE(prefix##max, space, __atomic_fetch_max)                                                     \
    UPDATE(prefix##and, space, __atomic_fetch_and)                                                     \
    UPDATE(prefix##or, space, __atomic_fetch_or)                                                       \
    UPDATE(prefix##xor, space, __atomic_fetch_xor)                                                     \
    T OVERLOAD prefix##inc(space T *p) { return prefix##add(p, 1); }                          \
    T OVERLOAD prefix##dec(space T *p) { return prefix##sub(p, 1); }                          \
    T OVERLOAD prefix##cmpxchg(space T *p, T expected, T value) {                             \
        __atomic_compare_exchange_n(p, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);   \
        return expected;                                                                               \
    }
#else
#define FUNCTIONS EXCHANGE
#endif

// Each address space has its own, since a back end treats local memory apart.
#define IN_SPACE(space) FUNCTIONS(atomic_, space) FUNCTIONS(atom_, space)
IN_SPACE(global)
IN_SPACE(local)
IN_SPACE(generic)
