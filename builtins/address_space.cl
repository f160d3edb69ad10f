// Telling where a generic pointer points. Clang calls these for to_global and its like.
#include "common.h"

global void *__to_global(void *p) { return (__heddle_is_local(p) | __heddle_is_private(p)) ? 0 : (global void *)p; }
local void *__to_local(void *p) { return __heddle_is_local(p) ? (local void *)p : 0; }
private void *__to_private(void *p) { return __heddle_is_private(p) ? (private void *)p : 0; }

cl_mem_fence_flags OVERLOAD get_fence(void *p) { return __heddle_is_local(p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE; }
