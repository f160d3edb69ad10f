// The worker threads: how they find work, spin, sleep and wake.
//
// Where waiting threads may help, the first worker is on standby. It leaves its core to the
// application's thread, and steps in only when it finds work that nobody has taken.
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "internal.h"

#define SPINNER ((uint64_t)1)
#define SLEEPER ((uint64_t)1 << 32)

enum {
    // Idle workers scan the streams this often, and take only what was there at the scan before.
    // The thread that submitted a tiny task usually comes to run it sooner, with its data in cache.
    SCAN_TICKS = 3 * MICROSECOND,
    YIELD_TICKS = 25 * MICROSECOND,
    // A worker moves on to other streams of the same priority after this long.
    TIME_SLICE_TICKS = 2000 * MICROSECOND,
    STANDBY_POLL_NANOSECONDS = 1000 * 1000,
};

struct heddle_pool *pools;

static unsigned spinners_of(uint64_t idle) { return (uint32_t)idle; }
static unsigned sleepers_of(uint64_t idle) { return idle >> 32; }

void pool_wake_standby(struct heddle_pool *pool, bool at_once) {
    if (!pool->helpers) return;
    if ((LOAD(pool->standby_asleep) && EXCHANGE(pool->standby_asleep, 0)) || at_once) sem_post(&pool->wake_standby);
}

bool pool_needs_waking(struct heddle_pool *pool) {
    uint64_t idle = LOAD(pool->idle);
    return spinners_of(idle) == 0 && (sleepers_of(idle) > 0 || LOAD(pool->standby_asleep));
}

// Wakes workers until so many are looking for work. They count as spinning from now, which spares
// the next caller a system call.
void pool_wake(struct heddle_pool *pool, unsigned spinners) {
    uint64_t idle = LOAD(pool->idle), count;
    do {
        if (spinners_of(idle) >= spinners) return;
        count = smaller(spinners - spinners_of(idle), sleepers_of(idle));
        if (count == 0) {
            pool_wake_standby(pool, false);
            return;
        }
    } while (!CAS(pool->idle, idle, idle + count * (SPINNER - SLEEPER)));
    PUBLISH(pool->helper_cpu, sched_getcpu());
    while (count-- > 0) sem_post(&pool->wake_worker);
}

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
    for (struct heddle_stream *other = LOAD(stream->pool->streams); other; other = other->next) {
        if (LOAD(other->priority) > LOAD(stream->priority) && stream_has_work(other)) return other;
    }
    return NULL;
}

static bool is_starving_others(struct heddle_stream *stream) {
    for (struct heddle_stream *other = LOAD(stream->pool->streams); other; other = other->next) {
        bool alone = (LOAD(other->state) & MEMBERS) == 0;
        if (alone && LOAD(other->priority) == LOAD(stream->priority) && stream_has_work(other)) return true;
    }
    return false;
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

// What a scan of every stream found.
struct scan {
    struct heddle_stream *best; // to work on
    unsigned with_work;
    bool unfinished;
    uint64_t activity;   // changes whenever a task is submitted or ends
    uint64_t spin_ticks; // the longest that any stream allows
};

static bool has_waited(struct heddle_stream *stream, uint64_t ticket, uint64_t now) {
    if (LOAD(stream->state) & ALL_JOIN || LOAD(stream->priority) > LOAD(stream->pool->lowest_priority)) return true;
    if (LOAD(stream->noticed) == ticket) return now - LOAD(stream->noticed_at) >= SCAN_TICKS;
    PUBLISH(stream->noticed_at, now);
    PUBLISH(stream->noticed, ticket);
    return false;
}

// Streams of one priority take turns: the scan starts after last. A patient scan leaves new tasks
// to their submitter for SCAN_TICKS.
static struct scan scan_streams(struct heddle_pool *pool, struct heddle_stream *last, bool patient) {
    struct scan found = {0};
    struct heddle_stream *streams = LOAD(pool->streams), *start = last && last->next ? last->next : streams, *stream = start;
    uint64_t now = ticks();
    while (stream) {
        uint64_t ended = LOAD(stream->progress.ended), submitted = LOAD(stream->submitted);
        found.activity += ended + submitted;
        found.unfinished |= ended < submitted;
        found.spin_ticks = larger(found.spin_ticks, LOAD(stream->spin_ticks));
        if (ended < submitted && stream_has_work(stream)) {
            found.with_work++;
            bool better = !found.best || LOAD(stream->priority) > LOAD(found.best->priority);
            if ((!patient || has_waited(stream, ended + 1, now)) && better) found.best = stream;
        }
        stream = stream->next ? stream->next : streams;
        if (stream == start) break;
    }
    return found;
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

// Looks for work until there is some, or nothing has happened for a while.
static struct scan spin(struct runner *runner, struct heddle_stream *last) {
    struct heddle_pool *pool = runner->pool;
    uint64_t activity = 0, active_at = ticks(), yielded_at = active_at;
    for (bool patient = !last && pool->helpers;; patient = pool->helpers) {
        uint32_t long_tasks = LOAD(pool->long_tasks);
        struct scan found = scan_streams(pool, last, patient);
        if (must_stop(runner)) return (struct scan){0};
        if (found.best) return found;
        uint64_t now = ticks();
        // While other threads run tasks, only the last spinning worker stays awake.
        bool last_spinner = runner->role == WORKER && spinners_of(LOAD(pool->idle)) == 1;
        if (found.activity != activity && last_spinner) active_at = now;
        activity = found.activity;
        bool tired = now - active_at >= found.spin_ticks || (runner->role == STANDBY && !found.unfinished);
        if (tired && found.with_work == 0) return found;
        if (now - yielded_at > YIELD_TICKS) {
            sched_yield();
            yielded_at = now = ticks();
        }
        uint64_t pause = pool->helpers ? SCAN_TICKS : SCAN_TICKS / 16;
        while (ticks() - now < pause && LOAD(pool->long_tasks) == long_tasks) spin_hint();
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
    ADD(pool->idle, SPINNER);
    for (struct heddle_stream *last = NULL;;) {
        last = spin(runner, last).best;
        if (last) {
            // A submitter may have seen this thread spinning and woken none, so wake one for other work.
            ADD(pool->idle, -SPINNER);
            if (scan_streams(pool, NULL, false).with_work > 1) pool_wake(pool, 1);
            work(runner, last);
            ADD(pool->idle, SPINNER);
            continue;
        }
        bool suspended = is_suspended(runner);
        ADD(pool->idle, (suspended ? 0 : SLEEPER) - SPINNER);
        if (scan_streams(pool, NULL, false).with_work > 0) pool_wake(pool, 1);
        while (sem_wait(suspended ? &runner->resume : &pool->wake_worker) != 0) continue;
        if (suspended) ADD(pool->idle, SPINNER);
        avoid_helper(runner);
        pool_wake_standby(pool, false);
    }
}

static void standby_pause(struct heddle_pool *pool) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += STANDBY_POLL_NANOSECONDS;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    sem_clockwait(&pool->wake_standby, CLOCK_MONOTONIC, &until);
}

static bool is_quiet(struct heddle_pool *pool) {
    return spinners_of(LOAD(pool->idle)) == 0 && !scan_streams(pool, NULL, false).unfinished;
}

// While the pool is in use the standby polls on a timer, so that no submitter has to wake it.
static void run_standby(struct runner *runner) {
    struct heddle_pool *pool = runner->pool;
    for (uint64_t activity = 0;;) {
        standby_pause(pool);
        struct scan found = scan_streams(pool, NULL, false);
        if (found.with_work > 0) {
            for (struct heddle_stream *last = spin(runner, NULL).best; last; last = spin(runner, last).best) work(runner, last);
        } else if (found.activity == activity && is_quiet(pool)) {
            STORE(pool->standby_asleep, 1);
            if (!is_quiet(pool)) pool_wake_standby(pool, false);
            while (sem_wait(&pool->wake_standby) != 0) continue;
            STORE(pool->standby_asleep, 0);
        }
        activity = found.activity;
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

struct heddle_pool *heddle_pool_new(unsigned threads, const void *masks, size_t mask_bytes, bool helpers) {
    size_t size = sizeof(struct heddle_pool) + threads * (2 * sizeof(struct runner) + mask_bytes);
    struct heddle_pool *pool = aligned_alloc(_Alignof(struct heddle_pool), size);
    if (!pool) return NULL;
    memset(pool, 0, size);
    struct runner *runners = (struct runner *)(pool + 1);
    pool->threads = threads;
    pool->workers = runners;
    pool->helpers = helpers ? runners + threads : NULL;
    pool->masks = memcpy(runners + 2 * threads, masks, threads * mask_bytes);
    pool->mask_bytes = mask_bytes;
    pool->lowest_priority = INT32_MAX;
    pool->helper_cpu = -1;
    sem_init(&pool->wake_worker, 0, 0);
    sem_init(&pool->wake_standby, 0, 0);
    for (unsigned i = 0; i < threads; i++) {
        runners[i] = (struct runner){.pool = pool, .index = i, .role = helpers && i == 0 ? STANDBY : WORKER};
        runners[threads + i] = (struct runner){.pool = pool, .index = i, .role = HELPER};
        sem_init(&runners[i].resume, 0, 0);
    }
    pool->next = LOAD(pools);
    while (!CAS(pools, pool->next, pool)) continue;
    return pool;
}
