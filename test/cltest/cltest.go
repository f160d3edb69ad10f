// Package cltest drives the build through the system's OpenCL loader, as an
// application would.
//
//	e := cltest.New(t)
//	k := e.Kernel(`kernel void twice(global int *a) { a[get_global_id(0)] *= 2; }`, "", "twice")
//	a := cltest.Buffer(e, []int32{1, 2, 3})
//	e.Run(k, []uint64{3}, nil, a)
//	got := cltest.Read[int32](e, a)
//
// Call, Create, Must and Info reach every function of the API by name. What an
// Env creates is released when the test ends, and any failure ends the test.
package cltest

import (
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/cl"
)

// Env is a context on one device, with an in-order queue.
type Env struct {
	T                      testing.TB
	Device, Context, Queue Handle
}

// Local, as a kernel argument, is that many bytes of local memory.
type Local uint64

var platform struct {
	once   sync.Once
	handle Handle
}

// Platform returns Heddle's platform.
func Platform() Handle {
	platform.once.Do(func() {
		if code := Call("clGetPlatformIDs", 1, &platform.handle, nil); code != cl.Success {
			panic("cltest: clGetPlatformIDs: " + code.String())
		}
	})
	return platform.handle
}

// New returns an Env on the CPU device, or on a GPU when CLTEST_DEVICE is gpu.
func New(t testing.TB) *Env {
	t.Helper()
	if os.Getenv("CLTEST_DEVICE") == "gpu" {
		return NewOn(t, cl.DeviceTypeGPU)
	}
	return NewOn(t, cl.DeviceTypeCPU)
}

// AgainOnGPU runs tests of the same package as subtests in which New gives a GPU. It skips them on a
// machine that has none.
func AgainOnGPU(t *testing.T, tests ...func(*testing.T)) {
	NewOn(t, cl.DeviceTypeGPU)
	t.Setenv("CLTEST_DEVICE", "gpu")
	for _, test := range tests {
		name := runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name()
		t.Run(strings.TrimPrefix(filepath.Ext(name), ".Test"), test)
	}
}

// NewOn returns an Env on the first device of a type. It skips the test when
// that is a GPU and the machine has none.
func NewOn(t testing.TB, kind cl.DeviceTypeBits) *Env {
	t.Helper()
	e := &Env{T: t}
	switch code := Call("clGetDeviceIDs", Platform(), kind, 1, &e.Device, nil); {
	case code == cl.DeviceNotFound && kind == cl.DeviceTypeGPU:
		t.Skip("no GPU")
	case code != cl.Success:
		t.Fatalf("clGetDeviceIDs: %v", code)
	}
	e.Context = e.Own("clReleaseContext", MustCreate(t, "clCreateContext", nil, 1, &e.Device, nil, nil))
	e.Queue = e.NewQueue(0)
	return e
}

// Own arranges that the named function releases h when the test ends.
func (e *Env) Own(release string, h Handle) Handle {
	e.T.Cleanup(func() { Must(e.T, release, h) })
	return h
}

// NewQueue makes another queue.
func (e *Env) NewQueue(properties cl.QueueBits) Handle {
	e.T.Helper()
	return e.Own("clReleaseCommandQueue", MustCreate(e.T, "clCreateCommandQueue", e.Context, e.Device, properties))
}

// Source makes a program, not yet built, from pieces of source.
func (e *Env) Source(pieces ...string) Handle {
	e.T.Helper()
	texts := make([]*byte, len(pieces))
	lengths := make([]uint64, len(pieces))
	for i, piece := range pieces {
		texts[i], lengths[i] = &[]byte(piece + "\x00")[0], uint64(len(piece))
	}
	program := MustCreate(e.T, "clCreateProgramWithSource", e.Context, len(pieces), texts, lengths)
	return e.Own("clReleaseProgram", program)
}

// Module makes a program, not yet built, from SPIR-V.
func (e *Env) Module(il []byte) Handle {
	e.T.Helper()
	return e.Own("clReleaseProgram", MustCreate(e.T, "clCreateProgramWithIL", e.Context, il, len(il)))
}

// TryBuild builds a program and returns the result with the build log.
func (e *Env) TryBuild(program Handle, options string) (cl.Code, string) {
	e.T.Helper()
	return Call("clBuildProgram", program, 0, nil, options, nil, nil), e.Log(program)
}

// Log returns a program's build log.
func (e *Env) Log(program Handle) string {
	e.T.Helper()
	return InfoString(e.T, "clGetProgramBuildInfo", program, e.Device, cl.ProgramBuildLog)
}

// Build returns a program built from source.
func (e *Env) Build(source, options string) Handle {
	e.T.Helper()
	program := e.Source(source)
	if code, log := e.TryBuild(program, options); code != cl.Success {
		e.T.Fatalf("clBuildProgram: %v\n%s", code, log)
	}
	return program
}

// KernelOf returns a kernel of a built program.
func (e *Env) KernelOf(program Handle, name string) Handle {
	e.T.Helper()
	return e.Own("clReleaseKernel", MustCreate(e.T, "clCreateKernel", program, name))
}

// Kernel builds source and returns one of its kernels.
func (e *Env) Kernel(source, options, name string) Handle {
	e.T.Helper()
	return e.KernelOf(e.Build(source, options), name)
}

// SetArgs sets a kernel's arguments from the first on. Each is a Handle, a
// Local, nil for a null buffer, or a value laid out as the kernel expects it.
func (e *Env) SetArgs(kernel Handle, args ...any) {
	e.T.Helper()
	for i, arg := range args {
		switch arg := arg.(type) {
		case nil:
			Must(e.T, "clSetKernelArg", kernel, i, unsafe.Sizeof(kernel), nil)
		case Local:
			Must(e.T, "clSetKernelArg", kernel, i, arg, nil)
		default:
			value := reflect.New(reflect.TypeOf(arg))
			value.Elem().Set(reflect.ValueOf(arg))
			Must(e.T, "clSetKernelArg", kernel, i, value.Elem().Type().Size(), value.Interface())
		}
	}
}

// Run sets the arguments, launches the kernel and waits for it. local may be nil.
func (e *Env) Run(kernel Handle, global, local []uint64, args ...any) {
	e.T.Helper()
	e.SetArgs(kernel, args...)
	if status := e.Launch(kernel, nil, global, local); status != cl.Success {
		e.T.Fatalf("the launch ended with %v", status)
	}
}

// Launch enqueues a kernel, waits, and returns the code of the enqueue or else
// the final status of the event. offset and local may be nil.
func (e *Env) Launch(kernel Handle, offset, global, local []uint64) cl.Code {
	e.T.Helper()
	var event Handle
	code := Call("clEnqueueNDRangeKernel", e.Queue, kernel, len(global), offset, global, local, 0, nil, &event)
	if code != cl.Success {
		return code
	}
	defer Must(e.T, "clReleaseEvent", event)
	Call("clWaitForEvents", 1, &event)
	return Info[cl.Code](e.T, "clGetEventInfo", event, cl.EventCommandExecutionStatus)
}

// Supports reports whether the device lists an extension.
func (e *Env) Supports(extension string) bool {
	e.T.Helper()
	return strings.Contains(" "+InfoString(e.T, "clGetDeviceInfo", e.Device, cl.DeviceExtensions)+" ", " "+extension+" ")
}

// Buffer returns a buffer that holds a copy of data.
func Buffer[T any](e *Env, data []T) Handle {
	e.T.Helper()
	size := uintptr(len(data)) * unsafe.Sizeof(data[0])
	return e.Own("clReleaseMemObject", MustCreate(e.T, "clCreateBuffer", e.Context, cl.MemCopyHostPtr, size, data))
}

// Zeros returns a buffer of n zero values.
func Zeros[T any](e *Env, n int) Handle {
	e.T.Helper()
	return Buffer(e, make([]T, n))
}

// Read returns a buffer's whole contents.
func Read[T any](e *Env, buffer Handle) []T {
	e.T.Helper()
	each := unsafe.Sizeof(*new(T))
	data := make([]T, Info[uintptr](e.T, "clGetMemObjectInfo", buffer, cl.MemSize)/each)
	Must(e.T, "clEnqueueReadBuffer", e.Queue, buffer, true, 0, uintptr(len(data))*each, data, 0, nil, nil)
	return data
}

// Write overwrites the start of a buffer.
func Write[T any](e *Env, buffer Handle, data []T) {
	e.T.Helper()
	size := uintptr(len(data)) * unsafe.Sizeof(data[0])
	Must(e.T, "clEnqueueWriteBuffer", e.Queue, buffer, true, 0, size, data, 0, nil, nil)
}
