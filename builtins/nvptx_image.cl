// Sampling on the texture units, for the images that internal/device/cuda has given textures.
// The slices of an image lie one below the other in its textures.
#define __heddle_image_filter filter_in_software
#include "image_sample.cl"
#undef __heddle_image_filter

// The point counts pixels, and all outside the texture is zero.
float4 CONST __heddle_texture(ulong texture, float x, float y);
float4 CONST __heddle_texel(ulong texture, int x, int y);

HELPER bool is_textured(ulong image) { return image >> 63; }
HELPER ulong texture_of(ulong image, bool linear) { return ((constant ulong *)level_of(image, 1))[linear]; }

// A plain load is quicker where there is nothing to decode.
float4 __heddle_image_fetch(ulong image, int4 place, bool inside) {
    if (!is_textured(image) || type_of(image) == CLK_FLOAT)
        return __heddle_image_float_channels(image, __heddle_image_load(image, 0, place, inside));
    int4 size = size_of(image, 0);
    inside |= ((uint)place.y < (uint)size.y) & ((uint)place.z < (uint)size.z);
    return __heddle_texel(texture_of(image, false), place.x, inside ? place.z * size.y + place.y : -1);
}

float4 __heddle_image_filter(ulong image, ulong sampler, int level, float4 point, int dimensions, bool layered) {
    bool linear = sampler & CLK_FILTER_LINEAR, flat = dimensions == 2 && !layered;
    if (dimensions == 1 || !is_textured(image) || (linear && (addressing_of(sampler) == CLK_ADDRESS_REPEAT || (has_border(sampler) && !flat))))
        return filter_in_software(image, sampler, level, point, dimensions, layered);
    int4 size = size_of(image, 0);
    float4 at = in_pixels(sampler, point, to_floats(size), linear ? 0.5f : 0);
    if (!linear) {
        int4 place = settle(sampler, to_ints(FLOOR(at)), size);
        return __heddle_image_fetch(image, complete(place, point, size, dimensions, layered), !has_border(sampler));
    }
    if (!has_border(sampler))
        at = __builtin_elementwise_minnum(__builtin_elementwise_maxnum(at, (float4)0), to_floats(size - 1));
    ulong texture = texture_of(image, true);
    float slice = dimensions == 3 ? FLOOR(at.z) : complete(0, point, size, dimensions, layered).z;
    float x = at.x + 0.5f, y = flat ? at.y + 0.5f : __builtin_elementwise_fma(slice, (float)size.y, at.y + 0.5f);
    float4 first = __heddle_texture(texture, x, y);
    return dimensions == 3 ? blend(first, __heddle_texture(texture, x, y + size.y), at.z - slice) : first;
}
