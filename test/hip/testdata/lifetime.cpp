// Opens and closes a library with a kernel, also in a forked child.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "features/check.h"

static int run(void *library) { return ((int (*)())dlsym(library, "run"))(); }

int main(int, char **argv) {
    CHECK(dlclose(dlopen(argv[1], RTLD_NOW)) == 0); // The runtime never sees this one's memory.
    for (int i = 0; i < 2; i++) {
        void *library = dlopen(argv[1], RTLD_NOW);
        CHECK(library && run(library) == 1 && run(library) == 2);
        int status = 0;
        if (fork() == 0) exit(run(library) != 1); // A child has devices of its own.
        CHECK(wait(&status) > 0 && status == 0);
        CHECK(dlclose(library) == 0);
    }
}
