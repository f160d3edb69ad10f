// Draws the Mandelbrot set with the first OpenCL device. Nothing here is particular to Heddle.
//
//	cc mandelbrot.c -lOpenCL -o mandelbrot
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 78, HEIGHT = 27 };

static const char *source =
	"kernel void mandelbrot(global char *picture) {\n"
	"    int x = get_global_id(0), y = get_global_id(1);\n"
	"    int width = get_global_size(0), height = get_global_size(1);\n"
	"    float2 c = (float2)(3.0f * x / width - 2.2f, 2.4f * y / (height - 1) - 1.2f), z = 0;\n"
	"    int steps = 0;\n"
	"    for (; steps < 90 && dot(z, z) < 4; steps++)\n"
	"        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;\n"
	"    picture[y * width + x] = \" .:-=+*#%@\"[(int)sqrt(max(steps - 3, 0) + 0.5f)];\n"
	"}\n";

static void check(cl_int code, const char *what)
{
	if (code != CL_SUCCESS) {
		fprintf(stderr, "%s failed with OpenCL error %d\n", what, code);
		exit(1);
	}
}

static cl_program build(cl_context context, cl_device_id device)
{
	cl_int code;
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
	check(code, "clCreateProgramWithSource");
	code = clBuildProgram(program, 1, &device, "", NULL, NULL);
	if (code == CL_BUILD_PROGRAM_FAILURE) {
		char log[16384] = "";
		clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
		fputs(log, stderr);
	}
	check(code, "clBuildProgram");
	return program;
}

int main(void)
{
	cl_platform_id platform;
	cl_device_id device;
	char platform_name[256], device_name[256];
	check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
	check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "clGetDeviceIDs");
	check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL),
	      "clGetPlatformInfo");
	check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof device_name, device_name, NULL), "clGetDeviceInfo");

	cl_int code;
	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
	check(code, "clCreateContext");
	cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &code);
	check(code, "clCreateCommandQueueWithProperties");
	cl_program program = build(context, device);
	cl_kernel kernel = clCreateKernel(program, "mandelbrot", &code);
	check(code, "clCreateKernel");

	char picture[HEIGHT][WIDTH];
	cl_mem buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof picture, NULL, &code);
	check(code, "clCreateBuffer");
	check(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), "clSetKernelArg");
	const size_t size[] = {WIDTH, HEIGHT};
	check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, size, NULL, 0, NULL, NULL), "clEnqueueNDRangeKernel");
	check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof picture, picture, 0, NULL, NULL),
	      "clEnqueueReadBuffer");

	for (int y = 0; y < HEIGHT; y++)
		printf("%.*s\n", WIDTH, picture[y]);
	printf("Computed by %s on %s\n", platform_name, device_name);

	clReleaseMemObject(buffer);
	clReleaseKernel(kernel);
	clReleaseProgram(program);
	clReleaseCommandQueue(queue);
	clReleaseContext(context);
	return 0;
}
