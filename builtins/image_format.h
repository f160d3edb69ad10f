// What a format says of its pixels.
#pragma once

#include "image.h"

#define TYPE(name) (1u << (CLK_##name - CLK_SNORM_INT8))
#define ORDER(name) (1u << (CLK_##name - CLK_R))

HELPER bool type_in(ulong image, uint types) { return types >> (type_of(image) - CLK_SNORM_INT8) & 1; }
HELPER bool order_in(ulong image, uint orders) { return orders >> (order_of(image) - CLK_R) & 1; }

HELPER bool is_srgb(ulong image) { return order_in(image, ORDER(sRGBA) | ORDER(sBGRA)); }
HELPER bool is_snorm(ulong image) { return type_in(image, TYPE(SNORM_INT8) | TYPE(SNORM_INT16)); }

// The size of a channel, of a type that is not packed.
HELPER uint channel_bits(ulong image) {
    return type_in(image, TYPE(UNORM_INT8) | TYPE(SNORM_INT8) | TYPE(SIGNED_INT8) | TYPE(UNSIGNED_INT8)) ? 8
           : type_in(image, TYPE(FLOAT) | TYPE(SIGNED_INT32) | TYPE(UNSIGNED_INT32))                     ? 32
                                                                                                         : 16;
}

HELPER uint pixel_bytes(ulong image) {
    if (type_in(image, TYPE(UNORM_SHORT_565) | TYPE(UNORM_SHORT_555))) return 2;
    if (type_in(image, TYPE(UNORM_INT_101010) | TYPE(UNORM_INT_101010_2))) return 4;
    uint single = ORDER(R) | ORDER(A) | ORDER(INTENSITY) | ORDER(LUMINANCE) | ORDER(DEPTH);
    return channel_bits(image) / 8 * (order_in(image, single) ? 1 : order_in(image, ORDER(RG) | ORDER(RA)) ? 2 : 4);
}

// Where each channel lies in its word.
struct fields {
    uint4 shift, mask;
    // The number of words that four channels take.
    uint words;
};

HELPER struct fields plain_fields(ulong image) {
    uint bits = channel_bits(image);
    return (struct fields){(uint4)(0, 1, 2, 3) * bits % 32, ~0u >> (32 - bits), bits / 8};
}

HELPER struct fields fields_of(ulong image) {
    switch (type_of(image)) {
    case CLK_UNORM_SHORT_565: return (struct fields){{11, 5, 0, 0}, {31, 63, 31, 0}, 1};
    case CLK_UNORM_SHORT_555: return (struct fields){{10, 5, 0, 0}, {31, 31, 31, 0}, 1};
    case CLK_UNORM_INT_101010: return (struct fields){{20, 10, 0, 0}, {1023, 1023, 1023, 0}, 1};
    case CLK_UNORM_INT_101010_2: return (struct fields){{22, 12, 2, 0}, {1023, 1023, 1023, 3}, 1};
    }
    return plain_fields(image);
}

// The stored value that stands for 1.0 in a normalised format.
HELPER float4 full_scale(ulong image, struct fields f) {
    return __builtin_convertvector(AS(int4, f.mask >> is_snorm(image)), float4);
}
