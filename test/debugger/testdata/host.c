// host SOURCE OPTIONS runs the source's kernel `subject` on two groups of 8, and prints what it stores.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static void require(cl_int code)
{
    if (code) {
        fprintf(stderr, "error %d\n", code);
        exit(1);
    }
}

int main(int argc, char **argv)
{
    require(argc != 3);
    cl_int code, out[16] = {0};
    cl_platform_id platform;
    cl_device_id device;
    require(clGetPlatformIDs(1, &platform, NULL));
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &code);
    cl_program program = clCreateProgramWithSource(context, 1, (const char **)&argv[1], NULL, &code);
    require(clBuildProgram(program, 0, NULL, argv[2], NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "subject", &code);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof out, out, &code);
    struct {
        cl_int offset;
        cl_float scale;
    } settings = {100, 1.5f};
    require(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    require(clSetKernelArg(kernel, 1, sizeof settings, &settings));
    size_t global = 16, local = 8;
    require(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
    require(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));
    printf("stored %d %d\n", out[0], out[15]);
    return fflush(stdout);
}
