// The host uses CUDA itself, beside OpenCL. The argument says how.
#include "host.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

typedef uintptr_t word;

static int call(const char *name, const word w[4]) {
	int (*function)(word, word, word, word) = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
	CHECK(function);
	return function(w[0], w[1], w[2], w[3]);
}

#define CUDA(name, ...) CHECK(call(#name, (word[4]){__VA_ARGS__}) == 0)

enum { CAPTURE_MODE_GLOBAL = 0, MEBIBYTE = 1 << 20 };

static word context, stream, graph;

static void start_cuda(void) {
	CUDA(cuInit, 0);
	CUDA(cuDevicePrimaryCtxRetain, (word)&context, 0);
	CUDA(cuCtxPushCurrent_v2, context);
	CUDA(cuStreamCreateWithPriority, (word)&stream, 1);
}

// A command-buffer becomes a graph at its second run.
static void replay(const struct job *j, int launches) {
	cl_command_buffer_khr commands = EXTENSION(clCreateCommandBufferKHR)(1, &j->queue, NULL, NULL);
	const size_t items = ITEMS;
	for (int i = 0; i < launches; i++)
		OK(EXTENSION(clCommandNDRangeKernelKHR)(commands, NULL, NULL, j->kernel, 1, NULL, &items, NULL, 0, NULL, NULL, NULL));
	OK(EXTENSION(clFinalizeCommandBufferKHR)(commands));
	for (int i = 0; i < 3; i++) {
		OK(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, commands, 0, NULL, NULL));
		OK(clFinish(j->queue));
	}
	OK(EXTENSION(clReleaseCommandBufferKHR)(commands));
}

// Makes every kind of call that Heddle has for the driver.
static void *use_opencl(void *unused) {
	struct job j = start(ADD_ID);
	for (int i = 0; i < 20; i++) check_add_id(&j, i);
	for (int i = 0; i < 1000; i++) OK(launch(&j, ITEMS, NULL));
	replay(&j, 4);

	cl_command_queue timed = clCreateCommandQueueWithProperties(j.context, j.device,
		(cl_queue_properties[]){CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0}, NULL);
	void *bytes = calloc(8, MEBIBYTE), *shared = clSVMAlloc(j.context, 0, 100 * MEBIBYTE, 0);
	cl_mem large = clCreateBuffer(j.context, CL_MEM_COPY_HOST_PTR, 8 * MEBIBYTE, bytes, NULL);
	cl_event launched;
	OK(launch(&j, ITEMS, &launched));
	void *mapped = clEnqueueMapBuffer(timed, large, CL_TRUE, CL_MAP_READ, 0, 8 * MEBIBYTE, 1, &launched, NULL, NULL);
	CHECK(shared && mapped);
	OK(clEnqueueUnmapMemObject(timed, large, mapped, 0, NULL, &launched));
	OK(clFinish(timed));

	struct job filter = start("kernel void k(global float4 *a, image2d_t i) { *a = read_imagef(i, (int2)0); }");
	cl_mem image = clCreateImage(filter.context, CL_MEM_READ_ONLY, &(cl_image_format){CL_RGBA, CL_UNORM_INT8},
		&(cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 64, .image_height = 64}, NULL, NULL);
	OK(clSetKernelArg(filter.kernel, 1, sizeof image, &image));
	OK(launch(&filter, 1, NULL));
	OK(clFinish(filter.queue));

	clSVMFree(j.context, shared);
	OK(clReleaseMemObject(large));
	OK(clReleaseMemObject(image));
	OK(clReleaseKernel(filter.kernel));
	OK(clReleaseCommandQueue(timed));
	usleep(100 * 1000); // memory and code go back to the driver in the background
	check_add_id(&j, 1);
	return unused;
}

static void capture(int on_another_thread) {
	start_cuda();
	CUDA(cuStreamBeginCapture_v2, stream, CAPTURE_MODE_GLOBAL);
	pthread_t thread;
	if (on_another_thread)
		CHECK(pthread_create(&thread, NULL, use_opencl, NULL) == 0 && pthread_join(thread, NULL) == 0);
	else
		use_opencl(NULL);
	CUDA(cuStreamEndCapture, stream, (word)&graph);

	word current;
	int mode = CAPTURE_MODE_GLOBAL;
	CUDA(cuCtxGetCurrent, (word)&current);
	CUDA(cuThreadExchangeStreamCaptureMode, (word)&mode);
	CHECK(current == context && mode == CAPTURE_MODE_GLOBAL);
}

static atomic_bool done;

static void *synchronise(void *unused) {
	start_cuda();
	while (!done) CUDA(cuCtxSynchronize, 0);
	return unused;
}

static void synchronise_beside_command_buffers(void) {
	struct job j = start(ADD_ID);
	pthread_t thread;
	CHECK(pthread_create(&thread, NULL, synchronise, NULL) == 0);
	for (int i = 0; i < 100; i++) replay(&j, 40);
	done = 1;
	CHECK(pthread_join(thread, NULL) == 0);
	check_add_id(&j, 1);
}

// Only ever run on the stand-in: the GPU may be shared.
static void reset(int then_use_cuda) {
	struct job j = start(ADD_ID);
	check_add_id(&j, 1);
	int *mapped = clEnqueueMapBuffer(j.queue, j.buffer, CL_TRUE, CL_MAP_READ, 0, 4, 0, NULL, NULL, NULL), first;
	OK(launch(&j, 1, NULL));
	CUDA(cuDevicePrimaryCtxReset_v2, 0);
	if (then_use_cuda) CUDA(cuDevicePrimaryCtxRetain, (word)&context, 0);

	cl_int code;
	CHECK(!clCreateBuffer(j.context, 0, 4, NULL, &code) && code == CL_OUT_OF_RESOURCES);
	CHECK(!clCreateCommandQueueWithProperties(j.context, j.device, NULL, &code) && code == CL_OUT_OF_RESOURCES);
	CHECK(clFinish(j.queue) == CL_OUT_OF_RESOURCES);
	CHECK(clEnqueueReadBuffer(j.queue, j.buffer, CL_TRUE, 0, 4, &first, 0, NULL, NULL) != CL_SUCCESS);
	CHECK(*mapped == 1);
	OK(clReleaseMemObject(j.buffer));
	OK(clReleaseKernel(j.kernel));
	OK(clReleaseCommandQueue(j.queue));
	OK(clReleaseContext(j.context));
	usleep(20 * 1000);
}

int main(int argc, char **argv) {
	CHECK(argc == 2);
	if (strstr(argv[1], "capture"))
		capture(strcmp(argv[1], "capture_elsewhere") == 0);
	else if (strstr(argv[1], "reset"))
		reset(strcmp(argv[1], "reset_and_use") == 0);
	else
		synchronise_beside_command_buffers();
}
