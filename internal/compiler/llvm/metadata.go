package llvm

// #include <llvm-c/Core.h>
import "C"

// MetadataKind returns the number of a kind of metadata attachment.
func (c Context) MetadataKind(name string) uint {
	text, length := counted(name)
	return uint(C.LLVMGetMDKindIDInContext(c.ref, text, C.unsigned(length)))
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

// RemoveMetadata takes one kind of attachment, such as "range", from an instruction.
func (v Value) RemoveMetadata(kind string) {
	C.LLVMSetMetadata(v.ref, C.unsigned(Context{v.context()}.MetadataKind(kind)), nil)
}

// MarkInvariant promises that the memory which a load reads never changes.
func (v Value) MarkInvariant() { v.mark("invariant.load") }

const mayFlush = "heddle.may.flush"

// AllowFlushing lets an atomic addition take subnormal numbers for zero.
func (v Value) AllowFlushing() { v.mark(mayFlush) }

// MayFlush reports whether AllowFlushing was called.
func (v Value) MayFlush() bool {
	return C.LLVMGetMetadata(v.ref, C.unsigned(Context{v.context()}.MetadataKind(mayFlush))) != nil
}

func (v Value) mark(kind string) {
	context := v.context()
	empty := C.LLVMMetadataAsValue(context, C.LLVMMDNodeInContext2(context, nil, 0))
	C.LLVMSetMetadata(v.ref, C.unsigned(Context{context}.MetadataKind(kind)), empty)
}
