#include "library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

typedef uintptr_t word;

static _Atomic int running, exiting;

// Every function that we use takes integers and pointers, and ignores extra ones.
word heddle_gl_call(word function, word *a) {
	word result = 0;
	running++;
	if (!exiting) {
		result = ((word(*)(word, word, word, word, word, word, word, word, word, word, word))function)(
		    a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10]);
	}
	running--;
	return result;
}

static void stop(void) {
	exiting = 1;
	for (int milliseconds = 0; running && milliseconds < 1000; milliseconds++) usleep(1000);
}

void heddle_gl_stop_at_exit(void) { atexit(stop); }

static void *open_loaded(const char *name) { return dlopen(name, RTLD_LAZY | RTLD_NOLOAD); }

word heddle_gl_open_function(void) { return (word)open_loaded; }
word heddle_gl_find_function(void) { return (word)dlsym; }
