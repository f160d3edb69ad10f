// Powers and roots.
#include "exp.h"
#include "log.h"

HELPER bool is_integer(T y) { return __builtin_elementwise_trunc(y) == y; }

// a * b + c, as good as rounded once where c nearly cancels the product.
HELPER T fused(T a, T b, T c) {
    if (__heddle_has_fma())
        return __builtin_elementwise_fma(a, b, c);
#if BITS == 32
    return (T)((double)a * b + c);
#else
    return a * b + c + (ABS(a * b) < T_INFINITY ? product_error(a, b) : 0);
#endif
}

typedef struct {
    T high, low;
} two_parts;

// log2(1 + f) is c (s + s^3/3 + s^5/5 + ...), where s = f / (2 + f) and c = 2 / log(2).
HELPER two_parts precise_log2(T x) {
    const T c = 2 * (T)M_LOG2E, c_low = BY_TYPE((0x1.4ae0cp-25f), (0x1.777d0ffda0d24p-55));
    reduced parts = reduce(x);
    T f = parts.fraction, inverse = 1 / (2 + f);
    T s = f * inverse, s_low = fused(-s, f, mul_add(-2, s, f)) * inverse, z = s * s;
    T high = fused(c, s, parts.exponent), low = fused(c, s, parts.exponent - high);
#if BITS == 32
    low = mul_add(s_low, POLYNOMIAL(z, c, c), low);
    return (two_parts){high, mul_add(s, POLYNOMIAL(z, c_low, 0x1.ec70d2p-1f, 0x1.274cap-1f, 0x1.b93eaep-2f), low)};
#else
    // The exponent's range is wider, so the second term needs two parts as well.
    const T third = 0x1.ec709dc3a03fdp-1, third_low = 0x1.d27f05548af0cp-55;
    T cube = s * z, cube_low = mul_add(s, fused(s, s, -z), fused(s, z, -cube));
    T sum = fused(third, cube, high);
    low += fused(third, cube, high - sum);
    low = mul_add(s_low, POLYNOMIAL(z, c, c, c), mul_add(third, cube_low, mul_add(s, c_low, low)));
    return (two_parts){sum, mul_add(cube, POLYNOMIAL(z, third_low,
        0x1.2776c50ef9d25p-1, 0x1.a61762a7594bcp-2, 0x1.484b1421bef2fp-2, 0x1.0c9a63ca175fp-2, 0x1.c69f9095437f5p-3,
        0x1.87b059f339559p-3, 0x1.85ecdc627cf3fp-3), low)};
#endif
}

// 2^(y log2 x). NaN if that product is.
HELPER T positive_power(T x, T y) {
    two_parts log = precise_log2(x);
    T rough = y * log.high, rounded = mul_add(y, log.low, rough) + EXPONENT_ROUNDER;
    T r = mul_add(y, log.low, fused(y, log.high, EXPONENT_ROUNDER - rounded));
#if BITS == 32
    // One more term than exp2 takes, so that whole powers of small integers come out whole.
    T result = scale(POLYNOMIAL(r, 1,
        0x1.62e43p-1f, 0x1.ebfbd6p-3f, 0x1.c6af74p-5f, 0x1.3b31fcp-7f, 0x1.5f0ca2p-10f, 0x1.3ec206p-13f), rounded);
#else
    T result = scale(exp2_near_zero(r), rounded);
#endif
    if (RARELY(!(ABS(rough) < BIAS * 1.5f)))
        result = rough > 0 ? T_INFINITY : rough < 0 ? 0 : rough;
    return result;
}

// Turns |x|^y into pow(x, y).
HELPER T signed_power(T x, T y, T result) {
    if (RARELY(IS_NAN(result) | ((S)bits_of(x) < 0))) {
        bool odd = is_integer(y) & !is_integer(y / 2);
        result = ((y == 0) | (ABS(x) == 1 && !IS_NAN(y)) | (x == 1)) ? 1 : result;
        result = ((x < 0) & (x > -T_INFINITY) & !is_integer(y)) ? T_NAN : flip(result, odd ? bits_of(x) : 0);
    }
    return result;
}

T OVERLOAD pow(T x, T y) { return y == 2 ? x * x : signed_power(x, y, positive_power(ABS(x), y)); }
T OVERLOAD powr(T x, T y) { return positive_power(x, y); }

#if BITS == 32
float OVERLOAD __relaxed_pow(float x, float y) { return y == 2 ? x * x : signed_power(x, y, exp2(y * log2(ABS(x)))); }
#endif

T OVERLOAD pown(T x, int n) {
    uint count = abs(n);
    T square = x * x, product = ((count & 1) ? x : 1) * ((count & 2) ? square : 1) * ((count & 4) ? square * square : 1);
    if ((count < 8) & ((n >= 0) | ((ABS(product) >= SMALLEST_NORMAL) & (ABS(product) < T_INFINITY))))
        return n < 0 ? 1 / product : product;
    // A float cannot hold so large an n. The power is then finite only if x is so near 1 that the rest acts linearly.
    int rest = BITS == 32 && count > 1 << 24 ? n % 128 : 0;
    T a = ABS(x), power = positive_power(a, (T)(n - rest));
    if (RARELY((rest != 0) & (power > 0) & (power < T_INFINITY)))
        power = mul_add(power, (T)rest * (a - 1), power);
    return flip(power, (n & 1) ? bits_of(x) : 0);
}

T OVERLOAD rootn(T x, int n) {
    T a = ABS(x), y = 1 / (T)n, root = positive_power(a, y);
    // The rounding error of 1 / n would grow with log(a).
    T corrected = mul_add(root, fused(-y, (T)n, 1) * y * log(a), root);
    root = ((root > 0) & (root < T_INFINITY)) ? corrected : root;
    return (n & 1) ? COPYSIGN(root, x) : ((n == 0) | (x < 0)) ? T_NAN : root;
}

// Refines a guess at a^(-1/3), which takes no division.
T OVERLOAD cbrt(T x) {
    const int shift = BY_TYPE((16), (40));
    bool small = ABS(x) < 1;
    T a = ABS(x) * (small ? two_to(3 * shift) : 0.125f);
    int third = (int)((float)(int)(bits_of(a) >> (BITS - 32)) * (1 / 3.0f));
    T r = from_bits((U)(BY_TYPE((0x54a21d2a), (0x553ee961)) - third) << (BITS - 32));
    UNROLLED_FOR(i, BITS / 32) {
        T error = mul_add(-a * r, r * r, 1);
        r = mul_add(r * error, POLYNOMIAL(error, (T)1 / 3, (T)2 / 9, (T)14 / 81), r);
    }
    T root = a * (r * r);
    root = mul_add(mul_add(-root * root, root, a), r * r * ((T)1 / 3), root) * (small ? two_to(-shift) : 2);
    return ((x != 0) & (a < T_INFINITY)) ? COPYSIGN(root, x) : x;
}

T OVERLOAD rsqrt(T x) {
    if (!__heddle_has_math_primitives())
        return 1 / SQRT(x);
    // The series of (1 - error)^(-1/2) refines the guess, which is right already for zero and infinity.
    T guess = MATH_PRIMITIVE(rsqrt14)(x), error = mul_add(-x * guess, guess, 1);
    T refined = mul_add(guess * BY_TYPE((0.5f), (POLYNOMIAL(error, 0.5, 0.375, 0.3125, 0.2734375))), error, guess);
    return IS_NAN(error) ? guess : refined;
}

T OVERLOAD hypot(T x, T y) {
    T sum = mul_add(x, x, y * y);
    if (!RARELY(!((sum >= two_to(FRACTION_BITS + 3 - BIAS)) & (sum < T_INFINITY))))
        return SQRT(sum);
    T larger = at_least(ABS(x), ABS(y)), far = two_to(BIAS * 5 / 8 + 12), near = two_to(BIAS * 3 / 8);
    T factor = larger > near ? 1 / far : larger < 1 / near ? far : 1;
    T undo = larger > near ? far : larger < 1 / near ? 1 / far : 1;
    T a = x * factor, b = y * factor;
    return ((ABS(x) == T_INFINITY) | (ABS(y) == T_INFINITY)) ? T_INFINITY : SQRT(mul_add(a, a, b * b)) * undo;
}
