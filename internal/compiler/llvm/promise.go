package llvm

// #include <llvm-c/Core.h>
import "C"

// SetResultRange promises that an integer function returns a value in [low, high).
func (v Value) SetResultRange(low, high uint64) {
	lower, upper := C.uint64_t(low), C.uint64_t(high)
	bits := C.unsigned(v.ValueType().Result().Bits())
	attribute := C.LLVMCreateConstantRangeAttribute(v.context(), attributeKind("range"), bits, &lower, &upper)
	C.LLVMAddAttributeAtIndex(v.ref, C.LLVMAttributeIndex(OnResult), attribute)
}

// SetInBounds promises that a getelementptr stays inside its object, and returns v.
func (v Value) SetInBounds() Value {
	if v.Opcode() == GEP {
		C.LLVMSetIsInBounds(v.ref, 1)
	}
	return v
}

// ParamAlignment is the alignment that a function's parameter declares, or 0.
func (v Value) ParamAlignment(i int) int {
	attribute := C.LLVMGetEnumAttributeAtIndex(v.ref, C.LLVMAttributeIndex(OnParam(i)), attributeKind("align"))
	if attribute == nil {
		return 0
	}
	return int(C.LLVMGetEnumAttributeValue(attribute))
}
