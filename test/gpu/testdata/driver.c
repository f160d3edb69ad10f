// A stand-in for libcuda.so.1, with two small GPUs that move memory but run no code. It lets a machine
// without a GPU test the host's side, and meet failures on demand.
//
// It is as unkind as CUDA may be: work runs only when somebody asks whether it has ended, and the
// misuse that would crash the real driver aborts. The tests call the functions named stand_in_*.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef uintptr_t word;

enum {
    OUT_OF_MEMORY = 2, NOT_INITIALIZED = 3, DEINITIALIZED = 4, NO_CONTEXT = 201, OPERATING_SYSTEM = 304,
    NOT_READY = 600, CONTEXT_IS_DESTROYED = 709, NOT_SUPPORTED = 801, CAPTURE_UNSUPPORTED = 900, CAPTURE_INVALIDATED = 901,
};
enum { GPUS = 2, CAPTURE_MODE_RELAXED = 2, MOST_RANGES = 4096, MOST_NODES = 64 };
static const word capacity = 1ul << 30;

#define FATAL(...) (fprintf(stderr, __VA_ARGS__), fputc('\n', stderr), abort())

// Contexts and failures. A context's handle is 1 more than its GPU's number.

static _Thread_local word contexts[8];
static _Thread_local int depth, capture_mode;
static atomic_int failure, resets, captures;
static atomic_bool destroyed, exited, capture_broken;
static pid_t started_in;

static const char *_Atomic failing_function;
static atomic_int failing_code;

// Every call fails with this code, until it is 0 again.
void stand_in_fail(int code) { failure = code; }

// The next call of one function fails.
void stand_in_fail_once(const char *function, int code) { failing_code = code, failing_function = strdup(function); }

static int status_of(const char *function) {
    const char *failing = failing_function;
    if (exited)
        return DEINITIALIZED;
    if (!depth)
        return NO_CONTEXT;
    if (destroyed)
        return CONTEXT_IS_DESTROYED;
    if (resets)
        FATAL("%s was given a handle of a destroyed context", function);
    if (captures && capture_mode != CAPTURE_MODE_RELAXED)
        return capture_broken = true, CAPTURE_UNSUPPORTED;
    if (failing && strcmp(failing, function) == 0 && atomic_exchange(&failing_function, NULL))
        return failing_code;
    return failure;
}

#define STATUS status_of(__func__)

static void note_exit(void) { exited = true; }

// The real libraries register exit handlers both as they are loaded and as they start.
__attribute__((constructor)) static void set_up(void) {
    if (getenv("STAND_IN_LOADED_LATE"))
        atexit(note_exit);
}

static void *idle(void *unused) {
    for (;;)
        pause();
    return unused;
}

word stand_in_started(void) { return started_in != 0; }

int cuInit(void) {
    if (started_in)
        return started_in == getpid() ? 0 : NOT_INITIALIZED;
    started_in = getpid();
    pthread_t thread;
    return atexit(note_exit) ?: pthread_create(&thread, NULL, idle, NULL);
}

int cuDevicePrimaryCtxRetain(word *context, int device) { return destroyed = false, *context = device + 1, 0; }
int cuDevicePrimaryCtxReset_v2(void) { return destroyed = true, resets++, 0; }
int cuCtxGetId(word context, word *id) { return *id = context + GPUS * resets, destroyed ? CONTEXT_IS_DESTROYED : 0; }
int cuCtxPushCurrent_v2(word context) { return contexts[++depth] = context, 0; }
int cuCtxPopCurrent_v2(word *context) { return *context = contexts[depth--], 0; }
int cuCtxGetCurrent(word *context) { return *context = contexts[depth], 0; }

int cuThreadExchangeStreamCaptureMode(int *mode) {
    const int before = capture_mode;
    return capture_mode = *mode, *mode = before, 0;
}

int cuStreamBeginCapture_v2(void) { return capture_broken = false, captures++, 0; }
int cuStreamEndCapture(void) { return captures--, capture_broken ? CAPTURE_INVALIDATED : 0; }
int cuCtxSynchronize(void) { return captures ? (capture_broken = true, CAPTURE_UNSUPPORTED) : 0; }

// Memory. The host cannot touch a GPU's addresses: their bytes are elsewhere.

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static struct range {
    word address, size;
    char *bytes;    // at the address itself for pinned memory
    unsigned users; // a bit for each context
    bool for_peers; // cuCtxEnablePeerAccess covers it
} ranges[MOST_RANGES];
static unsigned peers_enabled; // a bit for each context
static atomic_ulong used, pinned, pin_limit = -1ul, uploaded, downloaded;

word stand_in_pinned(void) { return pinned; }
void stand_in_limit_pinned(word bytes) { pin_limit = bytes; }
word stand_in_uploaded(void) { return uploaded; }
word stand_in_downloaded(void) { return downloaded; }

static unsigned this_context(void) { return 1u << contexts[depth]; }

static void *map(word size, int protection) { return mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }

static void add_range(struct range added) {
    pthread_mutex_lock(&lock);
    struct range *r = ranges;
    while (r->size)
        if (++r == ranges + MOST_RANGES)
            FATAL("too many allocations");
    *r = added;
    pthread_mutex_unlock(&lock);
}

static struct range *find(word address, word size) {
    pthread_mutex_lock(&lock);
    struct range *r = ranges;
    while (address < r->address || address + size > r->address + r->size)
        if (++r == ranges + MOST_RANGES)
            FATAL("%lu bytes at %#lx are neither on a GPU nor pinned", size, address);
    pthread_mutex_unlock(&lock);
    return r;
}

static bool is_pinned(const struct range *r) { return (word)r->bytes == r->address; }

// Returns where the bytes are that the current context sees at an address.
static char *resolve(word address, word size) {
    const struct range *r = find(address, size);
    if (!(r->users & this_context()) && !(r->for_peers && peers_enabled & this_context()))
        FATAL("GPU %lu cannot reach %#lx", contexts[depth] - 1, address);
    return r->bytes + (address - r->address);
}

static int allocate(word *address, word size, bool for_peers) {
    if ((used += size) > capacity)
        return used -= size, OUT_OF_MEMORY;
    *address = (word)map(size, PROT_NONE);
    add_range((struct range){*address, size, map(size, PROT_READ | PROT_WRITE), for_peers ? this_context() : 0, for_peers});
    return 0;
}

static int pin(word address, word size) {
    if ((pinned += size) > pin_limit)
        return pinned -= size, OPERATING_SYSTEM;
    return add_range((struct range){address, size, (char *)address, ~0u, false}), 0;
}

static void run_queued(void);

static int release(word address, bool unmap) {
    pthread_mutex_lock(&lock);
    run_queued();
    struct range *r = find(address, 1);
    if (is_pinned(r))
        pinned -= r->size;
    else
        used -= r->size, munmap(r->bytes, r->size);
    if (unmap)
        munmap((void *)r->address, r->size);
    r->size = 0;
    pthread_mutex_unlock(&lock);
    return 0;
}

int cuMemAlloc_v2(word *address, word size) { return STATUS ?: allocate(address, size, true); }
int cuMemFree_v2(word address) { return STATUS ?: release(address, true); }
int cuMemAddressReserve(word *address, word size) { return STATUS ?: allocate(address, size, false); }
int cuMemAddressFree(word address) { return STATUS ?: release(address, true); }
int cuMemHostRegister_v2(word address, word size) { return STATUS ?: pin(address, size); }
int cuCtxSetLimit(void) { return STATUS; }
int cuMemHostUnregister(word address) { return STATUS ?: release(address, false); }
int cuMemHostAlloc(word *address, word size) { return STATUS ?: pin(*address = (word)map(size, PROT_READ | PROT_WRITE), size); }
int cuMemFreeHost(word address) { return STATUS ?: release(address, true); }
int cuMemGetAllocationGranularity(word *size) { return *size = 2 << 20, STATUS; }
int cuMemGetInfo_v2(word *available, word *total) { return *available = capacity - used, *total = capacity, STATUS; }
int cuCtxEnablePeerAccess(void) { return peers_enabled |= this_context(), STATUS; }

struct access {
    int kind, device, flags;
};

int cuMemSetAccess(word address, word size, const struct access *users, word count) {
    for (word i = 0; i < count; i++)
        find(address, size)->users |= 1u << (users[i].device + 1);
    return STATUS;
}

// Work. All streams share one queue, whose order satisfies any wait for an event.

struct work {
    enum { COPY, FILL, LAUNCH, FETCH } kind;
    char *to, *from;
    word to_pitch, from_pitch, width, rows;
    uint32_t value; // of a fill, or a launch's first argument
};

static struct work *queued;
static word queued_count, queued_room;

// While a test traces, every kernel's first argument is a uint, and `trace` is a hash of them all, in the
// order in which they reached the driver. While it stores, kernels write that through their second argument.
static atomic_bool tracing, storing;
static atomic_ulong trace, launches, graph_launches;

word stand_in_trace(void) { return tracing = true, trace; }
void stand_in_store(void) { tracing = storing = true; }
word stand_in_launches(void) { return launches; }
word stand_in_graph_launches(void) { return graph_launches; }

static int queue(struct work w) {
    pthread_mutex_lock(&lock);
    if (w.kind == LAUNCH)
        launches++, trace = trace * 31 + w.value;
    if (queued_count == queued_room)
        queued = realloc(queued, (queued_room = 2 * queued_room + 64) * sizeof *queued);
    queued[queued_count++] = w;
    pthread_mutex_unlock(&lock);
    return 0;
}

// A stream or an event holds the number of the latest launch that it is behind. A launch overtakes if
// neither that nor the host's waiting puts it behind the one before.
static atomic_ulong launches_run, overtakes, waits;

word stand_in_overtakes(void) { return overtakes; }
word stand_in_waits(void) { return waits; }

int cuStreamCreateWithPriority(word **stream) { return STATUS ?: (*stream = calloc(1, sizeof(word)), 0); }
int cuEventCreate(word **event) { return STATUS ?: (*event = calloc(1, sizeof(word)), 0); }
int cuEventRecord(word *event, const word *stream) { return STATUS ?: (*event = *stream, 0); }
int cuStreamWaitEvent(word *stream, const word *event) { return STATUS ?: (waits++, *stream = *event > *stream ? *event : *stream, 0); }

static int queue_on(word *stream, struct work w) {
    pthread_mutex_lock(&lock);
    if (w.kind == LAUNCH)
        overtakes += *stream < launches && launches_run < launches, *stream = launches + 1;
    queue(w);
    return pthread_mutex_unlock(&lock);
}

static void run_queued(void) {
    pthread_mutex_lock(&lock);
    launches_run = launches;
    for (const struct work *w = queued; w < queued + queued_count; w++) {
        for (word row = 0; w->kind == COPY && row < w->rows; row++)
            memcpy(w->to + row * w->to_pitch, w->from + row * w->from_pitch, w->width);
        for (word i = 0; (w->kind == FILL || w->kind == LAUNCH) && i < w->width; i++)
            ((uint32_t *)w->to)[i] = w->value;
        for (word i = 0; w->kind == FETCH && i < w->width; i++)
            ((word *)w->to)[i] = 1ul << 32 | ((uint32_t *)w->from)[i];
    }
    queued_count = 0;
    pthread_mutex_unlock(&lock);
}

static atomic_long busy_queries;

// So many of the next queries find that nothing has ended.
void stand_in_stay_busy(long queries) { busy_queries = queries; }

int cuEventQuery(void) { return STATUS ?: busy_queries-- > 0 ? NOT_READY : (run_queued(), 0); }
int cuStreamSynchronize(void) { return STATUS ?: (run_queued(), 0); }

enum { HOST = 1, DEVICE = 2 };

struct end {
    word kind, host, device, pitch;
};

static char *resolve_end(struct end e, word width, word rows) {
    const word address = e.kind == HOST ? e.host : e.device, size = (rows - 1) * e.pitch + width;
    if (e.kind == HOST && !is_pinned(find(address, size)))
        FATAL("%#lx is not pinned", address);
    return resolve(address, size);
}

static struct work copy(struct end to, struct end from, word width, word rows) {
    uploaded += from.kind == HOST ? width * rows : 0;
    downloaded += to.kind == HOST ? width * rows : 0;
    return (struct work){COPY, resolve_end(to, width, rows), resolve_end(from, width, rows), to.pitch, from.pitch, width, rows, 0};
}

static struct work fill(word address, uint32_t value, word count) {
    return (struct work){.kind = FILL, .to = resolve(address, 4 * count), .width = count, .value = value};
}

static struct work launch(void **parameters) {
    struct work w = {.kind = LAUNCH, .value = tracing ? *(uint32_t *)parameters[1] : 0};
    if (storing)
        w.to = resolve(*(word *)parameters[2], 4), w.width = 1;
    return w;
}

static struct end at(word kind, word address) { return (struct end){kind, address, address, 0}; }

int cuMemcpyHtoDAsync_v2(word to, word from, word size) { return STATUS ?: queue(copy(at(DEVICE, to), at(HOST, from), size, 1)); }
int cuMemcpyDtoHAsync_v2(word to, word from, word size) { return STATUS ?: queue(copy(at(HOST, to), at(DEVICE, from), size, 1)); }
int cuMemcpyDtoDAsync_v2(word to, word from, word size) { return STATUS ?: queue(copy(at(DEVICE, to), at(DEVICE, from), size, 1)); }
int cuMemsetD32Async(word address, uint32_t value, word count) { return STATUS ?: queue(fill(address, value, count)); }

// The runtime's own kernel for small reads is the one that does its work here.
enum { FETCH_FUNCTION = 2 };
static atomic_ulong fetches;

word stand_in_fetches(void) { return fetches; }
int cuModuleGetFunction(word *f, word module, const char *name) { return *f = strcmp(name, "heddle_fetch") ? 1 : FETCH_FUNCTION, STATUS; }

static struct work fetch(const word *ends, word count) {
    fetches++;
    return (struct work){.kind = FETCH, .to = resolve_end(at(HOST, ends[0]), 8 * count, 1), .from = resolve(ends[1], 4 * count), .width = count};
}

struct config {
    uint32_t blocks[3], block_size[3], shared_bytes;
    word *stream;
};

int cuLaunchKernelEx(const struct config *c, word function, void **parameters) {
    return STATUS ?: queue_on(c->stream, function == FETCH_FUNCTION ? fetch(parameters[0], c->block_size[0]) : launch(parameters));
}

#define END(e) ((struct end){(e).kind, (e).host, (e).device, (e).pitch})

struct memcpy_2d {
    struct {
        word x, y, kind, host, device, array, pitch;
    } from, to;
    word width, rows;
};

int cuMemcpy2DAsync_v2(const struct memcpy_2d *c) { return STATUS ?: queue(copy(END(c->to), END(c->from), c->width, c->rows)); }

// Graphs, which must be chains. A node's handle is 1 more than its index.

struct graph {
    word count, edges;
    struct work nodes[MOST_NODES];
};

struct kernel_node {
    word function, grid[4];
    void **parameters;
};

struct memcpy_node {
    struct {
        word x, y, z, level, kind, host, device, array, reserved, pitch, rows;
    } from, to;
    word width, rows, depth;
};

struct memset_node {
    word address, pitch;
    uint32_t value, element_bytes;
    word width, rows;
};

int cuGraphAddDependencies_v2(struct graph *g, const word *from, const word *to) {
    if (*from + 1 != *to)
        FATAL("node %lu follows node %lu", *to, *from);
    return g->edges++, STATUS;
}

static int add_node(word *node, struct graph *g, const word *after, word count, struct work w) {
    if (g->count == MOST_NODES)
        return NOT_SUPPORTED;
    g->nodes[g->count] = w, *node = ++g->count;
    return count ? cuGraphAddDependencies_v2(g, after, node) : 0;
}

int cuGraphAddKernelNode_v2(word *node, struct graph *g, const word *after, word count, const struct kernel_node *n) {
    return STATUS ?: add_node(node, g, after, count, launch(n->parameters));
}

int cuGraphAddMemcpyNode(word *node, struct graph *g, const word *after, word count, const struct memcpy_node *n) {
    return STATUS ?: add_node(node, g, after, count, copy(END(n->to), END(n->from), n->width, n->rows));
}

int cuGraphAddMemsetNode(word *node, struct graph *g, const word *after, word count, const struct memset_node *n) {
    return STATUS ?: add_node(node, g, after, count, fill(n->address, n->value, n->width));
}

int cuGraphExecKernelNodeSetParams_v2(struct graph *g, word node, const struct kernel_node *n) {
    return STATUS ?: (g->nodes[node - 1] = launch(n->parameters), 0);
}

int cuGraphCreate(struct graph **g) { return STATUS ?: (*g = calloc(1, sizeof **g), 0); }
int cuGraphDestroy(struct graph *g) { return free(g), STATUS; }
int cuGraphExecDestroy(struct graph *g) { return free(g), STATUS; }

int cuGraphInstantiateWithFlags(struct graph **executable, const struct graph *g) {
    if (g->edges + 1 < g->count)
        FATAL("%lu nodes have only %lu edges", g->count, g->edges);
    return cuGraphCreate(executable) ?: (**executable = *g, 0);
}

int cuGraphLaunch(const struct graph *g, word *stream) {
    const int status = STATUS;
    for (word i = 0; status == 0 && i < g->count; i++)
        graph_launches += g->nodes[i].kind == LAUNCH, queue_on(stream, g->nodes[i]);
    return status;
}

// Queries.

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    const int values[128] = {
        [1] = 1024, [2] = 1024, [3] = 1024, [4] = 64, [11] = INT32_MAX, [12] = 65536, [13] = 1000000, [14] = 512,
        [16] = 4, [33] = 0x40 + device, [37] = 512, [38] = 1 << 20, [39] = 2048, [40] = 2, [50] = 1, [51] = 32,
        [71] = 65000, [72] = 1 << 20, [75] = 9, [81] = 100 << 10, [91] = !getenv("STAND_IN_NO_HOST_POINTERS"),
        [97] = 99 << 10, [106] = 32,
    };
    return *value = values[attribute], 0;
}

int cuDriverGetVersion(int *version) { return *version = getenv("STAND_IN_OLD_DRIVER") ? 12000 : 12030, 0; }
int cuGetErrorString(int code, const char **text) { return *text = code == OUT_OF_MEMORY ? "out of memory" : "made to fail", 0; }
int cuDeviceGetCount(int *count) { return *count = GPUS, 0; }
int cuDeviceGet(int *device, int index) { return *device = index, 0; }
int cuDeviceGetName(char *name) { return strcpy(name, "Stand-in"), 0; }
int cuDeviceGetUuid_v2(char *id, int device) { return memset(id, device + 1, 16), 0; }
int cuDeviceTotalMem_v2(word *size) { return *size = capacity, 0; }
int cuDeviceCanAccessPeer(int *can) { return *can = getenv("STAND_IN_PEERS") != NULL, 0; }
int cuCtxGetStreamPriorityRange(int *lowest, int *highest) { return *lowest = 0, *highest = -5, STATUS; }
int cuEventElapsedTime(float *milliseconds) { return *milliseconds = 0, STATUS; }
int cuFuncGetAttribute(int *value, int attribute) { return *value = attribute == 4 ? 24 : 0, STATUS; }
int cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks) { return *blocks = 8, STATUS; }

// Code. The real assembler recurses deeply.

int cuLinkCreate_v2(int count, int *options, void **values, word *linker) { return *linker = 1, STATUS; }

int cuLinkAddData_v2(void) {
    volatile char stack[1 << 20];
    for (word i = sizeof stack; i > 0; i -= 4096)
        stack[i - 1] = 0;
    return STATUS;
}

static atomic_ulong assembled;

word stand_in_assembled(void) { return assembled; }
int cuLinkComplete(word linker, const char **image, word *size) { return assembled++, *image = "cubin", *size = sizeof "cubin", STATUS; }

int cuModuleLoadData(word *module, const char *image) {
    if (strcmp(image, "cubin"))
        FATAL("a module is not what the linker made");
    return *module = 1, STATUS;
}

// These give a handle through their first argument.
#define CREATES(name) int name(word *handle) { return *handle = 1, STATUS; }
CREATES(cuMemCreate) CREATES(cuTexObjectCreate)

int cuModuleGetGlobal_v2(word *address) { return cuMemAlloc_v2(address, 256); }

// These have nothing to do.
#define ACCEPTS(name) int name(void) { return STATUS; }
ACCEPTS(cuMemRelease) ACCEPTS(cuMemMap) ACCEPTS(cuMemUnmap) ACCEPTS(cuStreamDestroy_v2)
ACCEPTS(cuEventDestroy_v2) ACCEPTS(cuTexObjectDestroy) ACCEPTS(cuGraphKernelNodeSetAttribute)
ACCEPTS(cuLinkDestroy) ACCEPTS(cuModuleUnload) ACCEPTS(cuFuncSetAttribute)
