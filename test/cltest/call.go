package cltest

/*
#cgo CFLAGS: -Wall -Wextra -Werror -Wno-unused-parameter
#cgo LDFLAGS: -Wl,--no-as-needed -lOpenCL -ldl
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

typedef uintptr_t w;

static void *find(const char *name) { return dlsym(RTLD_DEFAULT, name); }

// Every argument of the API is an integer or a pointer, and a callee ignores extra ones.
static w call(w function, w *a) {
	return ((w (*)(w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w))function)(
		a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13], a[14], a[15]);
}
*/
import "C"

import (
	"fmt"
	"reflect"
	"runtime"
	"testing"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/cl"
)

// Handle is any OpenCL object, or an address.
type Handle uintptr

// Raw calls an API function by name and returns what it returns. Functions that
// the loader does not export are looked up as extensions of the platform.
//
// An argument is an integer, a bool, nil, a pointer, a slice (its first
// element's address; NULL when empty) or a string (terminated for C). The
// caller keeps alive what a command uses after the call has returned.
func Raw(name string, args ...any) uintptr {
	setEnvironment()
	var pins runtime.Pinner
	defer pins.Unpin()
	var words [16]C.w
	for i, a := range args {
		words[i] = C.w(word(a, &pins))
	}
	return uintptr(C.call(C.w(function(name)), &words[0]))
}

// Call calls a function that returns a code.
func Call(name string, args ...any) cl.Code { return cl.Code(Raw(name, args...)) }

// Create calls a function whose last argument is errcode_ret, which args leaves out.
func Create(name string, args ...any) (Handle, cl.Code) {
	code := cl.Code(1)
	h := Raw(name, append(args, &code)...)
	return Handle(h), code
}

// Must is Call for a call that has to succeed.
func Must(t testing.TB, name string, args ...any) {
	t.Helper()
	if code := Call(name, args...); code != cl.Success {
		t.Fatalf("%s: %v", name, code)
	}
}

// MustCreate is Create for a call that has to succeed.
func MustCreate(t testing.TB, name string, args ...any) Handle {
	t.Helper()
	h, code := Create(name, args...)
	if code != cl.Success {
		t.Fatalf("%s: %v", name, code)
	}
	return h
}

// Info returns the answer of a clGet*Info function; args ends with the query's name.
func Info[T any](t testing.TB, name string, args ...any) T {
	t.Helper()
	values := InfoSlice[T](t, name, args...)
	if len(values) != 1 {
		t.Fatalf("%s%v: %d values of type %T, want one", name, args, len(values), *new(T))
	}
	return values[0]
}

// InfoSlice is Info for an array.
func InfoSlice[T any](t testing.TB, name string, args ...any) []T {
	t.Helper()
	var size uintptr
	Must(t, name, append(args, 0, nil, &size)...)
	each := unsafe.Sizeof(*new(T))
	if size%each != 0 {
		t.Fatalf("%s%v: %d bytes are no array of %T", name, args, size, *new(T))
	}
	values := make([]T, size/each)
	Must(t, name, append(args, size, values, nil)...)
	return values
}

// InfoString is Info for a string.
func InfoString(t testing.TB, name string, args ...any) string {
	t.Helper()
	text := InfoSlice[byte](t, name, args...)
	if len(text) == 0 || text[len(text)-1] != 0 {
		t.Fatalf("%s%v: %q is not terminated", name, args, text)
	}
	return string(text[:len(text)-1])
}

// View returns the n values at an address that the API gave.
func View[T any](address Handle, n int) []T {
	return unsafe.Slice(*(**T)(unsafe.Pointer(&address)), n)
}

func function(name string) uintptr {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	if f := C.find(text); f != nil {
		return uintptr(f)
	}
	if f := Raw("clGetExtensionFunctionAddressForPlatform", Platform(), name); f != 0 {
		return f
	}
	panic("no function named " + name)
}

func word(arg any, pins *runtime.Pinner) uintptr {
	switch v := reflect.ValueOf(arg); {
	case arg == nil:
		return 0
	case v.CanInt():
		return uintptr(v.Int())
	case v.CanUint():
		return uintptr(v.Uint())
	case v.Kind() == reflect.Bool:
		if v.Bool() {
			return 1
		}
		return 0
	case v.Kind() == reflect.String:
		return word([]byte(v.String()+"\x00"), pins)
	case v.Kind() == reflect.Slice && v.Len() == 0:
		return 0
	case v.Kind() == reflect.Slice, v.Kind() == reflect.Pointer, v.Kind() == reflect.UnsafePointer:
		pins.Pin(v.UnsafePointer())
		return v.Pointer()
	}
	panic(fmt.Sprintf("a %T cannot be an argument", arg))
}
