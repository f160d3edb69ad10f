// What the HIP stub and the Go core agree on. internal/api/hip mirrors each struct.
#ifndef HEDDLE_STUB_HIP_H
#define HEDDLE_STUB_HIP_H

#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))

typedef uintptr_t word;

enum record_kind { ADD_IMAGE, ADD_FUNCTION, ADD_VARIABLE, ADD_MANAGED, REMOVE_IMAGE };

// Registrations form a log that only grows, so the core can read it without a lock when it first needs
// a kernel, and a forked child's core can read it again.
struct record {
	_Atomic(struct record *) next;
	word kind;
	// The ADD_IMAGE record that this one is about.
	const struct record *image;
	// The image's bytes, or what stands for the function or variable on the host.
	const void *address;
	// The name on the device. For an image, any address that only its ELF module has.
	const void *name;
	word size;
};

extern struct record first_record;

// Only the core reads and writes a thread's state, which starts as zeros.
struct thread {
	uint64_t state[16];
};

struct request {
	struct thread *thread;
	const void *frame;
	const struct record *first_record;
	word symbol_count;
};

#endif
