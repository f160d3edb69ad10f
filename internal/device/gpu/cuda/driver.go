// Package cuda binds the part of the CUDA driver API that Heddle uses. The
// library is loaded at run time, so nothing of CUDA is needed to build.
package cuda

/*
#cgo CFLAGS: -O2 -Wall -Wextra -Werror -Wno-unused-parameter
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdlib.h>
#include "calls.h"

// dlerror is per thread, so it must be read in the same call.
static void *openLibrary(const char *name, const char **message) {
	void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
	*message = library ? NULL : dlerror();
	return library;
}
*/
import "C"

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"
)

// Library is the name under which NVIDIA's driver installs its API.
const Library = "libcuda.so.1"

// OldestVersion is the first driver API that has every function that we use.
const OldestVersion = 12000

// function is an entry point of the driver.
type function struct {
	name    string
	address uintptr
}

// Load opens and initialises the driver, once, and returns its API version as
// 1000 × major + 10 × minor. Nothing else in this package may be called before
// it has succeeded.
var Load = sync.OnceValues(func() (int, error) {
	library, err := open()
	if err != nil {
		return 0, err
	}
	if err := resolve(library, &cuDriverGetVersion); err != nil {
		return 0, err
	}
	var version int32
	if err := noContext.call(&cuDriverGetVersion, uintptr(unsafe.Pointer(&version))); err != nil {
		return 0, err
	}
	if version < OldestVersion {
		return 0, fmt.Errorf("the NVIDIA driver supports CUDA %d.%d; %d.0 (driver 525) or later is needed",
			version/1000, version%1000/10, OldestVersion/1000)
	}
	for _, f := range functions() {
		if err := resolve(library, f); err != nil {
			return 0, err
		}
	}
	C.heddle_cu = C.struct_heddle_cu_functions{
		push:   C.uintptr_t(cuCtxPushCurrent.address),
		pop:    C.uintptr_t(cuCtxPopCurrent.address),
		launch: C.uintptr_t(cuLaunchKernelEx.address),
		query:  C.uintptr_t(cuEventQuery.address),
	}
	return int(version), noContext.call(&cuInit, 0)
})

func open() (unsafe.Pointer, error) {
	name := C.CString(Library)
	defer C.free(unsafe.Pointer(name))
	runtime.LockOSThread() // the message lives in the thread
	defer runtime.UnlockOSThread()
	var message *C.char
	library := C.openLibrary(name, &message)
	if library == nil {
		return nil, fmt.Errorf("no NVIDIA driver is installed (%s)", C.GoString(message))
	}
	return library, nil
}

func resolve(library unsafe.Pointer, f *function) error {
	name := C.CString(f.name)
	defer C.free(unsafe.Pointer(name))
	if f.address = uintptr(C.dlsym(library, name)); f.address == 0 {
		return fmt.Errorf("%s has no function %s", Library, f.name)
	}
	return nil
}

// Context is a CUDA context. Its methods may be called on any thread.
type Context uintptr

const noContext Context = 0

// call is for arguments that are Go pointers converted in the call itself: the
// directive moves what they point to off the stack, and keeps it alive.
//
//go:uintptrescapes
func (c Context) call(f *function, args ...uintptr) error {
	return check(f, C.heddle_cu_call(C.uintptr_t(c), C.uintptr_t(f.address), words(args)))
}

func words(args []uintptr) (packed C.struct_heddle_cu_args) {
	for i, arg := range args {
		packed.word[i] = C.uintptr_t(arg)
	}
	return packed
}

func check(f *function, result C.int) error {
	if result == 0 {
		return nil
	}
	return &Error{Call: f.name, Code: Code(result)}
}

// describe asks the driver for the meaning of a code.
func describe(code Code) string {
	text := new(*C.char)
	if cuGetErrorString.address == 0 ||
		noContext.call(&cuGetErrorString, uintptr(code), uintptr(unsafe.Pointer(text))) != nil {
		return "unknown error"
	}
	return C.GoString(*text)
}

// Poll reports whether the work before an event has ended, and spins for up to
// the given time until it has.
func (c Context) Poll(e Event, nanoseconds int64) (bool, error) {
	result := C.heddle_cu_poll(C.uintptr_t(c), C.uintptr_t(e), C.int64_t(nanoseconds))
	if Code(result) == notReady {
		return false, nil
	}
	return result == 0, check(&cuEventQuery, result)
}

// UnlessExiting runs calls that nobody waits for, and holds the process's exit
// back meanwhile. Assembles says that they load a module: the assembler is a
// library of its own, which adds exit handlers as it goes.
func UnlessExiting(assembles bool, calls func()) {
	var anew C.int
	if assembles {
		anew = 1
	}
	defer C.heddle_cu_end_background()
	if C.heddle_cu_begin_background(anew) != 0 {
		calls()
	}
}
