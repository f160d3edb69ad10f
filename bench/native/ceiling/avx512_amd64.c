// The kernels for AVX-512.
#pragma GCC target("avx512f,avx512bw,avx512dq,avx512vl,fma")
#include <immintrin.h>

#define LANES 16
#define REGISTERS 32
#define LANE_NUMBERS {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
#define INTRINSIC(name) _mm512_##name
#define EXPORT(name) avx512_##name
typedef __m512i bits;
#include "vector.h"

INLINE floats estimate_rsqrt(floats x) { return _mm512_rsqrt14_ps(x); }
INLINE int any(ints mask) { return _mm512_movepi32_mask((bits)mask); }
INLINE floats choose(ints mask, floats yes, floats no) { return (floats)((mask & (ints)yes) | (~mask & (ints)no)); }
INLINE float sum_lanes(floats x) { return _mm512_reduce_add_ps(x); }

INLINE words prefix_sums(words x)
{
    UNROLLED(step, 4)
        x += __builtin_shuffle((words){0}, x, lane + LANES - (1 << step));
    return x;
}

#include "kernels.h"
