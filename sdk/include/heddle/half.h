// IEEE 754's 16-bit numbers.
#pragma once
#pragma GCC system_header

#include "vector_types.h"

#if defined(__HEDDLE__) && defined(__HEDDLE_HIP__)
typedef _Float16 _Float16_2 __attribute__((ext_vector_type(2)));
struct __half_raw { union { _Float16 data; unsigned short x; }; };
struct __half2_raw { union { struct { __half_raw x, y; }; _Float16_2 data; }; };
#else
typedef struct __align__(2) __half_raw { unsigned short x; } __half_raw;
typedef struct __align__(4) __half2_raw { unsigned short x, y; } __half2_raw;
#endif

#ifdef __cplusplus
#include "narrow.h"

#define __H __half
#define __H2 __half2
#define __H_RAW __half_raw
#define __H2_RAW __half2_raw
#if defined(__HEDDLE__) && defined(__HEDDLE_HIP__)
#define __H2_MEMBERS                                                               \
    union { struct { __H x, y; }; _Float16_2 data; };                              \
    __HEDDLE_BOTH __half2(_Float16_2 v) { *this = __heddle::bits_as<__half2>(v); } \
    __HEDDLE_BOTH operator _Float16_2() const { return __heddle::bits_as<_Float16_2>(*this); }
#else
#define __H2_MEMBERS __H x, y;
#endif
#define __F __heddle::half_format
#define __NAME(before, after) before##half##after
#define __SPLAT __half2half2
#if defined(__CUDA_NO_HALF_OPERATORS__) || defined(__HIP_NO_HALF_OPERATORS__)
#define __NO_OPERATORS
#endif
#include "narrow_type.h"

typedef __half half;
typedef __half2 half2;

#ifdef __HEDDLE__
// As in CUDA, each half of a pair is an update of its own. The templates yield to a program's own.
template <class = void> __HEDDLE_DEVICE __half atomicAdd(__half *p, __half value) {
    _Float16 old = __scoped_atomic_fetch_add((_Float16 *)p, __heddle::bits_as<_Float16>(value), __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
    return __heddle::bits_as<__half>(old);
}
template <class = void> __HEDDLE_DEVICE __half2 atomicAdd(__half2 *p, __half2 v) { return {atomicAdd(&p->x, v.x), atomicAdd(&p->y, v.y)}; }
#ifdef __HEDDLE_HIP__
__HEDDLE_DEVICE __half unsafeAtomicAdd(__half *p, __half value) { return atomicAdd(p, value); }
__HEDDLE_DEVICE __half2 unsafeAtomicAdd(__half2 *p, __half2 value) { return atomicAdd(p, value); }
__HEDDLE_DEVICE float amd_mixed_dot(__half2 a, __half2 b, float sum, bool saturate) {
    sum += float(a.x) * float(b.x) + float(a.y) * float(b.y);
    return saturate ? __saturatef(sum) : sum;
}
#endif
#endif
#endif
