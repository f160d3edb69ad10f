// Two processes take turns on shared memory, ordered by exported semaphores alone.
#include "host.h"

#include <CL/cl_ext.h>
#include <sys/mman.h>

enum { ROUNDS = 20 };

static cl_semaphore_khr new_semaphore(const struct job *j, cl_ulong name, cl_ulong value) {
	cl_semaphore_properties_khr properties[] = {CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR, name, value, 0, 0};
	cl_semaphore_khr s = EXTENSION(clCreateSemaphoreWithPropertiesKHR)(j->context, properties, NULL);
	CHECK(s);
	return s;
}

static void take_turns(const struct job *j, unsigned *word, cl_semaphore_khr mine, cl_semaphore_khr theirs) {
	OK(clSetKernelArgSVMPointer(j->kernel, 0, word));
	for (int i = 0; i < ROUNDS; i++) {
		OK(EXTENSION(clEnqueueWaitSemaphoresKHR)(j->queue, 1, &mine, NULL, 0, NULL, NULL));
		OK(launch(j, 1, NULL));
		OK(EXTENSION(clEnqueueSignalSemaphoresKHR)(j->queue, 1, &theirs, NULL, 0, NULL, NULL));
	}
	OK(EXTENSION(clReleaseSemaphoreKHR)(mine)); // its commands keep it
	OK(clFinish(j->queue));
}

int main(void) {
	unsigned *word = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct job j = start("kernel void k(global uint *a) { *a += 1; }");
	cl_semaphore_khr turns[2];
	int files[2];
	for (int i = 0; i < 2; i++) {
		turns[i] = new_semaphore(&j, CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR, CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR);
		OK(EXTENSION(clGetSemaphoreHandleForTypeKHR)(turns[i], j.device, CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR, sizeof *files, &files[i], NULL));
	}
	pid_t child = fork();
	if (child == 0) {
		j = start("kernel void k(global uint *a) { *a *= 3; }");
		for (int i = 0; i < 2; i++) turns[i] = new_semaphore(&j, CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR, files[i]);
		take_turns(&j, word, turns[1], turns[0]);
		exit(0);
	}
	OK(EXTENSION(clEnqueueSignalSemaphoresKHR)(j.queue, 1, &turns[0], NULL, 0, NULL, NULL));
	take_turns(&j, word, turns[0], turns[1]);
	int status;
	CHECK(waitpid(child, &status, 0) == child && status == 0);
	unsigned want = 0;
	for (int i = 0; i < ROUNDS; i++) want = (want + 1) * 3;
	CHECK(*word == want);
}
