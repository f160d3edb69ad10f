// Sampling on the texture units, for the images that internal/device/cuda has given textures.
#define __heddle_image_filter filter_in_software
#include "image_sample.cl"
#undef __heddle_image_filter

// The point counts pixels, and all outside the texture is zero.
float4 CONST __heddle_texture(ulong texture, float x, float y);

float4 __heddle_image_filter(ulong image, ulong sampler, int level, float4 point, int dimensions, bool layered) {
    bool textured = image >> 63, linear = sampler & CLK_FILTER_LINEAR;
    if (dimensions != 2 || layered || !textured || (linear && addressing_of(sampler) == CLK_ADDRESS_REPEAT))
        return filter_in_software(image, sampler, level, point, dimensions, layered);
    int4 size = size_of(image, 0);
    float4 at = in_pixels(sampler, point, to_floats(size), linear ? 0.5f : 0);
    if (!linear)
        at = to_floats(settle(sampler, to_ints(FLOOR(at)), size));
    else if (!has_border(sampler))
        at = __builtin_elementwise_minnum(__builtin_elementwise_maxnum(at, (float4)0), to_floats(size - 1));
    constant ulong *textures = (constant ulong *)level_of(image, 1);
    return __heddle_texture(textures[linear], at.x + 0.5f, at.y + 0.5f);
}
