// The error functions in single precision, and the sign of the gamma function.
#include "real.h"

T OVERLOAD lgamma_r(T x, int *sign) {
    T whole = floor(x);
    *sign = x > 0 ? 1 : !(x > whole) ? 0 : floor(whole / 2) == whole / 2 ? 1 : -1;
    return lgamma(x);
}

#if BITS == 32

float OVERLOAD erf(float x) {
    float a = at_most(ABS(x), 4), z = a * a;
    float above = POLYNOMIAL(z, 0x1.20dd74p0f, 0x1.8c5c48p-3f, 0x1.b2ffd2p-5f, 0x1.fcf1bp-9f, 0x1.2a6166p-12f, 0x1.0aac7p-19f);
    float below = POLYNOMIAL(z, 1, 0x1.027b8cp-1f, 0x1.d87514p-4f, 0x1.f248d4p-7f, 0x1.36c3ccp-10f, 0x1.39e85p-15f);
    return COPYSIGN(a == 4 ? 1 : at_most(a * above / below, 1), x);
}

// erfc(a) is a rational function times e^(-a^2), whose exponent needs extra bits.
float OVERLOAD erfc(float x) {
    float a = at_most(ABS(x), 10.1f), square = a * a;
    float high = from_bits(bits_of(a) & ~0xfff), lost = mul_add(a + high, a - high, mul_add(high, high, -square));
    float above = POLYNOMIAL(a, 1, 0x1.3c890ep0f, 0x1.757c76p-1f, 0x1.d34404p-3f, 0x1.0ab2c2p-5f);
    float below = POLYNOMIAL(a, 1, 0x1.2eb344p1f, 0x1.32ee66p1f, 0x1.524472p0f, 0x1.9e218ap-2f, 0x1.d8b45ap-5f);
    float tail = mul_add(above, -lost, above) / below * exp(-square);
    return x < 0 ? 2 - tail : tail;
}

#endif
