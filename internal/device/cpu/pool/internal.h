// What the pool's C files share.
#pragma once

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <x86intrin.h>

#include "pool.h"

// Processors fetch cache lines in pairs.
#define OWN_LINE __attribute__((aligned(128)))

#define LOAD(x) __atomic_load_n(&(x), __ATOMIC_SEQ_CST)
#define STORE(x, value) __atomic_store_n(&(x), value, __ATOMIC_SEQ_CST)
#define PUBLISH(x, value) __atomic_store_n(&(x), value, __ATOMIC_RELEASE)
#define ADD(x, value) __atomic_fetch_add(&(x), value, __ATOMIC_SEQ_CST)
#define EXCHANGE(x, value) __atomic_exchange_n(&(x), value, __ATOMIC_SEQ_CST)
#define CAS(x, expected, value) \
    __atomic_compare_exchange_n(&(x), &(expected), value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

// Ticks only steer scheduling, so a nominal rate will do.
enum { MICROSECOND = 2500 };
static inline uint64_t ticks(void) { return __rdtsc(); }

static inline uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }

// Round to nearest, denormals kept, every exception masked.
enum { DEFAULT_MXCSR = 0x1f80 };

enum role { WORKER, STAND_IN, GUEST };
enum seat { VACANT, AWAKE, ASLEEP };

// What a thread needs to run tasks. A guest borrows one.
struct OWN_LINE runner {
    void *resume_stack; // where a fault returns to
    pthread_t guarded;  // the thread, while it runs a task's code
    char *stack;        // the lowest address of its mapping
    char *scratch;
    size_t scratch_bytes;
    struct heddle_failure failure;
    struct runner *next; // in the list that the fault handler searches

    struct heddle_pool *pool;
    enum role role;
    unsigned place; // the slice of each task that it starts with
    uint32_t seat;  // of a guest
    int cpu;        // of a guest
    bool reserved;  // its core belongs to another pool
    sem_t recall;
    uint32_t urgency, mask_version;
    bool outranked; // a guest has met more urgent work
    uint64_t turn_start;
};

struct OWN_LINE slice {
    uint64_t next, end;
};

// A lane's state counts the threads that are in it. While it is OPEN more may join the task.
enum { OPEN = 1 << 30, RUSH = 1 << 29, MEMBERS = RUSH - 1 };

// How long a task took, over all its threads. A tiny one costs less than handing it to a worker,
// and a short one gains nothing from a second thread.
enum length { LONG, SHORT, TINY, LENGTHS = 4 };
enum { HISTORY = 256 };

// A lane runs the tasks of one queue in order.
struct heddle_lane {
    OWN_LINE uint64_t submitted;
    uint64_t caught_at; // when the submitter last saw to the fault handlers

    OWN_LINE struct heddle_progress progress;
    uint32_t state;
    uint32_t failing;
    struct heddle_task *task; // the one after progress.ended
    // The task cannot start before blocker has ended blocked_until. The pair is a hint: a thread
    // that enters the lane looks at the fences themselves.
    struct heddle_lane *blocker;
    uint64_t blocked_until;
    uint64_t announce_at; // the earliest ticket whose end a sleeper or another lane awaits
    uint32_t announcements, sleepers;
    unsigned slice_count;
    uint32_t seats; // the most threads that the open task can use
    uint64_t opened_at, worked;
    bool expect_short;

    OWN_LINE struct heddle_pool *pool;
    struct heddle_lane *next;
    struct slice *slices;
    int priority;
    uint64_t spin_ticks;

    OWN_LINE uint64_t noticed, noticed_at; // the ticket that an idle worker last saw waiting

    OWN_LINE uint32_t history[HISTORY]; // a likeness, with a length in its low bits
    struct heddle_failure failure;
};

struct heddle_pool {
    struct heddle_pool *next;
    unsigned threads;
    struct runner *workers, *guests; // guests is null if waiting threads stay off
    char *masks;
    size_t mask_bytes;
    uint32_t mask_version;
    struct heddle_lane *lanes;
    int lowest_priority;
    uint32_t urgency; // rises when a task arrives that may outrank a running one

    OWN_LINE uint64_t idle; // spinning workers in the low half, sleeping ones in the high
    uint32_t stand_in_asleep;

    OWN_LINE uint32_t rush; // rises when spinning workers should look at once
    int guest_cpu;

    OWN_LINE sem_t wake_worker, wake_stand_in;
    struct heddle_lane *concurrent; // the lane that runs a concurrent task
};

#pragma GCC visibility push(hidden)

// runner.c
enum { FAULT_SIGNALS = 4 };
extern const int fault_signals[FAULT_SIGNALS];
bool runner_prepare(struct runner *runner);
bool runner_run(struct runner *runner, const struct heddle_task *task, uint64_t first, uint64_t count);
void runner_trim(struct runner *runner);
void runner_signal_stack(void);

// transfer.c; both have the signature of a kernel's entry.
void transfer_copy(const void *work, void *scratch, uint64_t first, uint64_t count);
void transfer_fill(const void *work, void *scratch, uint64_t first, uint64_t count);

// counters.c
void counters_tally(struct heddle_observer *observer, int sign);

// lane.c
enum length lane_expects(struct heddle_lane *lane, const struct heddle_task *task);
bool lane_has_work(struct heddle_lane *lane);
bool lane_blocked(struct heddle_lane *lane);
void lane_ask_announcement(struct heddle_lane *lane, uint64_t ticket);
bool lane_drive(struct heddle_lane *lane, struct runner *runner, uint64_t limit);

// pool.c
extern struct heddle_pool *pools;
void pool_recall_reserved(struct heddle_pool *pool);
void pool_wake(struct heddle_pool *pool, unsigned spinners);
void pool_rouse_stand_in(struct heddle_pool *pool, bool at_once);
bool pool_needs_waking(struct heddle_pool *pool);
struct heddle_lane *pool_outranking(struct heddle_lane *lane);
bool pool_wants_back(struct runner *runner, struct heddle_lane *lane);

#pragma GCC visibility pop
