// Package reference measures math results against the C library's long double
// functions, which have 11 bits more than any OpenCL type.
package reference

/*
#cgo CFLAGS: -Wall -Wextra -Werror -Wno-unused-parameter
#cgo LDFLAGS: -lm
#include <stdlib.h>
#include "reference.h"
*/
import "C"

import "unsafe"

// Format describes a binary floating-point type.
type Format struct{ FractionBits, Bias int }

// Errors returns how far each result lies from the named function of x, y, z and
// n, in units of the format's last place. It is infinite where a zero, an
// infinity or a NaN is wrong, and nil if there is no such function.
func Errors(name string, format Format, x, y, z, n, results []float64) []float64 {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	first := func(values []float64) *C.double { return (*C.double)(&values[0]) }
	errors := make([]float64, len(results))
	if !C.measure(text, C.int(format.FractionBits), C.int(format.Bias), C.size_t(len(results)),
		first(x), first(y), first(z), first(n), first(results), first(errors)) {
		return nil
	}
	return errors
}
