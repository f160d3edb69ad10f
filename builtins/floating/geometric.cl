// The geometric functions.
#include "type.h"

FORBID_NARROWING

#pragma OPENCL FP_CONTRACT ON

#define WIDE(n) JOIN(W, n)
#define WIDEN(n, x) __builtin_convertvector(x, WIDE(n))
#define NARROW(n, x) __builtin_convertvector(x, VECTOR(n))

// A sum of squares outside these bounds has lost precision or overflowed. The
// factors bring any such vector inside them. SHRINK is as mild as can be, since
// normalize magnifies what it costs a component that becomes subnormal.
#if BITS == 64
#define SMALLEST_SUM 0x1p-960
#define SCALE 0x1p600
#define SHRINK 0x1p-513
#else
#define SMALLEST_SUM 0x1p-100f
#define SCALE 0x1p100f
#define SHRINK 0x1p-65f
#endif

HELPER bool is_unsafe(W sum) { return !((sum >= SMALLEST_SUM) & (sum < INFINITY)); }

T OVERLOAD dot(T a, T b) { return a * b; }
T OVERLOAD length(T v) { return ABS(v); }
T OVERLOAD distance(T a, T b) { return ABS(a - b); }
T OVERLOAD normalize(T v) { return v == 0 || IS_NAN(v) ? v : COPYSIGN((T)1, v); }

#define GEOMETRY(n)                                                                            \
    HELPER W OVERLOAD inner(WIDE(n) a, WIDE(n) b) {                                            \
        W sum = a[0] * b[0];                                                                   \
        UNROLLED_FOR(i, n - 1)                                                                 \
            sum = a[i + 1] * b[i + 1] + sum;                                                   \
        return sum;                                                                            \
    }                                                                                          \
    HELPER W OVERLOAD norm(WIDE(n) v) {                                                        \
        W sum = inner(v, v);                                                                   \
        if (RARELY(is_unsafe(sum))) {                                                          \
            v *= sum < 1 ? SCALE : SHRINK;                                                     \
            return SQRT(inner(v, v)) * (sum < 1 ? 1 / SCALE : 1 / SHRINK);                     \
        }                                                                                      \
        return SQRT(sum);                                                                      \
    }                                                                                          \
    T OVERLOAD dot(VECTOR(n) a, VECTOR(n) b) { return (T)inner(WIDEN(n, a), WIDEN(n, b)); }    \
    T OVERLOAD length(VECTOR(n) v) { return (T)norm(WIDEN(n, v)); }                            \
    T OVERLOAD distance(VECTOR(n) a, VECTOR(n) b) { return (T)norm(WIDEN(n, a) - WIDEN(n, b)); } \
    VECTOR(n) OVERLOAD normalize(VECTOR(n) narrow) {                                           \
        WIDE(n) v = WIDEN(n, narrow);                                                          \
        W sum = inner(v, v);                                                                   \
        if (RARELY(is_unsafe(sum))) {                                                          \
            v *= sum < 1 ? SCALE : SHRINK;                                                     \
            bool infinite = inner(v, v) == INFINITY;                                           \
            UNROLLED_FOR(i, n)                                                                 \
                v[i] = infinite ? COPYSIGN((W)(ABS(v[i]) == INFINITY), v[i]) : v[i];           \
            sum = inner(v, v);                                                                 \
            sum = sum == 0 ? 1 : sum;                                                          \
        }                                                                                      \
        return NARROW(n, v * rsqrt(sum));                                                      \
    }

GEOMETRY(2)
GEOMETRY(3)
GEOMETRY(4)

VECTOR(3) OVERLOAD cross(VECTOR(3) a, VECTOR(3) b) {
    // Fusing one product would make a vector's cross product with itself nonzero.
#pragma OPENCL FP_CONTRACT OFF
    return NARROW(3, WIDEN(3, a.yzx) * WIDEN(3, b.zxy) - WIDEN(3, a.zxy) * WIDEN(3, b.yzx));
}

VECTOR(4) OVERLOAD cross(VECTOR(4) a, VECTOR(4) b) { return (VECTOR(4))(cross(a.xyz, b.xyz), 0); }

#if BITS == 32
#define FAST_GEOMETRY(type)                                                   \
    float OVERLOAD fast_length(type v) { return SQRT(dot(v, v)); }            \
    float OVERLOAD fast_distance(type a, type b) { return fast_length(a - b); } \
    type OVERLOAD fast_normalize(type v) {                                    \
        float sum = dot(v, v);                                                \
        return v * (sum < FLT_MIN ? 1 : native_rsqrt(sum));                   \
    }
FAST_GEOMETRY(float)
FAST_GEOMETRY(float2)
FAST_GEOMETRY(float3)
FAST_GEOMETRY(float4)
#endif
