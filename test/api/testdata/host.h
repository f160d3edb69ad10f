// What the host programs share. Each ends with status 0, or names the check that failed.
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) \
	((condition) ? (void)0 : (fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition), _exit(1)))
#define OK(call) CHECK((call) == CL_SUCCESS)

#define EXTENSION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(only_platform(), #name))

static inline cl_platform_id only_platform(void) {
	cl_platform_id platform;
	OK(clGetPlatformIDs(1, &platform, NULL));
	return platform;
}

// The tests of the GPU define these, the second for a driver that runs no code.
#ifdef ON_GPU
#define DEVICE_TYPE CL_DEVICE_TYPE_GPU
#else
#define DEVICE_TYPE CL_DEVICE_TYPE_CPU
#endif
#ifndef KERNELS_DO_NOTHING
#define KERNELS_DO_NOTHING 0
#endif

enum { ITEMS = 1024 };

struct job {
	cl_device_id device;
	cl_context context;
	cl_command_queue queue;
	cl_kernel kernel;
	cl_mem buffer; // ITEMS words, the kernel's first argument
};

// The source defines a kernel named k.
static inline struct job start(const char *source) {
	struct job j;
	cl_int code;
	OK(clGetDeviceIDs(only_platform(), DEVICE_TYPE, 1, &j.device, NULL));
	CHECK(j.context = clCreateContext(NULL, 1, &j.device, NULL, NULL, &code));
	CHECK(j.queue = clCreateCommandQueueWithProperties(j.context, j.device, NULL, &code));
	cl_program program = clCreateProgramWithSource(j.context, 1, &source, NULL, &code);
	OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	CHECK(j.kernel = clCreateKernel(program, "k", &code));
	OK(clReleaseProgram(program));
	CHECK(j.buffer = clCreateBuffer(j.context, CL_MEM_READ_WRITE, 4 * ITEMS, NULL, &code));
	OK(clSetKernelArg(j.kernel, 0, sizeof j.buffer, &j.buffer));
	return j;
}

static inline cl_int launch(const struct job *j, size_t items, cl_event *event) {
	return clEnqueueNDRangeKernel(j->queue, j->kernel, 1, NULL, &items, NULL, 0, NULL, event);
}

// Runs the kernel over ITEMS words, in place.
static inline void run(const struct job *j, void *words) {
	OK(clEnqueueWriteBuffer(j->queue, j->buffer, CL_FALSE, 0, 4 * ITEMS, words, 0, NULL, NULL));
	OK(launch(j, ITEMS, NULL));
	OK(clEnqueueReadBuffer(j->queue, j->buffer, CL_TRUE, 0, 4 * ITEMS, words, 0, NULL, NULL));
}

#define ADD_ID "kernel void k(global int *a) { a[get_global_id(0)] += get_global_id(0); }"

static inline void check_add_id(const struct job *j, int base) {
	int words[ITEMS];
	for (int i = 0; i < ITEMS; i++) words[i] = base;
	run(j, words);
	for (int i = 0; i < ITEMS; i++) CHECK(words[i] == base + (KERNELS_DO_NOTHING ? 0 : i));
}
