// Complex numbers as pairs of reals. HIP's and CUDA's differ only in the prefix of their names.
#pragma once

#include "standard_headers.h"
#include "vector_types.h"

#define __HEDDLE_COMPLEX_OF(prefix, Z, T, f)                                                                              \
    typedef T##2 Z;                                                                                                       \
    __HEDDLE_BOTH Z make_##Z(T real, T imaginary) { return make_##T##2(real, imaginary); }                                \
    __HEDDLE_BOTH T prefix##Creal##f(Z z) { return z.x; }                                                                 \
    __HEDDLE_BOTH T prefix##Cimag##f(Z z) { return z.y; }                                                                 \
    __HEDDLE_BOTH T prefix##Csqabs##f(Z z) { return z.x * z.x + z.y * z.y; }                                              \
    __HEDDLE_BOTH T prefix##Cabs##f(Z z) { return hypot##f(z.x, z.y); }                                                   \
    __HEDDLE_BOTH Z prefix##Conj##f(Z z) { return make_##Z(z.x, -z.y); }                                                  \
    __HEDDLE_BOTH Z prefix##Cadd##f(Z a, Z b) { return make_##Z(a.x + b.x, a.y + b.y); }                                  \
    __HEDDLE_BOTH Z prefix##Csub##f(Z a, Z b) { return make_##Z(a.x - b.x, a.y - b.y); }                                  \
    __HEDDLE_BOTH Z prefix##Cmul##f(Z a, Z b) { return make_##Z(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }          \
    __HEDDLE_BOTH Z prefix##Cfma##f(Z a, Z b, Z c) { return make_##Z(a.x * b.x + c.x - a.y * b.y, a.y * b.x + c.y + a.x * b.y); } \
    __HEDDLE_BOTH Z prefix##Cdiv##f(Z a, Z b) {                                                                           \
        T scale = 1 / (fabs##f(b.x) + fabs##f(b.y)); /* keeps the squares in range */                                     \
        a = make_##Z(a.x * scale, a.y * scale), b = make_##Z(b.x * scale, b.y * scale);                                   \
        a = prefix##Cmul##f(a, prefix##Conj##f(b)), scale = prefix##Csqabs##f(b);                                         \
        return make_##Z(a.x / scale, a.y / scale);                                                                        \
    }

#define __HEDDLE_COMPLEX(prefix)                                                                                          \
    __HEDDLE_COMPLEX_OF(prefix, prefix##FloatComplex, float, f)                                                           \
    __HEDDLE_COMPLEX_OF(prefix, prefix##DoubleComplex, double, )                                                          \
    typedef float2 prefix##Complex;                                                                                       \
    __HEDDLE_BOTH float2 make_##prefix##Complex(float real, float imaginary) { return make_float2(real, imaginary); }     \
    __HEDDLE_BOTH float2 prefix##ComplexDoubleToFloat(double2 z) { return make_float2((float)z.x, (float)z.y); }          \
    __HEDDLE_BOTH double2 prefix##ComplexFloatToDouble(float2 z) { return make_double2(z.x, z.y); }
