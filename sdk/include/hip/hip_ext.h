// Launches that record events around the kernel.
#pragma once

#include <hip/hip_runtime.h>

#if defined(__cplusplus) && __cplusplus >= 201103L
template <class... Parameters, class... Arguments>
inline void hipExtLaunchKernelGGL(void (*kernel)(Parameters...), const dim3 &grid, const dim3 &block, uint32_t shared_bytes, hipStream_t stream,
                                  hipEvent_t start, hipEvent_t stop, uint32_t flags, Arguments... arguments) {
    [&](Parameters... converted) {
        void *args[] = {(void *)__builtin_addressof(converted)..., nullptr};
        hipExtLaunchKernel((const void *)kernel, grid, block, args, shared_bytes, stream, start, stop, (int)flags);
    }(arguments...);
}
#endif
