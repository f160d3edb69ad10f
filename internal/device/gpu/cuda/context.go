package cuda

// #include "calls.h"
// #include "exit.h"
import "C"

import (
	"unsafe"

	"github.com/heddle-cl/heddle/internal/device/gpu"
)

// context is a GPU's primary context.
type context struct {
	current C.struct_heddle_cu_context
	adapter *adapter
}

// noContext makes the calls that need none.
var noContext = new(context)

// Open retains the primary context for the life of the process.
func (a *adapter) Open() (gpu.Context, error) {
	var handle uintptr
	var id uint64
	if err := noContext.call(cuDevicePrimaryCtxRetain, uintptr(unsafe.Pointer(&handle)), uintptr(a.handle)); err != nil {
		return nil, err
	}
	if err := noContext.call(cuCtxGetID, handle, uintptr(unsafe.Pointer(&id))); err != nil {
		return nil, err
	}
	return &context{C.struct_heddle_cu_context{handle: C.uintptr_t(handle), id: C.uint64_t(id)}, a}, nil
}

func (c *context) Check() error { return check(cuCtxGetID, C.heddle_cu_check(c.current)) }

func (c *context) UnlessExiting(calls func()) {
	defer C.heddle_cu_end_background()
	if C.heddle_cu_begin_background() {
		calls()
	}
}

// call takes Go pointers that are converted in the call itself: the directive moves what they point
// to off the stack, and keeps it alive.
//
//go:uintptrescapes
func (c *context) call(f *function, args ...uintptr) error {
	if f.needs == nothing {
		return check(f, C.heddle_cu_call(c.current, C.uintptr_t(f.address), words(args)))
	}
	return check(f, C.heddle_cu_call_on_large_stack(c.current, C.uintptr_t(f.address), words(args), f.needs == startsThreads))
}

// callWithNode is call with the description of a kernel node as a further argument.
//
//go:uintptrescapes
func (c *context) callWithNode(f *function, l *gpu.Launch, args ...uintptr) error {
	return check(f, C.heddle_cu_call_with_node(c.current, C.uintptr_t(f.address), words(args), C.uint32_t(len(args)),
		gridOf(l), l.Header, argsOf(l), offsetsOf(l), C.uint32_t(len(l.Offsets))))
}

func (c *context) launch(stream uintptr, l *gpu.Launch) error {
	return check(cuLaunchKernelEx, C.heddle_cu_launch(c.current, C.uintptr_t(stream),
		gridOf(l), l.Header, argsOf(l), offsetsOf(l), C.uint32_t(len(l.Offsets))))
}

func (c *context) Poll(e gpu.Event, nanoseconds int64) (bool, error) {
	result := C.heddle_cu_poll(c.current, C.uintptr_t(e), C.int64_t(nanoseconds))
	if code(result) == notReady {
		return false, nil
	}
	return result == 0, check(cuEventQuery, result)
}

// These fail to compile if calls.h and package gpu disagree.
var (
	_ = [1]int{}[unsafe.Sizeof(gpu.Grid{})-C.sizeof_struct_heddle_cu_grid]
	_ = [1]int{}[gpu.Cooperative-C.HEDDLE_CU_COOPERATIVE]
	_ = [1]int{}[gpu.Dependent-C.HEDDLE_CU_DEPENDENT]
)

func gridOf(l *gpu.Launch) *C.struct_heddle_cu_grid {
	return (*C.struct_heddle_cu_grid)(unsafe.Pointer(l.Grid))
}

func argsOf(l *gpu.Launch) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(l.Args)) }

func offsetsOf(l *gpu.Launch) *C.uint32_t { return (*C.uint32_t)(unsafe.SliceData(l.Offsets)) }

func words(args []uintptr) (packed C.struct_heddle_cu_args) {
	for i, arg := range args {
		packed.word[i] = C.uintptr_t(arg)
	}
	return packed
}

func check(f *function, result C.int) error {
	if result == 0 {
		return nil
	}
	return &callError{call: f.name, code: code(result)}
}

func (c code) String() string {
	text := new(*C.char)
	if cuGetErrorString.address == 0 || noContext.call(cuGetErrorString, uintptr(c), uintptr(unsafe.Pointer(text))) != nil {
		return "unknown error"
	}
	return C.GoString(*text)
}
