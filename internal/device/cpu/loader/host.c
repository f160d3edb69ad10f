#define _GNU_SOURCE
#include "host.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#ifdef CALLS_HALF_CONVERSIONS
#define HALF_CONVERSIONS(X) X(__extendhfsf2) X(__extendhfdf2) X(__truncsfhf2) X(__truncdfhf2)
#else
#define HALF_CONVERSIONS(X)
#endif

// What LLVM calls where the processor has no instruction. libc and libgcc define them.
#define SUPPORT_FUNCTIONS(X)                                                     \
	X(memcpy) X(memmove) X(memset) X(memcmp) X(bcmp)                         \
	HALF_CONVERSIONS(X)                                                      \
	X(__divti3) X(__udivti3) X(__modti3) X(__umodti3) X(__multi3)            \
	X(__ashlti3) X(__ashrti3) X(__lshrti3)                                   \
	X(__floattihf) X(__floattisf) X(__floattidf)                             \
	X(__floatuntihf) X(__floatuntisf) X(__floatuntidf)                       \
	X(__fixhfti) X(__fixsfti) X(__fixdfti)                                   \
	X(__fixunshfti) X(__fixunssfti) X(__fixunsdfti)                          \
	X(__powisf2) X(__powidf2)

// Only their addresses matter, so they are declared under other names, without their types.
#define DECLARE(name) extern void support_##name(void) __asm__(#name);
SUPPORT_FUNCTIONS(DECLARE)

#define ROW(name) {#name, support_##name},
static const struct {
	const char *name;
	void (*function)(void);
} support[] = {SUPPORT_FUNCTIONS(ROW)};

void *heddle_loader_open(const char *path, char *reason, size_t reason_size)
{
	void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	if (!library)
		snprintf(reason, reason_size, "%s", dlerror());
	return library;
}

uintptr_t heddle_loader_symbol(void *library, const char *name)
{
	if (library)
		return (uintptr_t)dlsym(library, name);
	for (size_t i = 0; i < sizeof support / sizeof *support; i++)
		if (strcmp(support[i].name, name) == 0)
			return (uintptr_t)support[i].function;
	return 0;
}
