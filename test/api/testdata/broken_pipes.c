// A host that ignores SIGPIPE outlives output that nobody reads.
#include "host.h"

#include <signal.h>

int main(void) {
	setenv("HEDDLE_LOG", "1", 1);
	struct job j = start("kernel void k(global int *a) { printf(\"%d\\n\", 1); }");
	signal(SIGPIPE, SIG_IGN);
	int ends[2];
	CHECK(pipe(ends) == 0 && close(ends[0]) == 0 && dup2(ends[1], 1) == 1 && dup2(ends[1], 2) == 2);
	OK(launch(&j, 1, NULL));
	OK(clFinish(j.queue));
	CHECK(clFinish((cl_command_queue)j.kernel) == CL_INVALID_COMMAND_QUEUE);
}
