#pragma once

#include <hip/hip_common.h>
#include <heddle/bfloat16.h>

typedef __nv_bfloat16_raw __hip_bfloat16_raw;
typedef __nv_bfloat162_raw __hip_bfloat162_raw;
#ifdef __cplusplus
typedef __nv_bfloat16 __hip_bfloat16;
typedef __nv_bfloat162 __hip_bfloat162;
#endif
#ifdef __HEDDLE__
__HEDDLE_DEVICE __hip_bfloat16 unsafeAtomicAdd(__hip_bfloat16 *p, __hip_bfloat16 value) { return atomicAdd(p, value); }
__HEDDLE_DEVICE __hip_bfloat162 unsafeAtomicAdd(__hip_bfloat162 *p, __hip_bfloat162 value) { return atomicAdd(p, value); }
#endif
