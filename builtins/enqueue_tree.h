// The memory that a launch shares with the runtime. The structs are those of abi's enqueuetree.go and check.go.
#pragma once

#include "group.h"

#define EVENTS (1 << 16)
#define CHECKED_ARGUMENTS 1024
#define REPORTS 1024

struct ocl_clkevent {
    uint references;
    int status;
    global ulong *profile;
    ulong times[2];
};

struct checked_argument {
    ulong address, extent, size, before;
    ulong cells, origin;
    ulong written;
    ulong deny_from, deny_to;
};

struct report {
    uint mistake, writes;
    constant char *place;
    ulong object;
    long offset;
    ulong bytes, size;
    ulong global_id[3];
    uint other_group, other_item;
};

struct check {
    uint arguments;
    struct checked_argument __attribute__((aligned(128))) objects[CHECKED_ARGUMENTS];
    struct report reports[REPORTS];
};

struct enqueue_tree {
    ulong default_queue;
    ulong used, limit;
    ulong local_bytes;
    uint max_group_size, preferred_multiple;
    uint uniform_groups;
    uint signals;
    uint live_events, next_event;
    uint sub_group_size;
    struct check check;
    struct ocl_clkevent events[EVENTS];
    char records[];
};

#define TREE ((global struct enqueue_tree *)__heddle_enqueue_tree())
