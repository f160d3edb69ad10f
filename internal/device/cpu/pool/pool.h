// What Go sees of the worker pool.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct heddle_pool;
struct heddle_stream;

enum heddle_op { HEDDLE_MARKER, HEDDLE_COPY, HEDDLE_FILL, HEDDLE_LAUNCH };

enum {
    // Every fill pattern's size divides this.
    HEDDLE_PATTERN_BYTES = 384,
    // Long rows are shared out in pieces of this size, a multiple of the pattern and the page.
    HEDDLE_PIECE_BYTES = 48 << 10,
    HEDDLE_COUNTERS = 6,
    HEDDLE_PRIORITIES = 3,
};

struct heddle_fence {
    struct heddle_stream *stream;
    uint64_t ticket;
    uint64_t failed; // Go sets it before the stream's progress forgets that the task failed
};

// A copy or a fill. Its units are the pieces of its rows.
struct heddle_transfer {
    uint64_t to, from; // a fill's source is its pattern, repeated to twice HEDDLE_PATTERN_BYTES
    uint64_t to_pitch[2], from_pitch[2];
    uint64_t row_bytes, rows, piece_bytes, row_pieces;
    bool nontemporal; // too large for the cache, so its stores bypass it
};

// Addresses are integers because Go writes them.
struct heddle_task {
    uint64_t next;  // where the stream's next task will be
    uint64_t units; // work-groups or pieces
    uint64_t work;  // the launch record or the transfer
    uint64_t entry;
    uint64_t scratch_bytes;
    uint64_t fences;
    uint64_t observer; // a heddle_observer, or 0
    uint64_t tiers;    // a heddle_switch, or 0
    uint64_t first_unit;
    uint32_t fence_count;
    uint32_t timing_key; // a hash that tasks share if they should take the same time
    uint8_t op;
    bool ordered;    // units start in rising order
    bool concurrent; // all units must run at once
    bool continues;  // the next task belongs to the same ticket
    bool brief;      // known to take less time than waking a worker
    bool bounded;    // no input can make it much longer than it has been
};

// The start of a launch record.
struct heddle_cut {
    uint64_t global[3], offset[3], local[3], groups[3];
};

// A kernel's best code has come when the gate has ended the ticket. Until then quick code may take
// so many nanoseconds in one launch, and in all.
struct heddle_upgrade {
    struct heddle_stream *gate;
    uint64_t ticket;
    int64_t launch_time, time_left;
};

// The best code for one range. All but the upgrade is read only once that code has come.
struct heddle_successor {
    uint64_t upgrade, entry, scratch_bytes, tile[3];
    uint32_t timing_key;
};

// A launch's way from quick code to the best. The thread that has the stream to itself changes it.
struct heddle_switch {
    uint64_t successor;
    uint64_t scratch_bytes, origin; // the addresses of those fields of the launch record
    uint64_t done, most;            // in the quick code's units
    int64_t spent;
    bool tiled, forced;
    bool has_more; // the task starts again when it has ended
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
    HEDDLE_UNKNOWN_ADDRESS, // the processor does not tell the address
    HEDDLE_STACK_OVERFLOW,
    HEDDLE_TRAP,
    HEDDLE_ARITHMETIC,
    HEDDLE_NO_SCRATCH,
    HEDDLE_FENCE_FAILED,
};

struct heddle_failure {
    enum heddle_cause cause;
    uint64_t task, address, instruction;
    uint64_t first, count; // the units among which it happened
};

// The part of a stream that Go reads and writes without a call.
struct heddle_progress {
    uint64_t ended;
    // The task at failed_at failed, and those up to skip_through do not run. Only when the
    // submitter has lowered skip_through can there be another failure.
    uint64_t failed_at, skip_through;
};

// Each of the threads may run on the processors of its row of masks, which are mask_bytes long.
// With helpers, a waiting thread runs tasks in place of the first. A pool is never freed.
struct heddle_pool *heddle_pool_new(unsigned threads, const void *masks, size_t mask_bytes, bool helpers);

// Returns 0 or an errno value. It is called once, before the first task.
int heddle_pool_start(struct heddle_pool *pool);

// Each worker takes its new mask when it next finds work.
void heddle_pool_set_masks(struct heddle_pool *pool, const void *masks);

// Has a worker, not the first, stop taking tasks or take them again.
void heddle_pool_reserve(struct heddle_pool *pool, unsigned thread, bool reserved);

// Describes the streams that are in use, before a new one gets a task.
void heddle_pool_configure(struct heddle_pool *pool, unsigned lowest_priority, unsigned highest_priority, unsigned spin_microseconds);

// A stream is never freed, so that late waits and fences stay valid. Calls for one pool are made
// one at a time, and heddle_stream_configure only while the stream has no task.
struct heddle_stream *heddle_stream_new(struct heddle_pool *pool);
void heddle_stream_configure(struct heddle_stream *stream, uint64_t first_task, unsigned priority, unsigned spin_microseconds);

struct heddle_progress *heddle_stream_progress(struct heddle_stream *stream);
struct heddle_failure *heddle_stream_failure(struct heddle_stream *stream);

// Publishes the stream's next task. If awaited, the caller will call heddle_stream_wait at once.
// single_task is the task if its ticket has no other, or else 0. If that one will be brief, the
// caller may run it within the call, and the result says whether it did.
bool heddle_stream_submit(struct heddle_stream *stream, uint64_t single_task, bool awaited);

// Runs a task on the calling thread and without a ticket, if it will be brief. All the stream's tasks
// must have been retired. A failure is left in heddle_stream_failure.
enum heddle_inline_result { HEDDLE_NOT_RUN, HEDDLE_RAN, HEDDLE_FAILED };
enum heddle_inline_result heddle_stream_run_inline(struct heddle_stream *stream, uint64_t task);

// An eager thread polls and runs tasks; another only sleeps.
void heddle_stream_wait(struct heddle_stream *stream, uint64_t ticket, bool eager);

// Runs tasks up to the ticket, and returns early where it would have to wait for another thread.
void heddle_stream_help(struct heddle_stream *stream, uint64_t ticket);

// A gate is a stream of no pool, for which tasks can wait. Closing it gives the ticket that opening it ends.
struct heddle_stream *heddle_gate_new(void);
uint64_t heddle_gate_close(struct heddle_stream *gate);
void heddle_gate_open(struct heddle_stream *gate);

// Puts our fault handlers in front of any that the host has installed since the last call.
void heddle_catch_faults(void);
