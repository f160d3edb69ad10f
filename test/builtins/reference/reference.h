#pragma once

#include <stdbool.h>
#include <stddef.h>

bool measure(const char *name, int fraction_bits, int bias, size_t count, const double *x, const double *y,
             const double *z, const double *n, const double *results, double *errors);
