// The library that HIP and CUDA programs link with. It passes every call on to the Go core, by way
// of libheddle.so, which loads that.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <heddle/api/hip_types.h>
#include <heddle/api/hiprtc_types.h>

#include "hip.h"

#define NO_CORE_TEXT "Heddle's runtime cannot be loaded"

static char own_path[PATH_MAX];
static word (*enter)(word symbol, struct request *request, word without_core);

// Runs before the application can change its working directory.
__attribute__((constructor)) static void find_self(void) {
	Dl_info self;
	if (!dladdr(own_path, &self) || !realpath(self.dli_fname, own_path)) strcpy(own_path, "/");
}

// RTLD_LOCAL keeps its OpenCL functions from standing in for the loader's.
static void open_driver(void) {
	char path[PATH_MAX + sizeof "/../../libheddle.so"];
	int folder_length = strrchr(own_path, '/') - own_path;
	// A wheel can hold no links, so its SDK has copies of this library.
	bool in_sdk = strstr(own_path, "/heddle-sdk/lib/") == own_path + folder_length - strlen("/heddle-sdk/lib");
	snprintf(path, sizeof path, "%.*s%s/libheddle.so", folder_length, own_path, in_sdk ? "/../.." : "");
	void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	if (library) enter = (__typeof__(enter))dlsym(library, "heddle_enter_hip");
	if (!enter) fprintf(stderr, "heddle: %s\n", dlerror());
}

// What stands between <<< and >>>. One launch's arguments may hold other launches.
struct configuration {
	dim3 grid, block;
	size_t shared_bytes;
	hipStream_t stream;
	bool cuda;
};

enum { MOST_NESTED = 8 };

static _Thread_local struct {
	struct thread thread;
	struct configuration configurations[MOST_NESTED];
	unsigned depth;
	// Clang calls hipLaunchKernel in both languages. This says that the next call is one of CUDA's.
	bool cuda_launch;
} local;

static word call(word symbol, const void *frame, word without_core);

#include "entries_gen.h"

__attribute__((noinline)) static word call(word symbol, const void *frame, word without_core) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, open_driver);
	if (local.cuda_launch) symbol = CUDA_LAUNCH_SYMBOL, local.cuda_launch = false;
	return enter ? enter(symbol, &(struct request){&local.thread, frame, &first_record, SYMBOL_COUNT}, without_core) : without_core;
}

#define PUSH(name, null_stream, cuda)                                                                                        \
	EXPORT hipError_t name(dim3 grid, dim3 block, size_t shared_bytes, hipStream_t stream) {                                 \
		local.configurations[local.depth++ % MOST_NESTED] = (struct configuration){grid, block, shared_bytes, stream ?: null_stream, cuda}; \
		return hipSuccess;                                                                                                   \
	}
PUSH(__hipPushCallConfiguration, NULL, false)
PUSH(__hipPushCallConfiguration_spt, hipStreamPerThread, false)
PUSH(heddle_cudaPushCallConfiguration, NULL, true)
PUSH(heddle_cudaPushCallConfiguration_spt, hipStreamPerThread, true)

// A kernel that is called without <<< >>> gets an empty grid, which the launch refuses.
EXPORT hipError_t __hipPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, hipStream_t *stream) {
	struct configuration c = local.depth ? local.configurations[--local.depth % MOST_NESTED] : (struct configuration){0};
	*grid = c.grid, *block = c.block, *shared_bytes = c.shared_bytes, *stream = c.stream, local.cuda_launch = c.cuda;
	return hipSuccess;
}

EXPORT hipError_t hipGetProcAddress(const char *name, void **function, int version, uint64_t flags, hipDriverProcAddressQueryResult *status) {
	(void)version; // Each call has one form.
	if (!name || !function || flags > 2) return hipErrorInvalidValue;
	char per_thread[128];
	snprintf(per_thread, sizeof per_thread, "%s%s", name, flags == 2 ? "_spt" : "");
	void *self = dlopen(own_path, RTLD_NOW | RTLD_NOLOAD);
	*function = strncmp(name, "hip", 3) == 0 ? dlsym(self, per_thread) ?: dlsym(self, name) : NULL;
	if (status) *status = *function ? HIP_GET_PROC_ADDRESS_SUCCESS : HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
	return *function ? hipSuccess : hipErrorInvalidValue;
}
