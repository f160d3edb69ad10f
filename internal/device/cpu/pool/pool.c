// The worker threads: how they find work, spin, sleep and wake.
//
// Where waiting threads may help, the first worker is a stand-in. It leaves its core to the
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
    // Idle workers look at the lanes this often, and take only what was there the time before.
    // The thread that submitted a tiny task usually comes to run it sooner, with its data in cache.
    LOOK_TICKS = 3 * MICROSECOND,
    YIELD_TICKS = 25 * MICROSECOND,
    // A worker moves on to other lanes of the same priority after this long.
    TURN_TICKS = 2000 * MICROSECOND,
    DOZE_NANOSECONDS = 1000 * 1000,
};

struct heddle_pool *pools;

static unsigned spinners_of(uint64_t idle) { return (uint32_t)idle; }
static unsigned sleepers_of(uint64_t idle) { return idle >> 32; }

void pool_rouse_stand_in(struct heddle_pool *pool, bool at_once) {
    if (!pool->guests) return;
    if ((LOAD(pool->stand_in_asleep) && EXCHANGE(pool->stand_in_asleep, 0)) || at_once) sem_post(&pool->wake_stand_in);
}

bool pool_needs_waking(struct heddle_pool *pool) {
    uint64_t idle = LOAD(pool->idle);
    return spinners_of(idle) == 0 && (sleepers_of(idle) > 0 || LOAD(pool->stand_in_asleep));
}

// Wakes workers until so many are looking for work. They count as spinning from now, which spares
// the next caller a system call.
void pool_wake(struct heddle_pool *pool, unsigned spinners) {
    uint64_t idle = LOAD(pool->idle), count;
    do {
        if (spinners_of(idle) >= spinners) return;
        count = smaller(spinners - spinners_of(idle), sleepers_of(idle));
        if (count == 0) {
            pool_rouse_stand_in(pool, false);
            return;
        }
    } while (!CAS(pool->idle, idle, idle + count * (SPINNER - SLEEPER)));
    PUBLISH(pool->guest_cpu, sched_getcpu());
    while (count-- > 0) sem_post(&pool->wake_worker);
}

// A concurrent task needs every thread.
static bool is_on_leave(struct runner *runner) { return LOAD(runner->reserved) && !LOAD(runner->pool->concurrent); }

void heddle_pool_reserve(struct heddle_pool *pool, unsigned thread, bool reserved) {
    if (EXCHANGE(pool->workers[thread].reserved, reserved) && !reserved) sem_post(&pool->workers[thread].recall);
}

void pool_recall_reserved(struct heddle_pool *pool) {
    for (unsigned i = 0; i < pool->threads; i++) {
        if (LOAD(pool->workers[i].reserved)) sem_post(&pool->workers[i].recall);
    }
}

static bool is_displaced(struct runner *runner) {
    return runner->role == STAND_IN ? LOAD(runner->pool->guests[0].seat) == AWAKE : is_on_leave(runner);
}

struct heddle_lane *pool_outranking(struct heddle_lane *lane) {
    for (struct heddle_lane *other = LOAD(lane->pool->lanes); other; other = other->next) {
        if (LOAD(other->priority) > LOAD(lane->priority) && lane_has_work(other)) return other;
    }
    return NULL;
}

static bool is_neglecting_others(struct heddle_lane *lane) {
    for (struct heddle_lane *other = LOAD(lane->pool->lanes); other; other = other->next) {
        bool alone = (LOAD(other->state) & MEMBERS) == 0;
        if (alone && LOAD(other->priority) == LOAD(lane->priority) && lane_has_work(other)) return true;
    }
    return false;
}

// Says whether a thread should leave its lane, between two chunks or tasks.
bool pool_wants_back(struct runner *runner, struct heddle_lane *lane) {
    struct heddle_pool *pool = runner->pool;
    uint32_t urgency = LOAD(pool->urgency);
    if (urgency != runner->urgency) {
        runner->urgency = urgency;
        if ((runner->outranked = pool_outranking(lane))) return true;
    }
    if (runner->role == GUEST) return false;
    if (is_displaced(runner)) return true;
    if (ticks() - runner->turn_start <= TURN_TICKS) return false;
    runner->turn_start = ticks();
    return pool_outranking(lane) || is_neglecting_others(lane);
}

// What a look at every lane found.
struct survey {
    struct heddle_lane *best; // to work on
    unsigned with_work;
    bool unfinished;
    uint64_t activity;   // changes whenever a task is submitted or ends
    uint64_t spin_ticks; // the longest that any lane allows
};

static bool has_waited(struct heddle_lane *lane, uint64_t ticket, uint64_t now) {
    if (LOAD(lane->state) & RUSH || LOAD(lane->priority) > LOAD(lane->pool->lowest_priority)) return true;
    if (LOAD(lane->noticed) == ticket) return now - LOAD(lane->noticed_at) >= LOOK_TICKS;
    PUBLISH(lane->noticed_at, now);
    PUBLISH(lane->noticed, ticket);
    return false;
}

// Among lanes of one priority, the first after last comes first.
static struct survey survey(struct heddle_pool *pool, struct heddle_lane *last, bool patient) {
    struct survey found = {0};
    struct heddle_lane *lanes = LOAD(pool->lanes), *start = last && last->next ? last->next : lanes, *lane = start;
    uint64_t now = ticks();
    while (lane) {
        uint64_t ended = LOAD(lane->progress.ended), submitted = LOAD(lane->submitted);
        found.activity += ended + submitted;
        found.unfinished |= ended < submitted;
        found.spin_ticks = larger(found.spin_ticks, LOAD(lane->spin_ticks));
        if (ended < submitted && lane_has_work(lane)) {
            found.with_work++;
            bool better = !found.best || LOAD(lane->priority) > LOAD(found.best->priority);
            if ((!patient || has_waited(lane, ended + 1, now)) && better) found.best = lane;
        }
        lane = lane->next ? lane->next : lanes;
        if (lane == start) break;
    }
    return found;
}

static cpu_set_t *mask_of(struct runner *runner) {
    return (cpu_set_t *)(runner->pool->masks + runner->place * runner->pool->mask_bytes);
}

static void follow_mask(struct runner *runner) {
    runner->mask_version = LOAD(runner->pool->mask_version);
    sched_setaffinity(0, runner->pool->mask_bytes, mask_of(runner));
}

void heddle_pool_set_masks(struct heddle_pool *pool, const void *masks) {
    memcpy(pool->masks, masks, pool->threads * pool->mask_bytes);
    ADD(pool->mask_version, 1);
}

// The kernel often wakes a thread on its waker's processor, and takes milliseconds to part them.
static void avoid_guest(struct runner *runner) {
    struct heddle_pool *pool = runner->pool;
    int cpu = LOAD(pool->guest_cpu);
    if (runner->role != WORKER || !pool->guests || cpu != sched_getcpu()) return;
    uint64_t words[2][pool->mask_bytes / sizeof(uint64_t)];
    cpu_set_t *all = (cpu_set_t *)words[0], *others = (cpu_set_t *)words[1];
    if (sched_getaffinity(0, pool->mask_bytes, all) != 0) return;
    memcpy(others, all, pool->mask_bytes);
    CPU_CLR_S(cpu, pool->mask_bytes, others);
    if (sched_setaffinity(0, pool->mask_bytes, others) == 0) sched_setaffinity(0, pool->mask_bytes, all);
}

// Looks for work until there is some, or nothing has happened for a while.
static struct survey spin(struct runner *runner, struct heddle_lane *last) {
    struct heddle_pool *pool = runner->pool;
    uint64_t activity = 0, active_at = ticks(), yielded_at = active_at;
    for (bool patient = !last && pool->guests;; patient = pool->guests) {
        uint32_t rush = LOAD(pool->rush);
        struct survey found = survey(pool, last, patient);
        if (is_displaced(runner)) return (struct survey){0};
        if (found.best) return found;
        uint64_t now = ticks();
        // Work that others do keeps one worker awake, not a whole machine's.
        bool on_watch = runner->role == WORKER && spinners_of(LOAD(pool->idle)) == 1;
        if (found.activity != activity && on_watch) active_at = now;
        activity = found.activity;
        bool tired = now - active_at >= found.spin_ticks || (runner->role == STAND_IN && !found.unfinished);
        if (tired && found.with_work == 0) return found;
        if (now - yielded_at > YIELD_TICKS) {
            sched_yield();
            yielded_at = now = ticks();
        }
        uint64_t pause = pool->guests ? LOOK_TICKS : LOOK_TICKS / 16;
        while (ticks() - now < pause && LOAD(pool->rush) == rush) _mm_pause();
    }
}

static void work(struct runner *runner, struct heddle_lane *lane) {
    if (runner->mask_version != LOAD(runner->pool->mask_version)) follow_mask(runner);
    avoid_guest(runner);
    runner->turn_start = ticks();
    lane_drive(lane, runner, UINT64_MAX);
    runner_trim(runner);
}

static void run_worker(struct runner *runner) {
    struct heddle_pool *pool = runner->pool;
    ADD(pool->idle, SPINNER);
    for (struct heddle_lane *last = NULL;;) {
        if ((last = spin(runner, last).best)) {
            // Whoever counted on this spinner needs another.
            ADD(pool->idle, -SPINNER);
            if (survey(pool, NULL, false).with_work > 1) pool_wake(pool, 1);
            work(runner, last);
            ADD(pool->idle, SPINNER);
            continue;
        }
        bool on_leave = is_on_leave(runner);
        ADD(pool->idle, (on_leave ? 0 : SLEEPER) - SPINNER);
        if (survey(pool, NULL, false).with_work > 0) pool_wake(pool, 1);
        while (sem_wait(on_leave ? &runner->recall : &pool->wake_worker) != 0) continue;
        if (on_leave) ADD(pool->idle, SPINNER);
        avoid_guest(runner);
        pool_rouse_stand_in(pool, false);
    }
}

static void doze(struct heddle_pool *pool) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += DOZE_NANOSECONDS;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    sem_clockwait(&pool->wake_stand_in, CLOCK_MONOTONIC, &until);
}

static bool is_quiet(struct heddle_pool *pool) {
    return spinners_of(LOAD(pool->idle)) == 0 && !survey(pool, NULL, false).unfinished;
}

// While the pool is in use the stand-in dozes, so that nobody has to pay for waking it.
static void run_stand_in(struct runner *runner) {
    struct heddle_pool *pool = runner->pool;
    for (uint64_t activity = 0;;) {
        doze(pool);
        struct survey found = survey(pool, NULL, false);
        if (found.with_work > 0) {
            for (struct heddle_lane *last = NULL; (last = spin(runner, last).best);) work(runner, last);
        } else if (found.activity == activity && is_quiet(pool)) {
            STORE(pool->stand_in_asleep, 1);
            if (!is_quiet(pool)) pool_rouse_stand_in(pool, false);
            while (sem_wait(&pool->wake_stand_in) != 0) continue;
            STORE(pool->stand_in_asleep, 0);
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
    _mm_setcsr(DEFAULT_MXCSR);
    runner_signal_stack();
    // Starting the others from here keeps that off the application's time. The pool works with
    // fewer threads if some cannot start.
    for (unsigned i = 1; runner->place == 0 && i < pool->threads; i++) start_thread(&pool->workers[i]);
    if (runner->role == STAND_IN) {
        run_stand_in(runner);
    } else {
        run_worker(runner);
    }
    return NULL;
}

int heddle_pool_start(struct heddle_pool *pool) { return start_thread(&pool->workers[0]); }

struct heddle_pool *heddle_pool_new(unsigned threads, const void *masks, size_t mask_bytes, bool guests) {
    size_t size = sizeof(struct heddle_pool) + threads * (2 * sizeof(struct runner) + mask_bytes);
    struct heddle_pool *pool = aligned_alloc(_Alignof(struct heddle_pool), size);
    if (!pool) return NULL;
    memset(pool, 0, size);
    struct runner *runners = (struct runner *)(pool + 1);
    pool->threads = threads;
    pool->workers = runners;
    pool->guests = guests ? runners + threads : NULL;
    pool->masks = memcpy(runners + 2 * threads, masks, threads * mask_bytes);
    pool->mask_bytes = mask_bytes;
    pool->lowest_priority = INT32_MAX;
    pool->guest_cpu = -1;
    sem_init(&pool->wake_worker, 0, 0);
    sem_init(&pool->wake_stand_in, 0, 0);
    for (unsigned i = 0; i < threads; i++) {
        runners[i] = (struct runner){.pool = pool, .place = i, .role = guests && i == 0 ? STAND_IN : WORKER};
        runners[threads + i] = (struct runner){.pool = pool, .place = i, .role = GUEST};
        sem_init(&runners[i].recall, 0, 0);
    }
    pool->next = LOAD(pools);
    while (!CAS(pools, pool->next, pool)) continue;
    return pool;
}
