// The integer functions.
#include "type.h"

U OVERLOAD abs(T x) { return x < 0 ? -(U)x : (U)x; }
U OVERLOAD abs_diff(T x, T y) { return x > y ? (U)x - (U)y : (U)y - (U)x; }
T OVERLOAD add_sat(T x, T y) { return __builtin_elementwise_add_sat(x, y); }
T OVERLOAD sub_sat(T x, T y) { return __builtin_elementwise_sub_sat(x, y); }
T OVERLOAD hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }
T OVERLOAD rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }
T OVERLOAD max(T x, T y) { return x < y ? y : x; }
T OVERLOAD min(T x, T y) { return y < x ? y : x; }
T OVERLOAD clamp(T x, T low, T high) { return min(max(x, low), high); }

#if BITS == 64

// Vector units have no 128-bit product, so it is made of 32-bit ones. The call
// into another module keeps clang from recognising the whole and undoing that.
uint OVERLOAD __attribute__((const)) mul_hi(uint, uint);

T OVERLOAD mul_hi(T x, T y) {
    ulong x0 = (uint)x, x1 = (ulong)x >> 32, y0 = (uint)y, y1 = (ulong)y >> 32;
    ulong cross = x0 * y1, middle = cross + x1 * y0 + mul_hi((uint)x, (uint)y);
    ulong high = x1 * y1 + (middle >> 32) + (middle < cross ? 1ul << 32 : 0);
    return high - (x < 0 ? y : 0) - (y < 0 ? x : 0);
}

T OVERLOAD mad_sat(T x, T y, T z) {
    ulong low = (ulong)x * (ulong)y + (ulong)z;
    T high = (ulong)mul_hi(x, y) + (low < (ulong)z) - (z < 0);
    T sign_of_low = (T)low < 0 ? -1 : 0;
    return high == sign_of_low ? (T)low : high < 0 ? T_MIN : T_MAX;
}

#else

#if BITS == 8
#define TWICE_S short
#elif BITS == 16
#define TWICE_S int
#else
#define TWICE_S long
#endif

#if IS_SIGNED
#define TWICE TWICE_S
#else
#define TWICE UNSIGNED(TWICE_S)
#endif

T OVERLOAD mul_hi(T x, T y) { return (TWICE)x * (TWICE)y >> BITS; }

T OVERLOAD mad_sat(T x, T y, T z) {
    TWICE exact = (TWICE)x * (TWICE)y + (TWICE)z;
    return exact > T_MAX ? T_MAX : exact < T_MIN ? T_MIN : (T)exact;
}

TWICE OVERLOAD upsample(T high, U low) { return (UNSIGNED(TWICE_S))high << BITS | low; }

#endif

T OVERLOAD mad_hi(T x, T y, T z) { return (U)mul_hi(x, y) + (U)z; }

#if BITS == 32
T OVERLOAD mul24(T x, T y) { return (U)x * (U)y; }
T OVERLOAD mad24(T x, T y, T z) { return (U)x * (U)y + (U)z; }
#endif

T OVERLOAD clz(T x) { return __builtin_clzg((U)x, BITS); }
T OVERLOAD ctz(T x) { return __builtin_ctzg((U)x, BITS); }
T OVERLOAD popcount(T x) { return __builtin_popcountg((U)x); }
T OVERLOAD rotate(T x, T count) { return JOIN(__builtin_rotateleft, BITS)(x, count); }
T OVERLOAD bit_reverse(T x) { return JOIN(__builtin_bitreverse, BITS)(x); }

HELPER U low_bits(uint count) { return count >= BITS ? (U)-1 : ((U)1 << count) - 1; }

T OVERLOAD bitfield_insert(T base, T insert, uint offset, uint count) {
    U field = low_bits(count) << offset;
    return (base & ~field) | ((U)insert << offset & field);
}

U OVERLOAD bitfield_extract_unsigned(T base, uint offset, uint count) { return (U)base >> offset & low_bits(count); }

S OVERLOAD bitfield_extract_signed(T base, uint offset, uint count) {
    return count == 0 ? 0 : (S)((U)base << (BITS - offset - count)) >> (BITS - count);
}

#if IS_SIGNED
int OVERLOAD any(T x) { return x < 0; }
int OVERLOAD all(T x) { return x < 0; }

#define REDUCTION(name, n, operator)   \
    int OVERLOAD name(VECTOR(n) x) {   \
        T result = x[0];               \
        UNROLLED_FOR(i, n)             \
            result operator x[i];      \
        return result < 0;             \
    }
#define ANY_AND_ALL(n) REDUCTION(any, n, |=) REDUCTION(all, n, &=)
EACH_WIDTH(ANY_AND_ALL)
#endif
