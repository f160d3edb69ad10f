package doctor

/*
#cgo CFLAGS: -Wall -Wextra -Werror -Wno-unused-parameter
#include <dlfcn.h>
#include <stdlib.h>

// dlerror is per thread, so it must be read in the same call.
static void *open_library(const char *name, const char **reason)
{
	void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
	*reason = library ? NULL : dlerror();
	return library;
}

// Writes the name of a platform, and returns 0 past the last.
static int platform_name(void *loader, unsigned index, char *name, size_t size)
{
	enum { MOST = 64, CL_PLATFORM_NAME = 0x0902 };
	int (*list)(unsigned, void **, unsigned *) = dlsym(loader, "clGetPlatformIDs");
	int (*query)(void *, unsigned, size_t, void *, size_t *) = dlsym(loader, "clGetPlatformInfo");
	void *platforms[MOST];
	unsigned count = 0;
	if (!list || !query || list(MOST, platforms, &count) || index >= count || index >= MOST)
		return 0;
	query(platforms[index], CL_PLATFORM_NAME, size, name, NULL);
	return 1;
}
*/
import "C"

import (
	"errors"
	"runtime"
	"unsafe"
)

func open(library string) (unsafe.Pointer, error) {
	name := C.CString(library)
	defer C.free(unsafe.Pointer(name))
	runtime.LockOSThread() // dlerror's message belongs to the thread.
	defer runtime.UnlockOSThread()
	var reason *C.char
	if handle := C.open_library(name, &reason); handle != nil {
		return handle, nil
	}
	return nil, errors.New(C.GoString(reason))
}

// platformNames lists the platforms that a loader finds.
func platformNames(library string) ([]string, error) {
	loader, err := open(library)
	if err != nil {
		return nil, err
	}
	var names []string
	for {
		var name [1024]C.char
		if C.platform_name(loader, C.unsigned(len(names)), &name[0], C.size_t(len(name))) == 0 {
			return names, nil
		}
		names = append(names, C.GoString(&name[0]))
	}
}
