// The host's own crash looks as it would without the runtime, in a callback too.
#include "host.h"

#include <sys/resource.h>

static void crash(cl_event event, cl_int status, void *null) { (void)event, *(volatile int *)null = status; }

int main(int argc, char **argv) {
	setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
	struct job j = start(ADD_ID);
	check_add_id(&j, 1);
	if (argc > 1 && strcmp(argv[1], "callback") == 0) {
		cl_event gate = clCreateUserEvent(j.context, NULL), marker;
		OK(clEnqueueMarkerWithWaitList(j.queue, 1, &gate, &marker));
		OK(clSetEventCallback(marker, CL_COMPLETE, crash, NULL));
		OK(clSetUserEventStatus(gate, CL_COMPLETE));
		pause();
	}
	crash(NULL, 0, NULL);
}
