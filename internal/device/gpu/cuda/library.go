// Package cuda serves package gpu with NVIDIA's GPUs, through the CUDA driver API. The driver is
// loaded at run time, so nothing of CUDA is needed to build.
//
// Heddle shares each GPU's primary context with whatever else in the process uses CUDA. To stay out of
// its way, it uses only non-blocking streams of its own, never captures a stream, never waits for a
// whole context, and leaves each thread's current context and capture mode as it found them.
package cuda

/*
#cgo CFLAGS: -O2 -Wall -Wextra -Werror -Wno-unused-parameter
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdlib.h>
#include "calls.h"
#include "exit.h"

// dlerror is per thread, so it must be read in the same call.
static void *openLibrary(const char *name, const char **message) {
	void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
	*message = library ? NULL : dlerror();
	return library;
}
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"unsafe"
)

const driverLibrary, assemblerLibrary = C.HEDDLE_CU_DRIVER, C.HEDDLE_CU_ASSEMBLER

// oldestVersion is the first driver API that has every function that we need.
const oldestVersion = 12000

// start initialises the driver, and returns its API version.
func start() (int, error) {
	version, err := bindDriver()
	if err != nil {
		return 0, err
	}
	return version, noContext.call(cuInit, 0)
}

// Installed reports whether there is a driver that Heddle can use. It does not start it.
func Installed() bool {
	_, err := bindDriver()
	return err == nil
}

var bindDriver = sync.OnceValues(openDriver)

// openDriver returns the driver's API version as 1000 × major + 10 × minor.
func openDriver() (int, error) {
	library, err := openForGood(driverLibrary)
	if err != nil {
		return 0, fmt.Errorf("no NVIDIA driver is installed (%w)", err)
	}
	if err := resolve(library, cuDriverGetVersion); err != nil {
		return 0, err
	}
	var version int32
	if err := noContext.call(cuDriverGetVersion, uintptr(unsafe.Pointer(&version))); err != nil {
		return 0, err
	}
	if version < oldestVersion {
		return 0, fmt.Errorf("the NVIDIA driver supports CUDA %d.%d; %d.0 (driver 525) or later is needed",
			version/1000, version%1000/10, oldestVersion/1000)
	}
	for _, f := range functions {
		if int(version) < f.since {
			continue
		}
		if err := resolve(library, f); err != nil {
			return 0, err
		}
	}
	C.heddle_cu = C.struct_heddle_cu_functions{
		context_id:            C.uintptr_t(cuCtxGetID.address),
		push:                  C.uintptr_t(cuCtxPushCurrent.address),
		pop:                   C.uintptr_t(cuCtxPopCurrent.address),
		exchange_capture_mode: C.uintptr_t(cuThreadExchangeStreamCaptureMode.address),
		launch:                C.uintptr_t(cuLaunchKernelEx.address),
		query:                 C.uintptr_t(cuEventQuery.address),
	}
	return int(version), nil
}

func dlopen(name string) (unsafe.Pointer, error) {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	runtime.LockOSThread() // the message lives in the thread
	defer runtime.UnlockOSThread()
	var message *C.char
	library := C.openLibrary(text, &message)
	if library == nil {
		return nil, errors.New(C.GoString(message))
	}
	return library, nil
}

func dlclose(library unsafe.Pointer) { C.dlclose(library) }

func resolve(library unsafe.Pointer, f *function) error {
	name := C.CString(f.name)
	defer C.free(unsafe.Pointer(name))
	f.address = uintptr(C.dlsym(library, name))
	if f.address == 0 {
		return fmt.Errorf("%s has no function %s", driverLibrary, f.name)
	}
	return nil
}
