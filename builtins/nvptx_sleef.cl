// Stand-ins for real/sleef.cl. make/ptx.mk takes lgamma from libclc.
#include "common.h"

#pragma OPENCL FP_CONTRACT ON

// The bits of 2/pi, after a word of zeros.
static constant uint two_over_pi[] = {0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab};

// Returns an angle as a fraction of a turn, in 64 bits. Only 96 bits of 2/pi bear on that. The angle
// must be at least 1, an infinity or a NaN: a smaller one would index before the table.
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

// The bits of 1 / 2π, after a word of zeros.
static constant ulong turns_in_a_radian[] = {
    0x0000000000000000, 0x28be60db9391054a, 0x7f09d5f47d4d3770, 0x36d8a5664f10e410, 0x7f9458eaf7aef158,
    0x6dc91b8e909374b8, 0x01924bba82746487, 0x3f877ac72c4a69cf, 0xba208d7d4baed121, 0x3a671c09ad17df90,
    0x4e64758e60d4ce7d, 0x272117e2ef7e4a0e, 0xc7fe25fff7816603, 0xfbcbc462d6829b47, 0xdb4d9fb3c9f2c26d,
    0xd3d18fd9a797fa8b, 0x5d49eeb1faf97c5e, 0xcf41ce7de294a4ba, 0x9afed7ec47e35742, 0x1580cc11bf1edaea,
};

// An angle of at most a quarter turn, whose sine is the one wanted or its negative.
typedef struct {
    double radians;
    bool negated;
} small_angle;

HELPER ulong bits_from(constant ulong *words, uint skipped) { return words[0] << skipped | words[1] >> 1 >> (63 - skipped); }

// Reduces |x| and so many quarter turns more, by way of a fraction of a turn in 128 bits. A call
// here would cost every kernel with a sine the callee's registers. The table serves from 2^30 up.
HELPER small_angle reduce_far(double x, ulong quarters) {
    ulong bits = AS(ulong, ABS(x)), digits = (bits & ((1ul << 52) - 1)) | 1ul << 52;
    uint first = (bits >> 52) - 1075 + 64, skipped = first % 64;
    constant ulong *words = turns_in_a_radian + first / 64;
    ulong middle = bits_from(words + 1, skipped), carried = mul_hi(digits, bits_from(words + 2, skipped));
    ulong low = digits * middle + carried;
    ulong high = digits * bits_from(words, skipped) + mul_hi(digits, middle) + (low < carried) + (quarters << 62);
    ulong half_turn = (high + (1ul << 62)) & 1ul << 63;
    long left = high - half_turn;
    double most = left, rest = fma((double)low, 0x1p-64, (double)(left - (long)most));
    double radians = fma(most, 0x1.921fb54442d18p-62, fma(most, 0x1.1a62633145c07p-116, rest * 0x1.921fb54442d18p-62));
    return (small_angle){ABS(x) < INFINITY ? radians : NAN, half_turn != 0};
}

// Goes n quarter turns back.
HELPER double reduce_near(double x, double n) {
    return fma(n, -0x1.c1cd129024e09p-107, fma(n, -0x1.1a62633145c06p-54, fma(n, -0x1.921fb54442d18p0, x)));
}

// One long series costs a GPU less than a short one each for the sine and the cosine.
HELPER double sine_of_small(small_angle angle) {
    double r = angle.radians, z = r * r;
    double p = ((((z * (1 / 51090942171709440000.0) - 1 / 121645100408832000.0) * z + 1 / 355687428096000.0) * z - 1 / 1307674368000.0) * z +
                1 / 6227020800.0) * z - 1 / 39916800.0;
    p = (((p * z + 1 / 362880.0) * z - 1 / 5040.0) * z + 1 / 120.0) * z - 1 / 6.0;
    // Adding zero keeps the sign of a zero r.
    return AS(double, AS(ulong, fma(r, fma(p, z, 0.0), r)) ^ (ulong)angle.negated << 63);
}

// Adding this rounds to an integer, which the sum's low bits then hold.
#define ROUNDER 0x1.8p52

double OVERLOAD sin(double x) {
    double half_turns = fma(x, M_1_PI, ROUNDER);
    small_angle angle = {reduce_near(x, fma(half_turns, 2.0, -2 * ROUNDER)), AS(ulong, half_turns) & 1};
    if (RARELY(ABS(x) > 0x1p30)) angle = reduce_far(x, x < 0 ? 2 : 0);
    return sine_of_small(angle);
}

double OVERLOAD cos(double x) {
    double half_turns = fma(x, M_1_PI, 0.5) + ROUNDER;
    small_angle angle = {reduce_near(x, fma(half_turns - ROUNDER, 2.0, -1.0)), AS(ulong, half_turns) & 1};
    if (RARELY(ABS(x) > 0x1p30)) angle = reduce_far(x, 1);
    return sine_of_small(angle);
}

double OVERLOAD __sin_anywhere(double x) { return sin(x); }
double OVERLOAD __cos_anywhere(double x) { return cos(x); }

// With fused multiply-add, these see only large arguments.
float OVERLOAD __sin_anywhere(float x) { return sine_of_turns(turns_of(x), x); }
float OVERLOAD __cos_anywhere(float x) { return sine_of_turns(turns_of(x) + (1ul << 62), x); }

// libclc gives an infinity back with its sign, and overflows on the square of a tiny float.
#define LGAMMA(T)                                         \
    T OVERLOAD __attribute__((const)) __libclc_lgamma(T); \
    T OVERLOAD lgamma(T x) { return RARELY(ABS(x) < 0x1p-60f) ? -log(ABS(x)) : __libclc_lgamma(x == -INFINITY ? -x : x); }
LGAMMA(float)
LGAMMA(double)
