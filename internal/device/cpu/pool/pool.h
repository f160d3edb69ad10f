// What Go sees of the worker pool.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct heddle_pool;
struct heddle_lane;

enum heddle_op { HEDDLE_MARKER, HEDDLE_COPY, HEDDLE_FILL, HEDDLE_LAUNCH };

enum {
    // Every fill pattern's size divides this.
    HEDDLE_PATTERN_BYTES = 384,
    // Long rows are shared out in pieces of this size, a multiple of the pattern and the page.
    HEDDLE_PIECE_BYTES = 48 << 10,
    HEDDLE_COUNTERS = 6,
};

struct heddle_fence {
    struct heddle_lane *lane;
    uint64_t ticket;
};

// A copy or a fill. Its units are the pieces of its rows.
struct heddle_transfer {
    uint64_t to, from; // a fill's source is its pattern, repeated to twice HEDDLE_PATTERN_BYTES
    uint64_t to_pitch[2], from_pitch[2];
    uint64_t row_bytes, rows, piece_bytes, row_pieces;
    bool stream; // too large for the cache, so written past it
};

// Addresses are integers because Go writes them.
struct heddle_task {
    uint64_t next;  // where the lane's next task will be
    uint64_t units; // work-groups or pieces
    uint64_t work;  // the launch record or the transfer
    uint64_t entry;
    uint64_t scratch_bytes;
    uint64_t fences;
    uint64_t observer; // a heddle_observer, or 0
    uint32_t fence_count;
    uint32_t likeness; // a hash that tasks share if they should take the same time
    uint8_t op;
    bool ordered;    // units start in rising order
    bool concurrent; // all units must run at once
    bool continues;  // the next task belongs to the same ticket
    bool brief;      // known to take less time than waking a worker
    bool bounded;    // no input can make it much longer than it has been
};

// One run of units by one thread.
struct heddle_span {
    uint64_t first, count, thread;
    int64_t start, end;
};

// Times are on CLOCK_MONOTONIC.
struct heddle_observer {
    int64_t start, end;
    uint64_t spans, span_capacity, span_count;
    uint64_t counts[HEDDLE_COUNTERS];
    uint32_t offered; // the counts that are wanted, less those that some thread lacked
};

enum heddle_cause {
    HEDDLE_NO_FAILURE,
    HEDDLE_BAD_ADDRESS,
    HEDDLE_WILD_ACCESS, // the processor does not tell the address
    HEDDLE_STACK_OVERFLOW,
    HEDDLE_TRAP,
    HEDDLE_ARITHMETIC,
    HEDDLE_NO_SCRATCH,
    HEDDLE_FENCE_FAILED,
};

struct heddle_failure {
    enum heddle_cause cause;
    uint64_t task, address;
    uint64_t first, count; // the units among which it happened
};

// The part of a lane that Go reads and writes without a call.
struct heddle_progress {
    uint64_t ended;
    // The task at failed_at failed, and those up to skip_through do not run. Only when the
    // submitter has lowered skip_through can there be another failure.
    uint64_t failed_at, skip_through;
};

// Each of the threads may run on the processors of its row of masks, which are mask_bytes long.
// With guests, a waiting thread takes the place of the first. A pool is never freed.
struct heddle_pool *heddle_pool_new(unsigned threads, const void *masks, size_t mask_bytes, bool guests);

// Returns 0 or an errno value. It is called once, before the first task.
int heddle_pool_start(struct heddle_pool *pool);

// Each worker takes its new mask when it next finds work.
void heddle_pool_set_masks(struct heddle_pool *pool, const void *masks);

// Has a worker, not the first, stop taking tasks or take them again.
void heddle_pool_reserve(struct heddle_pool *pool, unsigned thread, bool reserved);

// A lane is never freed, so that late waits and fences stay valid. Calls for one pool are made
// one at a time, and heddle_lane_configure only while the lane has no task.
struct heddle_lane *heddle_lane_new(struct heddle_pool *pool);
void heddle_lane_configure(struct heddle_lane *lane, uint64_t first_task, int priority, unsigned spin_microseconds);

struct heddle_progress *heddle_lane_progress(struct heddle_lane *lane);
struct heddle_failure *heddle_lane_failure(struct heddle_lane *lane);

// Publishes the lane's next task. If awaited, the caller will call heddle_lane_wait at once.
// If the task is alone under its ticket and will be brief, the caller may run it here, and the
// result says whether it has ended so.
bool heddle_lane_submit(struct heddle_lane *lane, uint64_t lone_task, bool awaited);

// An eager thread polls and runs tasks; another only sleeps.
void heddle_lane_wait(struct heddle_lane *lane, uint64_t ticket, bool eager);

// Runs tasks up to the ticket for as long as the caller need not wait for another thread.
void heddle_lane_lend(struct heddle_lane *lane, uint64_t ticket);

// Puts our fault handlers in front of any that the host has installed since the last call.
void heddle_catch_faults(void);
