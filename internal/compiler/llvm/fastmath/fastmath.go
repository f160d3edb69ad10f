// Package fastmath takes fast-math flags from an instruction: LLVM's C API can only add them.
// It is a package of its own so that a change to the other bindings compiles no C++.
package fastmath

/*
#cgo CXXFLAGS: -std=c++17 -O1 -g0 -fno-exceptions -DNDEBUG -isystem /usr/lib/llvm-22/include -Wall -Wextra -Werror
void heddle_clear_fast_math(void *instruction);
*/
import "C"

import "unsafe"

// Clear removes every flag from a floating-point instruction, given by its C handle.
func Clear(instruction unsafe.Pointer) { C.heddle_clear_fast_math(instruction) }
