// The headers that the vendors' runtime headers bring in, and that programs therefore leave out.
#pragma once

#ifndef __HEDDLE_RTC__
#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef __cplusplus
extern "C++" {
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <new>
#include <type_traits>
#include <utility>

// Programs use these, which libstdc++ has only from version 14.
namespace std {
using ::acosf; using ::asinf; using ::atan2f; using ::atanf; using ::ceilf; using ::cosf; using ::coshf; using ::expf;
using ::fabsf; using ::floorf; using ::fmodf; using ::frexpf; using ::ldexpf; using ::log10f; using ::logf;
using ::modff; using ::powf; using ::sinf; using ::sinhf; using ::sqrtf; using ::tanf; using ::tanhf;
}
}
#endif
#endif
