// Stands in for arch_GOARCH.h and the system, so that the pool's own code runs on the machine of machine.c.
#pragma once

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

enum { MICROSECOND = 1000 };
uint64_t ticks(void);
void spin_hint(void);

typedef int float_state;
enum { DEFAULT_FLOAT_STATE };
static inline float_state get_float_state(void) { return 0; }
static inline void set_float_state(float_state state) {}

int machine_start(void *(*function)(void *), void *argument);
int machine_cpu(void);
int machine_wait(sem_t *semaphore, uint64_t nanoseconds);
int machine_try(sem_t *semaphore);
int machine_post(sem_t *semaphore);
int machine_lock(pthread_mutex_t *mutex);
int machine_unlock(pthread_mutex_t *mutex);
void machine_futex(uint32_t *word, int operation, uint32_t value);
void machine_work(uint64_t nanoseconds);
static inline int machine_signal_mask(int how, const sigset_t *set, sigset_t *old) { return old ? sigemptyset(old) : 0; }
static inline int machine_affinity(pid_t thread, size_t size, const cpu_set_t *mask) { return 0; }

#define pthread_create(thread, attributes, function, argument) (*(thread) = 0, machine_start(function, argument))
#define pthread_detach(thread) (void)(thread)
#define pthread_setname_np(thread, name) (void)0
#define pthread_sigmask machine_signal_mask
#define pthread_mutex_lock machine_lock
#define pthread_mutex_unlock machine_unlock
#define sched_getcpu machine_cpu
#define sched_yield spin_hint
#define sched_setaffinity machine_affinity
#define sem_init(semaphore, shared, value) (void)0
#define sem_wait(semaphore) machine_wait(semaphore, 0)
#define sem_clockwait(semaphore, clock, until) machine_wait(semaphore, 1000 * MICROSECOND)
#define sem_trywait machine_try
#define sem_post machine_post
#define syscall(number, word, operation, value, ...) machine_futex(word, operation, value)

// What the machine has counted.
extern struct counts {
    uint64_t wake_ups; // posts of a semaphore, and threads woken from a futex
    uint64_t lines;    // writes that took a cache line from another thread
    uint64_t entries;  // times that a thread turned to a stream or a slice, or came back to it after a pause
} counts;

// Makes each range of `size` bytes, count in all, an entry. A thread has a current entry of each kind.
enum entry_kind { STREAM, SLICE, ENTRY_KINDS };
void machine_mark_entries(const void *start, size_t size, size_t count, enum entry_kind kind);

// Runs threads until the first has returned. With a seed, they are held up at random.
void machine_run(void *(*first)(void *), uint64_t seed);
