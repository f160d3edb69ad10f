// What the host does at the start and the end of a process, and in small places. The argument says which.
#include "host.h"

#include <pthread.h>

static struct job j;

// Has the driver assemble a kernel that it has not seen.
static void *build_and_run(void *unused) {
	char source[256];
	static int count;
	snprintf(source, sizeof source, "kernel void k(global int *a) { int i = get_global_id(0); if (a[i] != %d) a[i] += i; }", -++count);
	j = start(source);
	check_add_id(&j, 1);
	return unused;
}

static void last(void) {
	check_add_id(&j, 2);
	OK(clReleaseMemObject(j.buffer));
	OK(clReleaseCommandQueue(j.queue));
	build_and_run(NULL);
	puts("done");
}

static void exit_handler(void) {
	atexit(last); // so it runs after any handler of the driver
	build_and_run(NULL);
}

static void small_thread(void) {
	pthread_attr_t small;
	pthread_t thread;
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 64 << 10);
	CHECK(pthread_create(&thread, &small, build_and_run, NULL) == 0 && pthread_join(thread, NULL) == 0);
	puts("done");
}

// The child has no GPU, and does not take the parent's from it.
static void with_child(void) {
	build_and_run(NULL);
	OK(launch(&j, ITEMS, NULL));
	pid_t child = fork();
	if (child == 0) {
		cl_device_id device;
		CHECK(clFinish(j.queue) == CL_INVALID_COMMAND_QUEUE);
		CHECK(clGetDeviceIDs(only_platform(), CL_DEVICE_TYPE_GPU, 1, &device, NULL) == CL_DEVICE_NOT_FOUND);
		OK(clGetDeviceIDs(only_platform(), CL_DEVICE_TYPE_CPU, 1, &device, NULL));
		CHECK(clCreateContext(NULL, 1, &device, NULL, NULL, NULL));
		exit(0);
	}
	int status;
	CHECK(waitpid(child, &status, 0) == child && status == 0);
	check_add_id(&j, 3);
	puts("done");
}

// Exits with a kernel that would run for minutes, a read behind it, and a command that can never start.
static void exit_while_busy(void) {
	static int words[ITEMS];
	j = start("kernel void k(volatile global int *a) { for (long i = 0; i < 1000000000; i++) a[0]++; }");
	OK(launch(&j, 1, NULL));
	OK(clEnqueueReadBuffer(j.queue, j.buffer, CL_FALSE, 0, sizeof words, words, 0, NULL, NULL));
	cl_event never = clCreateUserEvent(j.context, NULL);
	OK(clEnqueueBarrierWithWaitList(j.queue, 1, &never, NULL));
	OK(clFlush(j.queue));
	usleep(20 * 1000);
	alarm(20);
	puts("done");
}

static void print_in_order(void) {
	j = start("kernel void k(global int *a) { printf(\"on\"); }");
	printf("d");
	OK(launch(&j, 1, NULL));
	OK(clFinish(j.queue));
	puts("e");
}

int main(int argc, char **argv) {
#define CASE(name) if (argc == 2 && strcmp(argv[1], #name) == 0) name()
	CASE(exit_handler);
	CASE(small_thread);
	CASE(with_child);
	CASE(exit_while_busy);
	CASE(print_in_order);
}
