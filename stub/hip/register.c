// What clang's constructors call to announce a program's device code. None of it loads the core:
// a program pays for that only when it first makes a call of its own.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "hip.h"

struct record first_record;

static _Atomic(struct record *) last_record = &first_record;

static _Noreturn void out_of_memory(void) {
	fputs("heddle: no memory to register device code\n", stderr);
	abort();
}

static struct record *append(enum record_kind kind, const void *image, const void *address, const void *name, word size) {
	struct record *r = malloc(sizeof *r);
	if (!r) out_of_memory();
	*r = (struct record){NULL, kind, image, address, name, size};
	atomic_store(&atomic_exchange(&last_record, r)->next, r);
	return r;
}

struct wrapper {
	uint32_t magic, version;
	const void *image;
};

EXPORT void *__hipRegisterFatBinary(const struct wrapper *wrapper) {
	Dl_info owner = {0};
	dladdr(wrapper, &owner);
	return append(ADD_IMAGE, NULL, wrapper->image, owner.dli_fbase, 0);
}

EXPORT void __hipUnregisterFatBinary(void *image) { append(REMOVE_IMAGE, image, NULL, NULL, 0); }

// Clang passes further arguments to these two, which say nothing that the image does not.

EXPORT int __hipRegisterFunction(void *image, const void *function, const char *name) {
	append(ADD_FUNCTION, image, function, name, 0);
	return 0;
}

EXPORT void __hipRegisterVar(void *image, const void *variable, const char *name) { append(ADD_VARIABLE, image, variable, name, 0); }

// The variable gets pages of its own, which a GPU can pin.
EXPORT void __hipRegisterManagedVar(void *image, void **pointer, const void *initial, const char *name, size_t size, unsigned align) {
	char *pages = mmap(NULL, size + align + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (pages == MAP_FAILED) out_of_memory();
	*pointer = memcpy(pages + (align ? -(word)pages % align : 0), initial, size);
	append(ADD_MANAGED, image, *pointer, name, size);
}
