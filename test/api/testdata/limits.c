// The runtime leaves the host's limits alone, and stays away if they are too tight for it.
#include "host.h"

#include <sys/resource.h>

static void set_soft_limit(int resource, rlim_t value) {
	struct rlimit limit;
	getrlimit(resource, &limit);
	limit.rlim_cur = value;
	CHECK(setrlimit(resource, &limit) == 0);
}

int main(int argc, char **argv) {
	if (argc > 1) {
		set_soft_limit(RLIMIT_AS, atol(argv[1]) << 20);
		cl_uint platforms = 0;
		clGetPlatformIDs(0, NULL, &platforms);
		return platforms;
	}
	set_soft_limit(RLIMIT_NOFILE, 200);
	struct job j = start(ADD_ID);
	check_add_id(&j, 1);
	struct rlimit files;
	getrlimit(RLIMIT_NOFILE, &files);
	CHECK(files.rlim_cur == 200);
}
