#include "native.h"

enum { CHAINS = 12 }; // hides the latency, and fits 16 registers

#define MULTIPLY_ADDS(name, features, element, bytes)                                  \
    __attribute__((target(features))) static double name(size_t rounds)                \
    {                                                                                  \
        typedef element vector __attribute__((vector_size(bytes)));                    \
        vector x[CHAINS] = {0}, half = x[0] + 0.5f;                                    \
        for (size_t round = 0; round < rounds; round++) {                              \
            _Pragma("GCC unroll 16") for (int i = 0; i < CHAINS; i++) {                \
                vector next = x[i] * half + half;                                      \
                __asm__ volatile("" : VECTOR_REGISTER(next)); /* keeps the compiler from merging them */ \
                x[i] = next;                                                           \
            }                                                                          \
        }                                                                              \
        return 2.0 * CHAINS * (bytes / sizeof(element)) * (double)rounds;              \
    }

#ifdef __x86_64__
#define VECTOR_REGISTER "+v"
#define AT_WIDEST(element)                                                    \
    MULTIPLY_ADDS(element##_avx512, "avx512f", element, 64)                   \
    MULTIPLY_ADDS(element##_avx2, "avx2,fma", element, 32)                    \
    MULTIPLY_ADDS(element##_sse, "sse2", element, 16)                         \
    double multiply_add_##element##s(size_t rounds)                           \
    {                                                                         \
        if (__builtin_cpu_supports("avx512f"))                                \
            return element##_avx512(rounds);                                  \
        return (__builtin_cpu_supports("fma") ? element##_avx2 : element##_sse)(rounds); \
    }
#else
#define VECTOR_REGISTER "+w"
#define AT_WIDEST(element)                              \
    MULTIPLY_ADDS(element##_neon, "+simd", element, 16) \
    double multiply_add_##element##s(size_t rounds) { return element##_neon(rounds); }
#endif

AT_WIDEST(float)
AT_WIDEST(double)
