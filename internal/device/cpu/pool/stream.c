// Runs a stream's tasks in order, and shares the units of each among the threads that join it.
// The last thread to leave a task ends it, and goes on to the next.
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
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

bool stream_blocked(struct heddle_stream *stream) {
    struct heddle_stream *blocker = LOAD(stream->blocker);
    return blocker && LOAD(blocker->progress.ended) < LOAD(stream->blocked_until);
}

static bool has_room(struct heddle_stream *stream, uint32_t state) {
    return state & OPEN && (state & MEMBERS) < LOAD(stream->max_threads);
}

bool stream_has_work(struct heddle_stream *stream) {
    uint32_t state = LOAD(stream->state);
    if (state != 0) return has_room(stream, state);
    return LOAD(stream->progress.ended) < LOAD(stream->submitted) && !stream_blocked(stream);
}

void stream_request_notification(struct heddle_stream *stream, uint64_t ticket) {
    uint64_t asked = LOAD(stream->notify_at);
    while (ticket < asked && !CAS(stream->notify_at, asked, ticket)) continue;
}

// Wakes the threads that sleep on the stream, and workers for the streams that it no longer blocks.
void stream_notify_waiters(struct heddle_stream *stream) {
    STORE(stream->notify_at, UINT64_MAX);
    ADD(stream->notifications, 1);
    if (LOAD(stream->sleepers) > 0) syscall(SYS_futex, &stream->notifications, FUTEX_WAKE_PRIVATE, INT_MAX);
    for (struct heddle_pool *pool = LOAD(pools); pool; pool = pool->next) {
        for (struct heddle_stream *other = LOAD(pool->streams); other; other = other->next) {
            if (LOAD(other->blocker) != stream) continue;
            if (stream_blocked(other)) stream_request_notification(stream, LOAD(other->blocked_until));
            if (!stream_blocked(other)) pool_wake(pool, 1);
        }
    }
}

static void fail(struct heddle_stream *stream, struct heddle_failure failure) {
    failure.task = (uintptr_t)stream->task;
    if (!EXCHANGE(stream->failing, 1)) stream->failure = failure;
}

static bool skips(struct heddle_stream *stream, uint64_t ticket) {
    return ticket <= LOAD(stream->progress.skip_through) && ticket >= LOAD(stream->progress.failed_at);
}

// Returns false if the other stream has ended the ticket after all.
static bool block_on(struct heddle_stream *stream, struct heddle_stream *other, uint64_t ticket) {
    if (LOAD(other->progress.ended) >= ticket) return false;
    PUBLISH(stream->blocked_until, ticket);
    STORE(stream->blocker, other);
    stream_request_notification(other, ticket);
    return true;
}

// Two concurrent tasks could each hold threads that the other needs, so they take turns.
static bool await_turn(struct heddle_stream *stream) {
    for (;;) {
        struct heddle_stream *holder = NULL;
        if (CAS(stream->pool->concurrent, holder, stream)) {
            pool_resume_reserved(stream->pool);
            return false;
        }
        uint64_t ticket = LOAD(holder->progress.ended) + 1;
        if (LOAD(stream->pool->concurrent) == holder && block_on(stream, holder, ticket)) return true;
    }
}

static bool must_wait(struct heddle_stream *stream, const struct heddle_task *task) {
    const struct heddle_fence *fences = (const void *)task->fences;
    for (uint32_t i = 0; i < task->fence_count; i++) {
        if (block_on(stream, fences[i].stream, fences[i].ticket)) return true;
    }
    const struct heddle_upgrade *upgrade = task->tiers ? tiers_awaited(task) : NULL;
    if (upgrade && block_on(stream, upgrade->gate, upgrade->ticket)) return true;
    if (task->concurrent && await_turn(stream)) return true;
    if (stream->blocker) PUBLISH(stream->blocker, NULL);
    return false;
}

static bool must_skip(struct heddle_stream *stream, const struct heddle_task *task) {
    if (skips(stream, stream->progress.ended + 1)) return true;
    const struct heddle_fence *fences = (const void *)task->fences;
    for (uint32_t i = 0; i < task->fence_count; i++) {
        if (skips(fences[i].stream, fences[i].ticket) || LOAD(fences[i].failed)) {
            fail(stream, (struct heddle_failure){.cause = HEDDLE_FENCE_FAILED});
        }
    }
    return stream->failing;
}

static bool is_traced(const struct heddle_task *task) {
    return task->observer && task->op == HEDDLE_LAUNCH && ((struct heddle_observer *)task->observer)->spans;
}

void stream_run(struct heddle_stream *stream, struct runner *runner, uint64_t first, uint64_t count) {
    struct heddle_observer *observer = (void *)stream->task->observer;
    first += stream->task->first_unit;
    bool traced = is_traced(stream->task);
    int64_t start = traced ? nanoseconds() : 0;
    if (!runner_run(runner, stream->task, first, count)) fail(stream, runner->failure);
    if (!traced) return;
    uint64_t index = ADD(observer->span_count, 1);
    if (index < observer->span_capacity) {
        uint64_t thread = runner->index + (runner->role == HELPER ? stream->pool->threads : 0);
        ((struct heddle_span *)observer->spans)[index] = (struct heddle_span){first, count, thread, start, nanoseconds()};
    }
}

static void accumulate_counters(struct heddle_stream *stream, int sign) {
    struct heddle_observer *observer = (void *)stream->task->observer;
    if (observer && LOAD(observer->offered)) counters_accumulate(observer, sign);
}

static uint32_t *history_of(struct heddle_stream *stream, const struct heddle_task *task) {
    return &stream->history[task->timing_key / DURATIONS % HISTORY];
}

enum duration stream_expected_duration(struct heddle_stream *stream, const struct heddle_task *task) {
    uint32_t seen = LOAD(*history_of(stream, task));
    return seen / DURATIONS == task->timing_key / DURATIONS ? seen % DURATIONS : LONG;
}

// A tiny task that was slow once counts as short, so that one interrupt does not wake the whole pool.
static void record_duration(struct heddle_stream *stream, uint64_t worked) {
    enum duration was = stream_expected_duration(stream, stream->task);
    enum duration is = worked < TINY_TICKS ? TINY : worked < SHORT_TICKS ? SHORT : LONG;
    if (is == was || LOAD(stream->failing)) return;
    if (was == TINY && worked < CHUNK_TICKS) is = SHORT;
    PUBLISH(*history_of(stream, stream->task), stream->task->timing_key / DURATIONS * DURATIONS + is);
}

// Each thread starts on a slice of its own, so that successive tasks find their data in the same
// cache and on the same NUMA node. An ordered task has one slice, and a thread runs its chunk from
// the first unit on. So the earliest unfinished unit is always running, and later ones may wait for it.
static void open_task(struct heddle_stream *stream, bool is_long) {
    struct heddle_pool *pool = stream->pool;
    uint64_t units = stream->task->units;
    unsigned count = is_long && !stream->task->ordered ? smaller(pool->threads, units) : 1;
    uint64_t each = units / count, extra = units % count;
    for (uint64_t i = 0, start = 0; i < count; i++) {
        stream->slices[i].next = start;
        start += each + (i < extra);
        stream->slices[i].end = start;
    }
    stream->slice_count = count;
    PUBLISH(stream->max_threads, smaller(units, MEMBERS));
    stream->expect_short = !is_long;
    stream->worked = 0;
    stream->opened_at = ticks();
    STORE(stream->state, OPEN | (is_long ? ALL_JOIN : 0) | 1);
    if (is_long) {
        if (pool->helpers && LOAD(pool->helpers[0].state) == AWAKE) PUBLISH(pool->helper_cpu, pool->helpers[0].cpu);
        ADD(pool->long_tasks, 1);
    }
    pool_wake(pool, is_long ? smaller(units - 1, FAN_OUT) : 1);
}

// Returns whether the caller was the last in a task with no unit left, and so holds the stream.
static bool leave(struct heddle_stream *stream, bool exhausted) {
    uint32_t state = LOAD(stream->state);
    for (;;) {
        bool closed = exhausted || !(state & OPEN), last = closed && (state & MEMBERS) == 1;
        if (!CAS(stream->state, state, last ? 1 : closed ? (state & MEMBERS) - 1 : state - 1)) continue;
        if (!closed) pool_wake(stream->pool, 1);
        if (last) record_duration(stream, stream->worked);
        return last;
    }
}

// Runs units of the open task. Returns false if the thread is wanted elsewhere before they run out.
static bool run_chunks(struct heddle_stream *stream, struct runner *runner, uint64_t *worked) {
    unsigned count = stream->slice_count, index = runner->index % count;
    // Chunks shrink towards the end of a slice, to leave some for those who finish early. A concurrent
    // task has no more units than the pool has threads, so its chunks are single units.
    uint64_t parts = count == 1 ? 2 * stream->pool->threads : 4;
    uint64_t chunk = stream->expect_short ? stream->task->units : 1, before = ticks();
    for (unsigned left = count; left > 0 && !LOAD(stream->failing);) {
        struct slice *slice = &stream->slices[index];
        uint64_t first = LOAD(slice->next);
        if (first < slice->end) {
            chunk = larger(1, smaller(chunk, (slice->end - first) / parts));
            first = ADD(slice->next, chunk);
        }
        if (first >= slice->end) {
            left = LOAD(stream->state) & OPEN ? left - 1 : 0;
            index = (index + 1) % count;
            continue;
        }
        stream_run(stream, runner, first, smaller(chunk, slice->end - first));
        uint64_t after = ticks(), took = after - before;
        before = after;
        *worked += took;
        if (stream->expect_short && *worked * parts < SHORT_TICKS) {
            parts = 1; // it is short again, so the rest is one chunk
            chunk = slice->end;
            continue;
        }
        uint64_t aim = is_traced(stream->task) ? larger(CHUNK_TICKS, (after - stream->opened_at) / TRACED_CHUNKS) : CHUNK_TICKS;
        chunk = took < aim / 4 ? chunk * 4 : took < aim ? chunk * 2 : chunk / (took / aim);
        if (pool_should_yield(runner, stream)) return false;
    }
    return true;
}

// Runs units of the open task, and leaves it. Returns what leave does.
static bool share(struct heddle_stream *stream, struct runner *runner) {
    accumulate_counters(stream, -1);
    uint64_t worked = 0;
    bool exhausted = run_chunks(stream, runner, &worked);
    ADD(stream->worked, worked);
    accumulate_counters(stream, 1);
    return leave(stream, exhausted);
}

static void end_task(struct heddle_stream *stream) {
    const struct heddle_task *task = stream->task;
    uint64_t ticket = stream->progress.ended + 1;
    if (task->tiers && tiers_repeat(task) && !stream->failing) return;
    if (task->concurrent) STORE(stream->pool->concurrent, NULL);
    stream->task = (struct heddle_task *)task->next;
    if (task->continues) return;
    if (task->observer) ((struct heddle_observer *)task->observer)->end = nanoseconds();
    if (stream->failing) {
        stream->failing = 0;
        STORE(stream->progress.failed_at, ticket);
        STORE(stream->progress.skip_through, UINT64_MAX);
    }
    STORE(stream->progress.ended, ticket);
    if (ticket >= LOAD(stream->notify_at)) stream_notify_waiters(stream);
}

// Returns whether the task is done and the caller still holds the stream.
static bool start_task(struct heddle_stream *stream, struct runner *runner) {
    const struct heddle_task *task = stream->task;
    __builtin_prefetch((void *)task->work);
    __builtin_prefetch((char *)task->work + 64);
    struct heddle_observer *observer = (void *)task->observer;
    if (observer && observer->start == 0) observer->start = nanoseconds();
    if (must_skip(stream, task) || task->units == 0) return true;
    if (task->tiers && !tiers_start(stream, runner)) return true;
    bool is_long = task->concurrent || task->tiers || stream_expected_duration(stream, task) == LONG;
    // One thread may run all units in order, since only those of a concurrent task wait for later ones.
    // Such a task is neither brief nor bounded.
    if (task->units == 1 || task->brief || (task->bounded && !is_long)) {
        accumulate_counters(stream, -1);
        uint64_t start = task->bounded ? ticks() : 0;
        stream_run(stream, runner, 0, task->units);
        if (task->bounded) record_duration(stream, ticks() - start);
        accumulate_counters(stream, 1);
        return true;
    }
    open_task(stream, is_long);
    return share(stream, runner);
}

// Runs the stream's tasks up to a ticket. Returns false if another thread has the stream to itself.
bool stream_drive(struct heddle_stream *stream, struct runner *runner, uint64_t limit) {
    uint32_t state = LOAD(stream->state);
    do {
        if (state != 0 && !has_room(stream, state)) return false;
    } while (!CAS(stream->state, state, state + 1));

    if (state & OPEN) {
        uint64_t members = (state & MEMBERS) + 1, wanted = smaller(stream->task->units, stream->pool->threads);
        if (members < wanted) pool_wake(stream->pool, smaller(wanted - members, members * FAN_OUT));
        if (!(stream->progress.ended < limit ? share(stream, runner) : leave(stream, false))) return true;
        end_task(stream);
    }
    // The submitter writes its count often, so it is read only when the known tasks have run out.
    for (uint64_t last = 0;;) {
        if (stream->progress.ended >= last) last = smaller(limit, LOAD(stream->submitted));
        if (stream->progress.ended >= last || must_wait(stream, stream->task)) break;
        if (!start_task(stream, runner)) return true;
        end_task(stream);
        if (pool_should_yield(runner, stream)) break;
    }
    STORE(stream->state, 0);
    if (stream_has_work(stream)) pool_wake(stream->pool, 1);
    return true;
}
