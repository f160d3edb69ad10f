__constant sampler_t bilinear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;

__kernel void image_rotate(__read_only image2d_t in, __write_only image2d_t out, float cosine, float sine)
{
    int x = get_global_id(0), y = get_global_id(1);
    float2 centre = 0.5f * convert_float2(get_image_dim(in));
    float2 p = (float2)(x, y) + 0.5f - centre;
    float2 source = (float2)(p.x * cosine - p.y * sine, p.x * sine + p.y * cosine) + centre;
    write_imagef(out, (int2)(x, y), read_imagef(in, bilinear, source));
}
