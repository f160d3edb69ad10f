// The worker threads: how they start, find work and give way.
//
// Where waiting threads may help, the first worker is on standby. It leaves its core to the
// application's thread, and steps in only when it finds work that nobody has taken.
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "internal.h"

enum {
    // Searchers look this often, and take only what was there when they looked before.
    // The thread that submitted a tiny task usually comes to run it sooner, with its data in cache.
    SCAN_TICKS = 3 * MICROSECOND,
    // More idle workers than this park at once.
    MOST_SEARCHERS = 2,
    // A worker moves on to other streams of the same priority after this long.
    TIME_SLICE_TICKS = 2000 * MICROSECOND,
    // Each of the standby's polls interrupts a kernel, so they grow rarer while a helper has its place.
    FIRST_POLL_NANOSECONDS = 1000 * 1000,
    LAST_POLL_NANOSECONDS = 8 * FIRST_POLL_NANOSECONDS,
};

// A reserved worker takes no tasks, except while a concurrent task needs every thread.
static bool is_suspended(struct runner *runner) { return LOAD(runner->reserved) && !LOAD(runner->pool->concurrent); }

void heddle_pool_reserve(struct heddle_pool *pool, unsigned thread, bool reserved) {
    if (EXCHANGE(pool->workers[thread].reserved, reserved) && !reserved) sem_post(&pool->workers[thread].resume);
}

void pool_resume_reserved(struct heddle_pool *pool) {
    for (unsigned i = 0; i < pool->threads; i++) {
        if (LOAD(pool->workers[i].reserved)) sem_post(&pool->workers[i].resume);
    }
}

static bool must_stop(struct runner *runner) {
    return runner->role == STANDBY ? LOAD(runner->pool->helpers[0].state) == AWAKE : is_suspended(runner);
}

struct heddle_stream *pool_find_more_urgent(struct heddle_stream *stream) {
    return ready_find(stream->pool, &(struct search){.lowest_priority = LOAD(stream->priority) + 1});
}

static bool has_no_thread(struct heddle_stream *stream) { return LOAD(stream->state) < MEMBER; }

static bool is_starving_others(struct heddle_stream *stream) {
    struct search search = {.lowest_priority = LOAD(stream->priority), .start = stream->index, .accepts = has_no_thread};
    return ready_find(stream->pool, &search);
}

// Says whether a thread should leave its stream, between two chunks or tasks.
bool pool_should_yield(struct runner *runner, struct heddle_stream *stream) {
    struct heddle_pool *pool = runner->pool;
    uint32_t priority_epoch = LOAD(pool->priority_epoch);
    if (priority_epoch != runner->priority_epoch) {
        runner->priority_epoch = priority_epoch;
        runner->preempted = pool_find_more_urgent(stream) != NULL;
        if (runner->preempted) return true;
    }
    if (runner->role == HELPER) return false;
    if (must_stop(runner)) return true;
    if (ticks() - runner->time_slice_start <= TIME_SLICE_TICKS) return false;
    runner->time_slice_start = ticks();
    return pool_find_more_urgent(stream) || is_starving_others(stream);
}

static bool calls_for_thread(struct heddle_stream *stream) {
    uint32_t state = LOAD(stream->state);
    return !(state & OPEN) || state / MEMBER < stream_demand(stream);
}

// A worker that has just left a stream may have done so for an urgent one.
static bool is_worth_a_change(struct heddle_stream *stream) { return stream_is_urgent(stream) || calls_for_thread(stream); }

// Leaves a new task to its submitter for SCAN_TICKS.
static bool has_waited(struct heddle_stream *stream) {
    if (LOAD(stream->state) & OPEN || stream_is_urgent(stream)) return calls_for_thread(stream);
    uint64_t ticket = LOAD(stream->progress.ended) + 1, now = ticks();
    if (LOAD(stream->noticed) == ticket) return now - LOAD(stream->noticed_at) >= SCAN_TICKS;
    PUBLISH(stream->noticed_at, now);
    PUBLISH(stream->noticed, ticket);
    return false;
}

static cpu_set_t *mask_of(struct runner *runner) {
    return (cpu_set_t *)(runner->pool->masks + runner->index * runner->pool->mask_bytes);
}

static void follow_mask(struct runner *runner) {
    runner->mask_version = LOAD(runner->pool->mask_version);
    sched_setaffinity(0, runner->pool->mask_bytes, mask_of(runner));
}

void heddle_pool_set_masks(struct heddle_pool *pool, const void *masks) {
    memcpy(pool->masks, masks, pool->threads * pool->mask_bytes);
    ADD(pool->mask_version, 1);
}

void pool_note_helper_cpu(struct heddle_pool *pool, int cpu) {
    if (LOAD(pool->helper_cpu) != cpu) PUBLISH(pool->helper_cpu, cpu);
}

// Linux often wakes a thread on its waker's processor, and takes milliseconds to move it away.
static void avoid_helper(struct runner *runner) {
    struct heddle_pool *pool = runner->pool;
    int cpu = LOAD(pool->helper_cpu);
    if (runner->role != WORKER || !pool->helpers || cpu != sched_getcpu()) return;
    uint64_t words[2][pool->mask_bytes / sizeof(uint64_t)];
    cpu_set_t *all = (cpu_set_t *)words[0], *others = (cpu_set_t *)words[1];
    if (sched_getaffinity(0, pool->mask_bytes, all) != 0) return;
    memcpy(others, all, pool->mask_bytes);
    CPU_CLR_S(cpu, pool->mask_bytes, others);
    if (sched_setaffinity(0, pool->mask_bytes, others) == 0) sched_setaffinity(0, pool->mask_bytes, all);
}

// Looks for work until there is some, or the thread should rest. It may then poll up to *rest_at.
static struct heddle_stream *find_work(struct runner *runner, struct heddle_stream *last, uint64_t *rest_at) {
    struct heddle_pool *pool = runner->pool;
    uint64_t active_at = ticks(), yielded_at = active_at;
    uint32_t news = LOAD(pool->news);
    bool (*usual)(struct heddle_stream *) = pool->helpers ? has_waited : calls_for_thread;
    for (bool first = true;; first = false) {
        struct search search = {.start = last ? last->index + 1 : 0, .accepts = last && first ? is_worth_a_change : usual};
        struct heddle_stream *found = ready_find(pool, &search);
        *rest_at = active_at + LOAD(pool->spin_ticks);
        if (must_stop(runner)) return NULL;
        if (found) return found;
        unsigned searchers = runner->role == WORKER ? idle_searchers(pool) : 0;
        if (searchers > MOST_SEARCHERS) return NULL;
        // The standby stays only while a worker is busy, who may open the next task.
        bool tired = ticks() >= *rest_at || (runner->role == STANDBY && idle_workers(pool) == pool->threads - 1);
        if (tired && !search.refused) return NULL;
        yield_now_and_then(&yielded_at);
        uint64_t now = ticks(), pause = pool->helpers ? SCAN_TICKS : SCAN_TICKS / 16;
        while (ticks() - now < pause && LOAD(pool->news) == news) spin_hint();
        // While other threads run tasks, only the last searcher stays awake.
        uint32_t latest = LOAD(pool->news);
        if (latest != news && searchers == 1) active_at = now;
        news = latest;
    }
}

static void work(struct runner *runner, struct heddle_stream *stream) {
    if (runner->mask_version != LOAD(runner->pool->mask_version)) follow_mask(runner);
    avoid_helper(runner);
    runner->time_slice_start = ticks();
    stream_drive(stream, runner, UINT64_MAX);
    runner_trim(runner);
}

static void run_worker(struct runner *runner) {
    struct heddle_pool *pool = runner->pool;
    idle_start_search(pool);
    for (struct heddle_stream *last = NULL;;) {
        uint64_t rest_at;
        last = find_work(runner, last, &rest_at);
        if (last) {
            idle_stop_search(pool, last);
            work(runner, last);
            idle_start_search(pool);
            continue;
        }
        if (is_suspended(runner)) {
            idle_stop_search(pool, NULL);
            while (sem_wait(&runner->resume) != 0) continue;
            idle_start_search(pool);
        } else {
            idle_park(runner, rest_at);
        }
        avoid_helper(runner);
        idle_wake_standby(pool, false);
    }
}

// Before 2.30, glibc can wait only by the clock that may be set back.
#pragma weak sem_clockwait

static void standby_pause(struct runner *runner, uint64_t nanoseconds) {
    struct timespec until;
    clock_gettime(sem_clockwait ? CLOCK_MONOTONIC : CLOCK_REALTIME, &until);
    until.tv_nsec += nanoseconds;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    if (sem_clockwait) {
        sem_clockwait(&runner->wake, CLOCK_MONOTONIC, &until);
    } else {
        sem_timedwait(&runner->wake, &until);
    }
}

static bool has_work(struct heddle_pool *pool) { return ready_find(pool, &(struct search){0}); }

static bool is_quiet(struct heddle_pool *pool) { return idle_searchers(pool) == 0 && !has_work(pool); }

// Without one, no task starts before the standby's next poll.
static bool has_free_worker(struct heddle_pool *pool) {
    for (unsigned i = 1; i < pool->threads; i++) {
        if (!LOAD(pool->workers[i].reserved)) return true;
    }
    return false;
}

// While the pool is in use the standby polls on a timer, so that no submitter has to wake it.
static void run_standby(struct runner *runner) {
    struct heddle_pool *pool = runner->pool;
    for (uint64_t pause = FIRST_POLL_NANOSECONDS;;) {
        uint32_t news = LOAD(pool->news);
        standby_pause(runner, pause);
        pause = must_stop(runner) && has_free_worker(pool) ? smaller(2 * pause, LAST_POLL_NANOSECONDS) : FIRST_POLL_NANOSECONDS;
        if (has_work(pool)) {
            uint64_t rest_at;
            for (struct heddle_stream *last = NULL; (last = find_work(runner, last, &rest_at));) work(runner, last);
        } else if (LOAD(pool->news) == news && is_quiet(pool)) {
            STORE(pool->standby_asleep, 1);
            if (!is_quiet(pool)) idle_wake_standby(pool, false);
            while (sem_wait(&runner->wake) != 0) continue;
            STORE(pool->standby_asleep, 0);
            pause = FIRST_POLL_NANOSECONDS;
        }
    }
}

static void *run_thread(void *argument);

// The host's signals are not for our threads.
static int start_thread(struct runner *runner) {
    if (!runner_prepare(runner)) return ENOMEM;
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (int i = 0; i < FAULT_SIGNALS; i++) sigdelset(&blocked, fault_signals[i]);
    sigdelset(&blocked, SIGTRAP); // for debuggers
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run_thread, runner);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error == 0) pthread_detach(thread);
    return error;
}

static void *run_thread(void *argument) {
    struct runner *runner = argument;
    struct heddle_pool *pool = runner->pool;
    pthread_setname_np(pthread_self(), "heddle-worker");
    follow_mask(runner);
    set_float_state(DEFAULT_FLOAT_STATE);
    runner_signal_stack();
    // Starting the others from here keeps that off the application's time. The pool works with
    // fewer threads if some cannot start.
    for (unsigned i = 1; runner->index == 0 && i < pool->threads; i++) start_thread(&pool->workers[i]);
    if (runner->role == STANDBY) {
        run_standby(runner);
    } else {
        run_worker(runner);
    }
    return NULL;
}

int heddle_pool_start(struct heddle_pool *pool) { return start_thread(&pool->workers[0]); }

void heddle_pool_configure(struct heddle_pool *pool, unsigned lowest_priority, unsigned highest_priority, unsigned spin_microseconds) {
    STORE(pool->lowest_priority, lowest_priority);
    STORE(pool->highest_priority, highest_priority);
    STORE(pool->spin_ticks, (uint64_t)spin_microseconds * MICROSECOND);
}

struct heddle_pool *heddle_pool_new(unsigned threads, const void *masks, size_t mask_bytes, bool helpers) {
    size_t head = sizeof(struct heddle_pool) + bytes_of_bits(threads), size = head + threads * (2 * sizeof(struct runner) + mask_bytes);
    struct heddle_pool *pool = aligned_alloc(_Alignof(struct heddle_pool), size);
    if (!pool) return NULL;
    memset(pool, 0, size);
    struct runner *runners = (struct runner *)((char *)pool + head);
    pool->threads = threads;
    pool->workers = runners;
    pool->helpers = helpers ? runners + threads : NULL;
    pool->masks = memcpy(runners + 2 * threads, masks, threads * mask_bytes);
    pool->mask_bytes = mask_bytes;
    pool->helper_cpu = -1;
    for (unsigned i = 0; i < threads; i++) {
        runners[i] = (struct runner){.pool = pool, .index = i, .role = helpers && i == 0 ? STANDBY : WORKER};
        runners[threads + i] = (struct runner){.pool = pool, .index = i, .role = HELPER};
        sem_init(&runners[i].wake, 0, 0);
        sem_init(&runners[i].resume, 0, 0);
    }
    return pool;
}
