// What internal/compiler/check makes a kernel call.
#include "check.h"

struct object {
    // Pointers to it are derived from one that points before bytes into it.
    ulong before, size, name;
    struct cell *cells;
    uchar *written;
    ulong deny_from, deny_to;
    ulong is_local;
};

HELPER struct report about(const private struct object *object, uint mistake, ulong offset, ulong bytes, uint how) {
    return (struct report){
        .mistake = mistake, .writes = how & WRITES, .object = object->name, .offset = offset, .bytes = bytes, .size = object->size,
    };
}

// The work-items of a sub-group count as one in a kernel that orders them by sub_group_barrier.
void __check_start(private struct item *self, ulong granule, uint by_sub_group) {
    ulong group = (__heddle_group_id_z() * __heddle_num_groups_y() + __heddle_group_id_y()) * __heddle_num_groups_x() +
                  __heddle_group_id_x();
    ulong item = by_sub_group ? this_item() & -MAX_LANES : this_item();
    ulong stamp = STAMP_SET | group % FIELD(STAMP_GROUP, STAMP_GROUP) << 36 | item << 1;
    *self = (struct item){stamp, stamp, stamp, 0, granule};
}

void __check_variable(private struct object *object, ulong size, ulong name, uchar *written) {
    *object = (struct object){.size = size, .name = name, .written = written};
}

void __check_argument(private struct object *object, const private struct item *self, ulong index) {
    global struct checked_argument *a = &CHECK->objects[index];
    struct cell *cells = a->cells ? (global struct cell *)a->cells + a->origin / self->granule : 0;
    *object = (struct object){a->before, a->size, index, cells, (global uchar *)a->written, a->deny_from, a->deny_to, 0};
}

void __check_local_argument(private struct object *object, ulong index) {
    __check_variable(object, CHECK->objects[index].size, index, 0);
}

// Finds the largest object that a pointer of unknown origin is in. One that is in none passes every check.
void __check_find(private struct object *object, const private struct item *self, ulong address) {
    __check_variable(object, ULONG_MAX, 0, 0);
    object->before = address;
    ulong largest = 0;
    for (uint i = 0; i < CHECK->arguments; i++) {
        global struct checked_argument *a = &CHECK->objects[i];
        if (a->address != 0 && address - a->address < a->extent && a->extent > largest) {
            largest = a->extent;
            __check_argument(object, self, i);
            object->before = address - a->address;
        }
    }
}

// Gives local memory its cells and, unless it can be written unseen, its written bytes. A barrier must follow.
void __check_local(private struct object *object, const private struct item *self, local ulong *shadow, uint unseen) {
    ulong cell_words = 2 * ((object->size + self->granule - 1) / self->granule);
    for (ulong i = this_item(); i < cell_words + (object->size + 7) / 8; i += group_size())
        shadow[i] = 0;
    object->cells = (local struct cell *)shadow;
    object->is_local = 1;
    object->written = unseen ? 0 : (uchar *)(shadow + cell_words);
}

local void *__check_local_shadow(ulong index, local char *argument) { return argument + CHECK->objects[index].cells; }

// Says whether the access may be made.
bool __check_bounds(const private struct object *object, ulong distance, ulong bytes, uint how, uint site, constant char *place) {
    ulong offset = object->before + distance;
    bool inside = (offset < __builtin_elementwise_sub_sat(object->size, bytes - 1)) | (bytes == 0);
    if (how & WRITES && RARELY(object->deny_to != 0)) {
        bool allowed = !inside | (offset >= object->deny_to) | (offset + bytes <= object->deny_from);
        expect(allowed, site, place, about(object, DENIED_WRITE, offset, bytes, how));
    }
    expect(inside, site, place, about(object, OUT_OF_BOUNDS, offset, bytes, how));
    return inside;
}

// Work-items that all write one value do no harm.
HELPER bool changes_nothing(const void *target, ulong bytes, uint how, ulong value) {
    ulong old = 0;
    if (how & HAS_VALUE)
        __builtin_memcpy(&old, target, bytes);
    return how & HAS_VALUE && old == value;
}

// Threads may lose each other's updates of a cell, which can hide a race but never invents one.
void __check_history(const private struct object *object, const private struct item *self, uint inside, const void *target,
                     ulong distance, ulong bytes, uint how, ulong value, uint site, constant char *place) {
    if (!inside || bytes == 0)
        return;
    ulong offset = object->before + distance, other = 0;
    uint mistake = 0;
    if (object->written) {
        uchar *written = object->written + offset;
        if ((how & (READS | MERGES)) == READS && (written[0] | written[bytes / 2] | written[bytes - 1]) == 0)
            mistake = UNINITIALISED;
        if (how & WRITES)
            __builtin_memset(written, 1, bytes);
    }
    if (object->cells) {
        ulong now = (object->is_local ? self->local_stamp : self->global_stamp) | (how & ATOMIC ? STAMP_ATOMIC : 0);
        volatile struct cell *cell = object->cells + offset / self->granule;
        _Pragma("nounroll") for (ulong done = 0; done < bytes; done += self->granule, cell++) {
            ulong write = cell->write, read = cell->read;
            if (RARELY(races(write, now)) && !changes_nothing(target, bytes, how, value))
                mistake = RACE_WITH_WRITE, other = write;
            if (how & WRITES) {
                if (RARELY(races(read, now)))
                    mistake = RACE_WITH_READ, other = read;
                cell->write = now;
            } else if (with_reader(read, now) != read) {
                cell->read = with_reader(read, now);
            }
        }
    }
    if (RARELY(mistake != 0)) {
        struct report found = about(object, mistake, offset, bytes, how);
        found.other_group = stamp_part(other, STAMP_GROUP);
        found.other_item = stamp_part(other, STAMP_ITEM);
        expect(false, site, place, found);
    }
}

void __check_unset(ulong name, uint site, constant char *place) {
    expect(name == 0, site, place, (struct report){.mistake = UNINITIALISED, .object = name});
}

// Each work-item signs in before a barrier or its end, and afterwards looks whether the next one
// came to the same place. Two rows of seats keep the signatures of successive barriers apart.
HELPER local ulong *seat(const private struct item *self, local ulong *seats, uint item) {
    return seats + 2 * item + (self->barriers & 1);
}

HELPER ulong signature(const private struct item *self, uint site) { return self->barriers << 32 | site; }

HELPER ulong next_epoch(ulong stamp) { return (stamp & ~STAMP_EPOCH) | ((stamp + (STAMP_EPOCH & -STAMP_EPOCH)) & STAMP_EPOCH); }

void __check_arrive(private struct item *self, local ulong *seats, uint site, cl_mem_fence_flags fences) {
    self->barriers++;
    if (fences & CLK_GLOBAL_MEM_FENCE)
        self->global_stamp = next_epoch(self->global_stamp);
    if (fences & CLK_LOCAL_MEM_FENCE)
        self->local_stamp = next_epoch(self->local_stamp);
    if (fences & CLK_IMAGE_MEM_FENCE)
        self->image_stamp = next_epoch(self->image_stamp);
    *seat(self, seats, this_item()) = signature(self, site);
}

void __check_depart(const private struct item *self, local ulong *seats, uint site, constant char *place) {
    uint next = this_item() + 1 == group_size() ? 0 : this_item() + 1;
    if (RARELY(*seat(self, seats, next) != signature(self, site)))
        expect(false, site, place, (struct report){
            .mistake = DIVERGENT_BARRIER, .other_group = stamp_part(self->local_stamp, STAMP_GROUP), .other_item = next,
        });
}
