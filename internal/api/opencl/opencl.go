// Package opencl is the OpenCL C API: it resolves handles, makes the
// specification's checks, calls the core, and turns errors into codes.
//
// A function named as in C is an entry point. Its signature is the only
// description of the call: `go generate` makes from it the stub's C function,
// its place in the dispatch table and its row in the table of entry points.
// Arguments come in C's order. One whose type is a struct stands for several
// in C (see args_unsafe.go), and a result besides the error stands for the
// returned object and errcode_ret.
package opencl

//go:generate go run ./gen

import (
	"fmt"
	"math"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/heddle-cl/heddle/internal/checker"
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/settings"
)

// Host is what the stub lends to the core. It mirrors struct host in stub/core.h.
type Host struct {
	dispatchTable uintptr
	rootHandles   *uintptr
	rootCount     uintptr
	functions     *uintptr
	functionCount uintptr
	directory     cString
}

// These are set by Start, before any other call.
var (
	host          Host
	functionNames map[string]uintptr
	logFailures   bool
)

// gcPercent keeps the heap, which the application never asked for, under 2 MiB when little is live.
const gcPercent = 45

// Start prepares the API and reports whether the stub matches it.
func Start(h *Host) bool {
	if h.functionCount != uintptr(len(entries)) {
		return false
	}
	host = *h
	debug.SetGCPercent(gcPercent)
	debug.SetMaxThreads(math.MaxInt32) // the application decides how many commands block one
	// Or Go would end the process when stdout has no reader. The stub puts the application's action back.
	signal.Ignore(syscall.SIGPIPE)
	logFailures = settings.Log.Get()
	for _, name := range settings.Unknown() {
		fmt.Fprintf(os.Stderr, "heddle: %s is not a setting; `heddle help settings` lists them\n", name)
	}
	functionNames = map[string]uintptr{}
	for i, address := range view(h.functions, len(entries)) {
		if name := entries[i].name; isExtensionFunction(name) {
			functionNames[name] = address
		}
	}
	startObserving()
	startPlatform()
	return true
}

// PrepareThread runs once on each thread of the application, before its first Call.
func PrepareThread() {
	debug.SetPanicOnFault(true)
	growStack(nil)
}

// growStack leaves the thread's goroutine with a large stack, which the collector is told not
// to shrink. A signal handler of the application without SA_ONSTACK may run on that stack.
//
//go:noinline
func growStack(never *int) byte {
	if never == nil {
		return 0
	}
	var frame [96 << 10]byte
	frame[*never] = 1
	return frame[*never/2]
}

// An entry is a row in the table of entry points.
type entry struct {
	name   string
	result resultKind
	// words counts the arguments in C.
	words     int
	call      func(*Frame) (uintptr, error)
	arguments func(*Frame) []argument
}

// resultKind is how a function reports back.
type resultKind uint8

const (
	givesCode    resultKind = iota
	givesObject             // and a code through its last argument
	givesAddress            // NULL is the only sign of failure
)

// Call runs the entry point at an index of the table.
func Call(index uintptr, f *Frame) uintptr {
	e := &entries[index]
	var result uintptr
	var err error
	if observing {
		result, err = e.observed(f)
	} else {
		result, err = e.guarded(f)
	}
	code := cl.Success
	if err != nil {
		code = codeOf(err)
		if logFailures {
			fmt.Fprintf(os.Stderr, "heddle: %s: %v: %v\n", e.show(f), code, err)
		}
		if checker.On() && isUseAfterRelease(err) {
			checker.ReportCall(e.name, e.show(f), err)
		}
	}
	switch e.result {
	case givesCode:
		return uintptr(code)
	case givesObject:
		store(arg[*cl.Code](f, e.words-1), code)
	case givesAddress:
	}
	return result
}

// guarded keeps a panic from ending the application.
func (e *entry) guarded(f *Frame) (result uintptr, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			result, err = 0, panicked(e.name, cause)
		}
	}()
	return e.call(f)
}

func panicked(name string, cause any) error {
	if fault, ok := cause.(interface{ Addr() uintptr }); ok {
		return fail(cl.InvalidValue, "the memory at %#x cannot be accessed", fault.Addr())
	}
	fmt.Fprintf(os.Stderr, "heddle: internal error in %s: %v\n%s", name, cause, debug.Stack())
	return fail(cl.OutOfResources, "internal error: %v", cause)
}
