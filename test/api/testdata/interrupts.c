// A handler without SA_ONSTACK runs on whatever stack the thread is using, the runtime's too.
#include "host.h"

#include <signal.h>
#include <sys/time.h>

static void use_stack(int number) {
	volatile char scratch[32 << 10];
	for (size_t i = 0; i < sizeof scratch; i += 8) scratch[i] = number;
}

int main(void) {
	struct job j = start(ADD_ID);
	signal(SIGALRM, use_stack);
#ifdef __aarch64__
	usleep(20000); // there the runtime must move the handler off its stacks, and looks only now and then
#endif
	setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
	for (int i = 0; i < 200000; i++) { // through many collections, which could shrink a stack
		cl_event event;
		OK(clEnqueueMarkerWithWaitList(j.queue, 0, NULL, &event));
		OK(clReleaseEvent(event));
	}
	check_add_id(&j, 1);
}
