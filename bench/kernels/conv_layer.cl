// A 3 x 3 convolution layer with bias and ReLU, on padded input.
__kernel void conv_layer(__global const float *in, __global const float *weights,
                         __global const float *bias, __global float *out, int size, int channels)
{
    const int x = get_global_id(0), y = get_global_id(1), filter = get_global_id(2);
    const int padded = size + 2;
    float sum = bias[filter];
    for (int c = 0; c < channels; c++)
        for (int ky = 0; ky < 3; ky++)
            for (int kx = 0; kx < 3; kx++)
                sum += in[(c * padded + y + ky) * padded + x + kx] *
                       weights[((filter * channels + c) * 3 + ky) * 3 + kx];
    out[(filter * size + y) * size + x] = fmax(sum, 0.0f);
}
