#include "native.h"

#include <string.h>

#ifdef __x86_64__
#define EVERY_WIDTH __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define EVERY_WIDTH
#endif

void copy_words(uint32_t *to, const uint32_t *from, size_t n)
{
    memcpy(to, from, n * sizeof *to);
}

EVERY_WIDTH void fill_words(uint32_t *to, uint32_t value, size_t n)
{
    for (size_t i = 0; i < n; i++)
        to[i] = value;
}

EVERY_WIDTH void saxpy(float a, const float *restrict x, float *restrict y, size_t n)
{
    for (size_t i = 0; i < n; i++)
        y[i] = a * x[i] + y[i];
}

EVERY_WIDTH void triad(double *restrict a, const double *restrict b, const double *restrict c,
                       double scalar, size_t n)
{
    for (size_t i = 0; i < n; i++)
        a[i] = b[i] + scalar * c[i];
}
