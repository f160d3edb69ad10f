// A machine with a core for every thread, in simulated time. Threads are coroutines, and the one whose
// clock is earliest runs, so every run gives the same counts whatever the real machine is doing.
//
// The pool is compiled with -fsanitize=thread, which has it call a function for each load and store.
// This file has those functions, in place of the sanitiser's library.
#include <linux/futex.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum {
    MOST_THREADS = 320,
    STACK_BYTES = 128 << 10,
    // In nanoseconds.
    HIT = 1,
    MISS = 40,
    PAUSE = 200,
    SYSTEM_CALL = 1500,
    WAKE_UP = 30 * MICROSECOND,
};
static const uint64_t DEADLINE = 20000000000;

struct thread {
    uint64_t clock;
    int place; // in the heap, or 0 while it sleeps without a timer
    const void *sleeps_on;
    uintptr_t entry[ENTRY_KINDS];
    bool started;
    void *(*function)(void *), *argument;
    jmp_buf context;
};

struct line {
    uintptr_t address, entry;
    enum entry_kind kind;
    uint64_t free_at; // writes take turns
    uint64_t holders[MOST_THREADS / 64];
};

struct counts counts;
static struct thread threads[MOST_THREADS], *self, *heap[MOST_THREADS + 1];
static int thread_count, heap_size;
static uint64_t noise;

static void give_up(const char *why) {
    printf("%s\n", why);
    exit(1);
}

static void put(struct thread *thread, int place) { (heap[place] = thread)->place = place; }

static void settle(struct thread *thread) {
    int at = thread->place;
    for (; at > 1 && heap[at / 2]->clock > thread->clock; at /= 2) put(heap[at / 2], at);
    for (int child; (child = 2 * at) <= heap_size; at = child) {
        child += child < heap_size && heap[child + 1]->clock < heap[child]->clock;
        if (heap[child]->clock >= thread->clock) break;
        put(heap[child], at);
    }
    put(thread, at);
}

static void schedule(struct thread *thread, uint64_t clock) {
    thread->clock = clock;
    if (!thread->place) thread->place = ++heap_size;
    settle(thread);
}

static void run_thread(void) {
    self->function(self->argument);
    exit(0); // only the first returns
}

static void run_earliest(void) {
    if (heap_size == 0) give_up("every thread sleeps: a wake-up was lost");
    if (heap[1]->clock > DEADLINE) give_up("the run does not end");
    if (heap[1] == self || (self && _setjmp(self->context))) return;
    self = heap[1];
    if (self->started) _longjmp(self->context, 1);
    self->started = true;
    ucontext_t start;
    getcontext(&start);
    start.uc_stack = (stack_t){.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES};
    makecontext(&start, run_thread, 0);
    setcontext(&start);
}

static void spend(uint64_t time) {
    if (noise) {
        noise = noise * 6364136223846793005 + 1442695040888963407;
        if (noise >> 58 == 0) time += (uint64_t)1 << (noise >> 32) % 19;
    }
    schedule(self, self->clock + time);
    run_earliest();
}

static struct line *line_of(const volatile void *address) {
    static struct line lines[1 << 20];
    static size_t used;
    uintptr_t key = (uintptr_t)address / 64;
    for (size_t i = key;; i++) {
        struct line *line = &lines[i % (sizeof lines / sizeof *lines)];
        if (!line->address && ++used > sizeof lines / sizeof *lines / 2) give_up("too many cache lines");
        if (!line->address) line->address = key;
        if (line->address == key) return line;
    }
}

void machine_mark_entries(const void *start, size_t size, size_t count, enum entry_kind kind) {
    for (size_t offset = 0; offset < size * count; offset += 64) {
        struct line *line = line_of((const char *)start + offset);
        line->entry = (uintptr_t)start + offset / size * size;
        line->kind = kind;
    }
}

// Returns how long an access takes.
static uint64_t touch(const volatile void *address, bool writes) {
    struct line *line = line_of(address);
    if (line->entry && line->entry != self->entry[line->kind]) {
        self->entry[line->kind] = line->entry;
        counts.entries++;
    }
    uint64_t *word = &line->holders[(self - threads) / 64], bit = (uint64_t)1 << (self - threads) % 64, others = 0;
    bool held = *word & bit;
    *word &= ~bit;
    for (int i = 0; i < MOST_THREADS / 64; i++) others |= line->holders[i];
    if (writes) memset(line->holders, 0, sizeof line->holders);
    *word |= bit;
    if (!others || (held && !writes)) return HIT;
    if (!writes) return MISS;
    counts.lines++;
    line->free_at = (line->free_at > self->clock ? line->free_at : self->clock) + MISS;
    return line->free_at - self->clock;
}

// Other threads run only before an atomic access: the pool's plain ones do not race.
#define PLAIN(bytes)                                                                   \
    void __tsan_read##bytes(void *address) { self->clock += touch(address, false); } \
    void __tsan_write##bytes(void *address) { self->clock += touch(address, true); }
PLAIN(1) PLAIN(2) PLAIN(4) PLAIN(8) PLAIN(16)
void __tsan_read_range(void *address, size_t size) { __tsan_read1(address); }
void __tsan_write_range(void *address, size_t size) { __tsan_write1(address); }
void __tsan_init(void) {}
void __tsan_func_entry(void *caller) {}
void __tsan_func_exit(void) {}

#define UPDATE(bits, name, result)                                                               \
    uint##bits##_t __tsan_atomic##bits##_##name(uint##bits##_t *at, uint##bits##_t value, int order) { \
        spend(touch(at, true));                                                                  \
        uint##bits##_t old = *at;                                                                \
        *at = result;                                                                            \
        return old;                                                                              \
    }
#define ATOMIC(bits)                                                                                                       \
    UPDATE(bits, exchange, value) UPDATE(bits, fetch_add, old + value)                                                     \
    UPDATE(bits, fetch_and, old & value) UPDATE(bits, fetch_or, old | value)                                               \
    uint##bits##_t __tsan_atomic##bits##_load(uint##bits##_t *at, int order) { return spend(touch(at, false)), *at; }      \
    void __tsan_atomic##bits##_store(uint##bits##_t *at, uint##bits##_t value, int order) {                                \
        __tsan_atomic##bits##_exchange(at, value, order);                                                                  \
    }                                                                                                                      \
    bool __tsan_atomic##bits##_compare_exchange_strong(uint##bits##_t *at, uint##bits##_t *expected, uint##bits##_t value, \
                                                       int order, int failure_order) {                                     \
        spend(touch(at, true));                                                                                            \
        if (*at == *expected) return *at = value, true;                                                                    \
        return *expected = *at, false;                                                                                     \
    }
ATOMIC(8) ATOMIC(32) ATOMIC(64)

uint64_t ticks(void) { return self->clock; }
int machine_cpu(void) { return self - threads; }
void machine_work(uint64_t nanoseconds) { spend(nanoseconds); }

void spin_hint(void) {
    memset(self->entry, 0, sizeof self->entry);
    spend(PAUSE);
}

int machine_start(void *(*function)(void *), void *argument) {
    if (thread_count == MOST_THREADS) give_up("too many threads");
    threads[thread_count] = (struct thread){.function = function, .argument = argument};
    schedule(&threads[thread_count++], self ? self->clock + WAKE_UP : 1000000000);
    return 0;
}

void machine_run(void *(*first)(void *), uint64_t seed) {
    noise = seed;
    machine_start(first, NULL);
    run_earliest();
}

static void sleep_on(const void *address, uint64_t nanoseconds) {
    memset(self->entry, 0, sizeof self->entry);
    self->sleeps_on = address;
    if (nanoseconds) {
        schedule(self, self->clock + nanoseconds);
    } else {
        struct thread *last = heap[heap_size--];
        last->place = self->place;
        self->place = 0;
        if (last != self) settle(last);
    }
    run_earliest();
    self->sleeps_on = NULL;
}

static int wake(const void *address, int most) {
    int woken = 0;
    schedule(self, self->clock);
    for (struct thread *thread = threads; thread < threads + thread_count && woken < most; thread++) {
        if (thread->sleeps_on != address) continue;
        thread->sleeps_on = NULL;
        schedule(thread, self->clock + WAKE_UP);
        woken++;
    }
    if (woken) spend(SYSTEM_CALL);
    return woken;
}

void machine_futex(uint32_t *word, int operation, uint32_t value) {
    spend(touch(word, false));
    if (operation == FUTEX_WAKE_PRIVATE) {
        int woken = wake(word, value);
        counts.wake_ups += woken;
    } else if (*word == value) {
        sleep_on(word, 0);
    }
}

// A semaphore's first word is its count, and a mutex's says whether it is held.
int machine_try(sem_t *semaphore) {
    uint32_t *count = (uint32_t *)semaphore;
    spend(touch(count, *count > 0));
    return *count > 0 ? --*count, 0 : -1;
}

int machine_wait(sem_t *semaphore, uint64_t nanoseconds) {
    if (machine_try(semaphore) == 0) return 0;
    sleep_on(semaphore, nanoseconds);
    return machine_try(semaphore);
}

int machine_post(sem_t *semaphore) {
    counts.wake_ups++;
    __tsan_atomic32_fetch_add((uint32_t *)semaphore, 1, 0);
    wake(semaphore, 1);
    return 0;
}

int machine_lock(pthread_mutex_t *mutex) {
    while (__tsan_atomic32_exchange((uint32_t *)mutex, 1, 0)) spend(PAUSE);
    return 0;
}

int machine_unlock(pthread_mutex_t *mutex) { return !__tsan_atomic32_exchange((uint32_t *)mutex, 0, 0); }
