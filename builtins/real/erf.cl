// The error functions.
#include "real.h"

// factor * e^(-a^2), whose exponent needs extra bits.
HELPER T times_gaussian(T factor, T a) { return mul_add(factor, -product_error(a, a), factor) * exp(-a * a); }

#if BITS == 32

float OVERLOAD erf(float x) {
    float a = at_most(ABS(x), 4), z = a * a;
    float above = POLYNOMIAL(z, 0x1.20dd74p0f, 0x1.8c5c48p-3f, 0x1.b2ffd2p-5f, 0x1.fcf1bp-9f, 0x1.2a6166p-12f, 0x1.0aac7p-19f);
    float below = POLYNOMIAL(z, 1, 0x1.027b8cp-1f, 0x1.d87514p-4f, 0x1.f248d4p-7f, 0x1.36c3ccp-10f, 0x1.39e85p-15f);
    return COPYSIGN(a == 4 ? 1 : at_most(a * above / below, 1), x);
}

float OVERLOAD erfc(float x) {
    float a = at_most(ABS(x), 10.1f);
    float above = POLYNOMIAL(a, 1, 0x1.3c890ep0f, 0x1.757c76p-1f, 0x1.d34404p-3f, 0x1.0ab2c2p-5f);
    float below = POLYNOMIAL(a, 1, 0x1.2eb344p1f, 0x1.32ee66p1f, 0x1.524472p0f, 0x1.9e218ap-2f, 0x1.d8b45ap-5f);
    float tail = times_gaussian(above / below, a);
    return x < 0 ? 2 - tail : tail;
}

#else

HELPER double erf_below_one(double x) {
    return mul_add(x, POLYNOMIAL(x * x,
        0x1.06eba8214db68p-3, -0x1.812746b0379b5p-2, 0x1.ce2f21a040bp-4, -0x1.b82ce311f6f9ep-6, 0x1.565bccf9068d3p-8,
        -0x1.c02db03fa215cp-11, 0x1.f9a2bb435ce0ap-14, -0x1.f4ca5b2db1b2ep-17, 0x1.b98079ed0c718p-20,
        -0x1.5c0ba2e6d411bp-23, 0x1.d73c956c3e4e6p-27, -0x1.ac17aa47070eap-31), x);
}

// (1 + 2a) e^(a^2) erfc(a) is nearly constant, and a polynomial in (a - 4) / (a + 4).
HELPER double erfc_of_positive(double a) {
    a = at_most(a, 27.3);
    return times_gaussian(POLYNOMIAL((a - 4) / (a + 4),
        0x1.3ba5916e9fd7fp0, -0x1.1df1ad154a425p-3, 0x1.f7f5df66f9fb3p-7, 0x1.16ecefcfb8fe1p-4, -0x1.9ddb23c3cd1ep-4,
        0x1.7fee004bd3a62p-4, -0x1.0fb06e010dffep-4, 0x1.3079ee319f58fp-5, -0x1.096237f41a9e4p-6, 0x1.49c6657061c62p-8,
        -0x1.8d4b222f76528p-11, -0x1.a1d871e8f507dp-13, 0x1.3be9eb5b1b1a5p-13, -0x1.99d92b3838474p-16,
        -0x1.7a34f6d3b25a8p-17, 0x1.81b685a2785a2p-18, 0x1.94572e5069b8cp-22, -0x1.c3df82d818eb2p-21,
        -0x1.5b415cb740d03p-29, 0x1.9d905e4985948p-24, 0x1.e8e1845bd6333p-27) / mul_add(a, 2, 1), a);
}

double OVERLOAD erf(double x) { return ABS(x) < 1 ? erf_below_one(x) : COPYSIGN(1 - erfc_of_positive(ABS(x)), x); }

double OVERLOAD erfc(double x) {
    if (ABS(x) < 0.75)
        return 1 - erf_below_one(x);
    double tail = erfc_of_positive(ABS(x));
    return x < 0 ? 2 - tail : tail;
}

#endif
