// The gamma function, and the sign that goes with its logarithm.
#include "real.h"

T OVERLOAD lgamma_r(T x, int *sign) {
    T whole = floor(x);
    *sign = x > 0 ? 1 : !(x > whole) ? 0 : floor(whole / 2) == whole / 2 ? 1 : -1;
    return lgamma(x);
}

#if BITS == 32

double OVERLOAD tgamma(double);
float OVERLOAD tgamma(float x) { return (float)tgamma((double)x); }

#else

// Stirling's series serves from here on.
#define LARGE 10

double OVERLOAD tgamma(double x) {
    // gamma(x) = gamma(z + lost) / product, where the product is kept in two parts.
    double z = x > -LARGE ? x : -x, lost = 0, product = 1, product_low = 0;
    for (double k = 1; z < LARGE; k++) {
        double next = product * z;
        product_low = mul_add(product_low, z, mul_add(product, lost, product_error(product, z)));
        product = next;
        z = x + k;
        lost = x - (z - k);
    }

    // gamma(z) = root * rest * root, in factors that cannot overflow.
    z = at_most(z, 200);
    double r = 1 / z, root = powr(z, z / 2 - 0.25), rest = exp(-z) * 0x1.40d931ff62706p1;
    double series = r * POLYNOMIAL(r * r, 1 / 12.0, -1 / 360.0, 1 / 1260.0, -1 / 1680.0, 1 / 1188.0, -691 / 360360.0, 1 / 156.0);
    const double digamma = 2.3; // near enough between 10 and 11
    rest = mul_add(rest, expm1(mul_add(lost, digamma, series)), rest);

    double result = root * rest * root / (product + product_low);
    if (x <= -LARGE)
        result = M_PI / (z * sinpi(x) * rest * root) / root;
    return x == 0 ? 1 / x : ((x < 0) & (x == floor(x))) ? NAN : result;
}

#endif
