// Many programs block every signal on their worker threads. Faults must be survived there too.
#include "host.h"

#include <signal.h>

int main(void) {
	sigset_t all, after;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	struct job j = start("kernel void k(global int *a) { *a = 1; }");
	OK(clSetKernelArg(j.kernel, 0, sizeof(cl_mem), NULL));
	for (int i = 0; i < 3; i++) {
		OK(launch(&j, 1, NULL));
		CHECK(clFinish(j.queue) == CL_OUT_OF_RESOURCES);
	}
	CHECK(clGetDeviceInfo(j.device, CL_DEVICE_NAME, 999, (void *)(1ul << 46), NULL) == CL_INVALID_VALUE);
	sigprocmask(SIG_SETMASK, NULL, &after);
	CHECK(sigismember(&after, SIGINT) && sigismember(&after, SIGCHLD));
}
