// What the stub and the Go core agree on.
#ifndef HEDDLE_STUB_CORE_H
#define HEDDLE_STUB_CORE_H

#include <stdint.h>

// Every argument and result of the API is an integer or a pointer, and travels as one word.
typedef uintptr_t word;

// Handles that must outlive a core, since the loader and the application keep
// them across fork: the platform, then the root devices.
enum { ROOT_HANDLES = 64 };

// Mirrored by opencl.Host.
struct host {
	void *const *dispatch_table;
	const void **root_handles;
	word root_handle_count;
	// In the order of the core's table of entry points.
	void *const *functions;
	word function_count;
	// The folder of the core and of the compiler.
	const char *directory;
};

typedef word (*core_call)(word entry, word *args);

// The way into the core for the calling thread; NULL until core_attach.
extern _Thread_local core_call thread_core __attribute__((tls_model("initial-exec")));

// The way in for HIP and CUDA, once thread_core is set.
extern core_call hip_core;

// Loads the core if this process has none yet, and prepares the calling thread
// for it. Returns NULL, having said why, if the core cannot be loaded.
core_call core_attach(struct host *host);

#endif
