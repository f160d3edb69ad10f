// What the checks of memory and of images share.
#pragma once

#include "enqueue_tree.h"

enum { OUT_OF_BOUNDS = 1, DENIED_WRITE, UNINITIALISED, RACE_WITH_WRITE, RACE_WITH_READ, DIVERGENT_BARRIER, OUTSIDE_IMAGE };

// What an access does. One that MERGES reads only to copy, or to write back a part.
enum { READS = 1, WRITES = 2, ATOMIC = 4, MERGES = 8, HAS_VALUE = 16 };

#define SEVERAL UINT_MAX
#define CHECK (&TREE->check)

// A cell remembers the last write to a granule of memory, and the reads that a write could race with.
struct cell {
    ulong write, read;
};

struct item {
    ulong global_stamp, local_stamp, image_stamp;
    ulong barriers;
    ulong granule;
};

// A stamp says who made an access, and after how many barriers that fence its memory. It is never 0.
#define STAMP_ATOMIC 1ul
#define STAMP_ITEM (0x1ffful << 1)
#define STAMP_EPOCH (0x3ffffful << 14)
#define STAMP_GROUP (0x7fffffful << 36)
#define STAMP_SET (1ul << 63)
#define FIELD(stamp, mask) (((stamp) & (mask)) / ((mask) & -(mask)))

HELPER uint stamp_part(ulong stamp, ulong mask) { return (stamp & mask) == mask ? SEVERAL : FIELD(stamp, mask); }

HELPER ulong pair(uint low, uint high) { return (ulong)high << 32 | low; }

HELPER void expect(bool condition, uint site, constant char *place, struct report or_else) {
    __heddle_expect(condition, (ulong)&CHECK->reports[site % REPORTS], pair(or_else.mistake, or_else.writes), (ulong)place,
                    or_else.object, or_else.offset, or_else.bytes, or_else.size, __heddle_global_id_x(), __heddle_global_id_y(),
                    __heddle_global_id_z(), pair(or_else.other_group, or_else.other_item));
}

HELPER bool races(ulong earlier, ulong now) {
    ulong differs = earlier ^ now;
    bool unordered = (differs & STAMP_GROUP) != 0 || ((differs & STAMP_EPOCH) == 0 && (differs & STAMP_ITEM) != 0);
    return earlier != 0 && unordered && (earlier & now & STAMP_ATOMIC) == 0;
}

HELPER ulong with_reader(ulong readers, ulong now) {
    ulong differs = readers ^ now, merged = readers & (now | ~STAMP_ATOMIC);
    if (readers != 0 && (differs & STAMP_GROUP) != 0)
        return merged | STAMP_GROUP | STAMP_ITEM;
    if (readers == 0 || (differs & STAMP_EPOCH) != 0)
        return now;
    return differs & STAMP_ITEM ? merged | STAMP_ITEM : merged;
}
