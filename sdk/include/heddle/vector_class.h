// HIP's vector types in C++: one template, with constructors and operators that work on each element.
#pragma once

#include "qualifiers.h"

extern "C++" {
template <class T, unsigned N> struct HIP_vector_type;

namespace __heddle {
template <class T, unsigned N> struct elements;
template <class T> struct elements<T, 1> { T x; };
template <class T> struct alignas(2 * sizeof(T)) elements<T, 2> { T x, y; };
template <class T> struct elements<T, 3> { T x, y, z; };
template <class T> struct alignas(4 * sizeof(T)) elements<T, 4> { T x, y, z, w; };

template <unsigned N> struct rank {};
template <bool> struct require {};
template <> struct require<true> { typedef int type; };

// Is well formed if U converts to T implicitly.
template <class T> __host__ __device__ int accept(T);
template <class U> __host__ __device__ U &&value_of();
template <class U, class T> using if_converts = decltype(accept<T>(value_of<U>()));
}

template <class T, unsigned N> struct HIP_vector_type : __heddle::elements<T, N> {
    typedef T value_type;
    typedef __heddle::elements<T, N> __base;

    HIP_vector_type() = default;

    template <class U, __heddle::if_converts<U, T> = 0, unsigned M = N, typename __heddle::require<(M > 1)>::type = 0>
    __HEDDLE_BOTH explicit constexpr HIP_vector_type(U all) : __base(__fill(T(all), __heddle::rank<N>())) {}

    template <class... U, typename __heddle::require<sizeof...(U) == N>::type = 0, class = decltype(__base{static_cast<T>(__heddle::value_of<U>())...})>
    __HEDDLE_BOTH constexpr HIP_vector_type(U... each) : __base{static_cast<T>(each)...} {}

    template <class U> __HEDDLE_BOTH explicit HIP_vector_type(const HIP_vector_type<U, N> &other) {
        for (unsigned i = 0; i < N; i++) (*this)[i] = T(other[i]);
    }

    __HEDDLE_BOTH T &operator[](unsigned long i) { return reinterpret_cast<T *>(this)[i]; }
    __HEDDLE_BOTH const T &operator[](unsigned long i) const { return reinterpret_cast<const T *>(this)[i]; }

private:
    __HEDDLE_BOTH static constexpr __base __fill(T a, __heddle::rank<2>) { return {a, a}; }
    __HEDDLE_BOTH static constexpr __base __fill(T a, __heddle::rank<3>) { return {a, a, a}; }
    __HEDDLE_BOTH static constexpr __base __fill(T a, __heddle::rank<4>) { return {a, a, a, a}; }
};

// The operators are free templates, so a program's own definitions take precedence.
#define __V HIP_vector_type<T, N>
#define __HEDDLE_ANY_VECTOR template <class T, unsigned N> __HEDDLE_BOTH
#define __HEDDLE_TWO_VECTORS template <class T, class U, unsigned N> __HEDDLE_BOTH
#define __HEDDLE_WITH_SCALAR template <class T, unsigned N, class U, __heddle::if_converts<U, T> = 0> __HEDDLE_BOTH
#define __HEDDLE_BINARY(op)                                                                           \
    __HEDDLE_TWO_VECTORS __V &operator op##=(__V &a, const HIP_vector_type<U, N> &b) {                \
        for (unsigned i = 0; i < N; i++) a[i] op##= T(b[i]);                                          \
        return a;                                                                                     \
    }                                                                                                 \
    __HEDDLE_WITH_SCALAR __V &operator op##=(__V &a, U b) { return a op##= __V(b); }                  \
    __HEDDLE_TWO_VECTORS __V operator op(__V a, const HIP_vector_type<U, N> &b) { return operator op##=<T, U, N>(a, b); } \
    __HEDDLE_WITH_SCALAR __V operator op(__V a, U b) { return operator op##=<T, T, N>(a, __V(b)); }   \
    __HEDDLE_WITH_SCALAR __V operator op(U a, const __V &b) { return operator op<T, T, N>(__V(a), b); }
__HEDDLE_BINARY(+) __HEDDLE_BINARY(-) __HEDDLE_BINARY(*) __HEDDLE_BINARY(/) __HEDDLE_BINARY(%)
__HEDDLE_BINARY(&) __HEDDLE_BINARY(|) __HEDDLE_BINARY(^) __HEDDLE_BINARY(<<) __HEDDLE_BINARY(>>)

#define __HEDDLE_UNARY(op)                              \
    __HEDDLE_ANY_VECTOR __V operator op(__V a) {        \
        for (unsigned i = 0; i < N; i++) a[i] = op a[i]; \
        return a;                                       \
    }
__HEDDLE_UNARY(+) __HEDDLE_UNARY(-) __HEDDLE_UNARY(~)

__HEDDLE_ANY_VECTOR __V &operator++(__V &a) { return a += 1; }
__HEDDLE_ANY_VECTOR __V &operator--(__V &a) { return a -= 1; }
__HEDDLE_ANY_VECTOR __V operator++(__V &a, int) { __V old = a; ++a; return old; }
__HEDDLE_ANY_VECTOR __V operator--(__V &a, int) { __V old = a; --a; return old; }

__HEDDLE_ANY_VECTOR bool operator==(const __V &a, const __V &b) {
    bool equal = true;
    for (unsigned i = 0; i < N; i++) equal &= a[i] == b[i];
    return equal;
}
__HEDDLE_ANY_VECTOR bool operator!=(const __V &a, const __V &b) { return !(a == b); }
__HEDDLE_WITH_SCALAR bool operator==(const __V &a, U b) { return a == __V(b); }
__HEDDLE_WITH_SCALAR bool operator==(U a, const __V &b) { return __V(a) == b; }
__HEDDLE_WITH_SCALAR bool operator!=(const __V &a, U b) { return !(a == __V(b)); }
__HEDDLE_WITH_SCALAR bool operator!=(U a, const __V &b) { return !(__V(a) == b); }
#undef __V
}
