// Runs a lane's tasks in order, and shares the units of each among the threads that join it.
// The last thread to leave a task ends it, and goes on to the next.
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "internal.h"

enum {
    // Threads claim chunks of about this length: long enough to hide the claim, short enough to
    // end together and to give way to urgent work.
    CHUNK_TICKS = 40 * MICROSECOND,
    SHORT_TICKS = 3 * MICROSECOND,
    TINY_TICKS = MICROSECOND,
    // A traced task's chunks grow to this part of its age, so that its spans stay few.
    TRACED_CHUNKS = 32,
    // How many sleepers each thread that joins a task wakes.
    FAN_OUT = 4,
};

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

bool lane_blocked(struct heddle_lane *lane) {
    struct heddle_lane *blocker = LOAD(lane->blocker);
    return blocker && LOAD(blocker->progress.ended) < LOAD(lane->blocked_until);
}

static bool has_room(struct heddle_lane *lane, uint32_t state) {
    return state & OPEN && (state & MEMBERS) < LOAD(lane->seats);
}

bool lane_has_work(struct heddle_lane *lane) {
    uint32_t state = LOAD(lane->state);
    if (state != 0) return has_room(lane, state);
    return LOAD(lane->progress.ended) < LOAD(lane->submitted) && !lane_blocked(lane);
}

void lane_ask_announcement(struct heddle_lane *lane, uint64_t ticket) {
    uint64_t asked = LOAD(lane->announce_at);
    while (ticket < asked && !CAS(lane->announce_at, asked, ticket)) continue;
}

static void announce(struct heddle_lane *lane) {
    STORE(lane->announce_at, UINT64_MAX);
    ADD(lane->announcements, 1);
    if (LOAD(lane->sleepers) > 0) syscall(SYS_futex, &lane->announcements, FUTEX_WAKE_PRIVATE, INT_MAX);
    for (struct heddle_pool *pool = LOAD(pools); pool; pool = pool->next) {
        for (struct heddle_lane *other = LOAD(pool->lanes); other; other = other->next) {
            if (LOAD(other->blocker) != lane) continue;
            if (lane_blocked(other)) lane_ask_announcement(lane, LOAD(other->blocked_until));
            if (!lane_blocked(other)) pool_wake(pool, 1);
        }
    }
}

static void fail(struct heddle_lane *lane, struct heddle_failure failure) {
    failure.task = (uintptr_t)lane->task;
    if (!EXCHANGE(lane->failing, 1)) lane->failure = failure;
}

static bool skips(struct heddle_lane *lane, uint64_t ticket) {
    return ticket <= LOAD(lane->progress.skip_through) && ticket >= LOAD(lane->progress.failed_at);
}

// Returns false if the other lane has ended the ticket after all.
static bool block_on(struct heddle_lane *lane, struct heddle_lane *other, uint64_t ticket) {
    if (LOAD(other->progress.ended) >= ticket) return false;
    PUBLISH(lane->blocked_until, ticket);
    STORE(lane->blocker, other);
    lane_ask_announcement(other, ticket);
    return true;
}

// Two concurrent tasks could each hold threads that the other needs, so they take turns.
static bool await_turn(struct heddle_lane *lane) {
    for (;;) {
        struct heddle_lane *holder = NULL;
        if (CAS(lane->pool->concurrent, holder, lane)) {
            pool_recall_reserved(lane->pool);
            return false;
        }
        uint64_t ticket = LOAD(holder->progress.ended) + 1;
        if (LOAD(lane->pool->concurrent) == holder && block_on(lane, holder, ticket)) return true;
    }
}

static bool must_wait(struct heddle_lane *lane, const struct heddle_task *task) {
    const struct heddle_fence *fences = (const void *)task->fences;
    for (uint32_t i = 0; i < task->fence_count; i++) {
        if (block_on(lane, fences[i].lane, fences[i].ticket)) return true;
    }
    if (task->concurrent && await_turn(lane)) return true;
    if (lane->blocker) PUBLISH(lane->blocker, NULL);
    return false;
}

static bool must_skip(struct heddle_lane *lane, const struct heddle_task *task) {
    if (skips(lane, lane->progress.ended + 1)) return true;
    const struct heddle_fence *fences = (const void *)task->fences;
    for (uint32_t i = 0; i < task->fence_count; i++) {
        if (skips(fences[i].lane, fences[i].ticket)) fail(lane, (struct heddle_failure){.cause = HEDDLE_FENCE_FAILED});
    }
    return lane->failing;
}

static bool is_traced(const struct heddle_task *task) {
    return task->observer && task->op == HEDDLE_LAUNCH && ((struct heddle_observer *)task->observer)->spans;
}

static void run(struct heddle_lane *lane, struct runner *runner, uint64_t first, uint64_t count) {
    struct heddle_observer *observer = (void *)lane->task->observer;
    bool traced = is_traced(lane->task);
    int64_t start = traced ? now() : 0;
    if (!runner_run(runner, lane->task, first, count)) fail(lane, runner->failure);
    if (!traced) return;
    uint64_t index = ADD(observer->span_count, 1);
    if (index < observer->span_capacity) {
        uint64_t thread = runner->place + (runner->role == GUEST ? lane->pool->threads : 0);
        ((struct heddle_span *)observer->spans)[index] = (struct heddle_span){first, count, thread, start, now()};
    }
}

static void tally(struct heddle_lane *lane, int sign) {
    struct heddle_observer *observer = (void *)lane->task->observer;
    if (observer && LOAD(observer->offered)) counters_tally(observer, sign);
}

static uint32_t *history_of(struct heddle_lane *lane, const struct heddle_task *task) {
    return &lane->history[task->likeness / LENGTHS % HISTORY];
}

enum length lane_expects(struct heddle_lane *lane, const struct heddle_task *task) {
    uint32_t seen = LOAD(*history_of(lane, task));
    return seen / LENGTHS == task->likeness / LENGTHS ? seen % LENGTHS : LONG;
}

// An expectation lengthens a step at a time, so that one interrupt does not wake the whole pool.
static void remember(struct heddle_lane *lane, uint64_t worked) {
    enum length was = lane_expects(lane, lane->task), is = worked < TINY_TICKS ? TINY : worked < SHORT_TICKS ? SHORT : LONG;
    if (is == was || LOAD(lane->failing)) return;
    if (was == TINY && worked < CHUNK_TICKS) is = SHORT;
    PUBLISH(*history_of(lane, lane->task), lane->task->likeness / LENGTHS * LENGTHS + is);
}

// Each thread starts on a slice of its own, so that successive tasks find their data in the same
// cache and on the same NUMA node.
static void open_task(struct heddle_lane *lane, bool rush) {
    struct heddle_pool *pool = lane->pool;
    uint64_t units = lane->task->units;
    unsigned count = rush && !lane->task->ordered ? smaller(pool->threads, units) : 1;
    uint64_t each = units / count, extra = units % count;
    for (uint64_t i = 0, start = 0; i < count; i++) {
        lane->slices[i].next = start;
        lane->slices[i].end = start += each + (i < extra);
    }
    lane->slice_count = count;
    PUBLISH(lane->seats, smaller(units, MEMBERS));
    lane->expect_short = !rush;
    lane->worked = 0;
    lane->opened_at = ticks();
    STORE(lane->state, OPEN | (rush ? RUSH : 0) | 1);
    if (rush) {
        if (pool->guests && LOAD(pool->guests[0].seat) == AWAKE) PUBLISH(pool->guest_cpu, pool->guests[0].cpu);
        ADD(pool->rush, 1);
    }
    pool_wake(pool, rush ? smaller(units - 1, FAN_OUT) : 1);
}

// Returns whether the caller was the last in a task with no unit left, and so holds the lane.
static bool leave(struct heddle_lane *lane, bool exhausted) {
    uint32_t state = LOAD(lane->state);
    for (;;) {
        bool closed = exhausted || !(state & OPEN), last = closed && (state & MEMBERS) == 1;
        if (!CAS(lane->state, state, last ? 1 : closed ? (state & MEMBERS) - 1 : state - 1)) continue;
        if (!closed) pool_wake(lane->pool, 1);
        if (last) remember(lane, lane->worked);
        return last;
    }
}

// Runs units of the open task. Returns false if the thread is wanted elsewhere before they run out.
static bool run_chunks(struct heddle_lane *lane, struct runner *runner, uint64_t *worked) {
    unsigned count = lane->slice_count, index = runner->place % count;
    // Chunks shrink towards the end of a slice, to leave some for those who finish early.
    uint64_t parts = count == 1 ? 2 * lane->pool->threads : 4;
    uint64_t chunk = lane->expect_short ? lane->task->units : 1, before = ticks();
    for (unsigned left = count; left > 0 && !LOAD(lane->failing);) {
        struct slice *slice = &lane->slices[index];
        uint64_t first = LOAD(slice->next);
        if (first < slice->end) {
            chunk = larger(1, smaller(chunk, (slice->end - first) / parts));
            first = ADD(slice->next, chunk);
        }
        if (first >= slice->end) {
            left = LOAD(lane->state) & OPEN ? left - 1 : 0;
            index = (index + 1) % count;
            continue;
        }
        run(lane, runner, first, smaller(chunk, slice->end - first));
        uint64_t after = ticks(), took = after - before;
        before = after;
        *worked += took;
        if (lane->expect_short && *worked * parts < SHORT_TICKS) {
            parts = 1; // it is short again, so the rest is one chunk
            chunk = slice->end;
            continue;
        }
        uint64_t aim = is_traced(lane->task) ? larger(CHUNK_TICKS, (after - lane->opened_at) / TRACED_CHUNKS) : CHUNK_TICKS;
        chunk = took < aim / 4 ? chunk * 4 : took < aim ? chunk * 2 : chunk / (took / aim);
        if (pool_wants_back(runner, lane)) return false;
    }
    return true;
}

static bool share(struct heddle_lane *lane, struct runner *runner) {
    tally(lane, -1);
    uint64_t worked = 0;
    bool exhausted = run_chunks(lane, runner, &worked);
    ADD(lane->worked, worked);
    tally(lane, 1);
    return leave(lane, exhausted);
}

static void end_task(struct heddle_lane *lane) {
    const struct heddle_task *task = lane->task;
    uint64_t ticket = lane->progress.ended + 1;
    if (task->concurrent) STORE(lane->pool->concurrent, NULL);
    lane->task = (struct heddle_task *)task->next;
    if (task->continues) return;
    if (task->observer) ((struct heddle_observer *)task->observer)->end = now();
    if (lane->failing) {
        lane->failing = 0;
        STORE(lane->progress.failed_at, ticket);
        STORE(lane->progress.skip_through, UINT64_MAX);
    }
    STORE(lane->progress.ended, ticket);
    if (ticket >= LOAD(lane->announce_at)) announce(lane);
}

// Returns whether the task is done and the caller still holds the lane.
static bool start_task(struct heddle_lane *lane, struct runner *runner) {
    const struct heddle_task *task = lane->task;
    __builtin_prefetch((void *)task->work);
    __builtin_prefetch((char *)task->work + 64);
    struct heddle_observer *observer = (void *)task->observer;
    if (observer && observer->start == 0) observer->start = now();
    if (must_skip(lane, task) || task->units == 0) return true;
    bool is_long = task->concurrent || lane_expects(lane, task) == LONG;
    if (task->units == 1 || task->brief || (task->bounded && !is_long)) {
        tally(lane, -1);
        uint64_t start = task->bounded ? ticks() : 0;
        run(lane, runner, 0, task->units);
        if (task->bounded) remember(lane, ticks() - start);
        tally(lane, 1);
        return true;
    }
    open_task(lane, is_long);
    return share(lane, runner);
}

// Works on the lane's tasks up to a ticket. Returns false if there was no way in.
bool lane_drive(struct heddle_lane *lane, struct runner *runner, uint64_t limit) {
    uint32_t state = LOAD(lane->state);
    do {
        if (state != 0 && !has_room(lane, state)) return false;
    } while (!CAS(lane->state, state, state + 1));

    if (state & OPEN) {
        uint64_t members = (state & MEMBERS) + 1, wanted = smaller(lane->task->units, lane->pool->threads);
        if (members < wanted) pool_wake(lane->pool, smaller(wanted - members, members * FAN_OUT));
        if (!(lane->progress.ended < limit ? share(lane, runner) : leave(lane, false))) return true;
        end_task(lane);
    }
    // The submitter writes its count often, so it is read once for each batch.
    for (uint64_t last = 0; lane->progress.ended < last || lane->progress.ended < (last = smaller(limit, LOAD(lane->submitted)));) {
        if (must_wait(lane, lane->task)) break;
        if (!start_task(lane, runner)) return true;
        end_task(lane);
        if (pool_wants_back(runner, lane)) break;
    }
    STORE(lane->state, 0);
    if (lane_has_work(lane)) pool_wake(lane->pool, 1);
    return true;
}
