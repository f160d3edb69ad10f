// Filtering on the texture units, for the images that internal/device/gpu has given a texture.
// The slices of an image lie one below the other in it.
#define __heddle_image_filter filter_in_software
#include "image_sample.cl"
#undef __heddle_image_filter

// The point counts pixels, and all outside the texture is zero.
float4 CONST __heddle_texture(ulong texture, float x, float y);

HELPER bool is_textured(ulong image) { return image >> 63; }
HELPER ulong texture_of(ulong image) { return *(constant ulong *)level_of(image, 1); }

// A texture unit delivers only four pixels a cycle, so it takes a single one only where that saves
// both converting the coordinates and decoding four channels. At a pixel's centre the filter changes nothing.
float4 __heddle_image_filter(ulong image, ulong sampler, int level, float4 point, int dimensions, bool layered) {
    bool linear = sampler & CLK_FILTER_LINEAR, flat = dimensions == 2 && !layered;
    bool gains = linear || (flat && type_of(image) == CLK_UNORM_INT8 && pixel_bytes(image) == 4);
    if (!gains || dimensions == 1 || !is_textured(image) || addressing_of(sampler) == CLK_ADDRESS_REPEAT || (has_border(sampler) && !flat))
        return filter_in_software(image, sampler, level, point, dimensions, layered);
    int4 size = size_of(image, 0);
    float4 extent = to_floats(size), at = scaled_to_pixels(sampler, point, extent);
    if (!linear) at = FLOOR(at) + 0.5f;
    if (!has_border(sampler))
        at = __builtin_elementwise_minnum(__builtin_elementwise_maxnum(at, (float4)0.5f), extent - 0.5f);
    else
        at = __builtin_elementwise_maxnum(at, (float4)-1); // so that a NaN gives the border colour
    ulong texture = texture_of(image);
    float slice = dimensions == 3 ? FLOOR(at.z - 0.5f) : complete(0, point, size, dimensions, layered).z;
    float y = flat ? at.y : __builtin_elementwise_fma(slice, extent.y, at.y);
    float4 first = __heddle_texture(texture, at.x, y);
    return dimensions == 3 ? blend(first, __heddle_texture(texture, at.x, y + extent.y), at.z - 0.5f - slice) : first;
}
