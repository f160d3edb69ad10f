// What precedes every HIP or CUDA source. The C++ library finds the device's overloads of C's
// functions only if they are declared before its own.
#pragma once
#pragma clang system_header

#include "qualifiers.h"

#include "libc.h"
#include "libm.h"
