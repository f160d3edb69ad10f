// The host's handlers and masks keep working, whether they come before the runtime or after it.
#include "host.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>

// There a division never faults, and handlers are moved to the signal stack.
#ifdef __aarch64__
enum { ON_ARM64 = 1 };
#else
enum { ON_ARM64 = 0 };
#endif

static sigjmp_buf recovery;
static volatile sig_atomic_t strays;

static void on_fault(int number) { siglongjmp(recovery, number); }
// qemu-user cannot start the compiler's process without a SIGCHLD.
static void on_other(int number) {
	if (number != SIGCHLD || !getenv("CLTEST_EMULATOR")) strays = number;
}

static const int others[] = {SIGINT, SIGTERM, SIGPIPE, SIGURG, SIGUSR1, SIGALRM, SIGHUP, SIGABRT, SIGQUIT, SIGCHLD, SIGPROF};
#define OTHERS (sizeof others / sizeof *others)

static void install(void) {
	signal(SIGSEGV, on_fault);
	signal(SIGFPE, on_fault);
	for (size_t i = 0; i < OTHERS; i++) signal(others[i], on_other);
}

static void check_own_faults(void) {
	int *volatile null = NULL;
	volatile int zero = 0, seven = 7;
	switch (sigsetjmp(recovery, 1)) {
	case 0: *null = 1; CHECK(!"the store faults"); break;
	case SIGSEGV: zero = seven / zero; if (ON_ARM64) raise(SIGFPE); CHECK(!"the division faults"); break;
	case SIGFPE: break;
	}
}

// A signal that the host blocks must wait for it, and not go to a thread of the runtime.
static void check_blocked_signal(int number) {
	sigset_t one;
	sigemptyset(&one);
	sigaddset(&one, number);
	pthread_sigmask(SIG_BLOCK, &one, NULL);
	kill(getpid(), number);
	usleep(20000);
	CHECK(sigtimedwait(&one, NULL, &(struct timespec){.tv_sec = 20}) == number);
}

// A kernel's fault is not the host's, even if the host's handler came last.
static void check_kernel_fault(const struct job *j) {
	usleep(100 * 1000); // the runtime looks for new handlers only now and then
	CHECK(sigsetjmp(recovery, 1) == 0);
	OK(clSetKernelArg(j->kernel, 0, sizeof j->buffer, NULL));
	OK(launch(j, ITEMS, NULL));
	CHECK(clFinish(j->queue) == CL_OUT_OF_RESOURCES);
	OK(clSetKernelArg(j->kernel, 0, sizeof j->buffer, &j->buffer));
}

int main(int argc, char **argv) {
	int first = argc > 1 && strcmp(argv[1], "first") == 0;
	if (first) install();
	struct job j = start(ADD_ID);
	check_add_id(&j, 1);
	if (!first) install();

	for (int i = 0; i < 20000; i++) { // enough garbage for the runtime to collect some
		cl_event event;
		OK(launch(&j, ITEMS, &event));
		OK(clReleaseEvent(event));
	}
	if (DEVICE_TYPE == CL_DEVICE_TYPE_CPU) check_kernel_fault(&j);
	check_own_faults();
	check_add_id(&j, 2);

	sigset_t mask;
	pthread_sigmask(SIG_BLOCK, NULL, &mask);
	CHECK(sigisemptyset(&mask));
	for (size_t i = 0; i < OTHERS; i++) {
		struct sigaction now;
		sigaction(others[i], NULL, &now);
		CHECK(now.sa_handler == on_other && !!(now.sa_flags & SA_ONSTACK) == ON_ARM64);
	}
	check_blocked_signal(SIGTERM);
	check_blocked_signal(SIGUSR1);
	check_blocked_signal(SIGURG);
	check_blocked_signal(SIGCHLD);
	check_blocked_signal(SIGPROF);
	check_blocked_signal(SIGRTMIN);
	CHECK(strays == 0);
}
