// Powers and roots.
#include "exp.h"
#include "log.h"

HELPER bool is_integer(T y) { return __builtin_elementwise_trunc(y) == y; }

// The error of a product, given nearly that product's negative.
HELPER T fused(T a, T b, T c) { return BITS == 64 || __heddle_has_fma() ? fma(a, b, c) : (T)((double)a * b + c); }

#if BITS == 32

// 2^(y log2 x), with the logarithm as a sum of two floats. NaN if that product is.
HELPER float positive_power(float x, float y) {
    const float c_high = 0x1.715476p1f, c_low = 0x1.4ae0cp-25f; // 2 / log(2)
    reduced parts = reduce(x);
    float f = parts.fraction, inverse = 1 / (2 + f);
    float s = f * inverse, s_low = fused(-s, f, mul_add(-2, s, f)) * inverse, z = s * s;
    float high = fused(c_high, s, parts.exponent), low = fused(c_high, s, parts.exponent - high);
    low = mul_add(s_low, mul_add(z, c_high, c_high), low);
    low = mul_add(s, POLYNOMIAL(z, c_low,
        0x1.ec70d2p-1f, 0x1.274cap-1f, 0x1.b93eaep-2f), low);

    float rough = y * high;
    float rounded = mul_add(y, low, rough) + EXPONENT_ROUNDER;
    float result = scale(exp2_near_zero(mul_add(y, low, fused(y, high, EXPONENT_ROUNDER - rounded))), rounded);
    if (RARELY(!(ABS(rough) < 200)))
        result = rough > 0 ? INFINITY : rough < 0 ? 0 : rough;
    return result;
}

// Squaring in double loses too little to matter, and unrolls when n is a constant.
float OVERLOAD pown(float x, int n) {
    double result = 1, square = x;
    for (uint rest = abs(n); rest != 0; rest >>= 1, square *= square)
        result *= (rest & 1) ? square : 1;
    return (float)(n < 0 ? 1 / result : result);
}

#else

double OVERLOAD __positive_power(double x, double y);
#define positive_power __positive_power

#endif

T OVERLOAD pow(T x, T y) {
    if (y == 2)
        return x * x;
    T result = positive_power(ABS(x), y);
    if (RARELY(IS_NAN(result) | ((S)bits_of(x) < 0))) {
        bool odd = is_integer(y) & !is_integer(y / 2);
        result = ((y == 0) | (ABS(x) == 1 && !IS_NAN(y)) | (x == 1)) ? 1 : result;
        result = ((x < 0) & (x > -T_INFINITY) & !is_integer(y)) ? T_NAN : flip(result, odd ? bits_of(x) : 0);
    }
    return result;
}

T OVERLOAD powr(T x, T y) {
#if BITS == 32
    return positive_power(x, y);
#else
    bool zero_times_infinity = y == 0 ? (x == 0) | (x == T_INFINITY) : (x == 1) & (ABS(y) == T_INFINITY);
    return ((x >= 0) & !IS_NAN(y) & !zero_times_infinity) ? positive_power(ABS(x), y) : T_NAN;
#endif
}

#if BITS == 64
double OVERLOAD pown(double x, int n) {
    if ((uint)n > 7)
        return pow(x, n);
    double square = x * x;
    return ((n & 1) ? x : 1) * ((n & 2) ? square : 1) * ((n & 4) ? square * square : 1);
}
#endif

T OVERLOAD rootn(T x, int n) {
    T a = ABS(x), y = 1 / (T)n, root = positive_power(a, y);
    // The rounding error of 1 / n would grow with log(a).
    T corrected = mul_add(root, fused(-y, (T)n, 1) * y * log(a), root);
    root = ((root > 0) & (root < T_INFINITY)) ? corrected : root;
    return (n & 1) ? COPYSIGN(root, x) : ((n == 0) | (x < 0)) ? T_NAN : root;
}

T OVERLOAD rsqrt(T x) { return 1 / SQRT(x); }

T OVERLOAD hypot(T x, T y) {
    T larger = at_least(ABS(x), ABS(y)), far = two_to(BIAS * 5 / 8 + 12), near = two_to(BIAS * 3 / 8);
    T factor = larger > near ? 1 / far : larger < 1 / near ? far : 1;
    T undo = larger > near ? far : larger < 1 / near ? 1 / far : 1;
    T a = x * factor, b = y * factor;
    return ((ABS(x) == T_INFINITY) | (ABS(y) == T_INFINITY)) ? T_INFINITY : SQRT(mul_add(a, a, b * b)) * undo;
}
