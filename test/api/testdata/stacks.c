// Calls come from fibers, small and short-lived threads, threads' destructors and exit handlers.
#include "host.h"

#include <pthread.h>
#include <ucontext.h>

enum { STACK_BYTES = 64 << 10 };

static struct job j;
static int checks;

static void check(void) { check_add_id(&j, checks++); }

static void check_at_thread_end(void *unused) { (void)unused, check(); }

static void *thread(void *key) {
	check();
	pthread_setspecific(*(pthread_key_t *)key, key);
	return NULL;
}

static void last(void) {
	check();
	OK(clReleaseCommandQueue(j.queue));
	OK(clReleaseContext(j.context));
	_exit(checks == 3 + 2 * 100 + 1 ? 0 : 1);
}

int main(void) {
	atexit(last); // so it runs after any handler of the runtime
	j = start(ADD_ID);
	for (int i = 0; i < 3; i++) {
		ucontext_t caller, fiber;
		getcontext(&fiber);
		fiber.uc_stack = (stack_t){.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES};
		fiber.uc_link = &caller;
		makecontext(&fiber, check, 0);
		swapcontext(&caller, &fiber);
	}
	pthread_key_t key;
	pthread_key_create(&key, check_at_thread_end);
	pthread_attr_t small;
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, STACK_BYTES);
	for (int i = 0; i < 100; i++) {
		pthread_t t;
		CHECK(pthread_create(&t, &small, thread, &key) == 0 && pthread_join(t, NULL) == 0);
	}
	return 2;
}
