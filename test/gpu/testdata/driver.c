// A stand-in for libcuda.so.1, with two small GPUs that move memory but run no kernels.
// It lets a machine without a GPU test the host's side, and meet failures on demand.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef uintptr_t word;

enum { OUT_OF_MEMORY = 2, NO_CONTEXT = 201, NOT_SUPPORTED = 801, GPUS = 2, MOST_RANGES = 4096 };
static const word capacity = 1ul << 30;

static _Thread_local word contexts[8];
static _Thread_local int depth;
static atomic_int failure;
static atomic_ulong uploaded, downloaded, launches;

// The tests call these.
void stand_in_fail(int code) { failure = code; }
word stand_in_uploaded(void) { return uploaded; }
word stand_in_downloaded(void) { return downloaded; }
word stand_in_launches(void) { return launches; }

static int status(void) { return depth ? failure : NO_CONTEXT; }

// The host cannot touch a GPU's addresses: their bytes are elsewhere.
static struct range {
    word address, size;
    char *bytes;
} ranges[MOST_RANGES];
static word used;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *map(word size, int protection) { return mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }

static int allocate(word *address, word size) {
    pthread_mutex_lock(&lock);
    int result = OUT_OF_MEMORY;
    for (struct range *r = ranges; result && used + size <= capacity && r < ranges + MOST_RANGES; r++) {
        if (r->size == 0) {
            *r = (struct range){(word)map(size, PROT_NONE), size, map(size, PROT_READ | PROT_WRITE)};
            *address = r->address, used += size, result = 0;
        }
    }
    pthread_mutex_unlock(&lock);
    return result;
}

static struct range *find(word address, word size) {
    for (struct range *r = ranges; r < ranges + MOST_RANGES; r++)
        if (address >= r->address && address + size <= r->address + r->size)
            return r;
    fprintf(stderr, "%lu bytes at %#lx are not on a GPU\n", size, address);
    abort();
}

static char *on_gpu(word address, word size) {
    pthread_mutex_lock(&lock);
    struct range *r = find(address, size);
    pthread_mutex_unlock(&lock);
    return r->bytes + (address - r->address);
}

static int copy(word to, int to_host, word from, int from_host, word size) {
    memcpy(to_host ? (char *)to : on_gpu(to, size), from_host ? (char *)from : on_gpu(from, size), size);
    uploaded += from_host ? size : 0;
    downloaded += to_host ? size : 0;
    return status();
}

int cuMemAlloc_v2(word *address, word size) { return status() ?: allocate(address, size); }
int cuMemAddressReserve(word *address, word size) { return cuMemAlloc_v2(address, size); }

int cuMemFree_v2(word address) {
    pthread_mutex_lock(&lock);
    struct range *r = find(address, 1);
    munmap((void *)r->address, r->size), munmap(r->bytes, r->size);
    used -= r->size, r->size = 0;
    pthread_mutex_unlock(&lock);
    return status();
}

int cuMemAddressFree(word address) { return cuMemFree_v2(address); }
int cuMemHostAlloc(void **address, word size) { return posix_memalign(address, 4096, size) ? OUT_OF_MEMORY : status(); }
int cuMemFreeHost(void *address) { return free(address), status(); }
int cuMemGetAllocationGranularity(word *size) { return *size = 2 << 20, status(); }
int cuMemGetInfo_v2(word *available, word *total) { return *available = capacity - used, *total = capacity, status(); }
int cuMemcpyHtoDAsync_v2(word to, word from, word size) { return copy(to, 0, from, 1, size); }
int cuMemcpyDtoHAsync_v2(word to, word from, word size) { return copy(to, 1, from, 0, size); }
int cuMemcpyDtoDAsync_v2(word to, word from, word size) { return copy(to, 0, from, 0, size); }

struct rows {
    struct {
        word x, y, type, host, device, array, pitch;
    } from, to;
    word width, count;
};

int cuMemcpy2DAsync_v2(const struct rows *r) {
    for (word i = 0; i < r->count; i++)
        copy((r->to.host | r->to.device) + i * r->to.pitch, r->to.type == 1,
             (r->from.host | r->from.device) + i * r->from.pitch, r->from.type == 1, r->width);
    return status();
}

int cuMemsetD32Async(word address, uint32_t value, word count) {
    for (uint32_t *words = (uint32_t *)on_gpu(address, 4 * count); count > 0; count--)
        words[count - 1] = value;
    return status();
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    const int values[128] = {
        [1] = 1024, [2] = 1024, [3] = 1024, [4] = 64, [11] = INT32_MAX, [12] = 65536, [13] = 1000000, [14] = 512,
        [16] = 4, [33] = 0x40 + device, [37] = 512, [38] = 1 << 20, [39] = 2048, [40] = 2, [50] = 1, [51] = 32,
        [71] = 65000, [72] = 1 << 20, [75] = 9, [81] = 100 << 10, [97] = 99 << 10,
    };
    return *value = values[attribute], 0;
}

int cuInit(void) { return 0; }
int cuDriverGetVersion(int *version) { return *version = 12020, 0; }
int cuGetErrorString(int code, const char **text) { return *text = code == OUT_OF_MEMORY ? "out of memory" : "made to fail", 0; }
int cuDeviceGetCount(int *count) { return *count = GPUS, 0; }
int cuDeviceGet(int *device, int index) { return *device = index, 0; }
int cuDeviceGetName(char *name) { return strcpy(name, "Stand-in"), 0; }
int cuDeviceGetUuid_v2(char *id, int device) { return memset(id, device + 1, 16), 0; }
int cuDeviceTotalMem_v2(word *size) { return *size = capacity, 0; }
int cuDeviceCanAccessPeer(int *can) { return *can = getenv("STAND_IN_PEERS") != NULL, 0; }
int cuDevicePrimaryCtxRetain(word *context, int device) { return *context = device + 1, 0; }
int cuCtxPushCurrent_v2(word context) { return contexts[++depth] = context, 0; }
int cuCtxPopCurrent_v2(word *context) { return *context = contexts[depth--], 0; }
int cuCtxGetCurrent(word *context) { return *context = contexts[depth], 0; }
int cuCtxGetStreamPriorityRange(int *lowest, int *highest) { return *lowest = 0, *highest = -5, status(); }
int cuEventElapsedTime(float *milliseconds) { return *milliseconds = 0, status(); }
int cuFuncGetAttribute(int *value, int attribute) { return *value = attribute == 4 ? 24 : 0, status(); }
int cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks) { return *blocks = 8, status(); }
int cuStreamBeginCapture_v2(void) { return NOT_SUPPORTED; }
int cuLinkCreate_v2(int count, int *options, void **values, word *linker) {
    return (void)count, (void)options, (void)values, *linker = 1, status();
}

// While a test traces, the first argument of every kernel is an int, and `trace` is a hash of them all.
static atomic_bool tracing;
static atomic_ulong trace, graph_launches;
word stand_in_trace(void) { return (void)(tracing = 1), trace; }
word stand_in_graph_launches(void) { return graph_launches; }

static uint32_t first_argument(void **parameters) { return tracing ? *(uint32_t *)parameters[1] : 0; }
static void run(uint32_t argument) { (void)launches++, trace = trace * 31 + argument; }

int cuLaunchKernelEx(void *config, word function, void **parameters) {
    return (void)config, (void)function, run(first_argument(parameters)), status();
}

struct node {
    word function, grid[4];
    void **parameters;
};

struct graph {
    word count;
    uint32_t arguments[64];
};

int cuGraphCreate(struct graph **g) { return *g = calloc(1, sizeof **g), status(); }
int cuGraphDestroy(struct graph *g) { return free(g), status(); }
int cuGraphExecDestroy(struct graph *g) { return free(g), status(); }
int cuGraphInstantiateWithFlags(struct graph **copy, struct graph *g) { return cuGraphCreate(copy), **copy = *g, status(); }

int cuGraphExecKernelNodeSetParams_v2(struct graph *g, word id, const struct node *n) {
    return g->arguments[id - 1] = first_argument(n->parameters), status();
}

int cuGraphAddKernelNode_v2(word *id, struct graph *g, const word *after, word count, const struct node *n) {
    if (g->count != (count ? *after : 0))
        return NOT_SUPPORTED;
    return cuGraphExecKernelNodeSetParams_v2(g, *id = ++g->count, n);
}

int cuGraphLaunch(const struct graph *g) {
    for (word i = 0; i < g->count; i++)
        run(g->arguments[i]);
    return (void)(graph_launches += g->count), status();
}

// These give a handle through their first argument.
#define CREATES(name) int name(word *handle) { return *handle = 1, status(); }
CREATES(cuMemCreate) CREATES(cuStreamCreateWithPriority) CREATES(cuEventCreate) CREATES(cuModuleLoadData)
CREATES(cuModuleGetFunction) CREATES(cuModuleGetGlobal_v2) CREATES(cuTexObjectCreate)

// Work ends as it is queued, which leaves these nothing to do.
#define ACCEPTS(name) int name(void) { return status(); }
ACCEPTS(cuCtxEnablePeerAccess) ACCEPTS(cuMemRelease) ACCEPTS(cuMemMap) ACCEPTS(cuMemUnmap) ACCEPTS(cuMemSetAccess)
ACCEPTS(cuStreamDestroy_v2) ACCEPTS(cuStreamWaitEvent) ACCEPTS(cuStreamQuery) ACCEPTS(cuStreamEndCapture)
ACCEPTS(cuEventDestroy_v2) ACCEPTS(cuEventRecord) ACCEPTS(cuEventQuery) ACCEPTS(cuTexObjectDestroy)
ACCEPTS(cuLinkAddData_v2) ACCEPTS(cuLinkComplete) ACCEPTS(cuLinkDestroy) ACCEPTS(cuModuleUnload) ACCEPTS(cuFuncSetAttribute)
