package llvm

// #include <llvm-c/Core.h>
// #include <llvm-c/DebugInfo.h>
// #include <llvm-c/Target.h>
import "C"

// More linkages.
const (
	Weak                Linkage = C.LLVMWeakAnyLinkage
	WeakODR             Linkage = C.LLVMWeakODRLinkage
	AvailableExternally Linkage = C.LLVMAvailableExternallyLinkage
)

// Retarget sets a module's triple and data layout.
func (m Module) Retarget(triple, layout string) {
	C.LLVMSetTarget(m.ref, cString(triple))
	C.LLVMSetDataLayout(m.ref, cString(layout))
}

// IsExternallyInitialized reports whether something outside the module may write a variable before its code runs.
func (v Value) IsExternallyInitialized() bool { return C.LLVMIsExternallyInitialized(v.ref) != 0 }

// Hide keeps a symbol within the executable or library that it is linked into.
func (v Value) Hide() { C.LLVMSetVisibility(v.ref, C.LLVMHiddenVisibility) }

// ConstBytes returns an array of bytes, without a terminator.
func (c Context) ConstBytes(data string) Value {
	start, length := counted(data)
	return Value{C.LLVMConstStringInContext2(c.ref, start, length, 1)}
}

// ConstString returns the bytes of a constant array.
func (v Value) ConstString() string {
	var length C.size_t
	text := C.LLVMGetAsString(v.ref, &length)
	return C.GoStringN(text, C.int(length))
}

// TakeSubprogram gives a function the debug information of another, whose body it is about to get.
func (v Value) TakeSubprogram(other Value) {
	C.LLVMSetSubprogram(v.ref, C.LLVMGetSubprogram(other.ref))
}

// CopyAttributes adds those that another function has at a place.
func (v Value) CopyAttributes(place Place, other Value) {
	index := C.LLVMAttributeIndex(place)
	attributes := make([]C.LLVMAttributeRef, C.LLVMGetAttributeCountAtIndex(other.ref, index)+1)
	C.LLVMGetAttributesAtIndex(other.ref, index, &attributes[0])
	for _, attribute := range attributes[:len(attributes)-1] {
		C.LLVMAddAttributeAtIndex(v.ref, index, attribute)
	}
}

// MakeKernel gives a function the calling convention of a kernel.
func (v Value) MakeKernel() { C.LLVMSetFunctionCallConv(v.ref, C.LLVMSPIRKERNELCallConv) }

// Fields lists the types in a struct.
func (t Type) Fields() []Type {
	fields := make([]Type, C.LLVMCountStructElementTypes(t.ref))
	refs, _ := typeRefs(fields)
	C.LLVMGetStructElementTypes(t.ref, refs)
	return fields
}

// Err returns the first error that LLVM has reported since the last call, such as one in inline assembly.
func (c Context) Err() error { return c.takeDiagnostic() }
