__kernel void gemv_rows(__global const float *a, __global const float *x, __global float *y,
                        uint width, uint height)
{
    uint row = get_global_id(0);
    if (row < height) {
        __global const float *line = a + row * width;
        float sum = 0.0f;
        for (uint k = 0; k < width; k++)
            sum += line[k] * x[k];
        y[row] = sum;
    }
}
