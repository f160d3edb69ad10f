// One OpenCL job from start to end, for hosts that reach OpenCL through C.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

enum { JOB_ITEMS = 4096 };

// Returns the sum of seed * i over JOB_ITEMS work-items, or the negative status that ended the
// job. With stray set, the kernel stores through a null pointer.
static long run_job(int seed, int stray)
{
	const char *source = "kernel void scale(global int *a, int k) { a[get_global_id(0)] = k * get_global_id(0); }";
	cl_platform_id platform;
	cl_device_id device;
	cl_int code = clGetPlatformIDs(1, &platform, NULL);
	if (code || (code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL)))
		return code;

	// A failure leaves a null handle, which the next call refuses.
	int values[JOB_ITEMS];
	size_t items = JOB_ITEMS;
	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	cl_mem buffer = clCreateBuffer(context, 0, sizeof values, NULL, NULL);
	clBuildProgram(program, 0, NULL, "", NULL, NULL);
	cl_kernel kernel = clCreateKernel(program, "scale", NULL);
	clSetKernelArg(kernel, 0, sizeof buffer, stray ? NULL : &buffer);
	clSetKernelArg(kernel, 1, sizeof seed, &seed);
	cl_event done;
	if (!(code = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, &done))) {
		code = clWaitForEvents(1, &done);
		clReleaseEvent(done);
	}
	if (!code)
		code = clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);

	clReleaseKernel(kernel);
	clReleaseMemObject(buffer);
	clReleaseProgram(program);
	clReleaseCommandQueue(queue);
	clReleaseContext(context);
	long sum = code;
	for (int i = 0; !code && i < JOB_ITEMS; i++)
		sum += values[i];
	return sum;
}
