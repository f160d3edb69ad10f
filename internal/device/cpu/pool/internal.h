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
// thread that adds work then looks at the stream's ready bit, and then for idle threads; one that
// clears that bit, goes idle or leaves a stream then looks for work. A thread that ends a task then
// reads notify_at; one that lowers notify_at then reads progress.ended. PUBLISH, which only releases,
// is never the store of such a pair.
//
// testdata/protocol.pml is a model of both rules. A change to the protocol changes it too.
#pragma once

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/queue.h>
#include <time.h>
#include <ucontext.h>

#include "pool.h"

// Processors fetch cache lines in pairs.
#define OWN_LINE __attribute__((aligned(128)))

#define LOAD(x) __atomic_load_n(&(x), __ATOMIC_SEQ_CST)
#define STORE(x, value) __atomic_store_n(&(x), value, __ATOMIC_SEQ_CST)
#define PUBLISH(x, value) __atomic_store_n(&(x), value, __ATOMIC_RELEASE)
#define ADD(x, value) __atomic_fetch_add(&(x), value, __ATOMIC_SEQ_CST)
#define AND(x, value) __atomic_fetch_and(&(x), value, __ATOMIC_SEQ_CST)
#define OR(x, value) __atomic_fetch_or(&(x), value, __ATOMIC_SEQ_CST)
#define EXCHANGE(x, value) __atomic_exchange_n(&(x), value, __ATOMIC_SEQ_CST)
#define CAS(x, expected, value) \
    __atomic_compare_exchange_n(&(x), &(expected), value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

static inline uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }

// For sets of bits in words of 64.
static inline uint64_t bit_of(unsigned index) { return (uint64_t)1 << index % 64; }
static inline unsigned words_for(unsigned count) { return (count + 63) / 64; }
static inline size_t bytes_of_bits(unsigned count) { return (count + 1023) / 1024 * 128; } // in whole pairs of lines

// Follows a failed CAS. Threads that all tried again at once would mostly fail again.
static inline void back_off(unsigned *failures) {
    for (unsigned pauses = ticks() / 16 % (1 << smaller(++*failures, 7)); pauses > 0; pauses--) spin_hint();
}

// A thread that polls may be keeping the one that it waits for off its core.
static inline void yield_now_and_then(uint64_t *yielded_at) {
    if (ticks() - *yielded_at <= 25 * MICROSECOND) return;
    sched_yield();
    *yielded_at = ticks();
}

static inline int64_t nanoseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

// A HELPER is an application's thread that runs tasks while it waits. The STANDBY is the first
// worker, which runs only while the first helper does not, so that no core has two threads.
enum role { WORKER, STANDBY, HELPER };
enum helper_state { UNUSED, AWAKE, ASLEEP };

// See abi.CopiesKept.
enum { COPIES_KEPT = 1, COPIES_FILLED = 2 };

// What a thread needs to run tasks. A helper borrows one while it waits.
struct OWN_LINE runner {
    void *resume_stack; // where a fault returns to
    pthread_t guarded;  // the thread, while it runs a task's code
    char *stack;        // the lowest address of its mapping
    char *scratch;
    size_t scratch_bytes;
    uint64_t copies; // the state of the private copies in the scratch, while they last over calls
    struct heddle_failure failure;
    struct runner *next; // in the list that the fault handler searches

    struct heddle_pool *pool;
    enum role role;
    unsigned index; // in the pool; it starts each task on the slice of that index
    uint32_t state; // a helper's helper_state
    int cpu;        // where a helper runs
    bool reserved;  // a real-time queue has its core
    sem_t wake;     // a parked worker, or the standby, sleeps on this
    sem_t resume;   // a reserved worker sleeps on this
    uint32_t priority_epoch, mask_version; // the pool's, as last seen
    bool preempted;                        // it left a task for one of higher priority
    uint64_t time_slice_start;
};

// A range of a task's units, from which threads claim chunks.
struct OWN_LINE slice {
    uint64_t next, end;
};

// A stream's state is 0 while it is free, and HELD while one thread has it to itself. While threads
// share a task, each adds a MEMBER to that, and more may join if it is OPEN.
enum { HELD = 1, OPEN = 2, MEMBER = 4, MOST_MEMBERS = 1 << 29 };

// How many workers each thread that joins a task wakes.
enum { FAN_OUT = 4 };

// How long a task took, over all its threads. A tiny one costs less than handing it to a worker,
// and a short one gains nothing from a second thread. From LONG on, each is twice the one before.
// A task that has not been seen counts as ENDLESS.
enum duration { TINY, SHORT, LONG, ENDLESS = 31, DURATIONS };
enum { HISTORY = 256 };

// A stream runs the tasks of one queue in order.
struct heddle_stream {
    OWN_LINE uint64_t submitted;
    uint64_t caught_at;   // when the submitter last checked the fault handlers
    uint64_t reported_at; // and when it last counted in the pool's news
    unsigned last_helper; // the one that is most likely free for the stream's thread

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
    // The open task can use max_threads. It calls for wanted_threads, until it is overdue.
    uint32_t max_threads, wanted_threads;
    bool expect_short;
    uint64_t opened_at, due_at, worked;

    OWN_LINE struct heddle_pool *pool;
    struct stream_table *table;
    unsigned index; // in the pool
    unsigned priority;
    struct slice *slices;
    uint64_t *unclaimed; // a bit for each slice that may have units left
    uint64_t spin_ticks;

    // The streams whose blocker this is. The lock also guards their among_dependents.
    OWN_LINE pthread_mutex_t dependents_lock;
    LIST_HEAD(, heddle_stream) dependents;
    LIST_ENTRY(heddle_stream) among_dependents;

    OWN_LINE uint64_t noticed, noticed_at; // the ticket that an idle worker last saw waiting

    OWN_LINE uint32_t history[HISTORY]; // a timing_key, with a duration in its low bits
    struct heddle_failure failure;
};

// The ready bits of one priority fill a cache line.
enum { TABLE_STREAMS = 512 };
struct stream_table {
    OWN_LINE uint64_t ready[HEDDLE_PRIORITIES][TABLE_STREAMS / 64];
    OWN_LINE struct stream_table *next;
    struct heddle_stream *streams[TABLE_STREAMS];
};

struct heddle_pool {
    unsigned threads;
    struct runner *workers, *helpers; // helpers is null if waiting threads may not run tasks
    char *masks;
    size_t mask_bytes;
    uint32_t mask_version;
    unsigned stream_count;
    unsigned lowest_priority, highest_priority; // of the streams in use
    uint64_t spin_ticks;                        // the longest that any of them allows
    uint32_t priority_epoch;                    // rises when there is work that may preempt a running task

    // Rises when a long task opens, and now and then while tasks are submitted. A change has
    // searchers look at once, and keeps the last one awake.
    OWN_LINE uint32_t news;
    int helper_cpu;
    struct heddle_stream *concurrent; // the stream that runs a concurrent task

    struct stream_table first_table;

    OWN_LINE uint64_t idle; // searching workers in the low half, parked ones in the high
    uint32_t standby_asleep;
    uint64_t parked[]; // a bit for each worker
};

static inline bool stream_is_urgent(struct heddle_stream *stream) {
    return LOAD(stream->priority) > LOAD(stream->pool->lowest_priority);
}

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
void counters_open(void);
void counters_accumulate(struct heddle_observer *observer, int sign);

// duration.c
enum duration duration_expected(struct heddle_stream *stream, const struct heddle_task *task);
void duration_record(struct heddle_stream *stream, const struct heddle_task *task, uint64_t worked);
// Returns the ticks that such a task stays below.
uint64_t duration_bound(enum duration duration);
unsigned duration_threads(enum duration duration);

// stream.c
bool stream_has_work(struct heddle_stream *stream);
// Returns how many threads the open task calls for now.
unsigned stream_demand(struct heddle_stream *stream);
bool stream_drive(struct heddle_stream *stream, struct runner *runner, uint64_t limit);
void stream_run(struct heddle_stream *stream, struct runner *runner, uint64_t first, uint64_t count);

// blocking.c
bool stream_blocked(struct heddle_stream *stream);
// These two are for the thread that has the stream to itself. The first returns false if the other
// stream has ended the ticket after all.
bool stream_block_on(struct heddle_stream *stream, struct heddle_stream *other, uint64_t ticket);
void stream_unblock(struct heddle_stream *stream);
void stream_sleep_until(struct heddle_stream *stream, uint64_t ticket);
// Wakes the threads that sleep on the stream, and offers the streams that it no longer blocks.
void stream_notify_waiters(struct heddle_stream *stream);

// ready.c
struct search {
    unsigned lowest_priority;
    unsigned start; // streams of one priority take turns, from this index on
    struct heddle_stream *except;
    bool (*accepts)(struct heddle_stream *); // null accepts any that has work
    bool refused;                            // set if it passed over one
};
bool ready_add_stream(struct heddle_pool *pool, struct heddle_stream *stream);
bool ready_has(struct heddle_stream *stream);
// Follows whatever gives a stream work. It sees to it that so many workers search.
void ready_offer(struct heddle_stream *stream, unsigned searchers);
// Returns a stream with work, of the highest priority that has one.
struct heddle_stream *ready_find(struct heddle_pool *pool, struct search *search);

// idle.c
unsigned idle_searchers(struct heddle_pool *pool);
unsigned idle_workers(struct heddle_pool *pool);
bool idle_needs_waking(struct heddle_pool *pool);
// Wakes workers until so many search.
void idle_wake(struct heddle_pool *pool, unsigned searchers);
void idle_wake_standby(struct heddle_pool *pool, bool at_once);
void idle_start_search(struct heddle_pool *pool);
void idle_stop_search(struct heddle_pool *pool, struct heddle_stream *taken);
// Stops the worker's search, and returns when it is to search again.
void idle_park(struct runner *runner, uint64_t poll_until);

// tiers.c, for tasks that have a switch
// Returns what the task must wait for before it starts, or null.
const struct heddle_upgrade *tiers_awaited(const struct heddle_task *task);
// Runs quick code and returns false, or has the task describe a part of the launch in the best code.
bool tiers_start(struct heddle_stream *stream, struct runner *runner);
// Says, as the task ends, whether part of the launch is left.
bool tiers_repeat(const struct heddle_task *task);

// pool.c
void pool_resume_reserved(struct heddle_pool *pool);
void pool_note_helper_cpu(struct heddle_pool *pool, int cpu);
struct heddle_stream *pool_find_more_urgent(struct heddle_stream *stream);
bool pool_should_yield(struct runner *runner, struct heddle_stream *stream);

#pragma GCC visibility pop
