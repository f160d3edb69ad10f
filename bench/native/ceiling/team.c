#include "ceiling.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { PARTS_PER_THREAD = 16, LINE = 128, POLLS_PER_YIELD = 4096 };

struct team {
    kernel_function *function;
    struct launch launch;
    unsigned threads;
    _Alignas(LINE) atomic_uint started;
    atomic_bool stopped;
    _Alignas(LINE) atomic_uint helping;
    struct {
        _Alignas(LINE) atomic_uint claimed;
    } slice[];
};

struct team *team_new(kernel_function *function, const struct launch *launch, unsigned threads)
{
    size_t size = sizeof(struct team) + threads * LINE;
    struct team *team = aligned_alloc(LINE, size);
    if (team) {
        memset(team, 0, size);
        team->function = function;
        team->launch = *launch;
        team->threads = threads;
    }
    return team;
}

// A thread starts on the same slice in every pass, whose data its cache may still hold.
static void work(struct team *team, unsigned thread)
{
    for (unsigned i = 0; i < team->threads; i++) {
        unsigned slice = (thread + i) % team->threads;
        atomic_uint *claimed = &team->slice[slice].claimed;
        for (unsigned part; *claimed < PARTS_PER_THREAD && (part = (*claimed)++) < PARTS_PER_THREAD;)
            team->function(&team->launch, (struct part){slice * PARTS_PER_THREAD + part, team->threads * PARTS_PER_THREAD});
    }
}

static void give_way(unsigned polls)
{
    if (polls % POLLS_PER_YIELD == 0)
        sched_yield();
}

void team_run(struct team *team)
{
    for (unsigned i = 0; i < team->threads; i++)
        atomic_store_explicit(&team->slice[i].claimed, 0, memory_order_relaxed);
    team->helping = team->threads - 1;
    team->started++;
    work(team, 0);
    for (unsigned polls = 1; team->helping; polls++)
        give_way(polls);
}

void team_help(struct team *team, unsigned thread)
{
    for (unsigned done = 0, polls = 1; !team->stopped; give_way(polls++)) {
        if (team->started != done) {
            work(team, thread);
            done++;
            team->helping--;
        }
    }
}

void team_stop(struct team *team)
{
    team->stopped = 1;
}
