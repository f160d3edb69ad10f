// From a colour to the bits of its pixel.
#include "image_format.h"

// Channels that a pixel lacks end up beyond its bytes.
HELPER uint4 channels_of(ulong image, uint4 color) {
    switch (order_of(image)) {
    case CLK_BGRA: case CLK_sBGRA: return color.zyxw;
    case CLK_ARGB: return color.wxyz;
    case CLK_ABGR: case CLK_A: return color.wzyx;
    case CLK_RA: return color.xwzy;
    default: return color;
    }
}

HELPER uint4 join(struct fields f, uint4 channels) {
    uint4 c = (channels & f.mask) << f.shift;
    return f.words == 4 ? c : f.words == 2 ? (uint4)(c.even | c.odd, 0, 0) : (uint4)(c.x | c.y | c.z | c.w, 0, 0, 0);
}

// The curve is a polynomial in the fourth root, to 0.005 of a step.
HELPER float3 to_srgb(float3 c) {
#pragma OPENCL FP_CONTRACT ON
    float3 r = SQRT(SQRT(c));
    float3 p = -0.558998895f + r * (0.275304797f + r * -0.0639657355f);
    return c < 0.0031308f ? 12.92f * c : -0.0616977670f + r * (0.165325306f + r * (1.24402131f + r * p));
}

uint4 __heddle_image_pack_floats(ulong image, float4 color) {
    float4 c = AS(float4, channels_of(image, AS(uint4, color)));
    if (type_of(image) == CLK_FLOAT) return AS(uint4, c);
    struct fields f = fields_of(image);
    if (type_of(image) == CLK_HALF_FLOAT)
        return join(f, __builtin_convertvector(AS(ushort4, __builtin_convertvector(c, half4)), uint4));
    float4 scale = full_scale(image, f), low = 0;
    if (is_snorm(image)) {
        c = c == c ? c : 0;
        low = -scale - 1;
    } else if (is_srgb(image)) {
        c.xyz = to_srgb(WITHIN(c.xyz, 0.0f, 1.0f));
    }
    // Adding this leaves the nearest integer in the low bits.
    const float rounder = 0x1.8p23f;
#ifdef SATURATE
    if (!is_snorm(image)) return join(f, AS(uint4, SATURATE(c) * scale + rounder));
#endif
    c *= scale;
    c = c > low ? c : low;
    return join(f, AS(uint4, (c < scale ? c : scale) + rounder));
}

uint4 __heddle_image_pack_integers(ulong image, uint4 color, bool is_signed) {
    struct fields f = plain_fields(image);
    uint4 c = channels_of(image, color);
    if (!is_signed) return join(f, __builtin_elementwise_min(c, f.mask));
    int4 high = AS(int4, f.mask >> 1);
    return join(f, AS(uint4, __builtin_elementwise_min(__builtin_elementwise_max(AS(int4, c), ~high), high)));
}
