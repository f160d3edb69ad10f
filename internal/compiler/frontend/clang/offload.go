package clang

// #include <stdlib.h>
// #include "offload.h"
import "C"

import (
	"cmp"
	"strings"
	"unsafe"
)

// Pass is one run of clang over a HIP or CUDA source: the host's or the device's. It reads files from disk.
type Pass struct{ ref *C.heddle_pass }

// NewPass returns a pass, which the caller must Close.
func NewPass() Pass { return Pass{C.heddle_new_pass()} }

// Close frees the pass, but not its module.
func (p Pass) Close() { C.heddle_free_pass(p.ref) }

// AddFile makes a file that hides any on disk.
func (p Pass) AddFile(path, content string) {
	C.heddle_add_file(p.ref, chars(path+"\x00"), chars(content+"\x00"), C.size_t(len(content)))
}

// Parse takes the command line of clang's driver. The module is nil if that asks for no code.
func (p Pass) Parse(context unsafe.Pointer, arguments []string) (module unsafe.Pointer, ok bool) {
	joined := strings.Join(arguments, "\x00") + "\x00"
	ok = bool(C.heddle_parse(p.ref, context, chars(joined), C.size_t(len(joined)), &module))
	return module, ok
}

// Emit optimises the module of Parse, and returns the object or the assembly that the command line asks for.
func (p Pass) Emit(module unsafe.Pointer) (output []byte, ok bool) {
	var start *C.char
	var size C.size_t
	ok = bool(C.heddle_emit(p.ref, module, &start, &size))
	return C.GoBytes(unsafe.Pointer(start), C.int(size)), ok
}

// Log returns the diagnostics so far.
func (p Pass) Log() string { return C.GoString(C.heddle_log(p.ref)) }

// FunctionName returns a function's name as the source spells it, without its result and parameters.
func FunctionName(symbol string) string {
	text := C.heddle_function_name(chars(symbol + "\x00"))
	defer C.free(unsafe.Pointer(text))
	return cmp.Or(C.GoString(text), symbol)
}

// ExpandConstantUsers turns the constant expressions that use a variable into instructions.
func ExpandConstantUsers(variable unsafe.Pointer) { C.heddle_expand_constant_users(variable) }
