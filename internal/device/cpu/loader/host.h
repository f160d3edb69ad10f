#ifndef HEDDLE_LOADER_HOST_H
#define HEDDLE_LOADER_HOST_H

#include <stddef.h>
#include <stdint.h>

// Opens a shared library, or returns NULL and says why. dlerror is per thread, so it must be
// read within the same call from Go.
void *heddle_loader_open(const char *path, char *reason, size_t reason_size);

// Finds a function in library or, when that is NULL, among the support functions. 0 if absent.
uintptr_t heddle_loader_symbol(void *library, const char *name);

#endif
