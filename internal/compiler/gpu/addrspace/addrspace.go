// Package addrspace renumbers the address spaces of a module. It is C++ because LLVM's C API cannot
// change the type of a value, and a package of its own so that other changes compile no C++.
package addrspace

/*
#cgo CXXFLAGS: -std=c++17 -O1 -g0 -fno-exceptions -DNDEBUG -isystem /usr/lib/llvm-22/include -Wall -Wextra -Werror
void heddle_renumber_spaces(void *module, const unsigned *numbers, unsigned count);
*/
import "C"

import "unsafe"

// Renumber moves everything in address space i to numbers[i], in a module given by its C handle.
// Casts between spaces that become one disappear, and a constant cast of null becomes null.
func Renumber(module unsafe.Pointer, numbers []uint32) {
	C.heddle_renumber_spaces(module, (*C.unsigned)(unsafe.SliceData(numbers)), C.unsigned(len(numbers)))
}
