package llvm

/*
#include <stdbool.h>
#include <llvm-c/Core.h>

// In C, because a call from Go for every instruction is slow on large programs.
static bool hasOrderedAccess(LLVMValueRef f) {
	for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(f); b; b = LLVMGetNextBasicBlock(b))
		for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i)) {
			LLVMOpcode op = LLVMGetInstructionOpcode(i);
			if (op == LLVMAtomicRMW || op == LLVMAtomicCmpXchg) return true;
			if (op != LLVMLoad && op != LLVMStore) continue;
			if (LLVMGetVolatile(i) || LLVMGetOrdering(i) != LLVMAtomicOrderingNotAtomic) return true;
		}
	return false;
}
*/
import "C"

// HasOrderedAccess reports whether a function holds an atomic or volatile access.
func (v Value) HasOrderedAccess() bool { return bool(C.hasOrderedAccess(v.ref)) }
