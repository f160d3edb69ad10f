// Calls into the CUDA driver. A goroutine may change threads between two calls
// and the application may have a CUDA context of its own, so each call makes
// its context current and then restores the thread's previous one.
#pragma once

#include <stdint.h>

// The driver functions that calls.c uses itself.
struct heddle_cu_functions {
    uintptr_t push, pop, launch, query;
};
extern struct heddle_cu_functions heddle_cu;

// Every argument of the functions that we use is an integer or a pointer, and
// the System V convention lets a caller pass more of those than are read.
struct heddle_cu_args {
    uintptr_t word[8];
};

// A context of 0 leaves the thread's current context alone.
int heddle_cu_call(uintptr_t context, uintptr_t function, struct heddle_cu_args args);

struct heddle_cu_grid {
    uintptr_t function;
    uint32_t groups[3], size[3];
    uint32_t shared_bytes;
    uint32_t flag; // a CUlaunchAttributeID to set to 1, or 0
};

// Launches a kernel whose first parameter is at header and whose other
// parameters are at the given offsets in block.
int heddle_cu_launch(uintptr_t context, uintptr_t stream, const struct heddle_cu_grid *grid, void *header,
                     void *block, const uint32_t *offsets, uint32_t count);

// Calls a function whose argument number `last` describes that launch as a graph's node.
int heddle_cu_call_with_node(uintptr_t context, uintptr_t function, struct heddle_cu_args args, uint32_t last,
                             const struct heddle_cu_grid *grid, void *header, void *block, const uint32_t *offsets,
                             uint32_t count);

// Queries an event until it is no longer pending or the time is up.
int heddle_cu_poll(uintptr_t context, uintptr_t event, int64_t nanoseconds);

// These bracket calls that the application knows nothing of, so that exit does
// not take the driver apart under them. The first returns 0 once exit has begun.
// Exit handlers run latest first: guard_anew puts ours before any added since.
int heddle_cu_begin_background(int guard_anew);
void heddle_cu_end_background(void);
