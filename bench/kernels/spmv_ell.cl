// ELLPACK storage, by column, with -1 for padding.
__kernel void spmv_ell(__global const int *columns, __global const float *values,
                       __global const float *x, __global float *y, uint rows, uint width)
{
    size_t row = get_global_id(0);
    float sum = 0.0f;
    for (uint k = 0; k < width; k++) {
        int column = columns[k * rows + row];
        if (column >= 0)
            sum += values[k * rows + row] * x[column];
    }
    y[row] = sum;
}
