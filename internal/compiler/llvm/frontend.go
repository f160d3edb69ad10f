package llvm

/*
#include <llvm-c/Comdat.h>
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
*/
import "C"

import "unsafe"

// Handle is the context's C handle.
func (c Context) Handle() unsafe.Pointer { return unsafe.Pointer(c.ref) }

// Handle is the module's C handle.
func (m Module) Handle() unsafe.Pointer { return unsafe.Pointer(m.ref) }

// ModuleOf is the module behind a C handle.
func ModuleOf(handle unsafe.Pointer) Module { return Module{C.LLVMModuleRef(handle)} }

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

// IsKernel reports whether a function has the spir_kernel calling convention.
func (v Value) IsKernel() bool { return C.LLVMGetFunctionCallConv(v.ref) == C.LLVMSPIRKERNELCallConv }

// UseCConvention gives a function or a call the C calling convention.
func (v Value) UseCConvention() {
	if v.Kind() == FunctionValue {
		C.LLVMSetFunctionCallConv(v.ref, C.LLVMCCallConv)
	} else {
		C.LLVMSetInstructionCallConv(v.ref, C.LLVMCCallConv)
	}
}

// CallType is the signature with which a call is made.
func (v Value) CallType() Type { return Type{C.LLVMGetCalledFunctionType(v.ref)} }

// Detach takes a function or variable out of its comdat and its section.
func (v Value) Detach() {
	C.LLVMSetComdat(v.ref, nil)
	C.LLVMSetSection(v.ref, noName)
}

// Export makes a function or variable an ordinary external symbol.
func (v Value) Export() {
	C.LLVMSetLinkage(v.ref, C.LLVMExternalLinkage)
	C.LLVMSetVisibility(v.ref, C.LLVMDefaultVisibility)
	C.LLVMSetUnnamedAddress(v.ref, C.LLVMNoUnnamedAddr)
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

// Attachment lists the operands of a function's metadata of one kind, if it has any.
func (v Value) Attachment(kind string) (operands []Value, found bool) {
	context := Context{v.context()}
	id := C.unsigned(context.MetadataKind(kind))
	var count C.size_t
	entries := C.LLVMGlobalCopyAllMetadata(v.ref, &count)
	defer C.LLVMDisposeValueMetadataEntries(entries)
	for i := range C.unsigned(count) {
		if C.LLVMValueMetadataEntriesGetKind(entries, i) == id {
			node := C.LLVMMetadataAsValue(context.ref, C.LLVMValueMetadataEntriesGetMetadata(entries, i))
			operands = make([]Value, C.LLVMGetMDNodeNumOperands(node))
			values, _ := valueRefs(operands)
			C.LLVMGetMDNodeOperands(node, values)
			return operands, true
		}
	}
	return nil, false
}

// Text is the content of a metadata string, or "".
func (v Value) Text() string {
	var length C.unsigned
	text := C.LLVMGetMDString(v.ref, &length)
	return C.GoStringN(text, C.int(length))
}

// Position is where an instruction or function stands in the source. The line is 0 if unknown.
func (v Value) Position() (file string, line, column int) {
	if line = v.Line(); line == 0 {
		return "", 0, 0
	}
	var length C.unsigned
	text := C.LLVMGetDebugLocFilename(v.ref, &length)
	return C.GoStringN(text, C.int(length)), line, int(C.LLVMGetDebugLocColumn(v.ref))
}

// Handle is the value's C handle.
func (v Value) Handle() unsafe.Pointer { return unsafe.Pointer(v.ref) }

// EntryBlock is a defined function's first block.
func (v Value) EntryBlock() Block { return Block{C.LLVMGetFirstBasicBlock(v.ref)} }

// TargetName is the name of a target extension type.
func (t Type) TargetName() string { return C.GoString(C.LLVMGetTargetExtTypeName(t.ref)) }

// IntAttribute returns the number in a function's attribute such as "align", or 0.
func (v Value) IntAttribute(place Place, name string) uint64 {
	attribute := C.LLVMGetEnumAttributeAtIndex(v.ref, C.LLVMAttributeIndex(place), attributeKind(name))
	if attribute == nil {
		return 0
	}
	return uint64(C.LLVMGetEnumAttributeValue(attribute))
}
