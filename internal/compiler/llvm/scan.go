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

static bool hasIndirectCall(LLVMValueRef f) {
	for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(f); b; b = LLVMGetNextBasicBlock(b))
		for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i))
			if ((LLVMIsACallInst(i) || LLVMIsACallBrInst(i)) && !LLVMIsAFunction(LLVMGetCalledValue(i))) return true;
	return false;
}
*/
import "C"

// HasOrderedAccess reports whether a function holds an atomic or volatile access.
func (v Value) HasOrderedAccess() bool { return bool(C.hasOrderedAccess(v.ref)) }

// IndirectCalls lists the calls of anything but a function: of a pointer, or of inline assembly.
func (m Module) IndirectCalls() (calls []Value) {
	for _, f := range m.Functions() {
		if !C.hasIndirectCall(f.ref) {
			continue
		}
		for _, i := range f.Instructions() {
			if (i.Opcode() == Call || i.Opcode() == CallBr) && i.Callee().Kind() != FunctionValue {
				calls = append(calls, i)
			}
		}
	}
	return calls
}
