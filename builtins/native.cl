// The native_ and half_ functions. Where the full function is hardly longer, they are that.
#define T float
#include "real/exp.h"

// Results below the normal range may become zero.
float OVERLOAD native_exp2(float x) {
    if (__heddle_has_math_primitives())
        return exp2(x);
    x = at_least(at_most(x, BIAS + 1), -BIAS);
    float rounded = x + (ROUNDER + BIAS);
    return exp2_near_zero(x - (rounded - (ROUNDER + BIAS))) * from_bits(bits_of(rounded) << FRACTION_BITS);
}

float OVERLOAD native_exp(float x) { return native_exp2(x * M_LOG2E_F); }
float OVERLOAD native_exp10(float x) { return native_exp2(x * (float)(M_LN10 / M_LN2)); }
float OVERLOAD native_powr(float x, float y) { return native_exp2(y * log2(x)); }

// The distance from the nearest whole turn, in turns.
HELPER float in_turns(float x) {
    const float per_radian = (float)(M_1_PI / 2);
    return mul_add(x, per_radian, -__builtin_elementwise_roundeven(x * per_radian));
}

float OVERLOAD native_sin(float x) {
    float t = in_turns(x);
    return t * POLYNOMIAL(t * t,
        0x1.921fbp2f, -0x1.4abb66p5f, 0x1.46642cp6f, -0x1.326048p6f, 0x1.4a10b8p5f, -0x1.8b097cp3f);
}

float OVERLOAD native_cos(float x) {
    float t = in_turns(x);
    return POLYNOMIAL(t * t, 1,
        -0x1.3bd3cap4f, 0x1.03c1bap6f, -0x1.55cep6f, 0x1.e1664p5f, -0x1.9fded4p4f, 0x1.a3ce1ep2f);
}

float OVERLOAD native_tan(float x) { return tan(x); }
float OVERLOAD native_rsqrt(float x) { return rsqrt(x); }

#define AS_FULL(prefix, name) float OVERLOAD prefix##name(float x) { return name(x); }
#define BOTH_AS_FULL(name) AS_FULL(native_, name) AS_FULL(half_, name)

BOTH_AS_FULL(log)
BOTH_AS_FULL(log2)
BOTH_AS_FULL(log10)
BOTH_AS_FULL(sqrt)
AS_FULL(half_, rsqrt)
AS_FULL(half_, exp)
AS_FULL(half_, exp2)
AS_FULL(half_, exp10)
AS_FULL(half_, sin)
AS_FULL(half_, cos)
AS_FULL(half_, tan)

float OVERLOAD half_powr(float x, float y) { return powr(x, y); }
float OVERLOAD half_recip(float x) { return 1 / x; }
float OVERLOAD half_divide(float x, float y) { return x / y; }
float OVERLOAD native_recip(float x) { return 1 / x; }
float OVERLOAD native_divide(float x, float y) { return x / y; }

// What a call becomes under -cl-fast-relaxed-math.
float OVERLOAD __relaxed_sin(float x) { return native_sin(x); }
float OVERLOAD __relaxed_cos(float x) { return native_cos(x); }

float OVERLOAD __relaxed_sincos(float x, float *cosine) {
    *cosine = native_cos(x);
    return native_sin(x);
}
