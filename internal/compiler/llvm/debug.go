package llvm

// #include <llvm-c/Core.h>
import "C"

// BeforeWithoutLine moves in front of an instruction, and does not take its source position.
func (b Builder) BeforeWithoutLine(instruction Value) {
	b.Before(instruction)
	C.LLVMSetCurrentDebugLocation2(b.ref, nil)
}

// AddAlias gives a function a second name.
func (m Module) AddAlias(name string, function Value) Value {
	return Value{C.LLVMAddAlias2(m.ref, function.ValueType().ref, 0, function.ref, cString(name))}
}
