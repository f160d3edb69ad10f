// This is C because Go has no type wider than double.
#define _GNU_SOURCE
#include "reference.h"

#include <limits.h>
#include <math.h>
#include <string.h>

typedef long double real;

typedef struct {
    int fraction_bits, bias;
} format;

static real last_place(real x, format f) { return ldexpl(1, fmaxl(logbl(x), 1 - f.bias) - f.fraction_bits); }

static real sin_pi(real x) {
    real whole = rintl(x), sine = sinl((x - whole) * M_PIl);
    return x == whole && isfinite(x) ? copysignl(0, x) : fmodl(whole, 2) == 0 ? sine : -sine;
}

static real cos_pi(real x) { return sin_pi(0.5L - fabsl(remainderl(x, 2))); }

static real power_r(real x, real y) {
    bool invalid = x < 0 || isnan(x) || isnan(y) || (y == 0 && (x == 0 || isinf(x))) || (x == 1 && isinf(y));
    return invalid ? NAN : powl(fabsl(x), y);
}

static real root_n(real x, int n) {
    real root = powl(fabsl(x), 1.0L / n);
    return n % 2 != 0 ? copysignl(root, x) : n == 0 || x < 0 ? NAN : root;
}

static real fraction(real x, format f) {
    if (x == 0 || !isfinite(x))
        return isnan(x) ? x : copysignl(0, x);
    return fminl(x - floorl(x), 1 - last_place(0.5L, f));
}

static real next_after(real x, real y, format f) {
    if (isnan(x) || isnan(y) || x == y)
        return isnan(x) ? x : y;
    real size = fminl(fabsl(x), ldexpl(1, f.bias + 1));
    if (x == 0 || (y > x) == (x > 0))
        return copysignl(size + last_place(size, f), x == 0 ? y : x);
    return copysignl(size - last_place(nextafterl(size, 0), f), x);
}

static real quotient_bits(real x, real y) {
    real rest = fmodl(fabsl(x), 128 * fabsl(y));
    int bits = isnan(rest) ? 0 : (int)rintl((rest - remainderl(rest, y)) / fabsl(y)) % 128;
    return !signbit(x) == !signbit(y) ? bits : -bits;
}

static real gamma_sign(real x) { return x > 0 ? 1 : !(x > floorl(x)) ? 0 : fmodl(floorl(x), 2) == 0 ? 1 : -1; }

#define AS_IN_C(row, name) row(name, name##l(x))
#define BINARY_AS_IN_C(row, name) row(name, name##l(x, y))

#define FUNCTIONS(row)                                                                                          \
    AS_IN_C(row, acos) AS_IN_C(row, acosh) AS_IN_C(row, asin) AS_IN_C(row, asinh) AS_IN_C(row, atan)            \
    AS_IN_C(row, atanh) AS_IN_C(row, cbrt) AS_IN_C(row, ceil) AS_IN_C(row, cos) AS_IN_C(row, cosh)              \
    AS_IN_C(row, erf) AS_IN_C(row, erfc) AS_IN_C(row, exp) AS_IN_C(row, exp2) AS_IN_C(row, exp10)               \
    AS_IN_C(row, expm1) AS_IN_C(row, fabs) AS_IN_C(row, floor) AS_IN_C(row, lgamma) AS_IN_C(row, log)           \
    AS_IN_C(row, log2) AS_IN_C(row, log10) AS_IN_C(row, log1p) AS_IN_C(row, logb) AS_IN_C(row, rint)            \
    AS_IN_C(row, round) AS_IN_C(row, sin) AS_IN_C(row, sinh) AS_IN_C(row, sqrt) AS_IN_C(row, tan)               \
    AS_IN_C(row, tanh) AS_IN_C(row, tgamma) AS_IN_C(row, trunc)                                                 \
    BINARY_AS_IN_C(row, atan2) BINARY_AS_IN_C(row, copysign) BINARY_AS_IN_C(row, fdim) BINARY_AS_IN_C(row, fmax) \
    BINARY_AS_IN_C(row, fmin) BINARY_AS_IN_C(row, fmod) BINARY_AS_IN_C(row, hypot) BINARY_AS_IN_C(row, pow)     \
    BINARY_AS_IN_C(row, remainder)                                                                              \
    row(acospi, acosl(x) / M_PIl)                                                                               \
    row(asinpi, asinl(x) / M_PIl)                                                                               \
    row(atanpi, atanl(x) / M_PIl)                                                                               \
    row(atan2pi, atan2l(x, y) / M_PIl)                                                                          \
    row(cospi, cos_pi(x))                                                                                       \
    row(degrees, x * 180 / M_PIl)                                                                               \
    row(divide, x / y)                                                                                          \
    row(fma, fmal(x, y, z))                                                                                     \
    row(fract, fraction(x, f))                                                                                  \
    row(frexp, frexpl(x, &(int){0}))                                                                            \
    row(frexp_exponent, x != 0 && isfinite(x) ? logbl(x) + 1 : 0)                                               \
    row(gamma_sign, gamma_sign(x))                                                                              \
    row(ilogb, x == 0 ? INT_MIN : isfinite(x) ? logbl(x) : INT_MAX)                                             \
    row(ldexp, ldexpl(x, fmax(fmin(n, 9999), -9999)))                                                           \
    row(maxmag, fmaxmagl(x, y))                                                                                 \
    row(minmag, fminmagl(x, y))                                                                                 \
    row(modf, modfl(x, &(real){0}))                                                                             \
    row(nan, NAN)                                                                                               \
    row(nextafter, next_after(x, y, f))                                                                         \
    row(pown, powl(x, n))                                                                                       \
    row(powr, power_r(x, y))                                                                                    \
    row(radians, x * M_PIl / 180)                                                                               \
    row(recip, 1 / x)                                                                                           \
    row(remquo_quotient, quotient_bits(x, y))                                                                   \
    row(rootn, root_n(x, n))                                                                                    \
    row(rsqrt, 1 / sqrtl(x))                                                                                    \
    row(sign, isnan(x) ? 0 : x == 0 ? x : copysignl(1, x))                                                      \
    row(sinpi, sin_pi(x))                                                                                       \
    row(step, y < x ? 0 : 1)                                                                                    \
    row(tanpi, sin_pi(x) / cos_pi(x))

#define DEFINE(name, value) \
    static real exact_##name(real x, real y, real z, int n, format f) { return value; }
FUNCTIONS(DEFINE)

#define ENTRY(name, value) {#name, exact_##name},
static const struct {
    const char *name;
    real (*exact)(real, real, real, int, format);
} functions[] = {FUNCTIONS(ENTRY)};

static double distance(real result, real exact, format f) {
    real overflow = ldexpl(1, f.bias + 1);
    if (isnan(exact) || isnan(result))
        return isnan(exact) && isnan(result) ? 0 : INFINITY;
    if (exact == 0 || isinf(exact))
        return result == exact && !signbit(result) == !signbit(exact) ? 0 : INFINITY;
    if (isinf(result))
        result = copysignl(fmaxl(overflow, fabsl(exact)), result);
    return fabsl(result - exact) / last_place(exact, f);
}

bool measure(const char *name, int fraction_bits, int bias, size_t count, const double *x, const double *y,
             const double *z, const double *n, const double *results, double *errors) {
    format f = {fraction_bits, bias};
    for (size_t row = 0; row < sizeof functions / sizeof *functions; row++) {
        if (strcmp(functions[row].name, name) != 0)
            continue;
        for (size_t i = 0; i < count; i++)
            errors[i] = distance(results[i], functions[row].exact(x[i], y[i], z[i], n[i], f), f);
        return true;
    }
    return false;
}
