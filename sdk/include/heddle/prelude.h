// What precedes every HIP or CUDA source. The C++ library finds the device's overloads of C's
// functions only if they are declared before its own.
#pragma once
#pragma clang system_header

#include "qualifiers.h"

#include "libc.h"
#include "libm.h"

// Clang registers a file's device code only if it has a kernel or a variable. Other files may need its functions.
#if defined __CLANG_RDC__ && !defined __HEDDLE_DEVICE_PASS__
static __device__ __attribute__((used)) char __heddle_anchor;
#endif
