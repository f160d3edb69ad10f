// Package llvm binds the parts of LLVM 22's C API that the compiler uses.
//
// A Context, and all that belongs to it, serves one goroutine at a time.
package llvm

/*
#cgo CFLAGS: -I/usr/lib/llvm-22/include -O1 -Wall -Werror
#cgo !static LDFLAGS: -L/usr/lib/llvm-22/lib -lLLVM-22
#include <stdlib.h>
#include <llvm-c/Core.h>
#include <llvm-c/Error.h>
*/
import "C"

import (
	"errors"
	"unsafe"
)

// noName names a value that needs no name.
var noName = C.CString("")

// cString returns a terminated copy of s in Go memory.
func cString(s string) *C.char {
	return (*C.char)(unsafe.Pointer(&append([]byte(s), 0)[0]))
}

// counted returns s without copying it, for functions that take a length.
func counted(s string) (*C.char, C.size_t) {
	if s == "" {
		return noName, 0
	}
	return (*C.char)(unsafe.Pointer(unsafe.StringData(s))), C.size_t(len(s))
}

func takeMessage(message *C.char) string {
	defer C.LLVMDisposeMessage(message)
	return C.GoString(message)
}

func takeBuffer(buffer C.LLVMMemoryBufferRef) []byte {
	defer C.LLVMDisposeMemoryBuffer(buffer)
	return C.GoBytes(unsafe.Pointer(C.LLVMGetBufferStart(buffer)), C.int(C.LLVMGetBufferSize(buffer)))
}

func copyToBuffer(data []byte) C.LLVMMemoryBufferRef {
	start := (*C.char)(unsafe.Pointer(unsafe.SliceData(data)))
	return C.LLVMCreateMemoryBufferWithMemoryRangeCopy(start, C.size_t(len(data)), noName)
}

func takeError(err C.LLVMErrorRef) error {
	if err == nil {
		return nil
	}
	message := C.LLVMGetErrorMessage(err)
	defer C.LLVMDisposeErrorMessage(message)
	return errors.New(C.GoString(message))
}

func cBool(b bool) C.LLVMBool {
	if b {
		return 1
	}
	return 0
}

func valueRefs(values []Value) (*C.LLVMValueRef, C.unsigned) {
	return (*C.LLVMValueRef)(unsafe.Pointer(unsafe.SliceData(values))), C.unsigned(len(values))
}

func typeRefs(types []Type) (*C.LLVMTypeRef, C.unsigned) {
	return (*C.LLVMTypeRef)(unsafe.Pointer(unsafe.SliceData(types))), C.unsigned(len(types))
}
