package llvm

// #include <llvm-c/Core.h>
import "C"

// Place says what an attribute of a function or call applies to.
type Place uint32

// The places besides parameters.
const (
	OnResult   Place = 0
	OnFunction Place = ^Place(0)
)

// OnParam is the place of a parameter, counted from 0.
func OnParam(i int) Place { return Place(i + 1) }

func attributeKind(name string) C.unsigned { return C.LLVMGetEnumAttributeKindForName(counted(name)) }

func (v Value) context() C.LLVMContextRef { return C.LLVMGetTypeContext(C.LLVMTypeOf(v.ref)) }

// AddAttribute gives a function one of LLVM's own attributes, such as "noalias".
func (v Value) AddAttribute(place Place, name string, value uint64) {
	attribute := C.LLVMCreateEnumAttribute(v.context(), attributeKind(name), C.uint64_t(value))
	C.LLVMAddAttributeAtIndex(v.ref, C.LLVMAttributeIndex(place), attribute)
}

// RemoveAttribute takes one of LLVM's own attributes from a function.
func (v Value) RemoveAttribute(place Place, name string) {
	C.LLVMRemoveEnumAttributeAtIndex(v.ref, C.LLVMAttributeIndex(place), attributeKind(name))
}

// RemoveCallAttribute takes one of LLVM's own attributes from a call.
func (v Value) RemoveCallAttribute(place Place, name string) {
	C.LLVMRemoveCallSiteEnumAttribute(v.ref, C.LLVMAttributeIndex(place), attributeKind(name))
}

// HasAttribute reports whether a function has one of LLVM's own attributes.
func (v Value) HasAttribute(place Place, name string) bool {
	return C.LLVMGetEnumAttributeAtIndex(v.ref, C.LLVMAttributeIndex(place), attributeKind(name)) != nil
}

// TypeAttribute returns the type in an attribute such as "byval", or a nil Type.
func (v Value) TypeAttribute(place Place, name string) Type {
	attribute := C.LLVMGetEnumAttributeAtIndex(v.ref, C.LLVMAttributeIndex(place), attributeKind(name))
	if attribute == nil {
		return Type{}
	}
	return Type{C.LLVMGetTypeAttributeValue(attribute)}
}

// SetOption gives a function a string attribute, such as "target-cpu".
func (v Value) SetOption(key, value string) {
	C.LLVMAddTargetDependentFunctionAttr(v.ref, cString(key), cString(value))
}

// CallAlignment is the alignment that a call promises of a pointer argument.
func (v Value) CallAlignment(arg int) int {
	attribute := C.LLVMGetCallSiteEnumAttribute(v.ref, C.LLVMAttributeIndex(OnParam(arg)), attributeKind("align"))
	if attribute == nil {
		return 1
	}
	return int(C.LLVMGetEnumAttributeValue(attribute))
}

// Option returns a function's string attribute, or "".
func (v Value) Option(key string) string {
	text, length := counted(key)
	attribute := C.LLVMGetStringAttributeAtIndex(v.ref, C.LLVMAttributeIndex(OnFunction), text, C.unsigned(length))
	if attribute == nil {
		return ""
	}
	var size C.unsigned
	value := C.LLVMGetStringAttributeValue(attribute, &size)
	return C.GoStringN(value, C.int(size))
}

// IntAttribute returns the number in a function's attribute such as "align", or 0.
func (v Value) IntAttribute(place Place, name string) uint64 {
	attribute := C.LLVMGetEnumAttributeAtIndex(v.ref, C.LLVMAttributeIndex(place), attributeKind(name))
	if attribute == nil {
		return 0
	}
	return uint64(C.LLVMGetEnumAttributeValue(attribute))
}

// SetResultRange promises that an integer function returns a value in [low, high).
func (v Value) SetResultRange(low, high uint64) {
	lower, upper := C.uint64_t(low), C.uint64_t(high)
	bits := C.unsigned(v.ValueType().Result().Bits())
	attribute := C.LLVMCreateConstantRangeAttribute(v.context(), attributeKind("range"), bits, &lower, &upper)
	C.LLVMAddAttributeAtIndex(v.ref, C.LLVMAttributeIndex(OnResult), attribute)
}
