// Package debugger turns clang's debug information for spir64 into what a debugger on the host
// understands. It is slow to compile, so it imports nothing of Heddle's and takes LLVM's C handles
// as plain pointers.
package debugger

/*
#cgo CFLAGS: -Wall -Wextra -Werror -Wno-unused-parameter
#cgo CXXFLAGS: -std=c++17 -O1 -g0 -fno-exceptions -DNDEBUG -isystem /usr/lib/llvm-22/include -Wall -Wextra -Werror
#cgo !static LDFLAGS: -L/usr/lib/llvm-22/lib -lLLVM-22
#include "debugger.h"
*/
import "C"

import "unsafe"

// IsDescribed reports whether a function was compiled with its variables' descriptions.
func IsDescribed(function unsafe.Pointer) bool { return C.heddle_is_described(function) != 0 }

// DescribeForHost removes address spaces from the variables' locations. A variable in local memory
// gets its place only at run time, so it is described through a pointer in its kernel. Variables
// that the module does not define lose their descriptions, which would hide the definitions'.
func DescribeForHost(module unsafe.Pointer) {
	C.heddle_flatten_locations(module)
	C.heddle_describe_locals(module)
	C.heddle_forget_absent_variables(module)
}

// Hide makes a function part of its caller, for the debugger.
func Hide(function unsafe.Pointer) { C.heddle_hide_function(function) }

// DescribeIDs names an alloca of three size_t in a described function.
func DescribeIDs(array unsafe.Pointer, name string) {
	C.heddle_describe_ids(array, (*C.char)(unsafe.Pointer(unsafe.StringData(name+"\x00"))))
}

// DescribeCaller puts the generated function that calls a kernel on the kernel's first line, so that
// the kernel is a frame of its own once it is inlined.
func DescribeCaller(caller, kernel unsafe.Pointer) { C.heddle_describe_caller(caller, kernel) }
