__kernel void image_gradient(__read_only image2d_t in, __write_only image2d_t out)
{
    const sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= get_image_width(out) || y >= get_image_height(out))
        return;
    float dx = read_imagef(in, edge, (int2)(x + 1, y)).x - read_imagef(in, edge, (int2)(x - 1, y)).x;
    float dy = read_imagef(in, edge, (int2)(x, y + 1)).x - read_imagef(in, edge, (int2)(x, y - 1)).x;
    write_imagef(out, (int2)(x, y), (float4)(sqrt(dx * dx + dy * dy), 0.0f, 0.0f, 1.0f));
}
