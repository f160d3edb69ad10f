__constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

__kernel void image_blur_float(__read_only image2d_t in, __write_only image2d_t out, __constant float *weights)
{
    int x = get_global_id(0), y = get_global_id(1);
    float4 sum = 0.0f;
    for (int row = 0; row < 5; row++)
        for (int column = 0; column < 5; column++)
            sum += weights[5 * row + column] * read_imagef(in, edge, (int2)(x + column - 2, y + row - 2));
    write_imagef(out, (int2)(x, y), sum);
}
