// The overloads of write_image.
#include "image_types.h"

HELPER uint4 OVERLOAD pack(ulong image, float4 color) { return __heddle_image_pack_floats(image, color); }
HELPER uint4 OVERLOAD pack(ulong image, float depth) { return pack(image, (float4)depth); }
HELPER uint4 OVERLOAD pack(ulong image, half4 color) { return pack(image, __builtin_convertvector(color, float4)); }
HELPER uint4 OVERLOAD pack(ulong image, int4 color) { return __heddle_image_pack_integers(image, AS(uint4, color), true); }
HELPER uint4 OVERLOAD pack(ulong image, uint4 color) { return __heddle_image_pack_integers(image, color, false); }

#define WRITE(kind, dimensions, layered, n, g, access, T, name)                              \
    void OVERLOAD name(IMAGE(kind, access) image, int##n at, T color) {                      \
        __heddle_image_store(image, 0, spread(at, dimensions), pack(image, color));          \
    }

#define WRITE_LEVEL(kind, dimensions, layered, n, g, access, T, name)                        \
    void OVERLOAD name(IMAGE(kind, access) image, int##n at, int level, T color) {           \
        if ((uint)level <= (uint)last_level(image))                                          \
            __heddle_image_store(image, level, spread(at, dimensions), pack(image, color));  \
    }

#define WRITES(each_kind, each_mipmapped_kind, ...)                     \
    each_kind(WRITE, wo, __VA_ARGS__) each_kind(WRITE, rw, __VA_ARGS__) \
    each_mipmapped_kind(WRITE_LEVEL, wo, __VA_ARGS__) each_mipmapped_kind(WRITE_LEVEL, rw, __VA_ARGS__)

WRITES(EACH_COLOR_KIND, EACH_SAMPLED_KIND, float4, write_imagef)
WRITES(EACH_COLOR_KIND, EACH_SAMPLED_KIND, half4, write_imageh)
WRITES(EACH_COLOR_KIND, EACH_SAMPLED_KIND, int4, write_imagei)
WRITES(EACH_COLOR_KIND, EACH_SAMPLED_KIND, uint4, write_imageui)
WRITES(EACH_DEPTH_KIND, EACH_DEPTH_KIND, float, write_imagef)
