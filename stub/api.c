// The library that the OpenCL loader opens. It owns the dispatch table and
// passes every call on to the Go core, which core.c loads.
#include <stddef.h>

#include "core.h"

// The processor's core_enter calls the core in the default floating-point state, and then restores the
// application's. Go must neither meet the application's traps and rounding nor leave its own flags behind.
// Its before_first_call prepares a thread.
#include ENTER_HEADER

#define EXPORT __attribute__((visibility("default")))
#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { OUT_OF_RESOURCES = -5 };

static core_call attach(void);

static word call(word entry, word *args, word without_core) {
	core_call core = thread_core ? thread_core : attach();
	return core ? core_enter(core, entry, args) : without_core;
}

static word call_code(word entry, word *args) { return call(entry, args, (word)OUT_OF_RESOURCES); }

static word call_address(word entry, word *args) { return call(entry, args, 0); }

static word call_object(word entry, word *args, word errcode_ret) {
	if (thread_core || attach()) return core_enter(thread_core, entry, args);
	if (errcode_ret) *(int32_t *)errcode_ret = OUT_OF_RESOURCES;
	return 0;
}

#include "entries_gen.h"

static const void *root_handles[ROOT_HANDLES];

static core_call attach(void) {
	static struct host host = {dispatch_table, root_handles, ROOT_HANDLES, functions, COUNT(functions), NULL};
	before_first_call();
	return core_attach(&host);
}

// What cl_khr_icd asks a driver to export.

EXPORT word clIcdGetPlatformIDsKHR(word count, word platforms, word count_ret) {
	return entry_clIcdGetPlatformIDsKHR(count, platforms, count_ret);
}

EXPORT word clGetPlatformInfo(word platform, word name, word size, word value, word size_ret) {
	return entry_clGetPlatformInfo(platform, name, size, value, size_ret);
}

EXPORT word clGetExtensionFunctionAddress(word name) { return entry_clGetExtensionFunctionAddress(name); }

// For libheddle-hip.so, so that a process has one core whichever APIs it uses.
EXPORT word heddle_enter_hip(word symbol, word *args, word without_core) {
	return thread_core || attach() ? core_enter(hip_core, symbol, args) : without_core;
}
