// cl_khr_kernel_clock. One counter serves every scope.
#include "common.h"

#define CLOCK(scope)                                                                     \
    ulong OVERLOAD clock_read_##scope(void) { return __builtin_readcyclecounter(); }     \
    uint2 OVERLOAD clock_read_hilo_##scope(void) {                                       \
        ulong ticks = clock_read_##scope();                                              \
        return (uint2)((uint)ticks, (uint)(ticks >> 32));                                \
    }

CLOCK(device)
CLOCK(work_group)
CLOCK(sub_group)
