// Runs a task's code on a guarded stack, and turns its faults into failures.
#include <signal.h>
#include <sys/mman.h>

#include "internal.h"

enum {
    PAGE = 4096,
    // Each range that is protected starts at a multiple of this.
    LARGEST_PAGE = 64 << 10,
    // abi.CPUStackBytes, and room for library calls and the host's signal handlers.
    STACK_BYTES = 9 << 20,
    // Wider than any frame, so that none steps over it.
    STACK_GUARD_BYTES = 16 << 20,
    SIGNAL_STACK_BYTES = 128 << 10,
    SCRATCH_GUARD_BYTES = LARGEST_PAGE,
    SCRATCH_KEPT_BYTES = 32 << 20,
};

const int fault_signals[FAULT_SIGNALS] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};

// The handler searches this list because thread-local storage of a library that was loaded late
// may allocate on first use.
static struct runner *runners;

// Maps size usable bytes between two inaccessible ranges, and returns the start of the first.
static char *map_guarded(size_t before, size_t size, size_t after) {
    char *start = mmap(NULL, before + size + after, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (start == MAP_FAILED) return NULL;
    if (mprotect(start + before, size, PROT_READ | PROT_WRITE) == 0) return start;
    munmap(start, before + size + after);
    return NULL;
}

bool runner_prepare(struct runner *runner) {
    if (runner->stack) return true;
    runner->stack = map_guarded(STACK_GUARD_BYTES, STACK_BYTES, SCRATCH_GUARD_BYTES);
    if (!runner->stack) return false;
    madvise(runner->stack + STACK_GUARD_BYTES, STACK_BYTES, MADV_NOHUGEPAGE);
    runner->next = LOAD(runners);
    while (!CAS(runners, runner->next, runner)) continue;
    return true;
}

// Only workers need this: Go gives one to every thread that enters it.
void runner_signal_stack(void) {
    char *start = map_guarded(LARGEST_PAGE, SIGNAL_STACK_BYTES, 0);
    if (start) sigaltstack(&(stack_t){.ss_sp = start + LARGEST_PAGE, .ss_size = SIGNAL_STACK_BYTES}, NULL);
}

// The scratch has a page of slack at each end. The last word of the first holds the index of the
// running work-group, and the one before it the state of the private copies.
static void free_scratch(struct runner *runner) {
    if (runner->scratch) {
        munmap(runner->scratch - PAGE - SCRATCH_GUARD_BYTES, runner->scratch_bytes + 2 * (PAGE + SCRATCH_GUARD_BYTES));
    }
    runner->scratch = NULL;
    runner->scratch_bytes = 0;
}

static bool grow_scratch(struct runner *runner, size_t bytes) {
    free_scratch(runner);
    bytes = (bytes | ((256 << 10) - 1)) + 1;
    char *start = map_guarded(SCRATCH_GUARD_BYTES, bytes + 2 * PAGE, SCRATCH_GUARD_BYTES);
    if (!start) return false;
    runner->scratch = start + SCRATCH_GUARD_BYTES + PAGE;
    runner->scratch_bytes = bytes;
    return true;
}

void runner_trim(struct runner *runner) {
    if (runner->scratch_bytes > SCRATCH_KEPT_BYTES) free_scratch(runner);
}

bool runner_run(struct runner *runner, const struct heddle_task *task, uint64_t first, uint64_t count) {
    if (task->scratch_bytes >= runner->scratch_bytes && !grow_scratch(runner, task->scratch_bytes)) {
        runner->failure = (struct heddle_failure){.cause = HEDDLE_NO_SCRATCH};
        return false;
    }
    struct call call = {
        .entry = task->op == HEDDLE_LAUNCH ? (entry_function *)task->entry
                 : task->op == HEDDLE_COPY ? transfer_copy
                                           : transfer_fill,
        .stack_top = runner->stack + STACK_GUARD_BYTES + STACK_BYTES - PAGE,
        .resume_stack = &runner->resume_stack,
    };
    volatile uint64_t *group = (uint64_t *)runner->scratch - 1;
    *group = UINT64_MAX;
    volatile uint64_t *copies = group - 1;
    *copies = runner->copies;
    PUBLISH(runner->guarded, pthread_self());
    bool returned = heddle_call((void *)task->work, runner->scratch, first, count, &call);
    PUBLISH(runner->guarded, 0);
    if (runner->copies) runner->copies = *copies;
    if (!returned) {
        bool known = *group - first < count;
        runner->failure.first = known ? *group : first;
        runner->failure.count = known ? 1 : count;
    }
    return returned;
}

static enum heddle_cause cause_of(const struct runner *runner, const siginfo_t *info) {
    if (info->si_signo == SIGILL) return HEDDLE_TRAP;
    if (info->si_signo == SIGFPE) return HEDDLE_ARITHMETIC;
    if (info->si_code == SI_KERNEL) return HEDDLE_UNKNOWN_ADDRESS;
    if ((uintptr_t)info->si_addr - (uintptr_t)runner->stack < STACK_GUARD_BYTES) return HEDDLE_STACK_OVERFLOW;
    return HEDDLE_BAD_ADDRESS;
}

// Returning through the kernel, not by a long jump, restores the signal mask and stack.
static bool resume_runner(const siginfo_t *info, ucontext_t *context) {
    if (!info || info->si_code <= 0) return false; // another thread or process sent it
    for (struct runner *runner = LOAD(runners); runner; runner = runner->next) {
        if (LOAD(runner->guarded) != pthread_self()) continue;
        runner->failure = (struct heddle_failure){
            .cause = cause_of(runner, info), .address = (uintptr_t)info->si_addr, .instruction = interrupted_at(context)};
        abandon_call(context, runner->resume_stack);
        return true;
    }
    return false;
}

// Does for another handler what the kernel would have done.
static void forward(const struct sigaction *action, int signal, siginfo_t *info, void *context) {
    static const struct sigaction standard = {.sa_handler = SIG_DFL};
    bool sent = !info || info->si_code <= 0;
    if (action->sa_handler == SIG_IGN && sent) return;
    if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN) {
        sigaction(signal, &standard, NULL);
        if (sent) raise(signal); // a fault comes again by itself
        return;
    }
    if (action->sa_flags & SA_RESETHAND) sigaction(signal, &standard, NULL);
    if (action->sa_flags & SA_SIGINFO) {
        action->sa_sigaction(signal, info, context);
    } else {
        action->sa_handler(signal);
    }
}

// A host's handler may chain to the one of ours that it replaced. To avoid a cycle, each
// installation of ours is a different function, which remembers the handler that it replaced.
enum { LAYERS = 8 };
static struct sigaction displaced[LAYERS][NSIG];
static unsigned layers_used[NSIG];

#define LAYER(n)                                                                           \
    static void layer_##n(int signal, siginfo_t *info, void *context) {                    \
        if (!resume_runner(info, context)) forward(&displaced[n][signal], signal, info, context); \
    }
LAYER(0) LAYER(1) LAYER(2) LAYER(3) LAYER(4) LAYER(5) LAYER(6) LAYER(7)

static void (*const layers[LAYERS])(int, siginfo_t *, void *) = {
    layer_0, layer_1, layer_2, layer_3, layer_4, layer_5, layer_6, layer_7,
};

static void catch_fault(int signal) {
    struct sigaction present;
    if (sigaction(signal, NULL, &present) != 0) return;
    unsigned layer = layers_used[signal];
    for (unsigned i = 0; i < layers_used[signal]; i++) {
        if (present.sa_sigaction == layers[i]) return;
        if (present.sa_sigaction == displaced[i][signal].sa_sigaction) layer = i;
    }
    if (layer == LAYERS) return;
    layers_used[signal] = larger(layers_used[signal], layer + 1);
    displaced[layer][signal] = present;
    struct sigaction ours = {
        .sa_sigaction = layers[layer],
        .sa_mask = present.sa_mask,
        .sa_flags = SA_SIGINFO | SA_ONSTACK | (present.sa_flags & (SA_NODEFER | SA_RESTART)),
    };
    sigaction(signal, &ours, NULL);
}

void heddle_catch_faults(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    for (int i = 0; i < FAULT_SIGNALS; i++) catch_fault(fault_signals[i]);
    pthread_mutex_unlock(&lock);
}
