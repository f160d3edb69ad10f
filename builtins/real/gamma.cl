// The gamma function, and the sign that goes with its logarithm.
#include "real.h"

T OVERLOAD lgamma_r(T x, int *sign) {
    T whole = floor(x);
    *sign = x > 0 ? 1 : !(x > whole) ? 0 : floor(whole / 2) == whole / 2 ? 1 : -1;
    return lgamma(x);
}

#if BITS == 32

// With x = n + f, the recurrence leads from gamma(1 + f) to gamma(x) by factors f + k, which are exact.
float OVERLOAD tgamma(float x) {
    // Beyond these the result is infinite, or a zero whose sign depends on whether n is odd.
    const float highest = 36, lowest = -44;
    float a = at_most(x, highest), n = rint(a), f = a - n;
    if (n < lowest)
        n = lowest - (n - 2 * floor(n / 2));

    // The product is kept in two parts, and scaled where it could overflow.
    bool large = ABS(n) > 20, rises = n > 0;
    float product = large ? 0x1p-80f : 1, product_low = 0;
    for (float k = rises ? 1 : n; k < (rises ? n : 1); k++) {
        product_low = mul_add(product_low, f + k, product_error(product, f + k));
        product *= f + k;
    }
    product += product_low;

    // Taylor's series of 1 / gamma(1 + f).
    float inverse = POLYNOMIAL(f, 1, 0.5772156649f, -0.6558780715f, -0.0420026350f, 0.1665386114f, -0.0421977346f,
        -0.0096219715f, 0.0072189432f, -0.0011651676f, -0.0002152417f, 0.0001280503f);
    float result = (rises ? product : 1) / (rises ? inverse : inverse * product) * (!large ? 1 : rises ? 0x1p80f : 0x1p-80f);
    return x == 0 ? 1 / x : ((x < 0) & (x == floor(x))) ? NAN : result;
}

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
