// What the kernels are written in. The file of an instruction set defines the width before it
// includes this one, and the operations that have no common name after.
#include "ceiling.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED(i, n) _Pragma("GCC unroll 64") for (int i = 0; i < (n); i++)
#define KERNEL(name) static void name(const struct launch *l, struct part part)
#define VALUE(type, index) (*(const type *)l->argument[index])
#define MIN(a, b) ((a) < (b) ? (a) : (b))

// Visits the part's share of the multiples of step below n.
#define SHARE(i, n, step)                                                                          \
    for (ptrdiff_t steps = ((n) + (step)-1) / (step), i = steps * part.index / part.of * (step), \
                   i##_end = steps * (part.index + 1) / part.of * (step);                         \
         i < i##_end; i += (step))

#define VECTOR __attribute__((vector_size(4 * LANES)))
typedef float floats VECTOR;
typedef int32_t ints VECTOR;
typedef uint32_t words VECTOR;
typedef uint64_t longs VECTOR;
typedef uint16_t shorts VECTOR;
// A vector at any address.
#define AT(type, address) (((struct __attribute__((packed, may_alias)) { type value; } *)(address))->value)

static const ints lane = LANE_NUMBERS;

INLINE floats splat(float x) { return INTRINSIC(set1_ps)(x); }
INLINE floats least(floats a, floats b) { return INTRINSIC(min_ps)(a, b); }
INLINE floats most(floats a, floats b) { return INTRINSIC(max_ps)(a, b); }

// Turns n vectors of records with n fields into a vector for each field.
INLINE void unzip(words *v, int n)
{
    for (int done = 1; done < n; done *= 2) {
        words next[8];
        UNROLLED(i, n / 2) {
            next[i] = __builtin_shuffle(v[2 * i], v[2 * i + 1], 2 * lane);
            next[i + n / 2] = __builtin_shuffle(v[2 * i], v[2 * i + 1], 2 * lane + 1);
        }
        UNROLLED(i, n) v[i] = next[i];
    }
}

// Undoes unzip.
INLINE void zip(words *v, int n)
{
    const ints low = lane / 2 + lane % 2 * LANES;
    for (int done = 1; done < n; done *= 2) {
        words next[8];
        UNROLLED(i, n / 2) {
            next[2 * i] = __builtin_shuffle(v[i], v[i + n / 2], low);
            next[2 * i + 1] = __builtin_shuffle(v[i], v[i + n / 2], low + LANES / 2);
        }
        UNROLLED(i, n) v[i] = next[i];
    }
}
