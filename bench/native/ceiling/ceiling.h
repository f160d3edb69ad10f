#pragma once

#include <stddef.h>
#include <stdint.h>

// A launch as the OpenCL kernel gets it. An argument points to its buffer or to its value.
// Buffers start on a cache line, and a kernel may read CEILING_MARGIN bytes around them.
struct launch {
    void *argument[12];
    size_t global[3], local[3];
};
enum { CEILING_MARGIN = 4096 };

// One of `of` equal parts of a launch's work.
struct part {
    size_t index, of;
};

typedef void kernel_function(const struct launch *, struct part);

struct kernel {
    const char *name;
    kernel_function *function;
};

// The threads that run a kernel. The one that calls team_run is number 0.
struct team;
struct team *team_new(kernel_function *, const struct launch *, unsigned threads);
void team_run(struct team *);
// Polls for passes until team_stop.
void team_help(struct team *, unsigned thread);
void team_stop(struct team *);
