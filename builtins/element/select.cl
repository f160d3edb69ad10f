// Choosing between values, and between the lanes of vectors.
#include "type.h"

T OVERLOAD bitselect(T a, T b, T c) { return AS(T, (U)((AS(U, a) & ~AS(U, c)) | (AS(U, b) & AS(U, c)))); }

T OVERLOAD select(T a, T b, S c) { return c ? b : a; }
T OVERLOAD select(T a, T b, U c) { return c ? b : a; }
T OVERLOAD __lane_select(T a, T b, S c) { return c < 0 ? b : a; }
T OVERLOAD __lane_select(T a, T b, U c) { return (S)c < 0 ? b : a; }

#define SHUFFLES(m, n)                                                               \
    VECTOR(n) OVERLOAD shuffle(VECTOR(m) x, JOIN(U, n) mask) {                       \
        VECTOR(n) result;                                                            \
        UNROLLED_FOR(i, n)                                                           \
            result[i] = x[mask[i] % m];                                              \
        return result;                                                               \
    }                                                                                \
    VECTOR(n) OVERLOAD shuffle2(VECTOR(m) x, VECTOR(m) y, JOIN(U, n) mask) {         \
        VECTOR(n) from_x = shuffle(x, mask), from_y = shuffle(y, mask);              \
        return (mask & (U)m) != (U)0 ? from_y : from_x;                              \
    }
#define SHUFFLES_FROM(m) SHUFFLES(m, 2) SHUFFLES(m, 4) SHUFFLES(m, 8) SHUFFLES(m, 16)

SHUFFLES_FROM(2)
SHUFFLES_FROM(4)
SHUFFLES_FROM(8)
SHUFFLES_FROM(16)
