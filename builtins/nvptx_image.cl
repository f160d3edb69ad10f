// Filtering on the texture units, for the images that internal/device/gpu has given a texture.
// The slices of an image lie one below the other in it.
#define __heddle_image_filter filter_in_software
#include "image_sample.cl"
#undef __heddle_image_filter

// The point counts pixels, and all outside the texture is zero.
float4 CONST __heddle_texture(ulong texture, float x, float y);

HELPER bool is_textured(ulong image) { return image >> 63; }
HELPER ulong texture_of(ulong image) { return *(constant ulong *)level_of(image, 1); }

// A single pixel is left to a plain load: a multiprocessor's texture units deliver only four a cycle.
float4 __heddle_image_filter(ulong image, ulong sampler, int level, float4 point, int dimensions, bool layered) {
    bool linear = sampler & CLK_FILTER_LINEAR, flat = dimensions == 2 && !layered;
    if (!linear || dimensions == 1 || !is_textured(image) || addressing_of(sampler) == CLK_ADDRESS_REPEAT || (has_border(sampler) && !flat))
        return filter_in_software(image, sampler, level, point, dimensions, layered);
    int4 size = size_of(image, 0);
    float4 at = in_pixels(sampler, point, to_floats(size), 0.5f);
    if (!has_border(sampler))
        at = __builtin_elementwise_minnum(__builtin_elementwise_maxnum(at, (float4)0), to_floats(size - 1));
    ulong texture = texture_of(image);
    float slice = dimensions == 3 ? FLOOR(at.z) : complete(0, point, size, dimensions, layered).z;
    float x = at.x + 0.5f, y = flat ? at.y + 0.5f : __builtin_elementwise_fma(slice, (float)size.y, at.y + 0.5f);
    float4 first = __heddle_texture(texture, x, y);
    return dimensions == 3 ? blend(first, __heddle_texture(texture, x, y + size.y), at.z - slice) : first;
}
