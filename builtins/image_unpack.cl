// From the bits of a pixel to its colour.
#include "image_format.h"

#pragma OPENCL FP_CONTRACT ON

HELPER uint4 split(struct fields f, uint4 words) {
    return (f.words == 4 ? words : f.words == 2 ? words.xxyy : words.xxxx) >> f.shift & f.mask;
}

HELPER int4 extend_sign(ulong image, uint4 channels) {
    uint spare = 32 - channel_bits(image);
    return AS(int4, channels << spare) >> spare;
}

// x^2.4 is x^2 times a polynomial in sqrt(x) - 1, to 2e-6 of its value. It takes no gather.
HELPER float3 from_srgb(float3 c) {
    float3 x = 1 + (c - 1) * (1 / 1.055f), s = SQRT(x) - 1;
    float3 p = 0.183541115f + s * (0.219869922f + s * 0.132825752f);
    p = 0.800043957f + s * (-0.0787002659f + s * (0.0454954892f + s * (0.0491332995f + s * p)));
    return c <= 0.04045f ? c * (1 / 12.92f) : x * x * (1 + s * p);
}

float4 __heddle_image_float_channels(ulong image, uint4 words) {
    if (type_of(image) == CLK_FLOAT) return AS(float4, words);
    struct fields f = fields_of(image);
    uint4 channels = split(f, words);
    if (type_of(image) == CLK_HALF_FLOAT)
        return __builtin_convertvector(AS(half4, __builtin_convertvector(channels, ushort4)), float4);
    int4 whole = AS(int4, channels);
    if (is_snorm(image)) whole = __builtin_elementwise_max(extend_sign(image, channels), -AS(int4, f.mask >> 1));
    float4 scale = full_scale(image, f);
    float4 value = __builtin_convertvector(whole, float4) * (scale > 0 ? 1 / scale : 0);
    if (is_srgb(image)) value.xyz = from_srgb(value.xyz);
    return value;
}

// Channels that a pixel lacks are 0.
HELPER uint4 arrange(ulong image, uint4 c, uint one) {
    switch (order_of(image)) {
    case CLK_RGBA: case CLK_sRGBA: return c;
    case CLK_BGRA: case CLK_sBGRA: return c.zyxw;
    case CLK_ARGB: return c.yzwx;
    case CLK_ABGR: return c.wzyx;
    case CLK_A: return (uint4)(0, 0, 0, c.x);
    case CLK_RA: return (uint4)(c.x, 0, 0, c.y);
    case CLK_INTENSITY: return c.xxxx;
    case CLK_LUMINANCE: return (uint4)(c.xxx, one);
    case CLK_RGB: return (uint4)(c.xyz, one);
    case CLK_RG: return (uint4)(c.xy, 0, one);
    default: return (uint4)(c.x, 0, 0, one);
    }
}

float4 __heddle_image_float_color(ulong image, float4 channels) {
    return AS(float4, arrange(image, AS(uint4, channels), AS(uint, 1.0f)));
}

uint4 __heddle_image_integer_color(ulong image, uint4 words, bool is_signed) {
    uint4 channels = split(plain_fields(image), words);
    return arrange(image, is_signed ? AS(uint4, extend_sign(image, channels)) : channels, 1);
}
