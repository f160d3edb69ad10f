// What the application's threads do: submit tasks, and run them while they wait.
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

enum {
    // A thread that may not help competes with the workers for a core, so it soon sleeps.
    PLAIN_WAIT_SPIN_TICKS = 20 * MICROSECOND,
    LONGEST_CHAIN = 64,
    // Asking for a thread's signal mask costs as much as a tiny launch, so an answer serves this long.
    MASK_TICKS = 200 * MICROSECOND,
    // The host may install a fault handler at any time.
    CATCH_TICKS = 10000 * MICROSECOND,
    // Well within the time for which an idle worker polls.
    REPORT_TICKS = 100 * MICROSECOND,
};

static struct heddle_stream *new_stream(unsigned slices) {
    size_t size = sizeof(struct heddle_stream) + slices * sizeof(struct slice) + bytes_of_bits(slices);
    struct heddle_stream *stream = aligned_alloc(_Alignof(struct heddle_stream), size);
    if (!stream) return NULL;
    memset(stream, 0, size);
    stream->slices = (struct slice *)(stream + 1);
    stream->unclaimed = (uint64_t *)(stream->slices + slices);
    stream->notify_at = UINT64_MAX;
    pthread_mutex_init(&stream->dependents_lock, NULL);
    return stream;
}

struct heddle_stream *heddle_gate_new(void) { return new_stream(0); }

struct heddle_stream *heddle_stream_new(struct heddle_pool *pool) {
    struct heddle_stream *stream = new_stream(pool->threads);
    if (!stream) return NULL;
    stream->pool = pool;
    if (ready_add_stream(pool, stream)) return stream;
    free(stream);
    return NULL;
}

void heddle_stream_configure(struct heddle_stream *stream, uint64_t first_task, unsigned priority, unsigned spin_microseconds) {
    stream->task = (struct heddle_task *)first_task;
    STORE(stream->priority, priority);
    STORE(stream->spin_ticks, (uint64_t)spin_microseconds * MICROSECOND);
}

struct heddle_progress *heddle_stream_progress(struct heddle_stream *stream) { return &stream->progress; }

struct heddle_failure *heddle_stream_failure(struct heddle_stream *stream) { return &stream->failure; }

static bool try_helper(struct runner *helper) {
    uint32_t state = LOAD(helper->state);
    return state == UNUSED && CAS(helper->state, state, AWAKE);
}

// Starts with the one that the stream had last, so that threads with a queue each keep a helper each.
static struct runner *acquire_helper(struct heddle_stream *stream) {
    struct heddle_pool *pool = stream->pool;
    if (!pool->helpers) return NULL;
    unsigned first = LOAD(stream->last_helper), index = first;
    while (!try_helper(&pool->helpers[index])) {
        index = (index + 1) % pool->threads;
        if (index == first) return NULL;
    }
    if (index != first) PUBLISH(stream->last_helper, index);
    struct runner *helper = &pool->helpers[index];
    if (runner_prepare(helper)) return helper;
    PUBLISH(helper->state, UNUSED);
    return NULL;
}

// A thread that waits takes the first helper if it can, which frees the standby's core for it.
static struct runner *acquire_helper_to_wait(struct heddle_stream *stream) {
    struct runner *helpers = stream->pool->helpers;
    if (LOAD(stream->last_helper) != 0 && LOAD(helpers[0].state) == UNUSED) PUBLISH(stream->last_helper, 0);
    struct runner *helper = acquire_helper(stream);
    if (helper) PUBLISH(helper->cpu, sched_getcpu());
    return helper;
}

static void release_helper(struct runner *helper) {
    runner_trim(helper);
    helper->preempted = false;
    PUBLISH(helper->state, UNUSED);
}

// What an application's thread gets back when it has run tasks.
struct host_state {
    float_state floats;
    bool unblocked; // the mask was changed
    sigset_t mask;
};

// A fault ends the process if its signal is blocked, as it is in a host that leaves all signals to one thread.
static void unblock_faults(struct host_state *host) {
    sigset_t faults;
    sigemptyset(&faults);
    for (int i = 0; i < FAULT_SIGNALS; i++) sigaddset(&faults, fault_signals[i]);
    pthread_sigmask(SIG_UNBLOCK, &faults, &host->mask);
    for (int i = 0; i < FAULT_SIGNALS; i++) host->unblocked |= sigismember(&host->mask, fault_signals[i]);
}

// Takes the time, and returns the time after any system call.
static inline uint64_t leave_host(struct host_state *host, uint64_t now) {
    static _Thread_local uint64_t open_until;
    host->floats = get_float_state();
    set_float_state(DEFAULT_FLOAT_STATE);
    host->unblocked = false;
    if (now < open_until) return now;
    unblock_faults(host);
    if (!host->unblocked) open_until = now + MASK_TICKS;
    return ticks();
}

static inline void return_to_host(const struct host_state *host) {
    set_float_state(host->floats);
    if (host->unblocked) pthread_sigmask(SIG_SETMASK, &host->mask, NULL);
}

static bool drive_as_helper(struct heddle_stream *stream, struct runner *helper, uint64_t limit) {
    struct host_state host;
    leave_host(&host, ticks());
    bool entered = stream_drive(stream, helper, limit);
    return_to_host(&host);
    return entered;
}

// Does what is due now and then while a stream gets tasks. Returns the time after that.
static uint64_t note_submission(struct heddle_stream *stream) {
    uint64_t now = ticks();
    if (now - stream->reported_at <= REPORT_TICKS) return now;
    stream->reported_at = now;
    ADD(stream->pool->news, 1);
    if (now - stream->caught_at > CATCH_TICKS) {
        stream->caught_at = now;
        heddle_catch_faults();
    }
    return ticks();
}

// A task may run within its enqueue call only if it ends by itself and soon, whatever its data:
// it could otherwise wait for something that the caller does next. That holds for markers, small
// transfers and bounded kernels.
static bool is_brief(struct heddle_stream *stream, const struct heddle_task *task) {
    return task->brief || (task->bounded && duration_expected(stream, task) == TINY);
}

enum heddle_inline_result heddle_stream_run_inline(struct heddle_stream *stream, uint64_t address) {
    const struct heddle_task *task = (const void *)address;
    struct runner *helper = is_brief(stream, task) ? acquire_helper(stream) : NULL;
    if (!helper) return HEDDLE_NOT_RUN;
    struct host_state host;
    uint64_t start = leave_host(&host, note_submission(stream));
    bool returned = runner_run(helper, task, 0, task->units);
    if (!returned) {
        stream->failure = helper->failure;
    } else if (task->bounded) {
        duration_record(stream, task, ticks() - start);
    }
    return_to_host(&host);
    release_helper(helper);
    return returned ? HEDDLE_RAN : HEDDLE_FAILED;
}

bool heddle_stream_submit(struct heddle_stream *stream, uint64_t single_task, bool awaited) {
    note_submission(stream);
    bool brief = single_task && is_brief(stream, (const void *)single_task);
    uint64_t ticket = ADD(stream->submitted, 1) + 1;
    if (brief && LOAD(stream->progress.ended) == ticket - 1) {
        struct runner *helper = acquire_helper(stream);
        if (helper) {
            bool entered = drive_as_helper(stream, helper, ticket); // which checks the fences
            release_helper(helper);
            if (entered) return LOAD(stream->progress.ended) >= ticket;
        }
    }
    // Reading the stream's state costs a cache miss while a worker runs it, so that comes last.
    if (ready_has(stream) && !idle_needs_waking(stream->pool) && !stream_is_urgent(stream)) return false;
    // A thread that is in the stream looks for more tasks after it has left.
    if (stream_has_work(stream)) ready_offer(stream, !awaited);
    return false;
}

// Follows fences to the task that must end first.
static struct heddle_fence first_blocker(struct heddle_fence goal) {
    for (int i = 0; i < LONGEST_CHAIN; i++) {
        struct heddle_stream *blocker = LOAD(goal.stream->blocker);
        uint64_t ticket = LOAD(goal.stream->blocked_until);
        // The two loads may see different fences, and the ticket may then never be submitted.
        if (!blocker || LOAD(blocker->progress.ended) >= ticket || LOAD(blocker->submitted) < ticket ||
            LOAD(goal.stream->blocker) != blocker) {
            break;
        }
        goal = (struct heddle_fence){.stream = blocker, .ticket = ticket};
    }
    return goal;
}

static void sleep_as_helper(struct runner *helper, struct heddle_stream *stream, uint64_t ticket) {
    STORE(helper->state, ASLEEP);
    if (helper->preempted) idle_wake_standby(helper->pool, true);
    stream_sleep_until(stream, ticket);
    STORE(helper->state, AWAKE);
    PUBLISH(helper->cpu, sched_getcpu());
}

// A helper runs only what it waits for, so it leaves its core to the standby for more urgent work.
static void give_way(struct runner *helper, struct heddle_stream *stream) {
    for (struct heddle_stream *urgent = pool_find_more_urgent(stream); urgent; urgent = pool_find_more_urgent(stream)) {
        uint64_t ticket = LOAD(urgent->progress.ended) + 1;
        if (ticket <= LOAD(urgent->submitted) && stream_has_work(urgent)) sleep_as_helper(helper, urgent, ticket);
    }
    helper->preempted = false;
}

// Runs the tasks that the ticket depends on, and no others: another might never end.
static void help(struct heddle_stream *stream, uint64_t ticket, struct runner *helper) {
    uint64_t idle_since = 0, yielded_at = 0, seen = 0;
    while (LOAD(stream->progress.ended) < ticket) {
        struct heddle_fence first = first_blocker((struct heddle_fence){.stream = stream, .ticket = ticket});
        bool can_run = first.stream->pool == stream->pool && stream_has_work(first.stream);
        if (can_run && drive_as_helper(first.stream, helper, first.ticket)) {
            if (helper->preempted && LOAD(stream->progress.ended) < ticket) give_way(helper, first.stream);
            idle_since = 0;
            continue;
        }
        uint64_t now = ticks(), ended = LOAD(first.stream->progress.ended);
        if (idle_since == 0 || ended != seen) idle_since = yielded_at = now;
        seen = ended;
        if (now - idle_since > LOAD(stream->spin_ticks) && ended < first.ticket) {
            sleep_as_helper(helper, first.stream, ended + 1);
        } else {
            yield_now_and_then(&yielded_at);
            for (int i = 0; i < 4; i++) spin_hint();
        }
    }
}

void heddle_stream_help(struct heddle_stream *stream, uint64_t ticket) {
    struct runner *helper = acquire_helper_to_wait(stream);
    if (!helper) return;
    while (!helper->preempted && LOAD(stream->progress.ended) < ticket && stream_has_work(stream)) {
        if (!drive_as_helper(stream, helper, ticket)) break;
    }
    release_helper(helper);
}

void heddle_stream_wait(struct heddle_stream *stream, uint64_t ticket, bool eager) {
    struct heddle_pool *pool = stream->pool;
    struct runner *helper = eager ? acquire_helper_to_wait(stream) : NULL;
    if (helper) {
        help(stream, ticket, helper);
        release_helper(helper);
        return;
    }
    idle_wake(pool, 1);
    if (pool->threads == 1) idle_wake_standby(pool, true);
    uint64_t patience = eager ? smaller(LOAD(stream->spin_ticks), PLAIN_WAIT_SPIN_TICKS) : 0;
    for (uint64_t start = ticks(); LOAD(stream->progress.ended) < ticket && ticks() - start < patience;) spin_hint();
    stream_sleep_until(stream, ticket);
}
