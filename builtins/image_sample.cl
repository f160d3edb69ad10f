// Addressing and filtering within one level.
#include "image_format.h"

#define FLOOR __builtin_elementwise_floor
#define NEAREST __builtin_elementwise_roundeven

HELPER float4 to_floats(int4 v) { return __builtin_convertvector(v, float4); }
HELPER int4 to_ints(float4 v) { return __builtin_convertvector(v, int4); }

HELPER float4 scaled_to_pixels(ulong sampler, float4 point, float4 size) {
    if (addressing_of(sampler) == CLK_ADDRESS_REPEAT) point -= FLOOR(point);
    if (addressing_of(sampler) == CLK_ADDRESS_MIRRORED_REPEAT) point = ABS(point - 2 * NEAREST(0.5f * point));
    return sampler & CLK_NORMALIZED_COORDS_TRUE ? point * size : point;
}

// Converts a point to pixels, less an offset. All that lies further out than one pixel is alike.
HELPER float4 in_pixels(ulong sampler, float4 point, float4 size, float offset) {
    point = scaled_to_pixels(sampler, point, size) - offset;
    point = point > -1.0f ? point : -1.0f;
    return point < size ? point : size;
}

HELPER bool has_border(ulong sampler) { return addressing_of(sampler) == CLK_ADDRESS_CLAMP; }

// Brings a place that may be just outside the image back in, unless the sampler has a border.
HELPER int4 settle(ulong sampler, int4 place, int4 size) {
    if (has_border(sampler)) return place;
    if (addressing_of(sampler) != CLK_ADDRESS_REPEAT) return clamp_place(place, size);
    return place < 0 ? size - 1 : place >= size ? 0 : place;
}

// Replaces the coordinates that the sampler does not apply to.
HELPER int4 complete(int4 place, float4 point, int4 size, int dimensions, bool layered) {
    int layer = layered ? (int)NEAREST(WITHIN(point.z, 0.0f, (float)(size.z - 1))) : 0;
    return (int4)(place.x, dimensions > 1 ? place.y : 0, dimensions > 2 ? place.z : layer, 0);
}

uint4 __heddle_image_nearest(ulong image, ulong sampler, int level, float4 point, int dimensions, bool layered) {
    int4 size = size_of(image, level);
    int4 place = settle(sampler, to_ints(FLOOR(in_pixels(sampler, point, to_floats(size), 0))), size);
    return __heddle_image_load(image, level, complete(place, point, size, dimensions, layered), !has_border(sampler));
}

HELPER float4 blend(float4 low, float4 high, float weight) {
#pragma OPENCL FP_CONTRACT ON
    return (1 - weight) * low + weight * high;
}

// The corners of the cell around a point, and how far into the cell the point lies.
struct cell {
    int4 low, high;
    float4 weight;
};

HELPER float4 corner(ulong image, ulong sampler, int level, int4 place) {
    return __heddle_image_float_channels(image, __heddle_image_load(image, level, place, !has_border(sampler)));
}

// Both corners lie in one pair of neighbours, which takes a vector half as many loads, and no mask.
HELPER float4 row_from_pair(ulong image, ulong sampler, int level, struct cell c, int y, int z) {
    int4 size = size_of(image, level), first = (int4)(c.low.x, y, z, 0);
    if (has_border(sampler)) first = clamp_place(first, size);
    first.x = __builtin_elementwise_min(first.x, size.x - 2);
    uint2 pair = __heddle_image_load_pair(image, level, first);
    int2 x = (int2)(c.low.x, c.high.x);
    uint2 words = x > first.x ? pair.yy : pair.xx;
    if (has_border(sampler)) words &= AS(uint2, (AS(uint2, x) < (uint)size.x) & -((first.y == y) & (first.z == z)));
    return blend(__heddle_image_float_channels(image, (uint4)(words.x, 0, 0, 0)),
                 __heddle_image_float_channels(image, (uint4)(words.y, 0, 0, 0)), c.weight.x);
}

HELPER float4 row(ulong image, ulong sampler, int level, struct cell c, int y, int z) {
    if (pixel_bytes(image) <= 4 && !is_narrow(image) && addressing_of(sampler) != CLK_ADDRESS_REPEAT)
        return row_from_pair(image, sampler, level, c, y, z);
    return blend(corner(image, sampler, level, (int4)(c.low.x, y, z, 0)),
                 corner(image, sampler, level, (int4)(c.high.x, y, z, 0)), c.weight.x);
}

HELPER float4 slice(ulong image, ulong sampler, int level, struct cell c, int z, int dimensions) {
    float4 first = row(image, sampler, level, c, c.low.y, z);
    return dimensions > 1 ? blend(first, row(image, sampler, level, c, c.high.y, z), c.weight.y) : first;
}

float4 __heddle_image_filter(ulong image, ulong sampler, int level, float4 point, int dimensions, bool layered) {
    if (!(sampler & CLK_FILTER_LINEAR))
        return __heddle_image_float_channels(image, __heddle_image_nearest(image, sampler, level, point, dimensions, layered));
    int4 size = size_of(image, level);
    float4 at = in_pixels(sampler, point, to_floats(size), 0.5f);
    int4 low = to_ints(FLOOR(at));
    struct cell c = {complete(settle(sampler, low, size), point, size, dimensions, layered), settle(sampler, low + 1, size), at - FLOOR(at)};
    float4 first = slice(image, sampler, level, c, c.low.z, dimensions);
    return dimensions > 2 ? blend(first, slice(image, sampler, level, c, c.high.z, dimensions), c.weight.z) : first;
}
