// Eight threads initialise, build and launch together.
#include "host.h"

#include <pthread.h>

enum { THREADS = 8 };
static pthread_barrier_t together;

static void *work(void *argument) {
	int id = (int)(size_t)argument;
	char source[256];
	snprintf(source, sizeof source, "kernel void k(global int *a) { a[get_global_id(0)] += get_global_id(0); } // %d", id / 2);
	pthread_barrier_wait(&together);
	struct job j = start(source);
	for (int round = 0; round < 50; round++) check_add_id(&j, 1000 * id + round);
	OK(clReleaseKernel(j.kernel));
	OK(clReleaseMemObject(j.buffer));
	OK(clReleaseCommandQueue(j.queue));
	OK(clReleaseContext(j.context));
	return NULL;
}

int main(void) {
	pthread_t threads[THREADS];
	pthread_barrier_init(&together, NULL, THREADS);
	for (size_t i = 0; i < THREADS; i++) CHECK(pthread_create(&threads[i], NULL, work, (void *)i) == 0);
	for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}
