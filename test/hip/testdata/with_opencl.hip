// Both APIs in one process. An OpenCL kernel doubles what a HIP kernel has written.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <hip/hip_runtime.h>

#include "features/check.h"

__global__ void number(int *values) { values[threadIdx.x] = threadIdx.x; }

int main() {
    cl_platform_id platform;
    cl_device_id device;
    CALL(clGetPlatformIDs(1, &platform, nullptr));
    CALL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
    const char *source = "kernel void twice(global int *v) { v[get_global_id(0)] *= 2; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    CALL(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    cl_kernel kernel = clCreateKernel(program, "twice", nullptr);

    size_t count = 64;
    int *values;
    CALL(hipHostMalloc(&values, count * sizeof(int)));
    number<<<1, count>>>(values);
    CALL(hipDeviceSynchronize());
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, count * sizeof(int), values, nullptr);
    CALL(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    CALL(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &count, nullptr, 0, nullptr, nullptr));
    CALL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, count * sizeof(int), values, 0, nullptr, nullptr));
    for (size_t i = 0; i < count; i++) CHECK(values[i] == 2 * (int)i);
}
