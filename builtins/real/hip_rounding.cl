// Arithmetic with a rounding mode. A directed mode takes the nearest result, finds on which side
// of it the exact one lies, and steps there if it must.
#include "hip_real.h"

enum mode { rz, ru, rd };

HELPER bool is_finite(T x) { return ABS(x) < T_INFINITY; }

// Only the sign of the excess matters: that of the exact result less the nearest.
HELPER T directed(T nearest, T excess, enum mode mode) {
    bool negative = (S)bits_of(nearest) < 0, above = excess > 0, below = excess < 0;
    bool shrinks = mode == rz || (mode == ru) == negative;
    return from_bits(bits_of(nearest) + (shrinks ? -(U)(negative ? above : below) : (U)(negative ? below : above)));
}

// Replaces a and b by their rounded sum and its error.
HELPER void two_sum(T *a, T *b) {
    bool swap = ABS(*a) < ABS(*b);
    T large = swap ? *b : *a, small = swap ? *a : *b;
    *a = large + small;
    *b = small - (*a - large);
}

// An exact sum of zero is negative when rounding down, unless both terms are positive zeros.
HELPER T sum(T a, T b, enum mode mode) {
    T nearest = mode == rd ? -(-a - b) : a + b;
    two_sum(&a, &b);
    return directed(nearest, b, mode);
}

// Scaling brings the product near 1, where no part of it underflows. Of a term that is far
// smaller than the others only the sign matters.
HELPER T fused(T a, T b, T c, enum mode mode) {
    T nearest = mode == rd ? -fma(-a, b, -c) : fma(a, b, c);
    if (!is_finite(a) | !is_finite(b) | !is_finite(c) | (a == 0) | (b == 0))
        return nearest;
    const int far = 2 * FRACTION_BITS + 8;
    int a_exponent, b_exponent, c_exponent;
    a = frexp(a, &a_exponent), b = frexp(b, &b_exponent), c = frexp(c, &c_exponent);
    int exponent = a_exponent + b_exponent, gap = c_exponent - exponent;
    T high = a * b, low = fma(a, b, -high), rounded = -ldexp(nearest, -exponent);
    if ((c != 0) & (gap > far))
        return directed(nearest, high, mode);
    if (!is_finite(rounded))
        return directed(nearest, rounded, mode);
    // These sums keep the four parts from overlapping, so the largest that is not zero has the sign of all.
    T top = ldexp(c, max(gap, -far));
    two_sum(&top, &low), two_sum(&top, &high);
    two_sum(&rounded, &low), two_sum(&rounded, &high), two_sum(&rounded, &top);
    return directed(nearest, rounded != 0 ? rounded : top != 0 ? top : high != 0 ? high : low, mode);
}

// Below TINY a remainder could underflow, unless its terms are scaled.
#define TINY BY_TYPE((0x1p-100f), (0x1p-900))
#define SCALE BY_TYPE((0x1p76f), (0x1p600))

HELPER T product(T a, T b, enum mode mode) {
    T nearest = a * b, scale = ABS(nearest) < TINY ? SCALE : 1;
    return directed(nearest, fma(a * scale, b * scale, -nearest * scale * scale), mode);
}

HELPER T quotient(T a, T b, enum mode mode) {
    T nearest = a / b, scale = ABS(a) < TINY ? SCALE : 1;
    return directed(nearest, flip(fma(-nearest * scale, b, a * scale), bits_of(b)), mode);
}

HELPER T root(T x, enum mode mode) {
    T nearest = SQRT(x), scale = x < 1 ? two_to(FRACTION_BITS + 2) : 1;
    return directed(nearest, fma(-nearest * scale, nearest * scale, x * scale * scale), mode);
}

#define DIRECTED(mode)                                                                    \
    T HIP(add_##mode)(T a, T b) { return sum(a, b, mode); }                               \
    T HIP(mul_##mode)(T a, T b) { return product(a, b, mode); }                           \
    T HIP(div_##mode)(T a, T b) { return quotient(a, b, mode); }                          \
    T HIP(sqrt_##mode)(T x) { return root(x, mode); }                                     \
    T HIP(fma_##mode)(T a, T b, T c) { return fused(a, b, c, mode); }
DIRECTED(rz)
DIRECTED(ru)
DIRECTED(rd)

T HIP(add_rn)(T a, T b) { return a + b; }
T HIP(mul_rn)(T a, T b) { return a * b; }
T HIP(div_rn)(T a, T b) { return a / b; }
T HIP(sqrt_rn)(T x) { return SQRT(x); }
T HIP(fma_rn)(T a, T b, T c) { return fma(a, b, c); }
