// What the pool's C files share. What depends on the processor is in arch_GOARCH.h, which
// arch_GOARCH.go has every file include first.
//
// Two rules make the protocol sound.
//
// A stream's state word is its lock. The fields of its current task are plain memory: one thread
// writes them while it has the stream to itself, and others read them only after they have joined.
// Joining and leaving are sequentially consistent, so all that a task wrote happens before
// progress.ended passes its ticket, and so before the next task, a fence on it, or a wait returns.
//
// No wake-up is lost, because each side stores and then loads, both sequentially consistent. A
// thread that adds work then looks for idle threads; one that goes idle or leaves a stream then looks
// for work. A thread that ends a task then reads notify_at; one that lowers notify_at then reads
// progress.ended. PUBLISH, which only releases, is never the store of such a pair.
#pragma once

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <time.h>
#include <ucontext.h>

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

static inline uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }

static inline int64_t nanoseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

// A HELPER is an application's thread that runs tasks while it waits. The STANDBY is the first
// worker, which runs only while the first helper does not, so that no core has two threads.
enum role { WORKER, STANDBY, HELPER };
enum helper_state { UNUSED, AWAKE, ASLEEP };

// What a thread needs to run tasks. A helper borrows one while it waits.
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
    unsigned index; // in the pool; it starts each task on the slice of that index
    uint32_t state; // a helper's helper_state
    int cpu;        // where a helper runs
    bool reserved;  // a real-time queue has its core
    sem_t resume;   // a reserved worker sleeps on this
    uint32_t priority_epoch, mask_version; // the pool's, as last seen
    bool preempted;                        // it left a task for one of higher priority
    uint64_t time_slice_start;
};

// A range of a task's units, from which threads claim chunks.
struct OWN_LINE slice {
    uint64_t next, end;
};

// A stream's state counts the threads that are in it. While it is OPEN more may join the task, and
// with ALL_JOIN they should do so at once.
enum { OPEN = 1 << 30, ALL_JOIN = 1 << 29, MEMBERS = ALL_JOIN - 1 };

// How long a task took, over all its threads. A tiny one costs less than handing it to a worker,
// and a short one gains nothing from a second thread.
enum duration { LONG, SHORT, TINY, DURATIONS = 4 };
enum { HISTORY = 256 };

// A stream runs the tasks of one queue in order.
struct heddle_stream {
    OWN_LINE uint64_t submitted;
    uint64_t caught_at; // when the submitter last checked the fault handlers

    OWN_LINE struct heddle_progress progress;
    uint32_t state;
    uint32_t failing;
    struct heddle_task *task; // the one after progress.ended
    // The task cannot start before blocker has ended blocked_until. The pair is a hint: a thread
    // that enters the stream looks at the fences themselves.
    struct heddle_stream *blocker;
    uint64_t blocked_until;
    uint64_t notify_at; // the earliest ticket whose end a sleeper or another stream awaits
    uint32_t notifications, sleepers;
    unsigned slice_count;
    uint32_t max_threads; // the most threads that the open task can use
    uint64_t opened_at, worked;
    bool expect_short;

    OWN_LINE struct heddle_pool *pool;
    struct heddle_stream *next;
    struct slice *slices;
    int priority;
    uint64_t spin_ticks;

    OWN_LINE uint64_t noticed, noticed_at; // the ticket that an idle worker last saw waiting

    OWN_LINE uint32_t history[HISTORY]; // a timing_key, with a duration in its low bits
    struct heddle_failure failure;
};

struct heddle_pool {
    struct heddle_pool *next;
    unsigned threads;
    struct runner *workers, *helpers; // helpers is null if waiting threads may not run tasks
    char *masks;
    size_t mask_bytes;
    uint32_t mask_version;
    struct heddle_stream *streams;
    int lowest_priority;
    uint32_t priority_epoch; // rises when a task arrives that may preempt a running one

    OWN_LINE uint64_t idle; // spinning workers in the low half, sleeping ones in the high
    uint32_t standby_asleep;

    OWN_LINE uint32_t long_tasks; // counts those opened; a change has spinning workers scan at once
    int helper_cpu;

    OWN_LINE sem_t wake_worker, wake_standby;
    struct heddle_stream *concurrent; // the stream that runs a concurrent task
};

#pragma GCC visibility push(hidden)

// runner.c
enum { FAULT_SIGNALS = 4 };
extern const int fault_signals[FAULT_SIGNALS];
bool runner_prepare(struct runner *runner);
bool runner_run(struct runner *runner, const struct heddle_task *task, uint64_t first, uint64_t count);
void runner_trim(struct runner *runner);
void runner_signal_stack(void);

// call_GOARCH.c
typedef void entry_function(const void *work, void *scratch, uint64_t first, uint64_t count);
struct call {
    entry_function *entry;
    char *stack_top;
    void **resume_stack; // receives the caller's stack pointer
};
// Calls the entry on another stack. Returns true, or false if a fault handler called abandon_call.
bool heddle_call(const void *work, void *scratch, uint64_t first, uint64_t count, const struct call *call);
void abandon_call(ucontext_t *context, void *resume_stack);
uintptr_t interrupted_at(const ucontext_t *context);

// transfer.c; both have the signature of a kernel's entry.
void transfer_copy(const void *work, void *scratch, uint64_t first, uint64_t count);
void transfer_fill(const void *work, void *scratch, uint64_t first, uint64_t count);

// counters.c
void counters_accumulate(struct heddle_observer *observer, int sign);

// stream.c
enum duration stream_expected_duration(struct heddle_stream *stream, const struct heddle_task *task);
bool stream_has_work(struct heddle_stream *stream);
bool stream_blocked(struct heddle_stream *stream);
void stream_request_notification(struct heddle_stream *stream, uint64_t ticket);
bool stream_drive(struct heddle_stream *stream, struct runner *runner, uint64_t limit);
void stream_notify_waiters(struct heddle_stream *stream);
void stream_run(struct heddle_stream *stream, struct runner *runner, uint64_t first, uint64_t count);

// tiers.c, for tasks that have a switch
// Returns what the task must wait for before it starts, or null.
const struct heddle_upgrade *tiers_awaited(const struct heddle_task *task);
// Runs quick code and returns false, or has the task describe a part of the launch in the best code.
bool tiers_start(struct heddle_stream *stream, struct runner *runner);
// Says, as the task ends, whether part of the launch is left.
bool tiers_repeat(const struct heddle_task *task);

// pool.c
extern struct heddle_pool *pools;
void pool_resume_reserved(struct heddle_pool *pool);
void pool_wake(struct heddle_pool *pool, unsigned spinners);
void pool_wake_standby(struct heddle_pool *pool, bool at_once);
bool pool_needs_waking(struct heddle_pool *pool);
struct heddle_stream *pool_find_more_urgent(struct heddle_stream *stream);
bool pool_should_yield(struct runner *runner, struct heddle_stream *stream);

#pragma GCC visibility pop
