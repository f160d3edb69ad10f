package llvm

/*
#include <llvm-c/Core.h>

static void mark_invariant(LLVMValueRef load) {
	static const char name[] = "invariant.load";
	LLVMContextRef context = LLVMGetValueContext(load);
	LLVMSetMetadata(load, LLVMGetMDKindIDInContext(context, name, sizeof name - 1),
		LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, NULL, 0)));
}
*/
import "C"

// MarkInvariant promises that the memory which a load reads never changes.
func (v Value) MarkInvariant() { C.mark_invariant(v.ref) }
