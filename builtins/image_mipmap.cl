// The choice among the levels of a mipmap.
#include "image.h"

#define LINEAR_LEVELS 0x40

// The sampler's bounds are fixed-point numbers, the upper one inverted.
HELPER float bounded(ulong image, ulong sampler, float detail) {
    float low = (ushort)(sampler >> 32) * 0x1p-12f, high = (ushort)~(sampler >> 48) * 0x1p-12f, last = last_level(image);
    detail = WITHIN(detail, low, high);
    return detail < last ? detail : last;
}

int __heddle_image_nearest_level(ulong image, ulong sampler, float detail) {
    return (int)__builtin_elementwise_ceil(bounded(image, sampler, detail) - 0.5f);
}

// A loop, so that a kernel holds the filter's code once.
float4 __heddle_image_filter_levels(ulong image, ulong sampler, float detail, float4 point, int dimensions, bool layered) {
    bool two = sampler & LINEAR_LEVELS;
    int level = two ? (int)bounded(image, sampler, detail) : __heddle_image_nearest_level(image, sampler, detail);
    float weight = bounded(image, sampler, detail) - level;
    float4 channels = 0;
#pragma nounroll
    for (int i = 0; i <= two; i++) {
        float4 next = __heddle_image_filter(image, sampler, __builtin_elementwise_min(level + i, last_level(image)), point, dimensions, layered);
        channels = i ? (1 - weight) * channels + weight * next : next;
    }
    return channels;
}

float __heddle_image_detail(ulong image, float4 gradient_x, float4 gradient_y) {
    float4 size = __builtin_convertvector(size_of(image, 0), float4), x = gradient_x * size, y = gradient_y * size;
    return 0.5f * log2(fmax(dot(x, x), dot(y, y)));
}
