#include "calls.h"

#include <signal.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>

enum { OUT_OF_MEMORY = 2, NOT_READY = 600, CONTEXT_IS_DESTROYED = 709 };
enum { CAPTURE_MODE_RELAXED = 2 };
enum { ATTRIBUTE_COOPERATIVE = 2, ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION = 6 };

struct heddle_cu_functions heddle_cu;

typedef int (*function)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

// The driver does not check the handles of a destroyed context's streams, events and functions: it
// follows them into freed memory. So every call starts here.
int heddle_cu_check(struct heddle_cu_context context) {
    uint64_t id;
    int result = ((int (*)(uintptr_t, uint64_t *))heddle_cu.context_id)(context.handle, &id);
    return result == 0 && id != context.id ? CONTEXT_IS_DESTROYED : result;
}

static void exchange_capture_mode(int *mode) { ((int (*)(int *))heddle_cu.exchange_capture_mode)(mode); }

// While the application captures a graph, CUDA by default refuses many calls on every thread, and
// cancels the capture when it does. The relaxed mode allows them, which is safe because Heddle never
// touches a stream or an event of the application's.
static int enter(struct heddle_cu_context context, int *mode) {
    *mode = CAPTURE_MODE_RELAXED;
    if (context.handle) {
        int result = heddle_cu_check(context) ?: ((int (*)(uintptr_t))heddle_cu.push)(context.handle);
        if (result)
            return result;
    }
    if (heddle_cu.exchange_capture_mode) // the driver's version is read before it is bound
        exchange_capture_mode(mode);
    return 0;
}

static int leave(struct heddle_cu_context context, int mode, int result) {
    uintptr_t popped;
    if (mode != CAPTURE_MODE_RELAXED)
        exchange_capture_mode(&mode);
    if (context.handle)
        ((int (*)(uintptr_t *))heddle_cu.pop)(&popped);
    return result;
}

int heddle_cu_call(struct heddle_cu_context context, uintptr_t address, struct heddle_cu_args args) {
    int mode, result = enter(context, &mode);
    if (result)
        return result;
    const uintptr_t *w = args.word;
    return leave(context, mode, ((function)address)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]));
}

// makecontext can pass only ints.
static _Thread_local struct {
    struct heddle_cu_context context;
    uintptr_t address;
    struct heddle_cu_args args;
    int result;
} pending;

static void call_pending(void) { pending.result = heddle_cu_call(pending.context, pending.address, pending.args); }

int heddle_cu_call_on_large_stack(struct heddle_cu_context context, uintptr_t address, struct heddle_cu_args args,
                                  bool starts_threads) {
    enum { STACK_BYTES = 8 << 20, GUARD_BYTES = 64 << 10 };
    void *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        return OUT_OF_MEMORY;
    mprotect(stack, GUARD_BYTES, PROT_NONE);
    pending.context = context, pending.address = address, pending.args = args;

    ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    callee.uc_link = &caller;
    if (starts_threads) {
        sigfillset(&callee.uc_sigmask);
        sigdelset(&callee.uc_sigmask, SIGSEGV); // a blocked fault would pass over the application's handler
        sigdelset(&callee.uc_sigmask, SIGBUS);
    }
    makecontext(&callee, call_pending, 0);
    swapcontext(&caller, &callee);
    munmap(stack, STACK_BYTES);
    return pending.result;
}

// CUlaunchAttribute.
struct attribute {
    uint64_t id;
    uint32_t value[16];
};

// CUlaunchConfig.
struct config {
    uint32_t blocks[3], block_size[3];
    uint32_t shared_bytes;
    uintptr_t stream;
    struct attribute *attributes;
    uint32_t attribute_count;
};

static void list_parameters(void **parameters, void *header, void *block, const uint32_t *offsets, uint32_t count) {
    parameters[0] = header;
    for (uint32_t i = 0; i < count; i++)
        parameters[i + 1] = (char *)block + offsets[i];
}

int heddle_cu_launch(struct heddle_cu_context context, uintptr_t stream, const struct heddle_cu_grid *grid,
                     void *header, void *block, const uint32_t *offsets, uint32_t count) {
    void *parameters[count + 1];
    list_parameters(parameters, header, block, offsets, count);
    struct attribute attribute = {
        .id = grid->mode == HEDDLE_CU_COOPERATIVE ? ATTRIBUTE_COOPERATIVE : ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
        .value = {1},
    };
    struct config config = {
        .blocks = {grid->blocks[0], grid->blocks[1], grid->blocks[2]},
        .block_size = {grid->block_size[0], grid->block_size[1], grid->block_size[2]},
        .shared_bytes = grid->shared_bytes,
        .stream = stream,
        .attributes = &attribute,
        .attribute_count = grid->mode != HEDDLE_CU_ORDINARY,
    };
    int mode, result = enter(context, &mode);
    if (result)
        return result;
    int (*launch)(const struct config *, uintptr_t, void **, void **) =
        (int (*)(const struct config *, uintptr_t, void **, void **))heddle_cu.launch;
    return leave(context, mode, launch(&config, grid->function, parameters, NULL));
}

// CUDA_KERNEL_NODE_PARAMS_v2, which has padding where a grid has its mode.
struct node {
    struct heddle_cu_grid grid;
    void **parameters, **extra;
    uintptr_t kernel, context;
};

int heddle_cu_call_with_node(struct heddle_cu_context context, uintptr_t address, struct heddle_cu_args args,
                             uint32_t last, const struct heddle_cu_grid *grid, void *header, void *block,
                             const uint32_t *offsets, uint32_t count) {
    void *parameters[count + 1];
    list_parameters(parameters, header, block, offsets, count);
    struct node node = {.grid = *grid, .parameters = parameters};
    args.word[last] = (uintptr_t)&node;
    return heddle_cu_call(context, address, args);
}

int64_t heddle_cu_now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1000000000 + t.tv_nsec;
}

int heddle_cu_poll(struct heddle_cu_context context, uintptr_t event, int64_t nanoseconds) {
    int (*query)(uintptr_t) = (int (*)(uintptr_t))heddle_cu.query;
    int mode, result = enter(context, &mode);
    if (result)
        return result;
    result = query(event);
    if (result == NOT_READY && nanoseconds > 0) {
        int64_t deadline = heddle_cu_now() + nanoseconds;
        while ((result = heddle_cu_check(context) ?: query(event)) == NOT_READY && heddle_cu_now() < deadline)
            heddle_cu_pause();
    }
    return leave(context, mode, result);
}
