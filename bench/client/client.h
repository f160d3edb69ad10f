#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

// The values of job.Pace.
enum pace { PACE_STREAM, PACE_ROUND_TRIP, PACE_CHAIN, PACE_ALTERNATE };

// Finds the first device of a type on the first platform.
cl_int find_device(cl_device_type type, cl_device_id *device);

// Launches a kernel count times. It is C so that no cost of cgo is timed. Only
// PACE_ALTERNATE uses a second queue.
cl_int launch(const cl_command_queue *queues, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
              const size_t *global, const size_t *local, int count, enum pace pace);
