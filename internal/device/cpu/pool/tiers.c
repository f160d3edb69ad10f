// Runs a launch whose best code may still be with the compiler.
//
// One thread runs the launch's groups in order, in quick code, and leaves the other cores to the
// compiler. It stops when the best code has come, or when quick code has had its time; the stream
// then waits at a gate, and holds no thread. What is left of the range runs as up to three ordinary
// tasks, in the place of this one.
#include "internal.h"

// Groups differ, so a run of many could be far longer than the one before.
enum { MOST_QUICK_CHUNK = 16 };

uint64_t heddle_gate_close(struct heddle_stream *gate) { return ADD(gate->submitted, 1) + 1; }

void heddle_gate_open(struct heddle_stream *gate) {
    STORE(gate->progress.ended, LOAD(gate->submitted));
    stream_notify_waiters(gate);
}

static struct heddle_successor *successor_of(const struct heddle_switch *s) { return (void *)s->successor; }

static struct heddle_upgrade *upgrade_of(const struct heddle_switch *s) { return (void *)successor_of(s)->upgrade; }

static bool has_come(const struct heddle_switch *s) {
    return LOAD(upgrade_of(s)->gate->progress.ended) >= upgrade_of(s)->ticket;
}

static bool stays_quick(const struct heddle_switch *s) {
    if (s->done >= s->most) return false;
    return s->forced || (!has_come(s) && s->spent < upgrade_of(s)->launch_time && LOAD(upgrade_of(s)->time_left) > 0);
}

const struct heddle_upgrade *tiers_awaited(const struct heddle_task *task) {
    const struct heddle_switch *s = (void *)task->tiers;
    return stays_quick(s) ? NULL : upgrade_of(s);
}

static void run_quick_code(struct heddle_stream *stream, struct runner *runner, struct heddle_switch *s) {
    uint64_t units = stream->task->units, chunk = 1;
    int64_t before = nanoseconds();
    while (s->done < units && stays_quick(s) && !LOAD(stream->failing)) {
        uint64_t count = smaller(chunk, smaller(units, s->most) - s->done);
        stream_run(stream, runner, s->done, count);
        int64_t took = nanoseconds() - before;
        before += took;
        s->done += count;
        s->spent += took;
        ADD(upgrade_of(s)->time_left, -took);
        chunk = took < 20000 ? smaller(2 * chunk, MOST_QUICK_CHUNK) : 1;
        if (pool_should_yield(runner, stream)) break;
    }
    s->has_more = s->done < units;
}

// The work-items from the done-th on are the rest of a row, the rest of a plane, and whole planes.
// This cuts the first of those that is not empty into tiles.
static void cut_next_box(struct heddle_task *task, struct heddle_switch *s) {
    struct heddle_cut *cut = (void *)task->work;
    const uint64_t *size = cut->global, *tile = successor_of(s)->tile;
    uint64_t at[3] = {s->done % size[0], s->done / size[0] % size[1], s->done / size[0] / size[1]};
    int last = at[0] ? 0 : at[1] ? 1 : 2;
    uint64_t items = 1;
    task->units = 1;
    for (int d = 0; d < 3; d++) {
        uint64_t extent = d <= last ? size[d] - at[d] : 1;
        ((uint64_t *)s->origin)[d] = at[d];
        cut->local[d] = smaller(tile[d], extent);
        cut->groups[d] = (extent + cut->local[d] - 1) / cut->local[d];
        task->units *= cut->groups[d];
        items *= extent;
    }
    s->done += items;
    s->has_more = s->done < size[0] * size[1] * size[2];
}

bool tiers_start(struct heddle_stream *stream, struct runner *runner) {
    struct heddle_task *task = stream->task;
    struct heddle_switch *s = (void *)task->tiers;
    if (stays_quick(s) || !has_come(s)) {
        run_quick_code(stream, runner, s);
        return false;
    }
    const struct heddle_successor *best = successor_of(s);
    if (s->done == 0) {
        task->tiers = 0;
        task->timing_key = best->timing_key;
    }
    task->entry = best->entry;
    task->scratch_bytes = *(uint64_t *)s->scratch_bytes = best->scratch_bytes;
    s->most = 0;
    if (s->tiled) {
        cut_next_box(task, s);
    } else {
        task->first_unit = s->done;
        task->units -= s->done;
    }
    return true;
}

bool tiers_repeat(const struct heddle_task *task) {
    struct heddle_switch *s = (void *)task->tiers;
    bool has_more = s->has_more;
    s->has_more = false;
    return has_more;
}
