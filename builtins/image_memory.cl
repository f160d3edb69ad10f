// Loads and stores of whole pixels.
#include "image_format.h"

// An application's own memory may be aligned to no more than this.
typedef uint2 __attribute__((aligned(4))) any_two_words;
#ifdef PIXELS_ARE_ALIGNED
typedef uint2 two_words;
typedef uint4 four_words;
#else
typedef any_two_words two_words;
typedef uint4 __attribute__((aligned(4))) four_words;
#endif

// Vectors of 32-bit offsets are the cheaper ones to compute and to gather with.
HELPER global uchar *address_of(ulong image, struct image_level l, int4 place) {
    int bytes = pixel_bytes(image);
    if (RARELY(is_large(image))) return l.pixels + ((long)place.x * bytes + place.y * l.row_pitch + place.z * l.slice_pitch);
    int row = place.y * (int)l.row_pitch + place.z * (int)l.slice_pitch;
#ifdef WIDE_ADDRESSES
    return l.pixels + (uint)row + (ulong)(uint)place.x * bytes;
#else
    return l.pixels + (place.x * bytes + row);
#endif
}

HELPER bool contains(struct image_level l, int4 place) {
    return ((uint)place.x < (uint)l.width) & ((uint)place.y < (uint)l.height) & ((uint)place.z < (uint)l.depth);
}

// Field by field, so that the loads are marked invariant and leave a kernel's loops.
HELPER struct image_level read_level(ulong image, int level) {
    constant struct image_level *l = level_of(image, level);
    return (struct image_level){l->pixels, l->row_pitch, l->slice_pitch, l->width, l->height, l->depth, l->levels};
}

// Skipping a load, unlike clamping its place, leaves neighbours' addresses consecutive.
uint4 __heddle_image_load(ulong image, int level, int4 place, bool inside) {
    struct image_level l = read_level(image, level);
    if (!(inside | contains(l, place))) return 0;
    global uchar *pixel = address_of(image, l, place);
    switch (pixel_bytes(image)) {
    case 1: return (uint4)(*pixel, 0, 0, 0);
    case 2: return (uint4)(*(global ushort *)pixel, 0, 0, 0);
    case 4: return (uint4)(*(global uint *)pixel, 0, 0, 0);
    case 8: return (uint4)(*(global two_words *)pixel, 0, 0);
    default: return *(global four_words *)pixel;
    }
}

uint2 __heddle_image_load_pair(ulong image, int level, int4 place) {
    global uchar *pixel = address_of(image, read_level(image, level), place);
    switch (pixel_bytes(image)) {
    case 1: return (uint2)(pixel[0], pixel[1]);
    case 2: return (uint2)(((global ushort *)pixel)[0], ((global ushort *)pixel)[1]);
    default: return *(global any_two_words *)pixel;
    }
}

// A store outside the image is dropped. Programs count on that, since GPUs do it.
void __heddle_image_store(ulong image, int level, int4 place, uint4 words) {
    struct image_level l = read_level(image, level);
    if (!contains(l, place)) return;
    global uchar *pixel = address_of(image, l, place);
    switch (pixel_bytes(image)) {
    case 1: *pixel = words.x; break;
    case 2: *(global ushort *)pixel = words.x; break;
    case 4: *(global uint *)pixel = words.x; break;
    case 8: *(global two_words *)pixel = words.xy; break;
    default: *(global four_words *)pixel = words;
    }
}
