#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// C = alpha A A' + beta C, accumulated in place.
__kernel void syrk_double(__global double *a, __global double *c, double alpha, double beta, int n)
{
    int j = get_global_id(0);
    int i = get_global_id(1);
    if (i < n && j < n) {
        c[i * n + j] *= beta;
        for (int k = 0; k < n; k++)
            c[i * n + j] += alpha * a[i * n + k] * a[j * n + k];
    }
}
