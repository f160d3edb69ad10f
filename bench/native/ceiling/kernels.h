// The table of kernels, by the names of their workloads.
#include "dense.h"
#include "stencil.h"
#include "transcendental.h"
#include "divergent.h"
#include "barrier.h"
#include "integer.h"

static const struct kernel table[] = {
    {"sgemm_naive", sgemm},
    {"sgemm_tiled", sgemm},
    {"sgemm_blocked", sgemm},
    {"gemv_rows", gemv_rows},
    {"kmeans", kmeans},
    {"nbody", nbody},
    {"jacobi2d", jacobi2d},
    {"convolve2d", convolve2d},
    {"sobel", sobel},
    {"median3x3", median3x3},
    {"black_scholes", black_scholes},
    {"gelu", gelu},
    {"mandelbrot", mandelbrot},
    {"binary_search", binary_search},
    {"spmv_csr", spmv_csr},
    {"reduce_sum", reduce_sum},
    {"scan_hillis", scan_hillis},
    {"scan_blelloch", scan_blelloch},
    {"bitonic_sort", bitonic_sort},
    {"softmax", softmax},
    {"histogram_local", histogram_local},
    {"philox", philox},
    {"sha256", sha256},
};

const struct kernel *const EXPORT(kernels) = table;
const size_t EXPORT(count) = sizeof table / sizeof *table;
