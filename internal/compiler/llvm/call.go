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

// SetCallAlignment promises the alignment of a call's pointer argument.
func (v Value) SetCallAlignment(arg, bytes int) Value {
	attribute := C.LLVMCreateEnumAttribute(v.context(), attributeKind("align"), C.uint64_t(bytes))
	C.LLVMAddCallSiteAttribute(v.ref, C.LLVMAttributeIndex(OnParam(arg)), attribute)
	return v
}
