// Package hip is the runtime API of HIP and of CUDA: a second front on the core.
//
// A function named as in C is an entry point. Its signature is the only description of the call:
// ./gen makes from it the prototypes of every dialect, the stub's functions and the table of symbols.
// Arguments come in C's order, after the calling thread's state. Before an entry point runs, pointers of
// the types in and out have been checked for null, and handles have gone through their resolve methods.
//
// Lock order, outermost first: executable.mu, virtual.mu, registry.mu, module.mu, pool.mu, context.heap, context.mu,
// captures.mu, event.mu, context.order, and then the core's.
package hip

//go:generate go run ./gen

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/api/trace"
	"github.com/heddle-cl/heddle/internal/profile"
	"github.com/heddle-cl/heddle/internal/settings"
)

// Request mirrors struct request in stub/hip/hip.h.
type Request struct {
	call        *call
	frame       unsafe.Pointer
	firstRecord *record
	symbolCount uintptr
}

// call is a thread's state, and what its present call is. It lives in the stub's struct thread.
type call struct {
	// id is zero until it is first needed.
	id          uint64
	device      int32
	lastError   hipError_t
	captureMode hipStreamCaptureMode
	// The stack of the driver API's contexts holds the devices that were current before.
	depth   int32
	devices [16]int32

	dialect           dialect
	perThread, traced bool
}

// dialect is the set of names that a call came by.
type dialect uint8

const (
	dialectHIP dialect = iota
	dialectCUDA
	dialectDriver // CUDA's
)

// A symbol is a function that the stub exports.
type symbol struct {
	name    string
	dialect dialect
	// perThread says that the null stream is the thread's own.
	perThread bool
	result    resultKind
	call      func(c *call, frame unsafe.Pointer) (uintptr, error)
	// frame is a nil pointer to the struct of arguments.
	frame any
}

type resultKind uint8

const (
	givesCode resultKind = iota
	givesRTCCode
	givesValue
)

// The first call sets these.
var (
	starting    sync.Once
	matchesStub bool
	logFailures bool
	tracing     *trace.Tracer // nil when off
)

func start(r *Request) {
	logFailures, tracing, registry.read = settings.Log.Get(), trace.Open(), r.firstRecord
	matchesStub = r.symbolCount == uintptr(len(symbols))
	if !matchesStub {
		fmt.Fprintln(os.Stderr, "heddle: libheddle-hip.so is not from the same build as the core")
	}
}

// Call runs the entry point at an index of the table of symbols.
func Call(index uintptr, r *Request) uintptr {
	starting.Do(func() { start(r) })
	if !matchesStub {
		return uintptr(hipErrorNotInitialized)
	}
	s, c := &symbols[index], r.call
	c.dialect, c.perThread = s.dialect, s.perThread
	run := (*symbol).guarded
	if tracing != nil || profile.On {
		run = (*symbol).observed
	}
	result, err := run(s, c, r.frame)
	switch {
	case err == nil:
		return result
	case errors.Is(err, errNotReady): // It is an answer, and no failure.
		return uintptr(hipErrorNotReady)
	case logFailures:
		fmt.Fprintf(os.Stderr, "heddle: %s(%s): %s: %v\n", s.name, s.showArguments(r.frame), s.codeName(err), err)
	}
	if s.result == givesRTCCode {
		return uintptr(rtcCodeOf(err))
	}
	if s.dialect != dialectDriver {
		c.lastError = codeOf(err)
	}
	return uintptr(codeOf(err))
}

// guarded keeps a panic from ending the application.
func (s *symbol) guarded(c *call, frame unsafe.Pointer) (result uintptr, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = invalid("the memory at %#x cannot be accessed", cause.Addr())
		default:
			fmt.Fprintf(os.Stderr, "heddle: internal error in %s: %v\n%s", s.name, cause, debug.Stack())
			err = fail(hipErrorUnknown, "internal error: %v", cause)
		}
	}()
	return s.call(c, frame)
}

// either chooses between what HIP and CUDA say for one mistake.
func (c *call) either(inHIP, inCUDA hipError_t) hipError_t {
	if c.dialect == dialectHIP {
		return inHIP
	}
	return inCUDA
}
