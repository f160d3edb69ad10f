// The integer functions that are one instruction on the GPU.
#include "nvptx.h"

uint OVERLOAD abs_diff(uint x, uint y) { return nv_unsigned_distance(x, y, 0); }
uint OVERLOAD abs_diff(int x, int y) { return nv_distance(x, y, 0); }

ulong OVERLOAD mul_hi(ulong x, ulong y) { return (unsigned _BitInt(128))x * y >> 64; }
long OVERLOAD mul_hi(long x, long y) { return (_BitInt(128))x * y >> 64; }
ulong OVERLOAD mad_hi(ulong x, ulong y, ulong z) { return mul_hi(x, y) + z; }
long OVERLOAD mad_hi(long x, long y, long z) { return (ulong)mul_hi(x, y) + (ulong)z; }

// The assumption always holds, and saves masking the result.
#define NARROW_DISTANCE(type, result)                                              \
    result OVERLOAD abs_diff(type x, type y) {                                     \
        uint distance = nv_distance(x, y, 0);                                      \
        __builtin_assume(distance == (result)distance);                            \
        return distance;                                                           \
    }
NARROW_DISTANCE(char, uchar) NARROW_DISTANCE(uchar, uchar)
NARROW_DISTANCE(short, ushort) NARROW_DISTANCE(ushort, ushort)
