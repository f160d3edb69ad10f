package llvm

/*
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>
*/
import "C"

import "strings"

// RunPasses runs a pipeline of function passes, written as for opt's -passes, on one function.
func (v Value) RunPasses(pipeline string) error {
	options := C.LLVMCreatePassBuilderOptions()
	defer C.LLVMDisposePassBuilderOptions(options)
	return takeError(C.LLVMRunPassesOnFunction(v.ref, cString(pipeline), nil, options))
}

// MoveBodyTo appends a function's blocks to another's. They keep their source lines, and the
// function is left with no body and no debug information.
func (v Value) MoveBodyTo(other Value) {
	for _, block := range v.Blocks() {
		C.LLVMRemoveBasicBlockFromParent(block.ref)
		C.LLVMAppendExistingBasicBlock(other.ref, block.ref)
	}
	v.DropSubprogram()
}

// SetCallee makes a call go to another function of the same type.
func (v Value) SetCallee(function Value) { v.SetOperand(v.NumOperands()-1, function) }

// AddCase gives a switch one more target.
func (v Value) AddCase(value Value, to Block) { C.LLVMAddCase(v.ref, value.ref, to.ref) }

// AssemblyText is the template of an inline assembly value.
func (v Value) AssemblyText() string {
	var length C.size_t
	text := C.LLVMGetInlineAsmAsmString(v.ref, &length)
	return C.GoStringN(text, C.int(length))
}

// HasAssembly reports whether the module has assembly outside its functions.
func (m Module) HasAssembly() bool {
	var length C.size_t
	C.LLVMGetModuleInlineAsm(m.ref, &length)
	return length > 0
}

// DropSubprogram removes a function's own debug information.
func (v Value) DropSubprogram() { C.LLVMSetSubprogram(v.ref, nil) }

// IsLifetimeMarker reports whether an instruction starts or ends a private variable's life.
func (v Value) IsLifetimeMarker() bool {
	return v.Opcode() == Call && strings.HasPrefix(v.Callee().IntrinsicName(), "llvm.lifetime")
}

// DropLifetimes makes a private variable live throughout its function.
func (v Value) DropLifetimes() {
	for _, user := range v.Users() {
		if user.IsLifetimeMarker() {
			user.Erase()
		}
	}
}

// AssemblyConstraints lists the operands of an inline assembly value, as in "=r,r,~{memory}".
func (v Value) AssemblyConstraints() string {
	var length C.size_t
	text := C.LLVMGetInlineAsmConstraintString(v.ref, &length)
	return C.GoStringN(text, C.int(length))
}

// UseConventionOf gives a call the calling convention of a function.
func (v Value) UseConventionOf(function Value) {
	C.LLVMSetInstructionCallConv(v.ref, C.LLVMGetFunctionCallConv(function.ref))
}

// MoveBefore changes a block's place in its function, whose first block is its entry.
func (b Block) MoveBefore(other Block) { C.LLVMMoveBasicBlockBefore(b.ref, other.ref) }
