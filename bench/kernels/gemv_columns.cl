__kernel void gemv_columns(__global const float *a, __global const float *x, __global float *y,
                           int width, int height)
{
    size_t column = get_global_id(0);
    float sum = 0.0f;
    for (size_t k = 0; k < height; k++)
        sum += a[k * width + column] * x[k];
    y[column] = sum;
}
