// Switches to a runner's stack and back, under the AAPCS64.
#include <sys/prctl.h>

#include "internal.h"

#pragma GCC visibility push(hidden)
bool heddle_switch_stack(const void *work, void *scratch, uint64_t first, uint64_t count, const struct call *call);
extern char heddle_call_faulted[];
#pragma GCC visibility pop

// x4 is the struct call. Another core may just have written the entry's code, and the architecture
// asks each core that runs such code for an isb first.
__asm__(".pushsection .text\n"
        ".globl heddle_switch_stack, heddle_call_faulted\n"
        ".hidden heddle_switch_stack, heddle_call_faulted\n"
        ".type heddle_switch_stack, %function\n"
        ".balign 4\n"
        "heddle_switch_stack:\n"
        "    .cfi_startproc\n"
        "    .cfi_undefined x30\n"
        "    stp x29, x30, [sp, -160]!\n"
        "    stp x19, x20, [sp, 16]; stp x21, x22, [sp, 32]; stp x23, x24, [sp, 48]\n"
        "    stp x25, x26, [sp, 64]; stp x27, x28, [sp, 80]\n"
        "    stp d8, d9, [sp, 96]; stp d10, d11, [sp, 112]; stp d12, d13, [sp, 128]; stp d14, d15, [sp, 144]\n"
        "    mov x19, sp\n"
        "    ldp x16, x9, [x4]\n"
        "    ldr x10, [x4, 16]\n"
        "    str x19, [x10]\n"
        "    mov sp, x9\n"
        "    mov x29, xzr\n"
        "    isb\n"
        "    blr x16\n"
        "    mov sp, x19\n"
        "    mov w0, 1\n"
        "1:  ldp x19, x20, [sp, 16]; ldp x21, x22, [sp, 32]; ldp x23, x24, [sp, 48]\n"
        "    ldp x25, x26, [sp, 64]; ldp x27, x28, [sp, 80]\n"
        "    ldp d8, d9, [sp, 96]; ldp d10, d11, [sp, 112]; ldp d12, d13, [sp, 128]; ldp d14, d15, [sp, 144]\n"
        "    ldp x29, x30, [sp], 160\n"
        "    ret\n"
        "heddle_call_faulted:\n"
        "    mov w0, wzr\n"
        "    b 1b\n"
        "    .cfi_endproc\n"
        ".size heddle_switch_stack, . - heddle_switch_stack\n"
        ".popsection\n");

uint64_t tick_scale;

// The length of an SVE register that code is generated for, or 0. The target reads the same.
static uint64_t sve_bytes;

__attribute__((constructor)) static void read_processor(void) {
    uint64_t hertz;
    __asm__("mrs %0, cntfrq_el0" : "=r"(hertz));
    tick_scale = (1000000000ULL << TICK_FRACTION_BITS) / (hertz ? hertz : 1000000000);
    int length = prctl(PR_SVE_GET_VL);
    sve_bytes = length < 0 ? 0 : length & PR_SVE_VL_LEN_MASK;
}

static uint64_t own_sve_bytes(void) {
    uint64_t bytes;
    __asm__ volatile(".arch_extension sve\n rdvl %0, 1" : "=r"(bytes));
    return bytes;
}

// Each thread may choose its own vector length, as the Java machine does.
bool heddle_call(const void *work, void *scratch, uint64_t first, uint64_t count, const struct call *call) {
    if (!sve_bytes || own_sve_bytes() == sve_bytes) return heddle_switch_stack(work, scratch, first, count, call);
    unsigned long own = prctl(PR_SVE_GET_VL);
    prctl(PR_SVE_SET_VL, sve_bytes);
    bool returned = heddle_switch_stack(work, scratch, first, count, call);
    prctl(PR_SVE_SET_VL, own);
    return returned;
}

void abandon_call(ucontext_t *context, void *resume_stack) {
    const uint64_t branch_type = 3 << 10; // set if the fault came at the target of an indirect branch
    context->uc_mcontext.sp = (uintptr_t)resume_stack;
    context->uc_mcontext.pc = (uintptr_t)heddle_call_faulted;
    context->uc_mcontext.pstate &= ~branch_type;
}

uintptr_t interrupted_at(const ucontext_t *context) { return context->uc_mcontext.pc; }
