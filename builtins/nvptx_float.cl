// The single-precision functions that gain from the GPU's special function units.
#include "nvptx.h"

#pragma OPENCL FP_CONTRACT ON

#define FMA __builtin_elementwise_fma
#define MAGNITUDE __builtin_elementwise_abs

// Adding this rounds to an integer, which the sum's low bits then hold.
#define ROUNDER 0x1.8p23f

// Returns 2^(x × (high + low)). NaNs and infinities pass through the fraction.
HELPER float two_to_product(float x, float high, float low) {
    float near = __builtin_elementwise_minnum(__builtin_elementwise_maxnum(x * high, -126.0f), 127.0f);
    float biased = near + (ROUNDER + 127), whole = biased - (ROUNDER + 127);
    return nv_quick_exp2(FMA(x, low, FMA(x, high, -whole))) * AS(float, AS(uint, biased) << 23);
}

float OVERLOAD exp(float x) { return two_to_product(x, 0x1.715476p+0f, 0x1.4ae0cp-26f); }
float OVERLOAD exp10(float x) { return two_to_product(x, 0x1.a934fp+1f, 0x1.2f346ep-24f); }
float OVERLOAD exp2(float x) { return nv_exp2(x); }
float OVERLOAD rsqrt(float x) { return nv_rsqrt(x); }

// The polynomial is a minimax fit.
float OVERLOAD tanh(float x) {
    float z = x * x, p = (((-0.00571658369f * z + 0.0206501931f) * z - 0.0537433848f) * z + 0.133314893f) * z - 0.333332837f;
    float size = MAGNITUDE(x), far = FMA(nv_quick_reciprocal(nv_quick_exp2(size * (2 * M_LOG2E_F)) + 1), -2.0f, 1.0f);
    return __builtin_elementwise_copysign(size < 0.625f ? FMA(p * z, size, size) : far, x);
}

float OVERLOAD native_sin(float x) { return nv_quick_sin(x); }
float OVERLOAD native_cos(float x) { return nv_quick_cos(x); }
float OVERLOAD native_tan(float x) { return nv_quick_sin(x) * nv_quick_reciprocal(nv_quick_cos(x)); }
float OVERLOAD native_exp(float x) { return nv_quick_exp2(x * M_LOG2E_F); }
float OVERLOAD native_exp2(float x) { return nv_quick_exp2(x); }
float OVERLOAD native_exp10(float x) { return nv_quick_exp2(x * 0x1.a934fp+1f); }
float OVERLOAD native_log(float x) { return nv_quick_log2(x) * M_LN2_F; }
float OVERLOAD native_log2(float x) { return nv_quick_log2(x); }
float OVERLOAD native_log10(float x) { return nv_quick_log2(x) * 0.301029996f; }
float OVERLOAD native_powr(float x, float y) { return nv_quick_exp2(y * nv_quick_log2(x)); }
float OVERLOAD native_recip(float x) { return nv_quick_reciprocal(x); }
float OVERLOAD native_divide(float x, float y) { return x * nv_quick_reciprocal(y); }
float OVERLOAD native_sqrt(float x) { return nv_quick_sqrt(x); }
float OVERLOAD native_rsqrt(float x) { return nv_quick_rsqrt(x); }
