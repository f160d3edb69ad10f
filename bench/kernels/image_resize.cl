__constant sampler_t bilinear = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

__kernel void image_resize(__read_only image2d_t in, __write_only image2d_t out)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1)), size = get_image_dim(out);
    if (at.x >= size.x || at.y >= size.y)
        return;
    write_imagef(out, at, read_imagef(in, bilinear, (convert_float2(at) + 0.5f) / convert_float2(size)));
}
