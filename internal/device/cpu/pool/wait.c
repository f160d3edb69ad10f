// What the application's threads do: submit tasks, and run them while they wait.
#include <linux/futex.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "internal.h"

enum {
    YIELD_TICKS = 20 * MICROSECOND,
    // A thread that may not help competes with the workers for a core, so it soon sleeps.
    PLAIN_WAIT_SPIN_TICKS = 20 * MICROSECOND,
    LONGEST_CHAIN = 64,
    // Asking for a thread's signal mask costs as much as a tiny launch, so an answer serves this long.
    MASK_TICKS = 200 * MICROSECOND,
    // The host may install a fault handler at any time.
    CATCH_TICKS = 10000 * MICROSECOND,
};

struct heddle_stream *heddle_stream_new(struct heddle_pool *pool) {
    size_t size = sizeof(struct heddle_stream) + pool->threads * sizeof(struct slice);
    struct heddle_stream *stream = aligned_alloc(_Alignof(struct heddle_stream), size);
    if (!stream) return NULL;
    memset(stream, 0, size);
    stream->pool = pool;
    stream->slices = (struct slice *)(stream + 1);
    stream->notify_at = UINT64_MAX;
    stream->next = pool->streams;
    STORE(pool->streams, stream);
    return stream;
}

void heddle_stream_configure(struct heddle_stream *stream, uint64_t first_task, int priority, unsigned spin_microseconds) {
    stream->task = (struct heddle_task *)first_task;
    STORE(stream->priority, priority);
    STORE(stream->spin_ticks, (uint64_t)spin_microseconds * MICROSECOND);
    for (struct heddle_stream *other = stream->pool->streams; other; other = other->next) {
        if (other->priority < priority) priority = other->priority;
    }
    STORE(stream->pool->lowest_priority, priority);
}

struct heddle_progress *heddle_stream_progress(struct heddle_stream *stream) { return &stream->progress; }

struct heddle_failure *heddle_stream_failure(struct heddle_stream *stream) { return &stream->failure; }

static struct runner *acquire_helper(struct heddle_pool *pool) {
    for (unsigned i = 0; pool->helpers && i < pool->threads; i++) {
        struct runner *helper = &pool->helpers[i];
        uint32_t state = UNUSED;
        if (!CAS(helper->state, state, AWAKE)) continue;
        if (runner_prepare(helper)) {
            helper->cpu = sched_getcpu();
            return helper;
        }
        PUBLISH(helper->state, UNUSED);
        break;
    }
    return NULL;
}

static void release_helper(struct runner *helper) {
    runner_trim(helper);
    helper->preempted = false;
    PUBLISH(helper->state, UNUSED);
}

// A fault ends the process if its signal is blocked, as it is in a host that leaves all signals to
// one thread. Returns whether any was, and so needs the old mask back.
static bool unblock_faults(sigset_t *old) {
    static _Thread_local uint64_t open_until;
    uint64_t now = ticks();
    if (now < open_until) return false;
    sigset_t faults;
    sigemptyset(&faults);
    for (int i = 0; i < FAULT_SIGNALS; i++) sigaddset(&faults, fault_signals[i]);
    pthread_sigmask(SIG_UNBLOCK, &faults, old);
    for (int i = 0; i < FAULT_SIGNALS; i++) {
        if (sigismember(old, fault_signals[i])) return true;
    }
    open_until = now + MASK_TICKS;
    return false;
}

static bool drive_as_helper(struct heddle_stream *stream, struct runner *helper, uint64_t limit) {
    sigset_t host_mask;
    bool unblocked = unblock_faults(&host_mask);
    float_state host_state = get_float_state();
    set_float_state(DEFAULT_FLOAT_STATE);
    bool entered = stream_drive(stream, helper, limit);
    set_float_state(host_state);
    if (unblocked) pthread_sigmask(SIG_SETMASK, &host_mask, NULL);
    return entered;
}

bool heddle_stream_submit(struct heddle_stream *stream, uint64_t single_task, bool awaited) {
    struct heddle_pool *pool = stream->pool;
    uint64_t now = ticks();
    if (now - stream->caught_at > CATCH_TICKS) {
        stream->caught_at = now;
        heddle_catch_faults();
    }
    // A task may run within its enqueue call only if it ends by itself and soon, whatever its data:
    // it could otherwise wait for something that the caller does next. That holds for markers, small
    // transfers and bounded kernels. stream_drive still checks the fences and keeps the order.
    const struct heddle_task *task = (const void *)single_task;
    bool brief = task && (task->brief || (task->bounded && stream_expected_duration(stream, task) == TINY));
    uint64_t ticket = ADD(stream->submitted, 1) + 1;
    if (stream->priority > LOAD(pool->lowest_priority)) ADD(pool->priority_epoch, 1);
    if (brief && LOAD(stream->progress.ended) == ticket - 1) {
        struct runner *helper = acquire_helper(pool);
        if (helper) {
            bool entered = drive_as_helper(stream, helper, ticket);
            release_helper(helper);
            if (entered) return LOAD(stream->progress.ended) >= ticket;
        }
    }
    // A thread that is in the stream looks for more tasks after it has left.
    if (!awaited && pool_needs_waking(pool) && LOAD(stream->state) == 0) pool_wake(pool, 1);
    return false;
}

static void sleep_until(struct heddle_stream *stream, uint64_t ticket) {
    ADD(stream->sleepers, 1);
    for (;;) {
        uint32_t notifications = LOAD(stream->notifications);
        stream_request_notification(stream, ticket);
        if (LOAD(stream->progress.ended) >= ticket) break;
        syscall(SYS_futex, &stream->notifications, FUTEX_WAIT_PRIVATE, notifications, NULL);
    }
    ADD(stream->sleepers, -1);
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
    if (helper->preempted) pool_wake_standby(helper->pool, true);
    sleep_until(stream, ticket);
    STORE(helper->state, AWAKE);
    helper->cpu = sched_getcpu();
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
        } else if (now - yielded_at > YIELD_TICKS) {
            sched_yield();
            yielded_at = ticks();
        } else {
            for (int i = 0; i < 4; i++) spin_hint();
        }
    }
}

void heddle_stream_help(struct heddle_stream *stream, uint64_t ticket) {
    struct runner *helper = acquire_helper(stream->pool);
    if (!helper) return;
    while (!helper->preempted && LOAD(stream->progress.ended) < ticket && stream_has_work(stream)) {
        if (!drive_as_helper(stream, helper, ticket)) break;
    }
    release_helper(helper);
}

void heddle_stream_wait(struct heddle_stream *stream, uint64_t ticket, bool eager) {
    struct heddle_pool *pool = stream->pool;
    struct runner *helper = eager ? acquire_helper(pool) : NULL;
    if (helper) {
        help(stream, ticket, helper);
        release_helper(helper);
        return;
    }
    pool_wake(pool, 1);
    if (pool->threads == 1) pool_wake_standby(pool, true);
    uint64_t patience = eager ? smaller(LOAD(stream->spin_ticks), PLAIN_WAIT_SPIN_TICKS) : 0;
    for (uint64_t start = ticks(); LOAD(stream->progress.ended) < ticket && ticks() - start < patience;) spin_hint();
    sleep_until(stream, ticket);
}
