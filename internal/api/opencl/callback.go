package opencl

/*
#cgo CFLAGS: -Wall -Wextra -Werror -Wno-unused-parameter
#include <stdint.h>
#include <stdlib.h>

// Every callback of the API takes integers and pointers, and ignores extra ones.
static void heddle_call_back(uintptr_t function, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d) {
	((void (*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t))function)(a, b, c, d);
}
*/
import "C"

import (
	"sync"

	"github.com/heddle-cl/heddle/internal/cl"
)

// callFunction calls a function of the application with up to four arguments.
func callFunction(function address, args ...uintptr) {
	var a [4]C.uintptr_t
	for i, word := range args {
		a[i] = C.uintptr_t(word)
	}
	C.heddle_call_back(C.uintptr_t(function), a[0], a[1], a[2], a[3])
}

// withCString lends a terminated copy of a text to C.
func withCString(text string, use func(uintptr)) {
	copied := addressOf(C.CString(text))
	defer C.free(copied.pointer())
	use(uintptr(copied))
}

var lasting struct {
	sync.Mutex
	strings map[string]address
}

// lastingStrings is an array of pointers to strings that stay valid for ever.
func lastingStrings(texts []string) value {
	lasting.Lock()
	defer lasting.Unlock()
	if lasting.strings == nil {
		lasting.strings = map[string]address{}
	}
	pointers := make([]address, len(texts))
	for i, text := range texts {
		if lasting.strings[text] == 0 {
			lasting.strings[text] = addressOf(C.CString(text))
		}
		pointers[i] = lasting.strings[text]
	}
	return bytesOf(pointers)
}

// call passes the arguments and then user_data, unless the function is NULL.
func (c callback) call(args ...uintptr) {
	if c.function != 0 {
		callFunction(c.function, append(args, uintptr(c.userData))...)
	}
}

func (c callback) checkOptional() error {
	if c.function == 0 && c.userData != 0 {
		return fail(cl.InvalidValue, "user_data is set, but pfn_notify is NULL")
	}
	return nil
}

func (c callback) checkRequired() error {
	if c.function == 0 {
		return fail(cl.InvalidValue, "pfn_notify is NULL")
	}
	return nil
}
