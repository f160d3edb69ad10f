// A plugin for qemu-user that has the clock of a process's CPU time count its instructions, one
// nanosecond for each. Debian ships no header for plugins, so this declares what it uses of version 1.
#include <stddef.h>
#include <stdint.h>
#include <time.h>

struct block;
struct instruction;
typedef void on_call(uint64_t id, unsigned cpu, int64_t number, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t id, struct block *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct block *, void (*)(unsigned cpu, void *), int flags, void *);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t id, on_call *);
void qemu_plugin_register_vcpu_syscall_ret_cb(uint64_t id, void (*)(uint64_t id, unsigned cpu, int64_t number, int64_t result));
size_t qemu_plugin_tb_n_insns(const struct block *);
struct instruction *qemu_plugin_tb_get_insn(const struct block *, size_t);
uint64_t qemu_plugin_insn_vaddr(const struct instruction *);
void *qemu_plugin_insn_haddr(const struct instruction *);

int qemu_plugin_version = 1;

enum { CLOCK_GETTIME = 113, THREADS = 1024 };

static uint64_t counts[THREADS];
static uintptr_t guest_base;
static _Thread_local struct timespec *answer;

static void executed(unsigned cpu, void *instructions) { counts[cpu % THREADS] += (uintptr_t)instructions; }

static void translated(uint64_t id, struct block *block) {
    const struct instruction *first = qemu_plugin_tb_get_insn(block, 0);
    if (qemu_plugin_insn_haddr(first)) guest_base = (uintptr_t)qemu_plugin_insn_haddr(first) - qemu_plugin_insn_vaddr(first);
    qemu_plugin_register_vcpu_tb_exec_cb(block, executed, 0, (void *)qemu_plugin_tb_n_insns(block));
}

static void called(uint64_t id, unsigned cpu, int64_t number, uint64_t clock, uint64_t time, uint64_t c, uint64_t d, uint64_t e,
                   uint64_t f, uint64_t g, uint64_t h) {
    answer = number == CLOCK_GETTIME && (int)clock == CLOCK_PROCESS_CPUTIME_ID ? (struct timespec *)(guest_base + time) : NULL;
}

static void returned(uint64_t id, unsigned cpu, int64_t number, int64_t result) {
    if (!answer || result != 0) return;
    uint64_t total = 0;
    for (size_t i = 0; i < THREADS; i++) total += counts[i];
    *answer = (struct timespec){total / 1000000000, total % 1000000000};
}

int qemu_plugin_install(uint64_t id, const void *info, int count, char **arguments) {
    qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
    qemu_plugin_register_vcpu_syscall_cb(id, called);
    qemu_plugin_register_vcpu_syscall_ret_cb(id, returned);
    return 0;
}
