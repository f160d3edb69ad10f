// cl_khr_integer_dot_product.
#include "dot.h"

#define UNPACK(type, word) (type##4)((type)word, (type)(word >> 8), (type)(word >> 16), (type)(word >> 24))

#define DOTS(result, left, right, letters)                                                      \
    result OVERLOAD dot(left##4 a, right##4 b) {                                                \
        if (__heddle_has_dot_product())                                                         \
            return native_dot_##letters(as_uint(a), as_uint(b), 0);                             \
        return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;                                   \
    }                                                                                           \
    result OVERLOAD dot_acc_sat(left##4 a, right##4 b, result sum) {                            \
        return __builtin_elementwise_add_sat(dot(a, b), sum);                                   \
    }                                                                                           \
    result OVERLOAD dot_4x8packed_##letters##_##result(uint a, uint b) {                        \
        if (__heddle_has_dot_product())                                                         \
            return native_dot_##letters(a, b, 0);                                               \
        return dot(UNPACK(left, a), UNPACK(right, b));                                          \
    }                                                                                           \
    result OVERLOAD dot_acc_sat_4x8packed_##letters##_##result(uint a, uint b, result sum) {    \
        return __builtin_elementwise_add_sat(dot_4x8packed_##letters##_##result(a, b), sum);    \
    }

DOTS(uint, uchar, uchar, uu)
DOTS(int, char, char, ss)
DOTS(int, uchar, char, us)
DOTS(int, char, uchar, su)
