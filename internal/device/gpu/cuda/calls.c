#include "calls.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { NOT_READY = 600 };

struct heddle_cu_functions heddle_cu;

typedef int (*function)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

static int enter(uintptr_t context) { return context ? ((int (*)(uintptr_t))heddle_cu.push)(context) : 0; }

static int leave(uintptr_t context, int result) {
    uintptr_t popped;
    if (context)
        ((int (*)(uintptr_t *))heddle_cu.pop)(&popped);
    return result;
}

int heddle_cu_call(uintptr_t context, uintptr_t address, struct heddle_cu_args args) {
    int result = enter(context);
    if (result)
        return result;
    const uintptr_t *w = args.word;
    return leave(context, ((function)address)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]));
}

// CUlaunchAttribute.
struct attribute {
    uint64_t id;
    uint32_t value[16];
};

// CUlaunchConfig.
struct config {
    uint32_t groups[3], size[3];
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

int heddle_cu_launch(uintptr_t context, uintptr_t stream, const struct heddle_cu_grid *grid, void *header,
                     void *block, const uint32_t *offsets, uint32_t count) {
    void *parameters[count + 1];
    list_parameters(parameters, header, block, offsets, count);
    struct attribute attribute = {.id = grid->flag, .value = {1}};
    struct config config = {
        .groups = {grid->groups[0], grid->groups[1], grid->groups[2]},
        .size = {grid->size[0], grid->size[1], grid->size[2]},
        .shared_bytes = grid->shared_bytes,
        .stream = stream,
        .attributes = &attribute,
        .attribute_count = grid->flag != 0,
    };
    int result = enter(context);
    if (result)
        return result;
    int (*launch)(const struct config *, uintptr_t, void **, void **) =
        (int (*)(const struct config *, uintptr_t, void **, void **))heddle_cu.launch;
    return leave(context, launch(&config, grid->function, parameters, NULL));
}

// CUDA_KERNEL_NODE_PARAMS_v2, which has padding where a grid has its flag.
struct node {
    struct heddle_cu_grid grid;
    void **parameters, **extra;
    uintptr_t kernel, context;
};

int heddle_cu_call_with_node(uintptr_t context, uintptr_t address, struct heddle_cu_args args, uint32_t last,
                             const struct heddle_cu_grid *grid, void *header, void *block, const uint32_t *offsets,
                             uint32_t count) {
    void *parameters[count + 1];
    list_parameters(parameters, header, block, offsets, count);
    struct node node = {.grid = *grid, .parameters = parameters};
    args.word[last] = (uintptr_t)&node;
    return heddle_cu_call(context, address, args);
}

static int64_t now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1000000000 + t.tv_nsec;
}

int heddle_cu_poll(uintptr_t context, uintptr_t event, int64_t nanoseconds) {
    int (*query)(uintptr_t) = (int (*)(uintptr_t))heddle_cu.query;
    int result = enter(context);
    if (result)
        return result;
    result = query(event);
    if (result == NOT_READY && nanoseconds > 0) {
        int64_t deadline = now() + nanoseconds;
        while ((result = query(event)) == NOT_READY && now() < deadline)
            __builtin_ia32_pause();
    }
    return leave(context, result);
}

static atomic_int background_calls, background_process;
static atomic_bool exiting;

static void await_background(void) {
    const int64_t deadline = now() + 2000000000;
    exiting = 1;
    while (background_calls > 0 && background_process == getpid() && now() < deadline)
        usleep(500);
}

int heddle_cu_begin_background(int guard_anew) {
    if (atomic_exchange(&background_process, getpid()) == 0 || guard_anew)
        atexit(await_background);
    background_calls++;
    return !exiting;
}

void heddle_cu_end_background(void) { background_calls--; }
