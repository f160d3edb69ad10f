#include "client.h"

cl_int find_device(cl_device_type type, cl_device_id *device)
{
    cl_platform_id platform;
    cl_int code = clGetPlatformIDs(1, &platform, NULL);
    return code ? code : clGetDeviceIDs(platform, type, 1, device, NULL);
}

cl_int launch(const cl_command_queue *queues, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
              const size_t *global, const size_t *local, int count, enum pace pace)
{
    cl_int code = CL_SUCCESS;
    cl_event last = NULL;
    for (int i = 0; i < count && !code; i++) {
        cl_command_queue queue = queues[pace == PACE_ALTERNATE ? i % 2 : 0];
        cl_event next = NULL;
        code = clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, last != NULL,
                                      last ? &last : NULL, pace >= PACE_CHAIN ? &next : NULL);
        if (last)
            clReleaseEvent(last);
        last = next;
        if (!code && pace == PACE_ROUND_TRIP)
            code = clFinish(queue);
        if (!code && pace == PACE_ALTERNATE)
            code = clFlush(queue);
    }
    if (last) {
        // Otherwise the next chain would race with this one.
        code = clWaitForEvents(1, &last);
        clReleaseEvent(last);
    }
    return code;
}
