// Buffers of many sizes are freed between others that stay, around a kernel and a fault.
#include "../../api/testdata/host.h"

enum { BUFFERS = 24 };

int main(void) {
	struct job j = start(ADD_ID);
	for (size_t size = 17000; size < 3 << 20; size = size * 7 / 4) {
		cl_mem buffers[BUFFERS];
		char *bytes = malloc(size), *back = malloc(size);
		memset(bytes, 7, size);
		for (int i = 0; i < BUFFERS; i++) CHECK(buffers[i] = clCreateBuffer(j.context, CL_MEM_COPY_HOST_PTR, size, bytes, NULL));
		for (int i = 0; i < BUFFERS; i += 2) OK(clReleaseMemObject(buffers[i]));
		for (int i = 1; i < BUFFERS; i += 2) {
			OK(clEnqueueReadBuffer(j.queue, buffers[i], CL_TRUE, 0, size, back, 0, NULL, NULL));
			CHECK(memcmp(bytes, back, size) == 0);
			OK(clReleaseMemObject(buffers[i]));
		}
		free(bytes), free(back);
	}
	int words[ITEMS] = {0};
	run(&j, words);
	CHECK(words[ITEMS - 1] == ITEMS - 1);

	cl_event event;
	OK(clSetKernelArg(j.kernel, 0, sizeof(cl_mem), NULL));
	OK(launch(&j, ITEMS, &event));
	CHECK(clWaitForEvents(1, &event) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
	printf("%d\n", getpagesize());
}
