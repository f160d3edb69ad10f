#pragma once

#include "real.h"

// The symbol of a function of HIP and CUDA, with C's suffix for float.
#if BITS == 32
#define HIP(name) __hip_##name##f
#else
#define HIP(name) __hip_##name
#endif
