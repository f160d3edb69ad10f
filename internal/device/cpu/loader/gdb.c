// The JIT compilation interface of gdb and lldb, which fixes these names and layouts.
#include "gdb.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct jit_code_entry {
	struct jit_code_entry *next, *previous;
	const char *file;
	uint64_t size;
};

enum jit_action { JIT_NOACTION, JIT_REGISTER_FN, JIT_UNREGISTER_FN };

struct jit_descriptor {
	uint32_t version, action;
	struct jit_code_entry *relevant, *first;
};

// The debugger must see these two, while another JIT in the process must not replace them.
#define FOR_DEBUGGER __attribute__((visibility("protected"), used))

FOR_DEBUGGER struct jit_descriptor __jit_debug_descriptor = {.version = 1};

FOR_DEBUGGER __attribute__((noinline)) void __jit_debug_register_code(void)
{
	__asm__ volatile("" ::: "memory");
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // guards the descriptor and its list

static void announce(enum jit_action action, struct jit_code_entry *entry)
{
	__jit_debug_descriptor.action = action;
	__jit_debug_descriptor.relevant = entry;
	__jit_debug_register_code();
}

struct jit_code_entry *heddle_gdb_add(const void *file, size_t size)
{
	struct jit_code_entry *entry = malloc(sizeof *entry + size);
	if (!entry)
		return NULL;
	*entry = (struct jit_code_entry){.file = memcpy(entry + 1, file, size), .size = size};

	pthread_mutex_lock(&lock);
	entry->next = __jit_debug_descriptor.first;
	if (entry->next)
		entry->next->previous = entry;
	__jit_debug_descriptor.first = entry;
	announce(JIT_REGISTER_FN, entry);
	pthread_mutex_unlock(&lock);
	return entry;
}

void heddle_gdb_remove(struct jit_code_entry *entry)
{
	if (!entry)
		return;
	pthread_mutex_lock(&lock);
	if (entry->next)
		entry->next->previous = entry->previous;
	if (entry->previous)
		entry->previous->next = entry->next;
	else
		__jit_debug_descriptor.first = entry->next;
	announce(JIT_UNREGISTER_FN, entry);
	pthread_mutex_unlock(&lock);
	free(entry);
}
