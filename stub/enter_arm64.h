// What a call into Go needs on arm64.
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>

#include "core.h"

// Go keeps words below its stack pointer here, and Linux leaves no red zone. So no handler may run on a
// goroutine's stack: each of the host's gets SA_ONSTACK, and each calling thread a signal stack that suits them.
enum { SIGNAL_STACK_BYTES = 1 << 20, SIGNAL_GUARD_BYTES = 64 << 10, SCANS_PER_SECOND = 100 };

static pthread_key_t signal_stack_key;
static bool has_signal_stack_key;

static void free_signal_stack(void *mapping) {
	stack_t present;
	if (sigaltstack(NULL, &present) != 0) return;
	bool in_use = present.ss_sp == (char *)mapping + SIGNAL_GUARD_BYTES;
	if (!in_use || sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0) munmap(mapping, SIGNAL_GUARD_BYTES + SIGNAL_STACK_BYTES);
}

__attribute__((constructor)) static void make_signal_stack_key(void) {
	has_signal_stack_key = pthread_key_create(&signal_stack_key, free_signal_stack) == 0;
}

// If this fails, Go gives the thread a small stack of its own.
static inline void before_first_call(void) {
	stack_t present;
	if (!has_signal_stack_key || sigaltstack(NULL, &present) != 0 || !(present.ss_flags & SS_DISABLE)) return;
	char *mapping = pthread_getspecific(signal_stack_key);
	if (!mapping) {
		mapping = mmap(NULL, SIGNAL_GUARD_BYTES + SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
		if (mapping == MAP_FAILED) return;
		mprotect(mapping, SIGNAL_GUARD_BYTES, PROT_NONE);
		pthread_setspecific(signal_stack_key, mapping);
	}
	sigaltstack(&(stack_t){.ss_sp = mapping + SIGNAL_GUARD_BYTES, .ss_size = SIGNAL_STACK_BYTES}, NULL);
}

static void move_handler_to_signal_stack(int number) {
	struct sigaction wanted;
	if (sigaction(number, NULL, &wanted) != 0 || wanted.sa_handler == SIG_DFL || wanted.sa_handler == SIG_IGN || wanted.sa_flags & SA_ONSTACK) return;
	// If the host has changed the action meanwhile, its choice is put back.
	for (struct sigaction expected = wanted, found;; expected = wanted, wanted = found) {
		wanted.sa_flags |= SA_ONSTACK;
		if (sigaction(number, &wanted, &found) != 0 || found.sa_handler == expected.sa_handler) return;
	}
}

// Nothing reports a new handler, and a search takes a system call for each signal.
static inline void look_for_handlers(void) {
	static word next_scan;
	word now, hertz;
	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(now));
	if (now < __atomic_load_n(&next_scan, __ATOMIC_ACQUIRE)) return;
	for (int number = 1; number < NSIG; number++) move_handler_to_signal_stack(number);
	__asm__("mrs %0, cntfrq_el0" : "=r"(hertz));
	__atomic_store_n(&next_scan, now + hertz / SCANS_PER_SECOND, __ATOMIC_RELEASE);
}

// FPCR holds the floating-point modes and traps, and FPSR the flags. A write to FPCR is slow.
static inline word core_enter(core_call core, word entry, word *args) {
	look_for_handlers();
	word modes, flags;
	__asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(modes), "=r"(flags));
	if (modes) __asm__ volatile("msr fpcr, xzr" ::: "memory");
	word result = core(entry, args);
	word modes_now, flags_now; // a callback may have changed the modes
	__asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(modes_now), "=r"(flags_now) : : "memory");
	if (modes_now != modes) __asm__ volatile("msr fpcr, %0" : : "r"(modes));
	if (flags_now != flags) __asm__ volatile("msr fpsr, %0" : : "r"(flags));
	return result;
}
