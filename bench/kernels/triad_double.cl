#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void triad_double(__global double *restrict a, __global const double *restrict b,
                           __global const double *restrict c, const double scalar)
{
    const size_t i = get_global_id(0);
    a[i] = b[i] + scalar * c[i];
}
