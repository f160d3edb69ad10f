// Package replay repeats saved cases on any OpenCL runtime. It calls the driver through its objects'
// dispatch tables, as a loader does, so it needs no loader and no vendor file.
package replay

/*
#cgo CFLAGS: -Wall -Wextra -Werror -Wno-unused-parameter
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

typedef uintptr_t word;

// Every argument of the API is an integer or a pointer, and a callee ignores extra ones.
static word invoke(word function, const word *a)
{
	return ((word (*)(word, word, word, word, word, word, word, word, word, word, word))function)(
		a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10]);
}

static word entry(word object, int slot) { return (*(word **)object)[slot]; }

// Returns a driver's clIcdGetPlatformIDsKHR.
static word open_driver(const char *name, const char **reason)
{
	void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
	*reason = library ? "it is no OpenCL driver" : dlerror();
	word (*find)(const char *) = library ? dlsym(library, "clGetExtensionFunctionAddress") : NULL;
	return find ? find("clIcdGetPlatformIDsKHR") : 0;
}
*/
import "C"

import (
	"fmt"
	"reflect"
	"runtime"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/cl"
)

// Handle is an OpenCL object.
type Handle uintptr

// slots has the places of functions in a dispatch table.
var slots = map[string]C.int{
	"clGetDeviceIDs": 2, "clGetDeviceInfo": 3, "clCreateContext": 4, "clCreateCommandQueue": 9, "clReleaseCommandQueue": 11,
	"clCreateBuffer": 14, "clReleaseMemObject": 18, "clCreateSampler": 22, "clReleaseSampler": 24, "clCreateProgramWithSource": 26,
	"clCreateProgramWithBinary": 27, "clReleaseProgram": 29, "clBuildProgram": 30, "clGetProgramBuildInfo": 33, "clCreateKernel": 34,
	"clReleaseKernel": 37, "clSetKernelArg": 38, "clFinish": 47, "clEnqueueReadBuffer": 48, "clEnqueueWriteBuffer": 49,
	"clEnqueueReadImage": 51, "clEnqueueWriteImage": 52, "clEnqueueNDRangeKernel": 59, "clCreateImage": 96, "clCompileProgram": 98,
	"clLinkProgram": 99, "clCreateProgramWithIL": 138, "clSetProgramSpecializationConstant": 145,
}

// invoke takes integers, nil, pointers, and slices, of which an empty one is NULL.
func invoke(function C.word, args ...any) uintptr {
	var pins runtime.Pinner
	defer pins.Unpin()
	var words [11]C.word
	for i, arg := range args {
		switch v := reflect.ValueOf(arg); {
		case arg == nil, v.Kind() == reflect.Slice && v.Len() == 0:
		case v.CanInt():
			words[i] = C.word(v.Int())
		case v.CanUint():
			words[i] = C.word(v.Uint())
		default:
			pins.Pin(v.UnsafePointer())
			words[i] = C.word(v.Pointer())
		}
	}
	return uintptr(C.invoke(function, &words[0]))
}

func terminated(text string) []byte { return append([]byte(text), 0) }

func (h Handle) function(name string) (C.word, error) {
	if function := C.entry(C.word(h), slots[name]); function != 0 {
		return function, nil
	}
	return 0, fmt.Errorf("the runtime has no %s", name)
}

func failure(name string, code cl.Code) error {
	if code != cl.Success {
		return fmt.Errorf("%s: %v", name, code)
	}
	return nil
}

// call calls a function whose first argument is the object.
func (h Handle) call(name string, args ...any) error {
	function, err := h.function(name)
	if err != nil {
		return err
	}
	return failure(name, cl.Code(invoke(function, append([]any{h}, args...)...)))
}

// create is call for a function that returns an object, and its code through a last argument.
func (h Handle) create(name string, args ...any) (Handle, error) {
	return h.createWith(name, append([]any{h}, args...)...)
}

// createWith uses the object only for its table.
func (h Handle) createWith(name string, args ...any) (Handle, error) {
	function, err := h.function(name)
	if err != nil {
		return 0, err
	}
	code := new(cl.Code)
	object := invoke(function, append(args, code)...)
	return Handle(object), failure(name, *code)
}

// firstPlatform loads a driver.
func firstPlatform(library string) (Handle, error) {
	name := C.CString(library)
	defer C.free(unsafe.Pointer(name))
	runtime.LockOSThread() // dlerror's message belongs to the thread.
	defer runtime.UnlockOSThread()
	var reason *C.char
	list := C.open_driver(name, &reason)
	if list == 0 {
		return 0, fmt.Errorf("%s: %s", library, C.GoString(reason))
	}
	platform := new(Handle)
	if code := cl.Code(invoke(list, 1, platform, new(uint32))); code != cl.Success || *platform == 0 {
		return 0, fmt.Errorf("%s offers no platform", library)
	}
	return *platform, nil
}
