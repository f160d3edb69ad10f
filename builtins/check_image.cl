// What internal/compiler/check makes a kernel call around an access to an image.
#include "check.h"
#include "image_format.h"

enum { SAMPLED = 32, FLOATING = 64, LAYERED = 128 };

// The name is the index of an argument, or the address of a text. The coordinates are the call's own,
// as bits. The level of a read is -1 if its sampler chooses one.
#define ACCESS                                                                                                          \
    const private struct item *self, ulong name, uint site, constant char *line, ulong image, ulong sampler, int4 at,   \
        int level, int dimensions, uint how

HELPER float4 point_of(ulong image, ulong sampler, int4 at) {
    return AS(float4, at) * (sampler & CLK_NORMALIZED_COORDS_TRUE ? __builtin_convertvector(size_of(image, 0), float4) : 1);
}

HELPER int pixel_of(float x) { return (int)__builtin_elementwise_floor(WITHIN(x, -0x1p30f, 0x1p30f)); }

// Returns the pixel's column, row, and slice or layer. A sampler keeps the layer inside, which then counts as 0.
HELPER int4 place_of(ulong image, ulong sampler, int4 at, int dimensions, uint how) {
    int layer = (how & (LAYERED | SAMPLED)) != LAYERED ? 0 : dimensions == 1 ? at.y : at.z;
    if (how & FLOATING) {
        float4 point = point_of(image, sampler, at);
        at = (int4)(pixel_of(point.x), pixel_of(point.y), pixel_of(point.z), 0);
    }
    return (int4)(at.x, dimensions > 1 ? at.y : 0, dimensions > 2 ? at.z : layer, 0);
}

HELPER bool has_level(ulong image, int level, uint how) { return (how & READS) || (uint)level <= (uint)last_level(image); }

HELPER bool is_inside(ulong image, int4 place, int level, uint how) {
    bool exists = has_level(image, level, how);
    int4 size = size_of(image, exists && level > 0 ? level : 0);
    return exists & ((uint)place.x < (uint)size.x) & ((uint)place.y < (uint)size.y) & ((uint)place.z < (uint)size.z);
}

HELPER struct report about_pixel(uint mistake, ulong name, int4 place, int level, uint how) {
    return (struct report){
        .mistake = mistake, .writes = how & WRITES, .object = name,
        .offset = pair(place.x, place.y), .bytes = pair(place.z, how & WRITES ? level : 0),
    };
}

void __check_pixel_inside(ACCESS) {
    (void)self;
    if (how & SAMPLED && addressing_of(sampler) != CLK_ADDRESS_NONE)
        return;
    int4 place = place_of(image, sampler, at, dimensions, how);
    if (how & FLOATING && sampler & CLK_FILTER_LINEAR) { // A point on the far edge still blends the last pixel.
        int4 size = size_of(image, 0);
        place += (point_of(image, sampler, at) == __builtin_convertvector(size, float4)) & (place == size);
    }
    expect(is_inside(image, place, level, how), site, line, about_pixel(OUTSIDE_IMAGE, name, place, level, how));
}

uint4 __check_pixel_contents(ACCESS) {
    (void)self, (void)name, (void)site, (void)line;
    if (!(how & WRITES) || !has_level(image, level, how))
        return 0;
    return __heddle_image_load(image, level, place_of(image, sampler, at, dimensions, how), false);
}

// It follows the access, and has a cell for each pixel. A sampled read counts only for the pixel that
// holds its point, and only where the sampler cannot have moved that.
void __check_pixel_history(ACCESS, uint4 before) {
    int4 place = place_of(image, sampler, at, dimensions, how);
    bool is_certain = level >= 0 && (how & (SAMPLED | LAYERED)) != (SAMPLED | LAYERED);
    if (name >= CHECK->arguments || CHECK->objects[name].cells == 0 || !is_certain || !is_inside(image, place, level, how))
        return;
    constant struct image_level *l = level_of(image, level);
    ulong row = l->pixels - level_of(image, 0)->pixels + place.y * l->row_pitch + place.z * l->slice_pitch;
    volatile global struct cell *cell = (global struct cell *)CHECK->objects[name].cells + row / pixel_bytes(image) + place.x;
    ulong now = self->image_stamp | (how & ATOMIC ? STAMP_ATOMIC : 0), write = cell->write, read = cell->read;
    // Work-items that all write one colour do no harm.
    bool harmless = how & WRITES && __builtin_reduce_or(before ^ __heddle_image_load(image, level, place, true)) == 0;
    bool with_read = how & WRITES && races(read, now);
    if (how & WRITES)
        cell->write = now;
    else if (with_reader(read, now) != read)
        cell->read = with_reader(read, now);
    if (RARELY(with_read || (races(write, now) && !harmless))) {
        struct report found = about_pixel(with_read ? RACE_WITH_READ : RACE_WITH_WRITE, name, place, level, how);
        found.other_group = stamp_part(with_read ? read : write, STAMP_GROUP);
        found.other_item = stamp_part(with_read ? read : write, STAMP_ITEM);
        expect(false, site, line, found);
    }
}
