// The 16-bit numbers that have float's range. Their tags are CUDA's, which libraries declare ahead.
#pragma once
#pragma GCC system_header

#include "vector_types.h"

typedef struct __align__(2) __nv_bfloat16_raw { unsigned short x; } __nv_bfloat16_raw;
typedef struct __align__(4) __nv_bfloat162_raw { unsigned short x, y; } __nv_bfloat162_raw;

#ifdef __cplusplus
#include "narrow.h"

#define __H __nv_bfloat16
#define __H2 __nv_bfloat162
#define __H_RAW __nv_bfloat16_raw
#define __H2_RAW __nv_bfloat162_raw
#ifdef __HEDDLE_HIP__
#define __H2_MEMBERS __H x, y; __HEDDLE_BOTH operator float2() const { return make_float2(x, y); }
#else
#define __H2_MEMBERS __H x, y;
#endif
#define __F __heddle::bfloat16_format
#define __NAME(before, after) before##bfloat16##after
#define __SPLAT __bfloat162bfloat162
#ifdef __CUDA_NO_BFLOAT16_OPERATORS__
#define __NO_OPERATORS
#endif
#include "narrow_type.h"

#ifdef __HEDDLE__
namespace __heddle {
template <class Word, class T, class Sum> __HEDDLE_DEVICE T add_by_swapping(T *p, Sum sum) {
    Word seen = __scoped_atomic_load_n((Word *)p, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
    while (!__scoped_atomic_compare_exchange_n((Word *)p, &seen, bits_as<Word>(sum(bits_as<T>(seen))), false, __ATOMIC_RELAXED,
                                               __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)) {}
    return bits_as<T>(seen);
}
}
template <class = void> __HEDDLE_DEVICE __nv_bfloat16 atomicAdd(__nv_bfloat16 *p, __nv_bfloat16 value) {
    return __heddle::add_by_swapping<unsigned short>(p, [=](__nv_bfloat16 old) { return __hadd(old, value); });
}
template <class = void> __HEDDLE_DEVICE __nv_bfloat162 atomicAdd(__nv_bfloat162 *p, __nv_bfloat162 value) {
    return __heddle::add_by_swapping<unsigned>(p, [=](__nv_bfloat162 old) { return __hadd2(old, value); });
}
#endif
#endif
