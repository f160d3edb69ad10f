// Package loadertest calls loaded code for tests, which cannot use cgo themselves.
package loadertest

// #include <stdint.h>
// static int64_t call(uintptr_t function, int64_t x) { return ((int64_t (*)(int64_t))function)(x); }
import "C"

// Call runs the C function int64_t function(int64_t).
func Call(function uintptr, x int64) int64 {
	return int64(C.call(C.uintptr_t(function), C.int64_t(x)))
}
