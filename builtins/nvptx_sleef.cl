// Stand-ins for real/sleef.cl. make/ptx.mk takes the others from libclc.
#include "common.h"

#pragma OPENCL FP_CONTRACT ON

// The bits of 2/pi, after a word of zeros.
static constant uint two_over_pi[] = {0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab};

// Returns an angle of at least 1 as a fraction of a turn, in 64 bits. Only 96 bits of 2/pi bear on that.
HELPER ulong turns_of(float x) {
    uint bits = AS(uint, x), first = (bits >> 23 & 0xff) - 120;
    ulong digits = (bits & 0x7fffff) | 0x800000;
    constant uint *words = two_over_pi + first / 32;
    ulong turns = (digits * __builtin_elementwise_fshl(words[0], words[1], first) << 32) +
                  digits * __builtin_elementwise_fshl(words[1], words[2], first) +
                  (digits * __builtin_elementwise_fshl(words[2], words[3], first) >> 32);
    return x < 0 ? -turns : turns;
}

// Folds the angle onto a half turn around zero, where Taylor's series serves.
HELPER float sine_of_turns(ulong turns, float x) {
    bool beyond = (long)(turns + (1ul << 62)) < 0;
    float t = (float)(long)(beyond ? (1ul << 63) - turns : turns);
    float r = t * 0x1.921fb6p-62f + t * -0x1.777a5cp-87f, z = r * r;
    float p = ((((z * (1 / 6227020800.0f) - 1 / 39916800.0f) * z + 1 / 362880.0f) * z - 1 / 5040.0f) * z + 1 / 120.0f) * z - 1 / 6.0f;
    return fabs(x) < INFINITY ? p * z * r + r : NAN;
}

// Takes the sine after n quarter turns back, which leave an angle of at most one. One long series
// costs a GPU less than a short one each for the sine and the cosine.
HELPER double sine_after(double x, double n, bool negated) {
    double r = fma(n, -0x1.c1cd129024e09p-107, fma(n, -0x1.1a62633145c06p-54, fma(n, -0x1.921fb54442d18p0, x))), z = r * r;
    double p = ((((z * (1 / 51090942171709440000.0) - 1 / 121645100408832000.0) * z + 1 / 355687428096000.0) * z - 1 / 1307674368000.0) * z +
                1 / 6227020800.0) * z - 1 / 39916800.0;
    p = (((p * z + 1 / 362880.0) * z - 1 / 5040.0) * z + 1 / 120.0) * z - 1 / 6.0;
    // Adding zero keeps the sign of a zero r.
    return AS(double, AS(ulong, fma(r, fma(p, z, 0.0), r)) ^ (ulong)negated << 63);
}

// Adding this rounds to an integer, which the sum's low bits then hold.
#define ROUNDER 0x1.8p52

double OVERLOAD __attribute__((const)) __sin_anywhere(double);
double OVERLOAD __attribute__((const)) __cos_anywhere(double);

double OVERLOAD sin(double x) {
    if (RARELY(ABS(x) > 0x1p30)) return __sin_anywhere(x);
    double half_turns = fma(x, M_1_PI, ROUNDER);
    return sine_after(x, fma(half_turns, 2.0, -2 * ROUNDER), AS(ulong, half_turns) & 1);
}

double OVERLOAD cos(double x) {
    if (RARELY(ABS(x) > 0x1p30)) return __cos_anywhere(x);
    double half_turns = fma(x, M_1_PI, 0.5) + ROUNDER;
    return sine_after(x, fma(half_turns - ROUNDER, 2.0, -1.0), AS(ulong, half_turns) & 1);
}

// With fused multiply-add, these see only large arguments.
float OVERLOAD __sin_anywhere(float x) { return sine_of_turns(turns_of(x), x); }
float OVERLOAD __cos_anywhere(float x) { return sine_of_turns(turns_of(x) + (1ul << 62), x); }
