// Command libheddle-core is the runtime as a shared library. The stub in stub/
// loads it and is its only caller.
package main

// #include <stdint.h>
import "C"

import (
	"unsafe"

	"github.com/heddle-cl/heddle/internal/api/hip"
	"github.com/heddle-cl/heddle/internal/api/opencl"
	"github.com/heddle-cl/heddle/internal/timeslice"
)

//export heddle_core_start
func heddle_core_start(host unsafe.Pointer) C.int {
	timeslice.Prepare()
	if opencl.Start((*opencl.Host)(host)) {
		return 1
	}
	return 0
}

//export heddle_core_prepare_thread
func heddle_core_prepare_thread() { opencl.PrepareThread() }

//export heddle_core_call
func heddle_core_call(entry C.uintptr_t, args unsafe.Pointer) C.uintptr_t {
	timeslice.Renew()
	return C.uintptr_t(opencl.Call(uintptr(entry), (*opencl.Frame)(args)))
}

//export heddle_core_hip_call
func heddle_core_hip_call(symbol C.uintptr_t, request unsafe.Pointer) C.uintptr_t {
	timeslice.Renew()
	return C.uintptr_t(hip.Call(uintptr(symbol), (*hip.Request)(request)))
}

func main() {}
