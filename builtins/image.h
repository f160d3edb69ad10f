// Images and samplers as internal/image encodes them.
//
// An image is the address of its levels with its format in the top bits. Every
// choice by format or sampler is the same for all work-items, and vanishes in a
// variant that is compiled for known ones.
#pragma once

#include "common.h"

#define CONST __attribute__((const))
#define PURE __attribute__((pure))

struct image_level {
    global uchar *pixels;
    ulong row_pitch, slice_pitch;
    // The layers of both kinds of array count as depth.
    int width, height, depth;
    int levels;
};

#define TAG_SHIFT 48

HELPER constant struct image_level *level_of(ulong image, int level) {
    return (constant struct image_level *)(image & ((1ul << TAG_SHIFT) - 1)) + level;
}

HELPER int4 size_of(ulong image, int level) {
    constant struct image_level *l = level_of(image, level);
    return (int4)(l->width, l->height, l->depth, 1);
}

HELPER int last_level(ulong image) { return __builtin_elementwise_max(level_of(image, 0)->levels, 1) - 1; }
HELPER int order_of(ulong image) { return CLK_R + (image >> TAG_SHIFT & 31); }
HELPER int type_of(ulong image) { return CLK_SNORM_INT8 + (image >> (TAG_SHIFT + 5) & 31); }
HELPER bool is_large(ulong image) { return image >> (TAG_SHIFT + 10) & 1; }
// Whether some level is one pixel wide.
HELPER bool is_narrow(ulong image) { return image >> (TAG_SHIFT + 12) & 1; }

// A place is a pixel's column, row, and slice or layer.
HELPER int4 clamp_place(int4 place, int4 size) {
    return __builtin_elementwise_min(__builtin_elementwise_max(place, (int4)0), size - 1);
}

// A NaN becomes the low bound.
#define WITHIN(x, low, high) ((x) > (low) ? (x) < (high) ? (x) : (high) : (low))

// Words are the bytes of one pixel, padded with zeros. A read outside the image gives zeros,
// which every format turns into its border colour; `inside` promises that it is not outside.
uint4 PURE __heddle_image_load(ulong image, int level, int4 place, bool inside);
// Of pixels that fit one word, one and its right neighbour. Both must be inside.
uint2 PURE __heddle_image_load_pair(ulong image, int level, int4 place);
void __heddle_image_store(ulong image, int level, int4 place, uint4 words);

// Channels are in the order of memory, and a colour is red, green, blue and alpha.
float4 CONST __heddle_image_float_channels(ulong image, uint4 words);
float4 CONST __heddle_image_float_color(ulong image, float4 channels);
uint4 CONST __heddle_image_integer_color(ulong image, uint4 words, bool is_signed);
uint4 CONST __heddle_image_pack_floats(ulong image, float4 color);
uint4 CONST __heddle_image_pack_integers(ulong image, uint4 color, bool is_signed);

// Of a point, the sampler applies to the first `dimensions` values. The third is otherwise a layer.
uint4 PURE __heddle_image_nearest(ulong image, ulong sampler, int level, float4 point, int dimensions, bool layered);
float4 PURE __heddle_image_filter(ulong image, ulong sampler, int level, float4 point, int dimensions, bool layered);
float4 PURE __heddle_image_filter_levels(ulong image, ulong sampler, float detail, float4 point, int dimensions, bool layered);
int PURE __heddle_image_nearest_level(ulong image, ulong sampler, float detail);
float PURE __heddle_image_detail(ulong image, float4 gradient_x, float4 gradient_y);

HELPER uint addressing_of(ulong sampler) { return sampler & 0xE; }
