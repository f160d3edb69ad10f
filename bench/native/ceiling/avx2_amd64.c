// The kernels for AVX2.
#pragma GCC target("avx2,fma")
#include <immintrin.h>

#define LANES 8
#define REGISTERS 16
#define LANE_NUMBERS {0, 1, 2, 3, 4, 5, 6, 7}
#define INTRINSIC(name) _mm256_##name
#define EXPORT(name) avx2_##name
typedef __m256i bits;
#include "vector.h"

INLINE floats estimate_rsqrt(floats x) { return _mm256_rsqrt_ps(x); }
INLINE int any(ints mask) { return _mm256_movemask_ps((floats)mask); }
INLINE floats choose(ints mask, floats yes, floats no) { return _mm256_blendv_ps(no, yes, (floats)mask); }

INLINE float sum_lanes(floats x)
{
    __m128 sum = _mm256_castps256_ps128(x) + _mm256_extractf128_ps(x, 1);
    sum += _mm_movehl_ps(sum, sum);
    return sum[0] + sum[1];
}

INLINE words prefix_sums(words x)
{
    x += (words)_mm256_slli_si256((bits)x, 4);
    x += (words)_mm256_slli_si256((bits)x, 8);
    bits last = _mm256_shuffle_epi32((bits)x, 0xff);
    return x + (words)_mm256_permute2x128_si256(last, last, 0x08);
}

#include "kernels.h"
