package llvm

/*
#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Target.h>
*/
import "C"

import "errors"

// Module is a unit of IR.
type Module struct{ ref C.LLVMModuleRef }

// NewModule returns an empty module.
func (c Context) NewModule(name string) Module {
	return Module{C.LLVMModuleCreateWithNameInContext(cString(name), c.ref)}
}

// ParseBitcode reads a whole module.
func (c Context) ParseBitcode(bitcode []byte) (Module, error) {
	buffer := copyToBuffer(bitcode)
	defer C.LLVMDisposeMemoryBuffer(buffer)
	var m Module
	if C.LLVMParseBitcodeInContext2(c.ref, buffer, &m.ref) != 0 {
		return Module{}, c.failure("invalid bitcode")
	}
	return m, nil
}

// OpenBitcode reads a module but for its function bodies, which Link reads as
// it needs them.
func (c Context) OpenBitcode(bitcode []byte) (Module, error) {
	var m Module
	if C.LLVMGetBitcodeModuleInContext2(c.ref, copyToBuffer(bitcode), &m.ref) != 0 {
		return Module{}, c.failure("invalid bitcode")
	}
	return m, nil
}

// ParseText reads a module in LLVM's assembly language.
func (c Context) ParseText(text string) (Module, error) {
	buffer := copyToBuffer([]byte(text))
	defer C.LLVMDisposeMemoryBuffer(buffer)
	var m Module
	var message *C.char
	if C.LLVMParseIRInContext2(c.ref, buffer, &m.ref, &message) != 0 {
		return Module{}, errors.New(takeMessage(message))
	}
	return m, nil
}

// Dispose frees the module.
func (m Module) Dispose() { C.LLVMDisposeModule(m.ref) }

// Context returns the module's owner.
func (m Module) Context() Context { return Context{C.LLVMGetModuleContext(m.ref)} }

// Clone returns a copy in the same context.
func (m Module) Clone() Module { return Module{C.LLVMCloneModule(m.ref)} }

// Bitcode serialises the module.
func (m Module) Bitcode() []byte { return takeBuffer(C.LLVMWriteBitcodeToMemoryBuffer(m.ref)) }

func (m Module) String() string { return takeMessage(C.LLVMPrintModuleToString(m.ref)) }

// Verify reports what is malformed in the module.
func (m Module) Verify() error {
	var message *C.char
	broken := C.LLVMVerifyModule(m.ref, C.LLVMReturnStatusAction, &message) != 0
	if text := takeMessage(message); broken {
		return errors.New(text)
	}
	return nil
}

// Link moves other's contents into m and destroys other.
func (m Module) Link(other Module) error {
	if C.LLVMLinkModules2(m.ref, other.ref) != 0 {
		return m.Context().failure("linking failed")
	}
	return nil
}

// StripDebugInfo removes all debug information.
func (m Module) StripDebugInfo() { C.LLVMStripModuleDebugInfo(m.ref) }

// Function returns the function of that name, or a nil Value.
func (m Module) Function(name string) Value {
	text, length := counted(name)
	return Value{C.LLVMGetNamedFunctionWithLength(m.ref, text, length)}
}

// Global returns the variable of that name, or a nil Value.
func (m Module) Global(name string) Value {
	text, length := counted(name)
	return Value{C.LLVMGetNamedGlobalWithLength(m.ref, text, length)}
}

// Functions lists definitions and declarations.
func (m Module) Functions() []Value {
	var all []Value
	for f := C.LLVMGetFirstFunction(m.ref); f != nil; f = C.LLVMGetNextFunction(f) {
		all = append(all, Value{f})
	}
	return all
}

// Globals lists the variables.
func (m Module) Globals() []Value {
	var all []Value
	for g := C.LLVMGetFirstGlobal(m.ref); g != nil; g = C.LLVMGetNextGlobal(g) {
		all = append(all, Value{g})
	}
	return all
}

// AddFunction declares a function.
func (m Module) AddFunction(name string, signature Type) Value {
	return Value{C.LLVMAddFunction(m.ref, cString(name), signature.ref)}
}

// Declare returns the function of that name, declaring it if need be.
func (m Module) Declare(name string, signature Type) Value {
	if f := m.Function(name); !f.IsNil() {
		return f
	}
	return m.AddFunction(name, signature)
}

// AddGlobal declares a variable.
func (m Module) AddGlobal(name string, t Type, addressSpace int) Value {
	return Value{C.LLVMAddGlobalInAddressSpace(m.ref, t.ref, cString(name), C.unsigned(addressSpace))}
}

// Intrinsic declares an intrinsic, such as "llvm.fma", for the given overloaded types.
func (m Module) Intrinsic(name string, overloads ...Type) Value {
	id := C.LLVMLookupIntrinsicID(counted(name))
	if id == 0 {
		panic("llvm: no intrinsic " + name)
	}
	types, count := typeRefs(overloads)
	return Value{C.LLVMGetIntrinsicDeclaration(m.ref, id, types, C.size_t(count))}
}

// SizeOf is the distance in bytes between array elements of type t.
func (m Module) SizeOf(t Type) uint64 {
	return uint64(C.LLVMABISizeOfType(C.LLVMGetModuleDataLayout(m.ref), t.ref))
}

// AlignOf is the alignment that the data layout requires of t.
func (m Module) AlignOf(t Type) int {
	return int(C.LLVMABIAlignmentOfType(C.LLVMGetModuleDataLayout(m.ref), t.ref))
}

// OffsetOf is the offset in bytes of a struct's field.
func (m Module) OffsetOf(t Type, field int) uint64 {
	return uint64(C.LLVMOffsetOfElement(C.LLVMGetModuleDataLayout(m.ref), t.ref, C.unsigned(field)))
}

// AddAlias gives a function a second name.
func (m Module) AddAlias(name string, function Value) Value {
	return Value{C.LLVMAddAlias2(m.ref, function.ValueType().ref, 0, function.ref, cString(name))}
}

// NewModuleLike returns an empty module with m's triple and data layout.
func NewModuleLike(m Module) Module {
	empty := m.Context().NewModule("program")
	C.LLVMSetTarget(empty.ref, C.LLVMGetTarget(m.ref))
	C.LLVMSetModuleDataLayout(empty.ref, C.LLVMGetModuleDataLayout(m.ref))
	return empty
}

// Aliases lists the module's aliases.
func (m Module) Aliases() []Value {
	var all []Value
	for a := C.LLVMGetFirstGlobalAlias(m.ref); a != nil; a = C.LLVMGetNextGlobalAlias(a) {
		all = append(all, Value{a})
	}
	return all
}

// IsNil reports whether m is no module.
func (m Module) IsNil() bool { return m.ref == nil }
