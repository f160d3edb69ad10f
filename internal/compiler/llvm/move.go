package llvm

// #include <llvm-c/Core.h>
import "C"

// Relocate moves an instruction to where the builder stands.
func (b Builder) Relocate(instruction Value) {
	C.LLVMInstructionRemoveFromParent(instruction.ref)
	C.LLVMInsertIntoBuilder(b.ref, instruction.ref)
}

// DropWrapFlags takes from a getelementptr every promise about its bounds.
func (v Value) DropWrapFlags() { C.LLVMGEPSetNoWrapFlags(v.ref, 0) }

// ConstText returns an array that holds a text and a terminating zero.
func (c Context) ConstText(text string) Value {
	start, length := counted(text)
	return Value{C.LLVMConstStringInContext2(c.ref, start, length, 0)}
}

// SetReadOnly makes a variable constant.
func (v Value) SetReadOnly() { C.LLVMSetGlobalConstant(v.ref, 1) }
