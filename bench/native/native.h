#pragma once

#include <stddef.h>
#include <stdint.h>

void copy_words(uint32_t *to, const uint32_t *from, size_t n);
void fill_words(uint32_t *to, uint32_t value, size_t n);
void saxpy(float a, const float *x, float *y, size_t n);
void triad(double *a, const double *b, const double *c, double scalar, size_t n);

// Both run independent multiply-adds on the widest vectors, and return how many operations that was.
double multiply_add_floats(size_t rounds);
double multiply_add_doubles(size_t rounds);
