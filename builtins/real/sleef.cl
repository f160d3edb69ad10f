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
FROM_SLEEF(cbrt, cbrt, u10)
FROM_SLEEF(lgamma, lgamma, u10)
FROM_SLEEF(tgamma, tgamma, u10)

#if BITS == 64
FROM_SLEEF(erf, erf, u10)
FROM_SLEEF(erfc, erfc, u15)

// pow, for an x whose sign is clear.
double __attribute__((const)) __heddle_sleef_pow_u10(double, double);
double OVERLOAD __positive_power(double x, double y) { return __heddle_sleef_pow_u10(x, y); }
#endif
