// Atomic updates, which order no other memory, and fences.
#pragma once

#include "qualifiers.h"
#include "vector_types.h"

__HEDDLE_DEVICE void __threadfence_block() { __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_WRKGRP); }
__HEDDLE_DEVICE void __threadfence() { __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_DEVICE); }
__HEDDLE_DEVICE void __threadfence_system() { __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_SYSTEM); }

#define __HEDDLE_UPDATE(name, builtin, T, scope) \
    __HEDDLE_DEVICE T name(T *p, T value) { return __scoped_atomic_##builtin(p, value, __ATOMIC_RELAXED, scope); }
#define __HEDDLE_EXCHANGE(T, suffix, scope)                                 \
    __HEDDLE_DEVICE T atomicExch##suffix(T *p, T value) {                   \
        T old;                                                              \
        __scoped_atomic_exchange(p, &value, &old, __ATOMIC_RELAXED, scope); \
        return old;                                                         \
    }
#define __HEDDLE_CAS(T, suffix, scope)                                                                            \
    __HEDDLE_DEVICE T atomicCAS##suffix(T *p, T expected, T value) {                                              \
        __scoped_atomic_compare_exchange(p, &expected, &value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope); \
        return expected;                                                                                          \
    }
#define __HEDDLE_EXTREMES(T, suffix, scope) \
    __HEDDLE_UPDATE(atomicMin##suffix, fetch_min, T, scope) __HEDDLE_UPDATE(atomicMax##suffix, fetch_max, T, scope)
#define __HEDDLE_BITWISE(T, suffix, scope)                                                                          \
    __HEDDLE_UPDATE(atomicAnd##suffix, fetch_and, T, scope) __HEDDLE_UPDATE(atomicOr##suffix, fetch_or, T, scope) \
    __HEDDLE_UPDATE(atomicXor##suffix, fetch_xor, T, scope)
#define __HEDDLE_ADD(T, suffix, scope) __HEDDLE_UPDATE(atomicAdd##suffix, fetch_add, T, scope)
#define __HEDDLE_SUB(T, suffix, scope) __HEDDLE_DEVICE T atomicSub##suffix(T *p, T value) { return atomicAdd##suffix(p, __heddle::negated(value)); }
#define __HEDDLE_INTEGER_ATOMICS(T, ...)                                                              \
    __HEDDLE_ADD(T, __VA_ARGS__) __HEDDLE_EXCHANGE(T, __VA_ARGS__) __HEDDLE_CAS(T, __VA_ARGS__) \
    __HEDDLE_EXTREMES(T, __VA_ARGS__) __HEDDLE_BITWISE(T, __VA_ARGS__)

namespace __heddle {
template <class T> __HEDDLE_DEVICE T negated(T x) { return -x; }
__HEDDLE_DEVICE int negated(int x) { return int(0u - x); }
}

// Each language gets just its own overloads, since programs define those that they miss.
#ifdef __HEDDLE_HIP__
#define __HEDDLE_FLOAT_ATOMICS(T, ...) __HEDDLE_SUB(T, __VA_ARGS__) __HEDDLE_CAS(T, __VA_ARGS__) __HEDDLE_EXTREMES(T, __VA_ARGS__)
#define __HEDDLE_OWN_ATOMICS(...)                                                                            \
    __HEDDLE_INTEGER_ATOMICS(unsigned long, __VA_ARGS__) __HEDDLE_SUB(unsigned long, __VA_ARGS__)            \
    __HEDDLE_SUB(unsigned long long, __VA_ARGS__) __HEDDLE_EXCHANGE(double, __VA_ARGS__)                     \
    __HEDDLE_FLOAT_ATOMICS(float, __VA_ARGS__) __HEDDLE_FLOAT_ATOMICS(double, __VA_ARGS__)
#else
#define __HEDDLE_OWN_ATOMICS(suffix, scope)                                                                  \
    __HEDDLE_BITWISE(long long, suffix, scope)                                                               \
    template <class = void> __HEDDLE_DEVICE float2 atomicAdd##suffix(float2 *p, float2 v) {                  \
        return {atomicAdd##suffix(&p->x, v.x), atomicAdd##suffix(&p->y, v.y)};                               \
    }                                                                                                        \
    template <class = void> __HEDDLE_DEVICE float4 atomicAdd##suffix(float4 *p, float4 v) {                  \
        return {atomicAdd##suffix(&p->x, v.x), atomicAdd##suffix(&p->y, v.y), atomicAdd##suffix(&p->z, v.z), atomicAdd##suffix(&p->w, v.w)}; \
    }
#endif

// Programs define the sum of doubles themselves for old architectures, so it yields to theirs.
#define __HEDDLE_ATOMICS(suffix, scope)                                                                      \
    __HEDDLE_INTEGER_ATOMICS(int, suffix, scope) __HEDDLE_INTEGER_ATOMICS(unsigned, suffix, scope)           \
    __HEDDLE_INTEGER_ATOMICS(unsigned long long, suffix, scope) __HEDDLE_EXTREMES(long long, suffix, scope)  \
    __HEDDLE_SUB(int, suffix, scope) __HEDDLE_SUB(unsigned, suffix, scope) __HEDDLE_CAS(unsigned short, suffix, scope) \
    __HEDDLE_ADD(float, suffix, scope) __HEDDLE_EXCHANGE(float, suffix, scope)                               \
    template <class = void> __HEDDLE_ADD(double, suffix, scope)                                              \
    __HEDDLE_UPDATE(atomicInc##suffix, fetch_uinc, unsigned, scope)                                          \
    __HEDDLE_UPDATE(atomicDec##suffix, fetch_udec, unsigned, scope)                                          \
    __HEDDLE_OWN_ATOMICS(suffix, scope)
__HEDDLE_ATOMICS(, __MEMORY_SCOPE_DEVICE)
__HEDDLE_ATOMICS(_block, __MEMORY_SCOPE_WRKGRP)
__HEDDLE_ATOMICS(_system, __MEMORY_SCOPE_SYSTEM)
