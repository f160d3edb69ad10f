// Runs a stream's tasks in order, and shares the units of each among the threads that join it.
// The last thread to leave a task ends it, and goes on to the next.
#include "internal.h"

enum {
    // Threads claim chunks of about this length: long enough to hide the claim, short enough to
    // end together and to give way to urgent work.
    CHUNK_TICKS = 40 * MICROSECOND,
    // A traced task's chunks grow to this part of its age, so that its spans stay few.
    TRACED_CHUNKS = 32,
};

static bool has_room(struct heddle_stream *stream, uint32_t state) {
    return state & OPEN && state / MEMBER < LOAD(stream->max_threads);
}

bool stream_has_work(struct heddle_stream *stream) {
    uint32_t state = LOAD(stream->state);
    if (state != 0) return has_room(stream, state);
    return LOAD(stream->progress.ended) < LOAD(stream->submitted) && !stream_blocked(stream);
}

// A task that takes much longer than it last did gets every thread that it can use.
unsigned stream_demand(struct heddle_stream *stream) {
    return ticks() < LOAD(stream->due_at) ? LOAD(stream->wanted_threads) : LOAD(stream->max_threads);
}

// Says how many workers should search, for a task with so many members. If it calls for no more
// but has room, one must be there to see it become overdue.
static unsigned searchers_for(struct heddle_stream *stream, unsigned members) {
    unsigned most = smaller(LOAD(stream->max_threads), stream->pool->threads), wanted = smaller(most, stream_demand(stream));
    return members < wanted ? smaller(wanted - members, members * FAN_OUT) : members < most;
}

static void fail(struct heddle_stream *stream, struct heddle_failure failure) {
    failure.task = (uintptr_t)stream->task;
    if (!EXCHANGE(stream->failing, 1)) stream->failure = failure;
}

static bool skips(struct heddle_stream *stream, uint64_t ticket) {
    return ticket <= LOAD(stream->progress.skip_through) && ticket >= LOAD(stream->progress.failed_at);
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
        if (LOAD(stream->pool->concurrent) == holder && stream_block_on(stream, holder, ticket)) return true;
    }
}

static bool must_wait(struct heddle_stream *stream, const struct heddle_task *task) {
    const struct heddle_fence *fences = (const void *)task->fences;
    for (uint32_t i = 0; i < task->fence_count; i++) {
        if (stream_block_on(stream, fences[i].stream, fences[i].ticket)) return true;
    }
    const struct heddle_upgrade *upgrade = task->tiers ? tiers_awaited(task) : NULL;
    if (upgrade && stream_block_on(stream, upgrade->gate, upgrade->ticket)) return true;
    if (task->concurrent && await_turn(stream)) return true;
    stream_unblock(stream);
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

static void record_duration(struct heddle_stream *stream, uint64_t worked) {
    if (!LOAD(stream->failing)) duration_record(stream, stream->task, worked);
}

// Each thread starts on a slice of its own, so that successive tasks find their data in the same
// cache and on the same NUMA node. An ordered task has one slice, and a thread runs its chunk from
// the first unit on. So the earliest unfinished unit is always running, and later ones may wait for it.
static void open_task(struct heddle_stream *stream, enum duration expected) {
    struct heddle_pool *pool = stream->pool;
    uint64_t units = stream->task->units;
    unsigned wanted = smaller(duration_threads(expected), units), count = stream->task->ordered ? 1 : smaller(pool->threads, wanted);
    uint64_t each = units / count, extra = units % count;
    for (uint64_t i = 0, start = 0; i < count; i++) {
        stream->slices[i].next = start;
        start += each + (i < extra);
        stream->slices[i].end = start;
    }
    for (unsigned i = 0; count > 1 && i < count; i += 64) stream->unclaimed[i / 64] = count - i < 64 ? bit_of(count) - 1 : UINT64_MAX;
    stream->slice_count = count;
    stream->expect_short = expected < LONG;
    stream->worked = 0;
    stream->opened_at = ticks();
    // A helper may join before the standby has left. One thread promises one unit at a time.
    PUBLISH(stream->max_threads, pool->threads == 1 ? 1 : smaller(units, MOST_MEMBERS));
    PUBLISH(stream->wanted_threads, wanted);
    PUBLISH(stream->due_at, stream->opened_at + duration_bound(expected) * 3 / 2);
    STORE(stream->state, HELD | OPEN | MEMBER);
    ready_offer(stream, searchers_for(stream, 1));
    if (expected < LONG) return;
    ADD(pool->news, 1);
    if (pool->helpers && LOAD(pool->helpers[0].state) == AWAKE) pool_note_helper_cpu(pool, LOAD(pool->helpers[0].cpu));
}

// Returns whether the caller was the last in a task with no unit left, and so holds the stream.
static bool leave(struct heddle_stream *stream, bool exhausted) {
    if (exhausted && LOAD(stream->state) & OPEN) AND(stream->state, ~OPEN);
    uint32_t state = ADD(stream->state, -MEMBER) - MEMBER;
    if (state & OPEN) ready_offer(stream, 1);
    if (state == HELD) record_duration(stream, stream->worked);
    return state == HELD;
}

// Takes note that a slice has no unit left. Returns the next that may have, or else the count of slices.
static unsigned next_slice(struct heddle_stream *stream, unsigned index) {
    unsigned count = stream->slice_count, words = words_for(count);
    if (count == 1 || !(LOAD(stream->state) & OPEN)) return count;
    uint64_t *own = &stream->unclaimed[index / 64], later = LOAD(*own);
    if (later & bit_of(index)) later = AND(*own, ~bit_of(index));
    later &= -bit_of(index) << 1;
    if (later) return index / 64 * 64 + __builtin_ctzll(later);
    for (unsigned i = 1; i <= words; i++) {
        unsigned word = (index / 64 + i) % words;
        uint64_t bits = LOAD(stream->unclaimed[word]);
        if (bits) return word * 64 + __builtin_ctzll(bits);
    }
    return count;
}

// Runs units of the open task. Returns false if the thread is wanted elsewhere before they run out.
static bool run_chunks(struct heddle_stream *stream, struct runner *runner, uint64_t *worked) {
    unsigned count = stream->slice_count, threads = stream->pool->threads;
    uint64_t units = stream->task->units, done = 0, before = ticks();
    bool expect_short = stream->expect_short;
    // Chunks shrink towards the end of a slice, to leave some for those who finish early. A concurrent
    // task wants a thread for each unit, so its chunks are single units.
    uint64_t parts = count == 1 ? 2 * larger(2, smaller(threads, stream_demand(stream))) : 4;
    uint64_t chunk = expect_short ? units / (2 * threads) : 1;
    for (unsigned index = runner->index % count; index < count && !LOAD(stream->failing);) {
        struct slice *slice = &stream->slices[index];
        uint64_t first = LOAD(slice->next);
        if (first < slice->end) {
            chunk = larger(1, smaller(chunk, (slice->end - first) / parts));
            first = ADD(slice->next, chunk);
        }
        if (first >= slice->end) {
            index = next_slice(stream, index);
            continue;
        }
        stream_run(stream, runner, first, smaller(chunk, slice->end - first));
        uint64_t after = ticks(), took = after - before;
        before = after;
        *worked += took;
        done += chunk;
        if (expect_short && *worked < duration_bound(SHORT) / larger(1, units / done)) {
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

// Applies the atomic updates that a thread's chunks have collected. Returns the time that takes.
static uint64_t merge_copies(struct heddle_stream *stream, struct runner *runner) {
    uint64_t start = ticks();
    runner->copies = COPIES_FILLED;
    if (!runner_run(runner, stream->task, 0, 0)) fail(stream, runner->failure);
    return ticks() - start;
}

// Runs units of the open task, and leaves it. Returns what leave does.
static bool share(struct heddle_stream *stream, struct runner *runner) {
    accumulate_counters(stream, -1);
    uint64_t worked = 0;
    runner->copies = COPIES_KEPT;
    bool exhausted = run_chunks(stream, runner, &worked);
    if (runner->copies & COPIES_FILLED) worked += merge_copies(stream, runner);
    runner->copies = 0;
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
    if (observer && observer->start == 0) {
        // The system's first counter takes tens of milliseconds to open, which are not the kernel's.
        if (LOAD(observer->offered)) counters_open();
        observer->start = nanoseconds();
    }
    if (must_skip(stream, task) || task->units == 0) return true;
    if (task->tiers && !tiers_start(stream, runner)) return true;
    enum duration expected = task->concurrent || task->tiers ? ENDLESS : duration_expected(stream, task);
    // One thread may run all units in order, since only those of a concurrent task wait for later ones.
    // Such a task is neither brief nor bounded.
    if (task->units == 1 || task->brief || (task->bounded && expected < LONG)) {
        accumulate_counters(stream, -1);
        uint64_t start = task->bounded ? ticks() : 0;
        stream_run(stream, runner, 0, task->units);
        if (task->bounded) record_duration(stream, ticks() - start);
        accumulate_counters(stream, 1);
        return true;
    }
    open_task(stream, expected);
    return share(stream, runner);
}

// Runs the stream's tasks up to a ticket. Returns false if another thread has the stream to itself.
bool stream_drive(struct heddle_stream *stream, struct runner *runner, uint64_t limit) {
    uint32_t state;
    for (unsigned failures = 0;; back_off(&failures)) {
        state = LOAD(stream->state);
        if (state != 0 && !has_room(stream, state)) return false;
        if (CAS(stream->state, state, state + (state ? MEMBER : HELD))) break;
    }
    if (state & OPEN) {
        idle_wake(stream->pool, searchers_for(stream, state / MEMBER + 1));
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
    if (stream_has_work(stream)) ready_offer(stream, 1);
    return true;
}
