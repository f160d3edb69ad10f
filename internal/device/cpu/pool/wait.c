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
    ONLOOKER_SPIN_TICKS = 20 * MICROSECOND,
    LONGEST_CHAIN = 64,
    // Asking for a thread's signal mask costs as much as a tiny launch, so an answer serves this long.
    MASK_TICKS = 200 * MICROSECOND,
    // The host may install a fault handler at any time.
    CATCH_TICKS = 10000 * MICROSECOND,
};

struct heddle_lane *heddle_lane_new(struct heddle_pool *pool) {
    size_t size = sizeof(struct heddle_lane) + pool->threads * sizeof(struct slice);
    struct heddle_lane *lane = aligned_alloc(_Alignof(struct heddle_lane), size);
    if (!lane) return NULL;
    memset(lane, 0, size);
    lane->pool = pool;
    lane->slices = (struct slice *)(lane + 1);
    lane->announce_at = UINT64_MAX;
    lane->next = pool->lanes;
    STORE(pool->lanes, lane);
    return lane;
}

void heddle_lane_configure(struct heddle_lane *lane, uint64_t first_task, int priority, unsigned spin_microseconds) {
    lane->task = (struct heddle_task *)first_task;
    STORE(lane->priority, priority);
    STORE(lane->spin_ticks, (uint64_t)spin_microseconds * MICROSECOND);
    for (struct heddle_lane *other = lane->pool->lanes; other; other = other->next) {
        if (other->priority < priority) priority = other->priority;
    }
    STORE(lane->pool->lowest_priority, priority);
}

struct heddle_progress *heddle_lane_progress(struct heddle_lane *lane) { return &lane->progress; }

struct heddle_failure *heddle_lane_failure(struct heddle_lane *lane) { return &lane->failure; }

static struct runner *take_seat(struct heddle_pool *pool) {
    for (unsigned i = 0; pool->guests && i < pool->threads; i++) {
        struct runner *guest = &pool->guests[i];
        uint32_t seat = VACANT;
        if (!CAS(guest->seat, seat, AWAKE)) continue;
        if (runner_prepare(guest)) {
            guest->cpu = sched_getcpu();
            return guest;
        }
        PUBLISH(guest->seat, VACANT);
        break;
    }
    return NULL;
}

static void leave_seat(struct runner *guest) {
    runner_trim(guest);
    guest->outranked = false;
    PUBLISH(guest->seat, VACANT);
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

static bool drive_as_guest(struct heddle_lane *lane, struct runner *guest, uint64_t limit) {
    sigset_t host_mask;
    bool unblocked = unblock_faults(&host_mask);
    unsigned host_mxcsr = _mm_getcsr();
    _mm_setcsr(DEFAULT_MXCSR);
    bool entered = lane_drive(lane, guest, limit);
    _mm_setcsr(host_mxcsr);
    if (unblocked) pthread_sigmask(SIG_SETMASK, &host_mask, NULL);
    return entered;
}

bool heddle_lane_submit(struct heddle_lane *lane, uint64_t lone_task, bool awaited) {
    struct heddle_pool *pool = lane->pool;
    uint64_t now = ticks();
    if (now - lane->caught_at > CATCH_TICKS) {
        lane->caught_at = now;
        heddle_catch_faults();
    }
    const struct heddle_task *task = (const void *)lone_task;
    bool brief = task && (task->brief || (task->bounded && lane_expects(lane, task) == TINY));
    uint64_t ticket = ADD(lane->submitted, 1) + 1;
    if (lane->priority > LOAD(pool->lowest_priority)) ADD(pool->urgency, 1);
    if (brief && LOAD(lane->progress.ended) == ticket - 1) {
        struct runner *guest = take_seat(pool);
        if (guest) {
            bool entered = drive_as_guest(lane, guest, ticket);
            leave_seat(guest);
            if (entered) return LOAD(lane->progress.ended) >= ticket;
        }
    }
    // A thread that is in the lane looks for more tasks after it has left.
    if (!awaited && pool_needs_waking(pool) && LOAD(lane->state) == 0) pool_wake(pool, 1);
    return false;
}

static void sleep_until(struct heddle_lane *lane, uint64_t ticket) {
    ADD(lane->sleepers, 1);
    for (;;) {
        uint32_t announcements = LOAD(lane->announcements);
        lane_ask_announcement(lane, ticket);
        if (LOAD(lane->progress.ended) >= ticket) break;
        syscall(SYS_futex, &lane->announcements, FUTEX_WAIT_PRIVATE, announcements, NULL);
    }
    ADD(lane->sleepers, -1);
}

// Follows fences to the task that must end first.
static struct heddle_fence first_obstacle(struct heddle_fence goal) {
    for (int i = 0; i < LONGEST_CHAIN; i++) {
        struct heddle_lane *blocker = LOAD(goal.lane->blocker);
        uint64_t ticket = LOAD(goal.lane->blocked_until);
        // The two may be from different moments, and the ticket then one that never comes.
        if (!blocker || LOAD(blocker->progress.ended) >= ticket || LOAD(blocker->submitted) < ticket ||
            LOAD(goal.lane->blocker) != blocker) {
            break;
        }
        goal = (struct heddle_fence){blocker, ticket};
    }
    return goal;
}

static void sleep_in_seat(struct runner *guest, struct heddle_lane *lane, uint64_t ticket) {
    STORE(guest->seat, ASLEEP);
    if (guest->outranked) pool_rouse_stand_in(guest->pool, true);
    sleep_until(lane, ticket);
    STORE(guest->seat, AWAKE);
    guest->cpu = sched_getcpu();
}

// A guest runs only what it waits for, so it leaves its core to the stand-in for more urgent work.
static void give_way(struct runner *guest, struct heddle_lane *lane) {
    for (struct heddle_lane *urgent; (urgent = pool_outranking(lane));) {
        uint64_t ticket = LOAD(urgent->progress.ended) + 1;
        if (ticket <= LOAD(urgent->submitted) && lane_has_work(urgent)) sleep_in_seat(guest, urgent, ticket);
    }
    guest->outranked = false;
}

static void help(struct heddle_lane *lane, uint64_t ticket, struct runner *guest) {
    uint64_t idle_since = 0, yielded_at = 0, seen = 0;
    while (LOAD(lane->progress.ended) < ticket) {
        struct heddle_fence first = first_obstacle((struct heddle_fence){lane, ticket});
        if (first.lane->pool == lane->pool && lane_has_work(first.lane) && drive_as_guest(first.lane, guest, first.ticket)) {
            if (guest->outranked && LOAD(lane->progress.ended) < ticket) give_way(guest, first.lane);
            idle_since = 0;
            continue;
        }
        uint64_t now = ticks(), ended = LOAD(first.lane->progress.ended);
        if (idle_since == 0 || ended != seen) idle_since = yielded_at = now;
        seen = ended;
        if (now - idle_since > LOAD(lane->spin_ticks) && ended < first.ticket) {
            sleep_in_seat(guest, first.lane, ended + 1);
        } else if (now - yielded_at > YIELD_TICKS) {
            sched_yield();
            yielded_at = ticks();
        } else {
            for (int i = 0; i < 4; i++) _mm_pause();
        }
    }
}

void heddle_lane_lend(struct heddle_lane *lane, uint64_t ticket) {
    struct runner *guest = take_seat(lane->pool);
    if (!guest) return;
    while (!guest->outranked && LOAD(lane->progress.ended) < ticket && lane_has_work(lane) && drive_as_guest(lane, guest, ticket)) continue;
    leave_seat(guest);
}

void heddle_lane_wait(struct heddle_lane *lane, uint64_t ticket, bool eager) {
    struct heddle_pool *pool = lane->pool;
    struct runner *guest = eager ? take_seat(pool) : NULL;
    if (guest) {
        help(lane, ticket, guest);
        leave_seat(guest);
        return;
    }
    pool_wake(pool, 1);
    if (pool->threads == 1) pool_rouse_stand_in(pool, true);
    uint64_t patience = eager ? smaller(LOAD(lane->spin_ticks), ONLOOKER_SPIN_TICKS) : 0;
    for (uint64_t start = ticks(); LOAD(lane->progress.ended) < ticket && ticks() - start < patience;) _mm_pause();
    sleep_until(lane, ticket);
}
