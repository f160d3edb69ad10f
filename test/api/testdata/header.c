// Calls every function of cl_heddle.h through the type that the header gives it.
#include "host.h"

#include <CL/cl_heddle.h>

static void query_pointer(const struct job *j) {
	char *memory = clSVMAlloc(j->context, CL_MEM_READ_WRITE, 100, 0);
	void *data;
	OK(EXTENSION(clSetPointerUserDataHEDDLE)(j->context, memory + 50, &data));
	OK(EXTENSION(clGetPointerInfoHEDDLE)(j->context, memory + 99, CL_MEM_ALLOC_USER_DATA_HEDDLE, sizeof data, &data, NULL));
	CHECK(data == &data);
	clSVMFree(j->context, memory);
}

static void pass_signal(const struct job *j) {
	cl_command_queue other = clCreateCommandQueueWithProperties(j->context, j->device, NULL, NULL);
	cl_uint word;
	OK(clEnqueueFillBuffer(j->queue, j->buffer, "", 1, 0, 4 * ITEMS, 0, NULL, NULL));
	OK(EXTENSION(clEnqueueMakeResidentHEDDLE)(j->queue, 1, &j->buffer, CL_TRUE, 0, NULL, NULL));
	OK(EXTENSION(clEnqueueWaitSignalHEDDLE)(j->queue, j->buffer, 8, 5, 0, NULL, NULL));
	OK(EXTENSION(clEnqueueWriteSignalHEDDLE)(other, j->buffer, 8, 6, 0, NULL, NULL));
	OK(clEnqueueReadBuffer(j->queue, j->buffer, CL_TRUE, 8, 4, &word, 0, NULL, NULL));
	CHECK(word == 6);
}

static void trace_groups(struct job j) {
	cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, CL_QUEUE_COUNTERS_HEDDLE, CL_TRUE, 0};
	CHECK(j.queue = clCreateCommandQueueWithProperties(j.context, j.device, properties, NULL));
	cl_event event;
	struct {
		cl_ulong count;
		cl_group_span_heddle first;
	} trace;
	OK(launch(&j, 1, &event));
	OK(EXTENSION(clEnqueueWriteGroupTraceHEDDLE)(j.queue, event, j.buffer, 0, NULL, NULL));
	OK(clEnqueueReadBuffer(j.queue, j.buffer, CL_TRUE, 0, sizeof trace, &trace, 0, NULL, NULL));
	CHECK(trace.count == 1 && trace.first.first_group == 0 && trace.first.num_groups == 1);
	CHECK(trace.first.start > 0 && trace.first.start <= trace.first.end);
}

int main(void) {
	struct job j = start(ADD_ID);
	query_pointer(&j);
	pass_signal(&j);
	trace_groups(j);
}
