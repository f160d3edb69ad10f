// Comparisons and classification. Truth is 1 for a scalar and -1 in a vector.
#include "type.h"

#define PREDICATE(name, parameters, condition)             \
    int OVERLOAD name parameters { return (condition) != 0; } \
    S OVERLOAD __lane_##name parameters { return (condition) ? -1 : 0; }

PREDICATE(isequal, (T x, T y), x == y)
PREDICATE(isnotequal, (T x, T y), x != y)
PREDICATE(isgreater, (T x, T y), x > y)
PREDICATE(isgreaterequal, (T x, T y), x >= y)
PREDICATE(isless, (T x, T y), x < y)
PREDICATE(islessequal, (T x, T y), x <= y)
PREDICATE(islessgreater, (T x, T y), (x < y) | (x > y))
PREDICATE(isordered, (T x, T y), (x == x) & (y == y))
PREDICATE(isunordered, (T x, T y), (x != x) | (y != y))
PREDICATE(isfinite, (T x), ABS(x) < T_INFINITY)
PREDICATE(isinf, (T x), ABS(x) == T_INFINITY)
PREDICATE(isnan, (T x), x != x)
PREDICATE(isnormal, (T x), (ABS(x) >= SMALLEST_NORMAL) & (ABS(x) < T_INFINITY))
PREDICATE(signbit, (T x), AS(S, x) < 0)
