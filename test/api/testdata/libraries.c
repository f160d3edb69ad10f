// The runtime brings no compiler and no C++ library into the host.
#include "host.h"

int main(void) {
	struct job j = start(ADD_ID);
	check_add_id(&j, 1);
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[4096];
	while (fgets(line, sizeof line, maps)) {
		if (!strstr(line, getenv("LD_LIBRARY_PATH"))) CHECK(!strstr(line, "LLVM") && !strstr(line, "stdc++"));
	}
}
