// The overloads of read_image.
#include "image_types.h"

HELPER float4 color_f(ulong image, float4 channels) { return __heddle_image_float_color(image, channels); }
HELPER float color_depth(ulong, float4 channels) { return channels.x; }
HELPER half4 color_h(ulong image, float4 channels) { return __builtin_convertvector(color_f(image, channels), half4); }
HELPER int4 color_i(ulong image, uint4 words) { return AS(int4, __heddle_image_integer_color(image, words, true)); }
HELPER uint4 color_ui(ulong image, uint4 words) { return __heddle_image_integer_color(image, words, false); }

// Floats are decoded and then filtered. Integers stay words, and are never filtered.
#define LOAD_float(image, ...) __heddle_image_float_channels(image, LOAD_integer(image, __VA_ARGS__))
#define LOAD_integer(image, ...) __heddle_image_load(image, 0, __VA_ARGS__)
#define SAMPLE_float __heddle_image_filter
#define SAMPLE_integer __heddle_image_nearest
#define SAMPLE_LEVELS_float __heddle_image_filter_levels
#define SAMPLE_LEVELS_integer(image, sampler, detail, ...) \
    __heddle_image_nearest(image, sampler, __heddle_image_nearest_level(image, sampler, detail), __VA_ARGS__)

// Integer coordinates allow no sampler but one that clamps to the edge or to the border.
HELPER int4 clamped(ulong image, bool to_edge, int4 place, int dimensions, bool layered) {
    int4 edge = clamp_place(place, size_of(image, 0));
    if (to_edge) place.x = edge.x;
    if (to_edge && dimensions > 1) place.y = edge.y;
    if (layered || (to_edge && dimensions > 2)) place.z = edge.z;
    return place;
}

#define UNSAMPLED(kind, dimensions, layered, n, g, access, T, name, color, class)                        \
    T OVERLOAD name(IMAGE(kind, access) image, int##n at) {                                              \
        return color(image, LOAD_##class(image, spread(at, dimensions), false));                         \
    }

#define SAMPLED(kind, dimensions, layered, n, g, access, T, name, color, class)                          \
    T OVERLOAD name(IMAGE(kind, access) image, enum ocl_sampler sampler, int##n at) {                    \
        bool to_edge = addressing_of(sampler) == CLK_ADDRESS_CLAMP_TO_EDGE;                              \
        int4 place = clamped(image, to_edge, spread(at, dimensions), dimensions, layered);               \
        return color(image, LOAD_##class(image, place, to_edge));                                        \
    }                                                                                                    \
    T OVERLOAD name(IMAGE(kind, access) image, enum ocl_sampler sampler, float##n at) {                  \
        return color(image, SAMPLE_##class(image, sampler, 0, spread(at, dimensions), dimensions, layered)); \
    }

#define MIPMAPPED(kind, dimensions, layered, n, g, access, T, name, color, class)                        \
    T OVERLOAD name(IMAGE(kind, access) image, enum ocl_sampler sampler, float##n at, float detail) {    \
        return color(image, SAMPLE_LEVELS_##class(image, sampler, detail, spread(at, dimensions), dimensions, layered)); \
    }                                                                                                    \
    T OVERLOAD name(IMAGE(kind, access) image, enum ocl_sampler sampler, float##n at, float##g x, float##g y) { \
        return name(image, sampler, at, __heddle_image_detail(image, spread(x, dimensions), spread(y, dimensions))); \
    }

#define READS(each_kind, each_sampled_kind, ...)                                      \
    each_kind(UNSAMPLED, ro, __VA_ARGS__) each_kind(UNSAMPLED, rw, __VA_ARGS__)       \
    each_sampled_kind(SAMPLED, ro, __VA_ARGS__) each_sampled_kind(SAMPLED, rw, __VA_ARGS__) \
    each_sampled_kind(MIPMAPPED, ro, __VA_ARGS__) each_sampled_kind(MIPMAPPED, rw, __VA_ARGS__)

READS(EACH_COLOR_KIND, EACH_SAMPLED_KIND, float4, read_imagef, color_f, float)
READS(EACH_COLOR_KIND, EACH_SAMPLED_KIND, half4, read_imageh, color_h, float)
READS(EACH_COLOR_KIND, EACH_SAMPLED_KIND, int4, read_imagei, color_i, integer)
READS(EACH_COLOR_KIND, EACH_SAMPLED_KIND, uint4, read_imageui, color_ui, integer)
READS(EACH_DEPTH_KIND, EACH_DEPTH_KIND, float, read_imagef, color_depth, float)
