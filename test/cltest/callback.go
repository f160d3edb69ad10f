package cltest

/*
#include <stdint.h>
uintptr_t cltest_trampoline(int index);
*/
import "C"

import (
	"sync"
	"testing"
)

// callbacks has one place for each function in callback.c.
var callbacks struct {
	sync.Mutex
	used      int
	functions [256]func([4]uintptr)
}

// Callback returns a C function that passes its first four arguments to f, on
// whatever thread calls it. An argument of 32 bits has junk in its upper half.
func Callback(t testing.TB, f func(args [4]uintptr)) uintptr {
	t.Helper()
	callbacks.Lock()
	defer callbacks.Unlock()
	index := callbacks.used % len(callbacks.functions)
	callbacks.used++
	callbacks.functions[index] = f
	return uintptr(C.cltest_trampoline(C.int(index)))
}

//export cltestCalled
func cltestCalled(index C.int, a, b, c, d C.uintptr_t) {
	callbacks.Lock()
	f := callbacks.functions[index]
	callbacks.Unlock()
	f([4]uintptr{uintptr(a), uintptr(b), uintptr(c), uintptr(d)})
}
