// As a library, runs a kernel while the dynamic linker holds its lock. As a program, opens that library.
#include "host.h"

#include <dlfcn.h>

#ifdef LIBRARY
__attribute__((constructor)) static void initialise(void) {
	struct job j = start("kernel void k(global float *a) { a[get_global_id(0)] = tgamma(a[get_global_id(0)]); }");
	for (int i = 0; i < 100; i++) {
		float words[ITEMS] = {4};
		run(&j, words);
		CHECK(words[0] > 5.99 && words[0] < 6.01);
	}
}
#else
int main(int argc, char **argv) { CHECK(argc == 2 && dlopen(argv[1], RTLD_NOW)); }
#endif
