// Runs launches through the pool, on the machine of machine.c.
//
//   launches count WORKERS STREAMS SIZE MODE   prints wake-ups, lines, entries and nanoseconds, for each launch
//   launches stress SEED                       runs random graphs, and fails if a unit runs twice, early or never
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../internal.h"

enum { MOST_TASKS = 4096, MOST_STREAMS = 1024 };

struct launch {
    struct heddle_task task;
    struct heddle_fence fence;
    uint64_t unit_time, started, ended, sum;
    const struct launch *after[2];
} OWN_LINE;

struct queue {
    struct heddle_stream *stream;
    struct launch *next, *last;
    uint64_t ticket;
};

static struct heddle_pool *pool;
static struct queue queues[MOST_STREAMS];
static char **arguments;

static void require(bool holds, const char *what) {
    if (holds) return;
    printf("%s\n", what);
    exit(1);
}

static bool has_ended(const struct launch *l) {
    return !l || (l->ended == l->task.units && l->sum == l->ended * (l->ended - 1) / 2);
}

// In place of runner.c and counters.c.
const int fault_signals[FAULT_SIGNALS] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
bool runner_prepare(struct runner *runner) { return true; }
void runner_trim(struct runner *runner) {}
void runner_signal_stack(void) {}
void heddle_catch_faults(void) {}
void counters_accumulate(struct heddle_observer *observer, int sign) {}
void counters_open(void) {}

bool runner_run(struct runner *runner, const struct heddle_task *task, uint64_t first, uint64_t count) {
    struct launch *l = (struct launch *)task;
    require(has_ended(l->after[0]) && has_ended(l->after[1]), "a task started early");
    l->started += count;
    require(l->started <= task->units, "a unit ran twice");
    while (task->concurrent && l->started < task->units) spin_hint();
    machine_work(count * l->unit_time);
    l->ended += count;
    l->sum += count * first + count * (count - 1) / 2;
    return true;
}

static struct launch *new_launch(void) {
    static struct launch launches[MOST_TASKS];
    static int used;
    require(used < MOST_TASKS, "too many tasks");
    return &launches[used++];
}

static void make_pool(unsigned threads, bool helpers, unsigned streams, unsigned priorities, unsigned spin) {
    pool = heddle_pool_new(threads, calloc(threads, 8), 8, helpers);
    heddle_pool_configure(pool, 0, priorities - 1, spin);
    for (struct queue *q = queues; q < queues + streams; q++) {
        *q = (struct queue){.stream = heddle_stream_new(pool), .next = new_launch()};
        heddle_stream_configure(q->stream, (uintptr_t)q->next, (q - queues) % priorities, spin);
        machine_mark_entries(q->stream, sizeof *q->stream, 1, STREAM);
    }
    heddle_pool_start(pool);
}

static struct launch *describe(struct queue *q, struct heddle_task task, uint64_t unit_time, const struct queue *after) {
    struct launch *l = q->next;
    *l = (struct launch){.task = task, .unit_time = unit_time, .after = {q->last}};
    if (after && after != q && after->last) {
        l->fence = (struct heddle_fence){after->stream, after->ticket, 0};
        l->task.fences = (uintptr_t)&l->fence;
        l->task.fence_count = 1;
        l->after[1] = after->last;
    }
    return l;
}

static void submit(struct queue *q, bool awaited) {
    if (!q->last) machine_mark_entries(q->stream->slices, sizeof(struct slice), pool->threads, SLICE);
    q->last = q->next;
    q->next = new_launch();
    q->last->task.next = (uintptr_t)q->next;
    q->ticket++;
    heddle_stream_submit(q->stream, (uintptr_t)q->last, awaited);
}

static void finish(struct queue *q, bool eager) {
    if (q->stream->progress.ended < q->ticket) heddle_stream_wait(q->stream, q->ticket, eager);
    require(has_ended(q->last), "a wait returned early");
}

// In the mode `wait` each launch is waited for; in `chain` each depends on the one before it, on the
// next stream; and in `spread` they are independent, on one stream after another.
static void *count(void *unused) {
    unsigned streams = atoi(arguments[3]);
    const char *size = arguments[4], *mode = arguments[5];
    bool tiny = !strcmp(size, "tiny"), small = !strcmp(size, "small"), large = !strcmp(size, "large"), waits = !strcmp(mode, "wait");
    uint64_t units = tiny ? 1 : small ? 8 : large ? 4096 : 256, unit_time = large ? 4000 : 120;
    unsigned busy = waits ? 1 : smaller(streams, large ? 4 : 32), launches = large ? 4 : 64;
    make_pool(atoi(arguments[2]), true, streams, 1, 400);
    uint64_t start = 0;
    for (int round = 0; round < 3; round++) { // the first two teach each stream how long its launches take
        counts = (struct counts){0};
        start = ticks();
        for (unsigned i = 0; i < launches; i++) {
            struct queue *q = &queues[i % busy * (streams / busy)], *before = &queues[(i + busy - 1) % busy * (streams / busy)];
            describe(q, (struct heddle_task){.units = units, .bounded = tiny, .timing_key = 1 << 20}, unit_time,
                     strcmp(mode, "chain") ? NULL : before);
            machine_work(400);
            bool idle = q->stream->progress.ended == q->ticket && before->stream->progress.ended == before->ticket;
            if (!idle || heddle_stream_run_inline(q->stream, (uintptr_t)q->next) == HEDDLE_NOT_RUN) submit(q, false);
            if (waits) finish(q, true);
        }
        for (unsigned i = 0; i < streams; i++) finish(&queues[i], true);
        if (round == 0) machine_work(2000 * MICROSECOND); // the threads that started go to sleep
    }
    printf("%.1f %.1f %.1f %.0f\n", (double)counts.wake_ups / launches, (double)counts.lines / launches,
           (double)counts.entries / launches, (double)(ticks() - start) / launches);
    return NULL;
}

enum { HOSTS = 2, HOST_STREAMS = 3 };
static unsigned spacing, hosts_done;

static unsigned below(unsigned n) { return random() % n; }

static void *random_host(void *index) {
    struct queue *own = queues + (uintptr_t)index * HOST_STREAMS * spacing;
    for (int i = 0; i < 100; i++) {
        struct queue *q = own + below(HOST_STREAMS) * spacing;
        // Tasks of one key differ in length, so that some become overdue.
        unsigned kind = below(6);
        uint64_t units = (uint64_t[]){1, 1, 2, 7, 300, 1 + below(pool->threads)}[kind];
        describe(q, (struct heddle_task){.units = units, .bounded = kind == 0, .ordered = kind == 5 || !below(3), .concurrent = kind == 5,
                                         .timing_key = (kind + 1) * DURATIONS},
                 below(4) ? 5 : 1 << below(13), below(2) ? own + below(HOST_STREAMS) * spacing : NULL);
        unsigned then = below(12);
        submit(q, then < 2);
        if (then < 4) finish(q, then % 2);
        while (then == 4 && q->stream->progress.ended < q->ticket) machine_work(5 * MICROSECOND); // nobody waits
        if (then == 5) machine_work(1 << below(23));
    }
    for (int i = 0; i < HOST_STREAMS; i++) finish(own + i * spacing, i % 2);
    hosts_done++;
    if (index) sem_wait(&(sem_t){0});
    return NULL;
}

static void *stress(void *unused) {
    srandom(atoi(arguments[2]));
    spacing = below(8) ? 1 : 150; // to reach a second table of streams
    make_pool((unsigned[]){1, 2, 2, 3, 3, 5, 9, 70}[below(8)], below(3), HOSTS * HOST_STREAMS * spacing, 1 + below(3), below(2) * 30);
    for (uintptr_t i = 1; i < HOSTS; i++) machine_start(random_host, (void *)i);
    random_host(NULL);
    while (hosts_done < HOSTS) machine_work(100 * MICROSECOND);
    machine_work(10000 * MICROSECOND);
    counts = (struct counts){0};
    machine_work(10000 * MICROSECOND);
    require(counts.wake_ups + counts.entries == 0 && idle_searchers(pool) == 0, "the pool does not come to rest");
    return NULL;
}

int main(int argc, char **argv) {
    arguments = argv;
    bool counting = !strcmp(argv[1], "count");
    machine_run(counting ? count : stress, counting ? 0 : atoi(argv[2]));
}
