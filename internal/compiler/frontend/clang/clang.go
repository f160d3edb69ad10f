// Package clang runs clang's front end in this process. It is slow to compile, so it imports
// nothing of Heddle's and takes LLVM's C handles as plain pointers; its importer links the libraries.
package clang

/*
#cgo CFLAGS: -Wall -Wextra -Werror -Wno-unused-parameter
#cgo CXXFLAGS: -std=c++17 -O1 -g0 -fno-exceptions -DNDEBUG -isystem /usr/lib/llvm-22/include -Wall -Wextra -Werror
#include <stdlib.h>
#include "shim.h"
*/
import "C"

import (
	"runtime"
	"runtime/cgo"
	"strings"
	"unsafe"
)

// Kind says what is at a path.
type Kind int

// The kinds of file.
const (
	Missing  Kind = C.HEDDLE_MISSING
	Regular  Kind = C.HEDDLE_REGULAR
	Folder   Kind = C.HEDDLE_FOLDER
	Unusable Kind = C.HEDDLE_UNUSABLE
)

// File is what clang finds at a path. Two paths to one file have one ID.
type File struct {
	Kind    Kind
	ID      uint64
	Content string
}

type session struct {
	lookUp func(path string) File
	pinned runtime.Pinner
}

// Compile runs clang -cc1, which sees no file but through lookUp. The module is nil after an error.
// Of a whole program, which nothing will be linked to, it generates only what the kernels use.
func Compile(context unsafe.Pointer, arguments []string, whole bool, lookUp func(path string) File) (module unsafe.Pointer, log string) {
	s := &session{lookUp: lookUp}
	defer s.pinned.Unpin()
	handle := cgo.NewHandle(s)
	defer handle.Delete()

	joined := strings.Join(arguments, "\x00") + "\x00"
	var text *C.char
	module = C.heddle_compile(context, chars(joined), C.size_t(len(joined)), C.bool(whole), C.uintptr_t(handle), &text)
	defer C.free(unsafe.Pointer(text))
	return module, C.GoString(text)
}

func chars(s string) *C.char { return (*C.char)(unsafe.Pointer(unsafe.StringData(s))) }

//export heddleLookUp
func heddleLookUp(handle C.uintptr_t, path *C.char, out *C.struct_heddle_file) {
	s, _ := cgo.Handle(handle).Value().(*session)
	file := s.lookUp(C.GoString(path))
	out.kind, out.id = C.int(file.Kind), C.uint64_t(file.ID)
	if file.Content != "" {
		s.pinned.Pin(unsafe.StringData(file.Content))
		out.content, out.size = chars(file.Content), C.size_t(len(file.Content))
	}
}

// BaseHeader returns the text of opencl-c-base.h, which defines the language's types and macros.
func BaseHeader() string { return C.GoString(C.heddle_base_header()) }

// LowerOpaqueTypes turns samplers into i64, and images, events, pipes and queues into global pointers.
func LowerOpaqueTypes(module unsafe.Pointer) { C.heddle_lower_opaque_types(module) }

// ImportVariable turns a variable into a declaration of one that another object defines.
func ImportVariable(variable unsafe.Pointer) { C.heddle_import_variable(variable) }

// Demangle returns a symbol as the source spells it.
func Demangle(symbol string) string {
	text := C.heddle_demangle(chars(symbol + "\x00"))
	defer C.free(unsafe.Pointer(text))
	return C.GoString(text)
}
