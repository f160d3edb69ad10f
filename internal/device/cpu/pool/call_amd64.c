// Switches to a runner's stack and back, under the System V ABI.
#include "internal.h"

extern char heddle_call_faulted[] __attribute__((visibility("hidden")));

// %r8 is the struct call.
__asm__(".pushsection .text\n"
        ".globl heddle_call, heddle_call_faulted\n"
        ".hidden heddle_call, heddle_call_faulted\n"
        ".type heddle_call, @function\n"
        "heddle_call:\n"
        "    .cfi_startproc\n"
        "    .cfi_undefined rip\n"
        "    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "    mov 16(%r8), %rbx\n"
        "    mov %rsp, (%rbx)\n"
        "    mov %rsp, %rbx\n"
        "    mov 8(%r8), %rsp\n"
        "    call *(%r8)\n"
        "    mov %rbx, %rsp\n"
        "    mov $1, %eax\n"
        "1:  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "    ret\n"
        "heddle_call_faulted:\n"
        "    cld\n"
        "    xor %eax, %eax\n"
        "    jmp 1b\n"
        "    .cfi_endproc\n"
        ".size heddle_call, . - heddle_call\n"
        ".popsection\n");

void abandon_call(ucontext_t *context, void *resume_stack) {
    context->uc_mcontext.gregs[REG_RSP] = (greg_t)resume_stack;
    context->uc_mcontext.gregs[REG_RIP] = (greg_t)heddle_call_faulted;
}

uintptr_t interrupted_at(const ucontext_t *context) { return context->uc_mcontext.gregs[REG_RIP]; }
