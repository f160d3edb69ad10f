// Conversions from T. The linker supplies the default rounding modes, and drops
// the mode between integer types.
#include "type.h"

#define EACH_INTEGER(define)            \
    define(char, CHAR_MIN, CHAR_MAX)    \
    define(uchar, 0, UCHAR_MAX)         \
    define(short, SHRT_MIN, SHRT_MAX)   \
    define(ushort, 0, USHRT_MAX)        \
    define(int, INT_MIN, INT_MAX)       \
    define(uint, 0, UINT_MAX)           \
    define(long, LONG_MIN, LONG_MAX)    \
    define(ulong, 0, ULONG_MAX)

// The directed modes correct the nearest value, which lies above or below x or
// equals it, by one step. Adding to its bits steps away from zero.
#define ROUNDINGS(to, bits)                                                        \
    to OVERLOAD convert_##to##_rte(T x) { return nearest_##to(x); }                \
    HELPER to directed_##to(T x, bool shrink_positive, bool shrink_negative) {     \
        to y = nearest_##to(x);                                                    \
        bool negative = AS(bits, y) < 0;                                           \
        bool above = is_above(y, x), below = is_below(y, x);                       \
        bool larger = negative ? below : above, smaller = negative ? above : below; \
        bool shrink = negative ? shrink_negative : shrink_positive;                \
        return AS(to, (bits)(AS(bits, y) + (shrink ? -larger : smaller)));         \
    }                                                                              \
    to OVERLOAD convert_##to##_rtz(T x) { return directed_##to(x, true, true); }   \
    to OVERLOAD convert_##to##_rtp(T x) { return directed_##to(x, false, true); }  \
    to OVERLOAD convert_##to##_rtn(T x) { return directed_##to(x, true, false); }

HELPER float nearest_float(T x) { return x; }
HELPER double nearest_double(T x) { return x; }

#if FRACTION_BITS == 0

#define TO_INTEGER(to, low, high)                                    \
    to OVERLOAD convert_##to(T x) { return x; }                      \
    to OVERLOAD convert_##to##_sat(T x) {                            \
        T least = (long)low > (long)T_MIN ? (T)low : T_MIN;          \
        T most = (ulong)high < (ulong)T_MAX ? (T)high : T_MAX;       \
        return __builtin_elementwise_min(__builtin_elementwise_max(x, least), most); \
    }

// An integer that float does not hold exactly overflows half anyway.
HELPER half nearest_half(T x) { return (float)x; }

#define BEYOND_MAX(type) ((type)(T_MAX / 2 + 1) * 2)
#define COMPARISONS(type)                                                                     \
    HELPER bool OVERLOAD is_above(type y, T x) { return y >= BEYOND_MAX(type) || (T)y > x; }  \
    HELPER bool OVERLOAD is_below(type y, T x) { return y < BEYOND_MAX(type) && (T)y < x; }
COMPARISONS(float)
COMPARISONS(double)
HELPER bool OVERLOAD is_above(half y, T x) { return (float)y > (float)x; }
HELPER bool OVERLOAD is_below(half y, T x) { return (float)y < (float)x; }

#else

#define ROUNDED_TO_INTEGER(to, mode, round)                                  \
    to OVERLOAD convert_##to##mode(T x) { return round((W)x); }              \
    to OVERLOAD convert_##to##_sat##mode(T x) { return saturate_##to(round((W)x)); }

// A type's largest value may be one that W lacks, but its successor is a power of two.
#define TO_INTEGER(to, low, high)                                   \
    HELPER to saturate_##to(W x) {                                  \
        W beyond = (W)(high / 2 + 1) * 2;                           \
        W raised = x > (W)low ? x : (W)low;                         \
        if (low != 0)                                               \
            raised = IS_NAN(x) ? 0 : raised;                        \
        if (sizeof(to) < sizeof(W))                                 \
            return raised < (W)high ? raised : (W)high;             \
        return raised >= beyond ? high : (to)raised;                \
    }                                                               \
    ROUNDED_TO_INTEGER(to, _rtz, )                                  \
    ROUNDED_TO_INTEGER(to, _rte, __builtin_elementwise_roundeven)   \
    ROUNDED_TO_INTEGER(to, _rtp, __builtin_elementwise_ceil)        \
    ROUNDED_TO_INTEGER(to, _rtn, __builtin_elementwise_floor)

#define is_above(y, x) (y > x)
#define is_below(y, x) (y < x)

// Processors convert only from float. Rounding to odd on the way there keeps
// the second rounding from going wrong.
HELPER half nearest_half(T x) {
    float y = x;
    bool inexact = (y > x) | (y < x);
    return AS(float, (AS(int, y) - (ABS(y) > ABS(x))) | inexact);
}

#endif

EACH_INTEGER(TO_INTEGER)
ROUNDINGS(half, short)
ROUNDINGS(float, int)
ROUNDINGS(double, long)
