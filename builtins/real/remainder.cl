// Exact remainders.
#include "real.h"

// A quotient below this is exact to within one.
#define QUOTIENT_BITS (FRACTION_BITS - 1)
// So many low bits of the quotient are kept for remquo.
#define KEPT_BITS 7

typedef struct {
    T rest;
    int quotient;
} division;

// For positive numbers whose quotient is small.
HELPER division divide_near(T a, T b) {
    T quotient = trunc(a / b), rest = quotient == 0 ? a : fma(-quotient, b, a);
    bool over = rest < 0;
    T kept = mul_add(floor(quotient / (1 << KEPT_BITS)), -(1 << KEPT_BITS), quotient);
    return (division){over ? rest + b : rest, (kept >= 0 ? (int)kept : 0) - over};
}

HELPER division divide(T a, T b) {
    a = ((a < T_INFINITY) & (b > 0)) ? a : T_NAN;
    while (RARELY(a / b >= two_to(QUOTIENT_BITS)))
        a = divide_near(a, ldexp(b, max(ilogb(a) - ilogb(b) - (QUOTIENT_BITS - 1), KEPT_BITS))).rest;
    return divide_near(a, b);
}

T OVERLOAD fmod(T x, T y) { return COPYSIGN(divide(ABS(x), ABS(y)).rest, x); }

T OVERLOAD remquo(T x, T y, int *quotient) {
    division d = divide(ABS(x), ABS(y));
    T other = ABS(y) - d.rest;
    bool up = (d.rest > other) | ((d.rest == other) & d.quotient);
    int kept = (d.quotient + up) & ((1 << KEPT_BITS) - 1);
    *quotient = (S)(bits_of(x) ^ bits_of(y)) < 0 ? -kept : kept;
    return flip(up ? -other : d.rest, bits_of(x));
}

T OVERLOAD remainder(T x, T y) {
    int quotient;
    return remquo(x, y, &quotient);
}
