// Every function that comes from SLEEF. A device without it overrides this module.
#include "real.h"

#if BITS == 32
#define SLEEF(function, accuracy) __heddle_sleef_##function##f_##accuracy
#else
#define SLEEF(function, accuracy) __heddle_sleef_##function##_##accuracy
#endif

#define FROM_SLEEF(name, function, accuracy)           \
    T __attribute__((const)) SLEEF(function, accuracy)(T); \
    T OVERLOAD name(T x) { return SLEEF(function, accuracy)(x); }

FROM_SLEEF(__sin_anywhere, sin, u10)
FROM_SLEEF(__cos_anywhere, cos, u10)
FROM_SLEEF(lgamma, lgamma, u10)
