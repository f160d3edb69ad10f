// Video with a full plane of brightness and a quarter-size plane of colour, to RGBA.
__kernel void image_nv12(__read_only image2d_t luma, __read_only image2d_t chroma, __write_only image2d_t out)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    int y = 298 * ((int)read_imageui(luma, at).x - 16) + 128;
    int2 uv = convert_int2(read_imageui(chroma, at >> 1).xy) - 128;
    int4 rgba = (int4)(y + 409 * uv.y, y - 100 * uv.x - 208 * uv.y, y + 516 * uv.x, 255 << 8) >> 8;
    write_imageui(out, at, convert_uint4(clamp(rgba, 0, 255)));
}
