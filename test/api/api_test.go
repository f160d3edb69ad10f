// Package api_test checks the C API through the system's loader.
package api_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

type (
	handle = cltest.Handle
	sizes  = []uint64
)

const addSource = `kernel void add(global int *a, int n) { a[get_global_id(0)] += n; }`

// expect checks the code of a call.
func expect(t *testing.T, want cl.Code, name string, args ...any) {
	t.Helper()
	if got := cltest.Call(name, args...); got != want {
		t.Errorf("%s%v: %v, want %v", name, args, got, want)
	}
}

// refuse checks that a creating call gives NULL and the code.
func refuse(t *testing.T, want cl.Code, name string, args ...any) {
	t.Helper()
	if h, got := cltest.Create(name, args...); got != want || h != 0 {
		t.Errorf("%s%v: %#x and %v, want NULL and %v", name, args, h, got, want)
	}
}

func same[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: %v, want %v", what, got, want)
	}
}

func sameItems[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: %v, want %v", what, got, want)
	}
}

// list makes a terminated list of properties from constants of any type.
func list[T ~uint32 | ~uint64](name cl.Enum, value T) []uint64 {
	return []uint64{uint64(name), uint64(value), 0}
}

// ramp returns 0, 1, 2 and so on.
func ramp[T int32 | byte](n int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(i)
	}
	return values
}

func newBuffer(e *cltest.Env, flags cl.MemBits, size int, hostPtr any) handle {
	e.T.Helper()
	return e.Own("clReleaseMemObject", cltest.MustCreate(e.T, "clCreateBuffer", e.Context, flags, size, hostPtr))
}

// newImage returns a 2D image of int32.
func newImage(e *cltest.Env, width, height int) handle {
	e.T.Helper()
	format := []cl.Enum{cl.OrderR, cl.SignedInt32}
	return e.Own("clReleaseMemObject", cltest.MustCreate(e.T, "clCreateImage2D", e.Context, 0, format, width, height, 0, nil))
}

func newUserEvent(e *cltest.Env) handle {
	e.T.Helper()
	return e.Own("clReleaseEvent", cltest.MustCreate(e.T, "clCreateUserEvent", e.Context))
}

// enqueue makes a clEnqueue call whose own arguments are given, and returns its event.
func enqueue(e *cltest.Env, after []handle, name string, args ...any) handle {
	e.T.Helper()
	var event handle
	cltest.Must(e.T, name, append(args, len(after), after, &event)...)
	return e.Own("clReleaseEvent", event)
}

func statusOf(t *testing.T, event handle) cl.Code {
	t.Helper()
	return cltest.Info[cl.Code](t, "clGetEventInfo", event, cl.EventCommandExecutionStatus)
}

// newHostArray returns zeros that C may keep a pointer to until the test ends.
func newHostArray(t *testing.T, n int) []int32 {
	values, pin := make([]int32, n), new(runtime.Pinner)
	pin.Pin(&values[0])
	t.Cleanup(pin.Unpin)
	return values
}
