// A 16-bit floating-point type and its pair, with their functions. This file is included once for each:
// __H and __H2 are the types, __F is the format, and __NAME puts the type's name between two words.
// __H2_MEMBERS has the pair's x and y, and what only one language gives it.

struct __align__(2) __H {
    unsigned short __x;

    __H() = default;
    __HEDDLE_BOTH constexpr __H(const __H_RAW &raw) : __x(raw.x) {}
    template <class T, __heddle::if_arithmetic<int, T> = 0> __HEDDLE_BOTH __H(T value) : __x(__F::nearest(+value)) {}
    __HEDDLE_BOTH __H(float value) : __x(__F::nearest(value)) {}
    template <class = void> __HEDDLE_BOTH __H(const volatile __H &other) : __x(other.__x) {}
    template <class = void> __HEDDLE_BOTH __H(const volatile __H_RAW &raw) : __x(raw.x) {}
    template <class = void> __HEDDLE_BOTH __H(const volatile __H_RAW &&raw) : __x(raw.x) {}
    template <class = void> __HEDDLE_BOTH void operator=(__H other) volatile { __x = other.__x; }

    __HEDDLE_BOTH operator float() const { return __F::value(__x); }
    __HEDDLE_BOTH operator float() const volatile { return __F::value(__x); }
    __HEDDLE_BOTH operator __H_RAW() const { return __heddle::bits_as<__H_RAW>(__x); }
};

struct __align__(4) __H2 {
    __H2_MEMBERS

    __H2() = default;
    __HEDDLE_BOTH constexpr __H2(const __H &low, const __H &high) : x(low), y(high) {}
    __HEDDLE_BOTH __H2(const __H2_RAW &raw) { *this = __heddle::bits_as<__H2>(raw); }
    __HEDDLE_BOTH operator __H2_RAW() const { return __heddle::bits_as<__H2_RAW>(*this); }
};

#define __BITS(bits) __heddle::bits_as<__H>((unsigned short)(bits))
#define __VALUE(h) __F::value((h).__x)
#define __PAIR(h) __F::pair(__heddle::bits_as<unsigned>(h))
#define __FROM_PAIR(v) __heddle::bits_as<__H2>(__F::pair_bits(v))

__HEDDLE_BOTH __H __NAME(__ushort_as_, )(unsigned short bits) { return __BITS(bits); }
__HEDDLE_BOTH __H __NAME(__short_as_, )(short bits) { return __BITS(bits); }
__HEDDLE_BOTH unsigned short __NAME(__, _as_ushort)(__H h) { return h.__x; }
__HEDDLE_BOTH short __NAME(__, _as_short)(__H h) { return short(h.__x); }
__HEDDLE_BOTH __H __NAME(__float2, )(float x) { return x; }
__HEDDLE_BOTH __H __NAME(__double2, )(double x) { return x; }
__HEDDLE_BOTH float __NAME(__, 2float)(__H h) { return h; }

// As templates, the conversions cost nothing until they are called.
#define __FROM(name, T, mode)                                                      \
    template <class U = T> __HEDDLE_BOTH __H __NAME(__##name##2, _##mode)(__heddle::same<U> x) { \
        return __heddle::mode == __heddle::rn ? __H(x) : __BITS(__heddle::narrow<__F::fraction>(__heddle::widest(x), __heddle::mode)); \
    }
#define __TO(name, T, mode) \
    template <class U = T> __HEDDLE_BOTH U __NAME(__, 2##name##_##mode)(__H h) { return __heddle::to_integer<U>(h, __heddle::mode); }
#define __BOTH_WAYS(...) __FROM(__VA_ARGS__) __TO(__VA_ARGS__)
#define __MODE(mode)                                                                                     \
    __FROM(float, float, mode) __BOTH_WAYS(short, short, mode) __BOTH_WAYS(ushort, unsigned short, mode) \
    __BOTH_WAYS(int, int, mode) __BOTH_WAYS(uint, unsigned, mode) __BOTH_WAYS(ll, long long, mode) __BOTH_WAYS(ull, unsigned long long, mode)
__MODE(rn) __MODE(rz) __MODE(ru) __MODE(rd) __TO(char, signed char, rz) __TO(uchar, unsigned char, rz)

__HEDDLE_BOTH __H2 __NAME(make_, 2)(__H low, __H high) { return {low, high}; }
__HEDDLE_BOTH __H2 __NAME(__halves2, 2)(__H low, __H high) { return {low, high}; }
__HEDDLE_BOTH __H2 __NAME(__floats2, 2_rn)(float low, float high) { return {low, high}; }
__HEDDLE_BOTH __H2 __NAME(__float2, 2_rn)(float x) { return {x, x}; }
__HEDDLE_BOTH __H2 __NAME(__float22, 2_rn)(float2 v) { return {v.x, v.y}; }
__HEDDLE_BOTH __H2 __SPLAT(__H h) { return {h, h}; }
__HEDDLE_BOTH float2 __NAME(__, 22float2)(__H2 v) { return make_float2(v.x, v.y); }
__HEDDLE_BOTH float __low2float(__H2 v) { return v.x; }
__HEDDLE_BOTH float __high2float(__H2 v) { return v.y; }
__HEDDLE_BOTH __H __NAME(__low2, )(__H2 v) { return v.x; }
__HEDDLE_BOTH __H __NAME(__high2, )(__H2 v) { return v.y; }
__HEDDLE_BOTH __H2 __NAME(__low2, 2)(__H2 v) { return {v.x, v.x}; }
__HEDDLE_BOTH __H2 __NAME(__high2, 2)(__H2 v) { return {v.y, v.y}; }
__HEDDLE_BOTH __H2 __NAME(__lows2, 2)(__H2 a, __H2 b) { return {a.x, b.x}; }
__HEDDLE_BOTH __H2 __NAME(__highs2, 2)(__H2 a, __H2 b) { return {a.y, b.y}; }
__HEDDLE_BOTH __H2 __lowhigh2highlow(__H2 v) { return {v.y, v.x}; }

#define __EACH1(pair, one) __HEDDLE_BOTH __H2 pair(__H2 a) { return {one(a.x), one(a.y)}; }
#define __EACH2(pair, one) __HEDDLE_BOTH __H2 pair(__H2 a, __H2 b) { return {one(a.x, b.x), one(a.y, b.y)}; }
#define __EACH3(pair, one) __HEDDLE_BOTH __H2 pair(__H2 a, __H2 b, __H2 c) { return {one(a.x, b.x, c.x), one(a.y, b.y, c.y)}; }

__HEDDLE_BOTH bool __hisnan(__H h) { return (h.__x & 0x7fff) > (0x7fff >> __F::fraction << __F::fraction); }
#ifdef __HEDDLE_HIP__
__HEDDLE_BOTH bool __hisinf(__H h) { return (h.__x & 0x7fff) == (0x7fff >> __F::fraction << __F::fraction); }
__EACH1(__hisinf2, __hisinf)
#else
__HEDDLE_BOTH int __hisinf(__H h) { return (h.__x & 0x7fff) != (0x7fff >> __F::fraction << __F::fraction) ? 0 : h.__x >> 15 ? -1 : 1; }
#endif
__HEDDLE_BOTH __H __hneg(__H h) { return __BITS(h.__x ^ 0x8000); }
__HEDDLE_BOTH __H __habs(__H h) { return __BITS(h.__x & 0x7fff); }
__HEDDLE_BOTH __H __heddle_saturate(__H h) { return float(h) > 1 ? __H(1.0f) : float(h) > 0 ? h : __BITS(0); }
__EACH1(__hisnan2, __hisnan) __EACH1(__hneg2, __hneg) __EACH1(__habs2, __habs)

#ifdef __clang__
#define __UNFUSED _Pragma("clang fp contract(off)")
#else
#define __UNFUSED
#endif
#define __ARITHMETIC(name, op)                                                                                     \
    __HEDDLE_BOTH __H __h##name(__H a, __H b) { return __BITS(__F::nearest(__VALUE(a) op __VALUE(b))); }           \
    __HEDDLE_BOTH __H __h##name##_rn(__H a, __H b) { __UNFUSED return __BITS(__F::nearest(__VALUE(a) op __VALUE(b))); } \
    __HEDDLE_BOTH __H __h##name##_sat(__H a, __H b) { return __heddle_saturate(__h##name(a, b)); }                 \
    __HEDDLE_BOTH __H2 __h##name##2(__H2 a, __H2 b) { return __FROM_PAIR(__PAIR(a) op __PAIR(b)); }                \
    __HEDDLE_BOTH __H2 __h##name##2_rn(__H2 a, __H2 b) { __UNFUSED return __FROM_PAIR(__PAIR(a) op __PAIR(b)); }   \
    __EACH2(__h##name##2_sat, __h##name##_sat)
__ARITHMETIC(add, +) __ARITHMETIC(sub, -) __ARITHMETIC(mul, *)

__HEDDLE_BOTH __H __hdiv(__H a, __H b) { return float(a) / float(b); }
__HEDDLE_BOTH __H __hfma(__H a, __H b, __H c) { return __BITS(__F::nearest(__heddle::fused(__VALUE(a), __VALUE(b), __VALUE(c)))); }
__HEDDLE_BOTH __H2 __hfma2(__H2 a, __H2 b, __H2 c) { return __FROM_PAIR(__heddle::fused(__PAIR(a), __PAIR(b), __PAIR(c))); }
__HEDDLE_BOTH __H __hfma_sat(__H a, __H b, __H c) { return __heddle_saturate(__hfma(a, b, c)); }
__HEDDLE_BOTH __H __hfma_relu(__H a, __H b, __H c) { return a = __hfma(a, b, c), float(a) < 0 ? __BITS(0) : a; }
__HEDDLE_BOTH __H2 __hcmadd(__H2 a, __H2 b, __H2 c) {
    return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}
__EACH2(__h2div, __hdiv) __EACH3(__hfma2_sat, __hfma_sat) __EACH3(__hfma2_relu, __hfma_relu)

// The forms that end in u hold if an operand is a NaN.
#define __COMPARISON(name, ...)                                                                              \
    __HEDDLE_BOTH bool __h##name(__H x, __H y) { auto a = __VALUE(x), b = __VALUE(y); return __VA_ARGS__; }  \
    __HEDDLE_BOTH bool __hb##name##2(__H2 a, __H2 b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }  \
    __HEDDLE_BOTH unsigned __h##name##2_mask(__H2 a, __H2 b) { return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000u; } \
    __HEDDLE_BOTH __H2 __h##name##2(__H2 a, __H2 b) { return {float(__h##name(a.x, b.x)), float(__h##name(a.y, b.y))}; }
__COMPARISON(eq, a == b) __COMPARISON(ne, a < b || a > b) __COMPARISON(lt, a < b) __COMPARISON(le, a <= b)
__COMPARISON(gt, a > b) __COMPARISON(ge, a >= b) __COMPARISON(equ, !(a < b || a > b)) __COMPARISON(neu, a != b)
__COMPARISON(ltu, !(a >= b)) __COMPARISON(leu, !(a > b)) __COMPARISON(gtu, !(a <= b)) __COMPARISON(geu, !(a < b))

#define __EXTREME(name, beats, zeros)                                                                                        \
    __HEDDLE_BOTH __H __h##name(__H a, __H b) { return __heq(a, b) ? __BITS(a.__x zeros b.__x) : beats(b, a) || __hisnan(a) ? b : a; } \
    __HEDDLE_BOTH __H __h##name##_nan(__H a, __H b) { return __hisnan(a) || __hisnan(b) ? __BITS(0x7fff) : __h##name(a, b); } \
    __EACH2(__h##name##2, __h##name) __EACH2(__h##name##2_nan, __h##name##_nan)
__EXTREME(min, __hlt, |) __EXTREME(max, __hgt, &)

#ifndef __NO_OPERATORS
#define __OPERATOR(T, op, function)                                                   \
    __HEDDLE_BOTH T operator op(const T &a, const T &b) { return function(a, b); }    \
    __HEDDLE_BOTH T &operator op##=(T &a, const T &b) { return a = function(a, b); }
#define __RELATION(T, op, function) __HEDDLE_BOTH bool operator op(const T &a, const T &b) { return function(a, b); }
#define __OPERATORS(T, n, test, divide, one)                                                                     \
    __OPERATOR(T, +, __hadd##n) __OPERATOR(T, -, __hsub##n) __OPERATOR(T, *, __hmul##n) __OPERATOR(T, /, divide) \
    __RELATION(T, ==, test##eq##n) __RELATION(T, !=, test##neu##n) __RELATION(T, <, test##lt##n)                 \
    __RELATION(T, <=, test##le##n) __RELATION(T, >, test##gt##n) __RELATION(T, >=, test##ge##n)                  \
    __HEDDLE_BOTH T operator+(const T &a) { return a; }                                                          \
    __HEDDLE_BOTH T operator-(const T &a) { return __hneg##n(a); }                                               \
    __HEDDLE_BOTH T &operator++(T &a) { return a += one; }                                                       \
    __HEDDLE_BOTH T &operator--(T &a) { return a -= one; }                                                       \
    __HEDDLE_BOTH T operator++(T &a, int) { T old = a; return ++a, old; }                                        \
    __HEDDLE_BOTH T operator--(T &a, int) { T old = a; return --a, old; }
__OPERATORS(__H, , __h, __hdiv, __H(1.0f))
__OPERATORS(__H2, 2, __hb, __h2div, __SPLAT(1.0f))
#endif

#ifdef __HEDDLE__
#define __MATH(name, ...)                                                      \
    __HEDDLE_DEVICE __H h##name(__H h) { float x = h; return __VA_ARGS__; }    \
    __HEDDLE_DEVICE __H2 h2##name(__H2 v) { return {h##name(v.x), h##name(v.y)}; }
__MATH(sin, sinf(x)) __MATH(cos, cosf(x)) __MATH(exp, expf(x)) __MATH(exp2, exp2f(x)) __MATH(exp10, exp10f(x))
__MATH(log, logf(x)) __MATH(log2, log2f(x)) __MATH(log10, log10f(x)) __MATH(sqrt, sqrtf(x)) __MATH(rsqrt, rsqrtf(x))
__MATH(rcp, 1 / x) __MATH(ceil, ceilf(x)) __MATH(floor, floorf(x)) __MATH(trunc, truncf(x)) __MATH(rint, rintf(x))
__MATH(tanh, tanhf(x)) __MATH(tanh_approx, tanhf(x))

__HEDDLE_SHUFFLES(__H) __HEDDLE_SHUFFLES(__H2)
#endif

#undef __BITS
#undef __VALUE
#undef __PAIR
#undef __FROM_PAIR
#undef __FROM
#undef __TO
#undef __BOTH_WAYS
#undef __MODE
#undef __EACH1
#undef __EACH2
#undef __EACH3
#undef __UNFUSED
#undef __ARITHMETIC
#undef __COMPARISON
#undef __EXTREME
#undef __OPERATOR
#undef __RELATION
#undef __OPERATORS
#undef __MATH
#undef __H
#undef __H2
#undef __H_RAW
#undef __H2_RAW
#undef __H2_MEMBERS
#undef __F
#undef __NAME
#undef __SPLAT
#undef __NO_OPERATORS
