package llvm

// #include <llvm-c/Comdat.h>
// #include <llvm-c/Core.h>
import "C"

// Linkage says how a global links.
type Linkage int

// The linkages.
const (
	External    Linkage = C.LLVMExternalLinkage
	LinkOnceODR Linkage = C.LLVMLinkOnceODRLinkage
	Internal    Linkage = C.LLVMInternalLinkage
	Private     Linkage = C.LLVMPrivateLinkage
)

// Linkage is that of a function or variable.
func (v Value) Linkage() Linkage { return Linkage(C.LLVMGetLinkage(v.ref)) }

// SetLinkage sets it.
func (v Value) SetLinkage(linkage Linkage) { C.LLVMSetLinkage(v.ref, C.LLVMLinkage(linkage)) }

// Module is the owner of a function or variable.
func (v Value) Module() Module { return Module{C.LLVMGetGlobalParent(v.ref)} }

// IsDeclaration reports whether a function or variable is defined elsewhere.
func (v Value) IsDeclaration() bool { return C.LLVMIsDeclaration(v.ref) != 0 }

// ValueType is a function's signature, or the type that a variable holds.
func (v Value) ValueType() Type { return Type{C.LLVMGlobalGetValueType(v.ref)} }

// Initializer is a variable's first value, or nil.
func (v Value) Initializer() Value { return Value{C.LLVMGetInitializer(v.ref)} }

// SetInitializer sets it; a nil Value makes the variable a declaration.
func (v Value) SetInitializer(value Value) { C.LLVMSetInitializer(v.ref, value.ref) }

// SetExternallyInitialized says that a variable may not hold its initializer when the code starts.
func (v Value) SetExternallyInitialized() { C.LLVMSetExternallyInitialized(v.ref, 1) }

// IsReadOnly reports whether a variable is constant.
func (v Value) IsReadOnly() bool { return C.LLVMIsGlobalConstant(v.ref) != 0 }

// DeleteGlobal removes an unused variable.
func (v Value) DeleteGlobal() { C.LLVMDeleteGlobal(v.ref) }

// DeleteFunction removes an unused function.
func (v Value) DeleteFunction() { C.LLVMDeleteFunction(v.ref) }

// Params lists a function's parameters.
func (v Value) Params() []Value {
	params := make([]Value, C.LLVMCountParams(v.ref))
	values, _ := valueRefs(params)
	C.LLVMGetParams(v.ref, values)
	return params
}

// Blocks lists a function's blocks, the entry first.
func (v Value) Blocks() []Block {
	var blocks []Block
	for b := C.LLVMGetFirstBasicBlock(v.ref); b != nil; b = C.LLVMGetNextBasicBlock(b) {
		blocks = append(blocks, Block{b})
	}
	return blocks
}

// Instructions lists the contents of a function's blocks.
func (v Value) Instructions() []Value {
	var all []Value
	for _, block := range v.Blocks() {
		all = append(all, block.Instructions()...)
	}
	return all
}

// IntrinsicName is an intrinsic's name without its type suffixes, or "".
func (v Value) IntrinsicName() string {
	id := C.LLVMGetIntrinsicID(v.ref)
	if id == 0 {
		return ""
	}
	var length C.size_t
	text := C.LLVMIntrinsicGetName(id, &length)
	return C.GoStringN(text, C.int(length))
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

// EntryBlock is a defined function's first block.
func (v Value) EntryBlock() Block { return Block{C.LLVMGetFirstBasicBlock(v.ref)} }

// SetWritable undoes SetReadOnly.
func (v Value) SetWritable() { C.LLVMSetGlobalConstant(v.ref, 0) }

// SetReadOnly makes a variable constant.
func (v Value) SetReadOnly() { C.LLVMSetGlobalConstant(v.ref, 1) }
