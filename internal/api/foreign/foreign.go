// Package foreign calls the application's functions, and makes strings for it.
package foreign

/*
#cgo CFLAGS: -Wall -Wextra -Werror -Wno-unused-parameter
#include <stdint.h>
#include <stdlib.h>

// Every callback of the APIs takes integers and pointers, and ignores extra ones.
static uintptr_t heddle_call_back(uintptr_t function, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d) {
	return ((uintptr_t (*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t))function)(a, b, c, d);
}
*/
import "C"

import (
	"sync"
	"unsafe"
)

// Call calls a function of the application with up to four arguments.
func Call(function uintptr, args ...uintptr) uintptr {
	var a [4]C.uintptr_t
	for i, word := range args {
		a[i] = C.uintptr_t(word)
	}
	return uintptr(C.heddle_call_back(C.uintptr_t(function), a[0], a[1], a[2], a[3]))
}

// WithString lends a terminated copy of a text to C.
func WithString(text string, use func(uintptr)) {
	copied := unsafe.Pointer(C.CString(text))
	defer C.free(copied)
	use(uintptr(copied))
}

var lasting = struct {
	sync.Mutex
	strings map[string]uintptr
}{strings: map[string]uintptr{}}

// Lasting returns a terminated copy of a text that stays valid for ever.
func Lasting(text string) uintptr {
	lasting.Lock()
	defer lasting.Unlock()
	if lasting.strings[text] == 0 {
		lasting.strings[text] = uintptr(unsafe.Pointer(C.CString(text)))
	}
	return lasting.strings[text]
}
