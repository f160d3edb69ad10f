package gl

/*
#cgo CFLAGS: -Wall -Wextra -Werror -Wno-unused-parameter
#cgo LDFLAGS: -ldl
#include "library.h"
*/
import "C"

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"
)

// A function is one of C's.
type function uintptr

//go:uintptrescapes
func (f function) call(args ...uintptr) uintptr {
	var words [11]C.uintptr_t
	for i, arg := range args {
		words[i] = C.uintptr_t(arg)
	}
	return uintptr(C.heddle_gl_call(C.uintptr_t(f), &words[0]))
}

func terminated(text string) *byte { return &[]byte(text + "\x00")[0] }

// A library gives the functions of GL and of a window system by name.
type library struct {
	handle uintptr
	// getProcAddress finds what the library does not export.
	getProcAddress function
	found          sync.Map
}

// openLibrary takes the first of the files that the application has loaded. Without one it has no context.
func openLibrary(getProcAddress string, files ...string) (*library, error) {
	for _, file := range files {
		l := &library{handle: function(C.heddle_gl_open_function()).call(uintptr(unsafe.Pointer(terminated(file))))}
		if l.handle != 0 {
			C.heddle_gl_stop_at_exit()
			l.getProcAddress = l.exported(getProcAddress)
			return l, nil
		}
	}
	return nil, fmt.Errorf("%w: the application has not loaded %s", ErrContext, files[0])
}

func (l *library) exported(name string) function {
	return function(function(C.heddle_gl_find_function()).call(l.handle, uintptr(unsafe.Pointer(terminated(name)))))
}

// call gives 0 for a function that the library lacks.
//
//go:uintptrescapes
func (l *library) call(name string, args ...uintptr) uintptr {
	known, _ := l.found.Load(name)
	f, _ := known.(function)
	if f == 0 {
		f = l.exported(name)
		if f == 0 && l.getProcAddress != 0 {
			f = function(l.getProcAddress.call(uintptr(unsafe.Pointer(terminated(name)))))
		}
		if f == 0 {
			return 0
		}
		l.found.Store(name, f)
	}
	return f.call(args...)
}

// isTrue reads a boolean result of any width: the rest of the register is junk.
func isTrue(result uintptr) bool { return uint8(result) != 0 }

// query calls a function whose last argument is the place for an integer.
func (l *library) query(name string, args ...uintptr) (value uintptr, result uintptr) {
	answer := new(uint64)
	var pin runtime.Pinner
	pin.Pin(answer)
	defer pin.Unpin()
	result = l.call(name, append(args, uintptr(unsafe.Pointer(answer)))...)
	return uintptr(*answer), result
}

// integer is query for GL's own functions, which have no result.
func (l *library) integer(name string, args ...uintptr) uintptr {
	value, _ := l.query(name, args...)
	return value
}

func arrayAt[T any](address uintptr, n int) []T {
	return unsafe.Slice(*(**T)(unsafe.Pointer(&address)), n)
}
