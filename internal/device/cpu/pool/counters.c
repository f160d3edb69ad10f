// Reads the calling thread's performance counters.
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "internal.h"

// In the order of device.Counter.
static const struct {
    uint32_t type, config;
} kinds[HEDDLE_COUNTERS] = {
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},   {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES}, {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},  {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
};

// The counters that the machine lets a thread open. The first leads the group.
struct group {
    int files[HEDDLE_COUNTERS];
    unsigned count;
    uint32_t offered;
};

static pthread_key_t key;
static bool has_key;

static void close_group(void *argument) {
    struct group *group = argument;
    for (unsigned i = 0; i < group->count; i++) close(group->files[i]);
    free(group);
}

static void make_key(void) { has_key = pthread_key_create(&key, close_group) == 0; }

static struct group *own_group(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    if (!has_key) return NULL;
    struct group *group = pthread_getspecific(key);
    if (group) return group;
    group = calloc(1, sizeof *group);
    if (!group) return NULL;
    for (unsigned i = 0; i < HEDDLE_COUNTERS; i++) {
        // A group counts only while its leader is enabled, and members join a stopped one at once.
        struct perf_event_attr attributes = {
            .size = sizeof attributes, .type = kinds[i].type, .config = kinds[i].config, .disabled = group->count == 0,
            .read_format = PERF_FORMAT_GROUP, .exclude_kernel = 1, .exclude_hv = 1,
        };
        int file = syscall(SYS_perf_event_open, &attributes, 0, -1, group->count ? group->files[0] : -1, PERF_FLAG_FD_CLOEXEC);
        if (file < 0) continue;
        group->files[group->count++] = file;
        group->offered |= 1u << i;
    }
    if (group->count > 0) ioctl(group->files[0], PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP);
    pthread_setspecific(key, group);
    return group;
}

void counters_open(void) { own_group(); }

// A thread subtracts its counts when it starts on a task, and adds them when it stops.
void counters_accumulate(struct heddle_observer *observer, int sign) {
    struct group *group = own_group();
    uint64_t words[1 + HEDDLE_COUNTERS]; // their number, then the values
    bool known = group && group->count > 0 && read(group->files[0], words, sizeof words) > 0;
    uint32_t offered = known ? group->offered : 0;
    __atomic_fetch_and(&observer->offered, offered, __ATOMIC_SEQ_CST);
    for (unsigned i = 0, next = 1; i < HEDDLE_COUNTERS; i++) {
        if (offered & 1u << i) ADD(observer->counts[i], sign * words[next++]);
    }
}
