// 200,000 cycles of enqueue and release add at most 4 MiB, half of which is the heap's settling. Threads
// and huge pages may add more, but only once: later cycles must then keep to the other half.
#include "host.h"

static long resident_bytes(void) {
	long pages, shared;
	FILE *file = fopen("/proc/self/statm", "r");
	CHECK(fscanf(file, "%*d %ld %ld", &pages, &shared) == 2);
	fclose(file);
	return (pages - shared) * sysconf(_SC_PAGESIZE);
}

static void cycle(const struct job *j, int count) {
	for (int i = 1; i <= count; i++) {
		cl_event event;
		cl_mem buffer = clCreateBuffer(j->context, CL_MEM_READ_WRITE, 256, NULL, NULL);
		OK(clSetKernelArg(j->kernel, 0, sizeof buffer, &buffer));
		OK(launch(j, 64, &event));
		OK(clReleaseMemObject(buffer));
		OK(clReleaseEvent(event));
		if (i % 100 == 0) OK(clFinish(j->queue));
	}
}

int main(void) {
	struct job j = start(ADD_ID);
	cycle(&j, DEVICE_TYPE == CL_DEVICE_TYPE_GPU ? 200000 : 1000); // a GPU's driver takes longer to settle
	for (int tries = 1;; tries++) {
		long before = resident_bytes();
		cycle(&j, 200000);
		long growth = resident_bytes() - before;
		fprintf(stderr, "grew by %ld KiB\n", growth >> 10);
		if (growth <= (tries == 1 ? 4 : 2) << 20) return 0;
		CHECK(tries < 4);
	}
}
