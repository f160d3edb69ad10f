// A child gets errors for its parent's objects and can make its own; so can its child.
#include "host.h"

static void descend(const struct job *old, int generations) {
	OK(launch(old, ITEMS, NULL)); // the fork meets work in progress
	pid_t child = fork();
	if (child == 0) {
		CHECK(clFinish(old->queue) == CL_INVALID_COMMAND_QUEUE);
		CHECK(clReleaseMemObject(old->buffer) == CL_INVALID_MEM_OBJECT);
		cl_uint units;
		OK(clGetDeviceInfo(old->device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
		struct job fresh = start(ADD_ID);
		check_add_id(&fresh, generations);
		CHECK(clFinish(old->queue) == CL_INVALID_COMMAND_QUEUE);
		if (generations > 1) descend(&fresh, generations - 1);
		exit(0);
	}
	int status;
	CHECK(waitpid(child, &status, 0) == child && status == 0);
	check_add_id(old, 7);
}

int main(void) {
	struct job j = start(ADD_ID);
	check_add_id(&j, 1);
	descend(&j, 2);
}
