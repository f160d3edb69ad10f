// Package native holds plain C loops, run on every core. They show what the
// machine can do with no OpenCL runtime in the way.
package native

/*
#cgo CFLAGS: -O3 -Wall -Wextra -Werror -Wno-unused-parameter
#include "native.h"
*/
import "C"

import (
	"runtime"
	"sync"
)

// Split calls part on every core, with equal shares of the range from 0 to n.
func Split(n int, part func(start, end int)) {
	var parts sync.WaitGroup
	cores := min(runtime.GOMAXPROCS(0), n)
	for core := range cores {
		parts.Go(func() { part(n*core/cores, n*(core+1)/cores) })
	}
	parts.Wait()
}

// Copy copies with memcpy.
func Copy(to, from []uint32) {
	Split(len(to), func(i, end int) {
		C.copy_words((*C.uint32_t)(&to[i]), (*C.uint32_t)(&from[i]), C.size_t(end-i))
	})
}

// Fill sets every word.
func Fill(to []uint32, value uint32) {
	Split(len(to), func(i, end int) {
		C.fill_words((*C.uint32_t)(&to[i]), C.uint32_t(value), C.size_t(end-i))
	})
}

// Saxpy adds a*x to y.
func Saxpy(a float32, x, y []float32) {
	Split(len(y), func(i, end int) {
		C.saxpy(C.float(a), (*C.float)(&x[i]), (*C.float)(&y[i]), C.size_t(end-i))
	})
}

// Triad sets a to b + scalar*c.
func Triad(a, b, c []float64, scalar float64) {
	Split(len(a), func(i, end int) {
		C.triad((*C.double)(&a[i]), (*C.double)(&b[i]), (*C.double)(&c[i]), C.double(scalar), C.size_t(end-i))
	})
}

// MultiplyAdd keeps every core's arithmetic units busy for some milliseconds,
// and returns the number of floating-point operations done.
func MultiplyAdd(double bool) float64 {
	const rounds = 10_000_000
	operations := make([]float64, runtime.GOMAXPROCS(0))
	Split(len(operations), func(core, _ int) {
		if double {
			operations[core] = float64(C.multiply_add_doubles(rounds))
		} else {
			operations[core] = float64(C.multiply_add_floats(rounds))
		}
	})
	return operations[0] * float64(len(operations))
}
