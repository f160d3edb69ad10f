#ifndef HEDDLE_LOADER_GDB_H
#define HEDDLE_LOADER_GDB_H

#include <stddef.h>

struct jit_code_entry;

// Announces a copy of an ELF file to the debugger. NULL when memory is short.
struct jit_code_entry *heddle_gdb_add(const void *file, size_t size);
void heddle_gdb_remove(struct jit_code_entry *entry);

#endif
