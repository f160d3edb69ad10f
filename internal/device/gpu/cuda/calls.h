// Calls into the CUDA driver. A goroutine may change threads between two calls, and the application
// may use CUDA itself on any thread, so each call sets up the thread's state and then restores it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The driver functions that calls.c uses itself.
struct heddle_cu_functions {
    uintptr_t context_id, push, pop, exchange_capture_mode, launch, query;
};
extern struct heddle_cu_functions heddle_cu;

// A primary context keeps its handle when the application destroys it and makes it anew, but not its
// id. A handle of 0 leaves the thread's current context alone.
struct heddle_cu_context {
    uintptr_t handle;
    uint64_t id;
};

// Every argument of the functions that we use is an integer or a pointer, and the calling
// convention lets a caller pass more of those than are read.
struct heddle_cu_args {
    uintptr_t word[8];
};

// Fails if the context has been destroyed.
int heddle_cu_check(struct heddle_cu_context context);

int heddle_cu_call(struct heddle_cu_context context, uintptr_t function, struct heddle_cu_args args);

// Calls a function that may need more stack than a fiber or a small thread has. It stays on the
// calling thread, which may hold the dynamic linker's lock. Threads that the driver starts inherit
// the signal mask, so starts_threads blocks the application's signals meanwhile.
int heddle_cu_call_on_large_stack(struct heddle_cu_context context, uintptr_t function, struct heddle_cu_args args,
                                  bool starts_threads);

// Mirrors gpu.Grid and gpu.LaunchMode.
struct heddle_cu_grid {
    uintptr_t function;
    uint32_t blocks[3], block_size[3];
    uint32_t shared_bytes;
    uint32_t mode;
};
enum { HEDDLE_CU_ORDINARY, HEDDLE_CU_COOPERATIVE, HEDDLE_CU_DEPENDENT };

// Launches a kernel whose first parameter is at header, and whose others are at offsets in block.
int heddle_cu_launch(struct heddle_cu_context context, uintptr_t stream, const struct heddle_cu_grid *grid,
                     void *header, void *block, const uint32_t *offsets, uint32_t count);

// Calls a function whose argument number `last` describes that launch as a graph's node.
int heddle_cu_call_with_node(struct heddle_cu_context context, uintptr_t function, struct heddle_cu_args args,
                             uint32_t last, const struct heddle_cu_grid *grid, void *header, void *block,
                             const uint32_t *offsets, uint32_t count);

// Queries an event until it is no longer pending or the time is up.
int heddle_cu_poll(struct heddle_cu_context context, uintptr_t event, int64_t nanoseconds);

// Reads CLOCK_MONOTONIC, in nanoseconds.
int64_t heddle_cu_now(void);

// Tells the processor that the thread is spinning.
void heddle_cu_pause(void);
