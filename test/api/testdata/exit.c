// Exits with a kernel that never ends, and a command that can never start.
#include "host.h"

int main(void) {
	struct job j = start("kernel void k(volatile global int *a) { a[1] = 1; while (a[0] == 0) {} }");
	static volatile int words[ITEMS] __attribute__((aligned(4096)));
	cl_mem shared = clCreateBuffer(j.context, CL_MEM_USE_HOST_PTR, sizeof words, (void *)words, NULL);
	OK(clSetKernelArg(j.kernel, 0, sizeof shared, &shared));
	OK(launch(&j, 64, NULL));
	OK(clFlush(j.queue));
	while (!words[1]) usleep(1000);

	cl_event never = clCreateUserEvent(j.context, NULL);
	OK(clEnqueueBarrierWithWaitList(j.queue, 1, &never, NULL));
	OK(launch(&j, 64, NULL));
	exit(7);
}
