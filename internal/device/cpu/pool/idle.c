// How idle workers park and are woken.
//
// An idle worker searches the streams, or is parked on a semaphore of its own, which it polls for
// a while before it sleeps. Few search at once, so most never see a launch that does not need them.
// The lowest numbers are woken first: the same few workers then serve all small launches.
#include "internal.h"

#define SEARCHER ((uint64_t)1)
#define PARKED ((uint64_t)1 << 32)

static unsigned searchers_of(uint64_t idle) { return (uint32_t)idle; }
static unsigned parked_of(uint64_t idle) { return idle >> 32; }

unsigned idle_searchers(struct heddle_pool *pool) { return searchers_of(LOAD(pool->idle)); }

unsigned idle_workers(struct heddle_pool *pool) {
    uint64_t idle = LOAD(pool->idle);
    return searchers_of(idle) + parked_of(idle);
}

bool idle_needs_waking(struct heddle_pool *pool) {
    uint64_t idle = LOAD(pool->idle);
    return searchers_of(idle) == 0 && (parked_of(idle) > 0 || LOAD(pool->standby_asleep));
}

void idle_wake_standby(struct heddle_pool *pool, bool at_once) {
    if (!pool->helpers) return;
    if ((LOAD(pool->standby_asleep) && EXCHANGE(pool->standby_asleep, 0)) || at_once) sem_post(&pool->workers[0].wake);
}

// A worker sets its bit before it counts as parked, so there are bits for all that the caller has counted off.
static void unpark(struct heddle_pool *pool, unsigned count) {
    for (unsigned word = 0; count > 0; word = (word + 1) % words_for(pool->threads)) {
        uint64_t bits = LOAD(pool->parked[word]), others = bits;
        for (unsigned i = 0; i < count && others; i++) others &= others - 1;
        if (bits == others) continue;
        for (bits = (bits ^ others) & AND(pool->parked[word], ~(bits ^ others)); bits; bits &= bits - 1, count--) {
            sem_post(&pool->workers[64 * word + __builtin_ctzll(bits)].wake);
        }
    }
}

// They count as searching from now, which spares the next caller a system call.
void idle_wake(struct heddle_pool *pool, unsigned searchers) {
    uint64_t count;
    for (unsigned failures = 0;; back_off(&failures)) {
        uint64_t idle = LOAD(pool->idle);
        if (searchers_of(idle) >= searchers) return;
        count = smaller(searchers - searchers_of(idle), parked_of(idle));
        if (count == 0) {
            idle_wake_standby(pool, false);
            return;
        }
        if (CAS(pool->idle, idle, idle + count * (SEARCHER - PARKED))) break;
    }
    pool_note_helper_cpu(pool, sched_getcpu());
    unpark(pool, count);
}

void idle_start_search(struct heddle_pool *pool) { ADD(pool->idle, SEARCHER); }

// Whoever offered work may have seen a searcher and woken none. So the last one to stop looks again.
static void stop_search(struct heddle_pool *pool, uint64_t becomes, struct heddle_stream *taken) {
    if (searchers_of(ADD(pool->idle, becomes - SEARCHER)) > 1) return;
    if (ready_find(pool, &(struct search){.except = taken, .start = taken ? taken->index : 0})) idle_wake(pool, 1);
}

void idle_stop_search(struct heddle_pool *pool, struct heddle_stream *taken) { stop_search(pool, 0, taken); }

void idle_park(struct runner *runner, uint64_t poll_until) {
    OR(runner->pool->parked[runner->index / 64], bit_of(runner->index));
    stop_search(runner->pool, PARKED, NULL);
    for (uint64_t yielded_at = ticks(); ticks() < poll_until; spin_hint()) {
        if (sem_trywait(&runner->wake) == 0) return;
        yield_now_and_then(&yielded_at);
    }
    while (sem_wait(&runner->wake) != 0) continue;
}
