//go:build linkname && !go1.27

// Keeps the scheduler's monitor from interrupting kernels.
//
// Whenever it has been woken it polls some sixty times, and with a kernel on every core each poll would
// preempt one. A thread under SCHED_BATCH preempts none, and still starts at once on an idle core.
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

static atomic_flag monitor_started = ATOMIC_FLAG_INIT;
static _Atomic pthread_t batch_monitor;

// The linker sends this library's calls here. Go starts the monitor before all other threads that take an argument.
__attribute__((visibility("hidden"))) int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                                                void *(*run)(void *), void *argument) {
    const struct sched_param no_priority = {0};
    if (attributes && pthread_equal(pthread_self(), batch_monitor)) { // The threads that it starts run goroutines.
        pthread_attr_setinheritsched((pthread_attr_t *)attributes, PTHREAD_EXPLICIT_SCHED);
        pthread_attr_setschedpolicy((pthread_attr_t *)attributes, SCHED_OTHER);
    }
    int error = __real_pthread_create(thread, attributes, run, argument);
    if (!error && argument && !atomic_flag_test_and_set(&monitor_started) && sched_getscheduler(0) == SCHED_OTHER) {
        batch_monitor = *thread;
        pthread_setschedparam(*thread, SCHED_BATCH, &no_priority);
    }
    return error;
}
