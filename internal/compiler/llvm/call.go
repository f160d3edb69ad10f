package llvm

// #include <llvm-c/Core.h>
import "C"

// CallAlignment is the alignment that a call promises of a pointer argument.
func (v Value) CallAlignment(arg int) int {
	attribute := C.LLVMGetCallSiteEnumAttribute(v.ref, C.LLVMAttributeIndex(OnParam(arg)), attributeKind("align"))
	if attribute == nil {
		return 1
	}
	return int(C.LLVMGetEnumAttributeValue(attribute))
}
