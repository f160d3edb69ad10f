package llvm

// #include <llvm-c/Core.h>
import "C"

import (
	"unsafe"

	"github.com/heddle-cl/heddle/internal/compiler/llvm/fastmath"
)

// Block is a basic block.
type Block struct{ ref C.LLVMBasicBlockRef }

// AddBlock appends an empty block to a function.
func (v Value) AddBlock() Block {
	return Block{C.LLVMAppendBasicBlockInContext(v.context(), v.ref, noName)}
}

// Function is the block's owner.
func (b Block) Function() Value { return Value{C.LLVMGetBasicBlockParent(b.ref)} }

// Value is the block as an operand.
func (b Block) Value() Value { return Value{C.LLVMBasicBlockAsValue(b.ref)} }

// First is the block's first instruction, or nil.
func (b Block) First() Value { return Value{C.LLVMGetFirstInstruction(b.ref)} }

// Terminator is the block's branch or return, or nil.
func (b Block) Terminator() Value { return Value{C.LLVMGetBasicBlockTerminator(b.ref)} }

// Instructions lists the block's contents.
func (b Block) Instructions() []Value {
	var all []Value
	for i := C.LLVMGetFirstInstruction(b.ref); i != nil; i = C.LLVMGetNextInstruction(i) {
		all = append(all, Value{i})
	}
	return all
}

// Opcode is an instruction's operation, and 0 for any other value.
func (v Value) Opcode() Opcode { return Opcode(C.LLVMGetInstructionOpcode(v.ref)) }

// Block is the block that holds an instruction.
func (v Value) Block() Block { return Block{C.LLVMGetInstructionParent(v.ref)} }

// Next is the following instruction, or nil.
func (v Value) Next() Value { return Value{C.LLVMGetNextInstruction(v.ref)} }

// Erase deletes an unused instruction.
func (v Value) Erase() { C.LLVMInstructionEraseFromParent(v.ref) }

// Callee is what a call calls.
func (v Value) Callee() Value { return Value{C.LLVMGetCalledValue(v.ref)} }

// Args lists a call's arguments.
func (v Value) Args() []Value {
	args := make([]Value, C.LLVMGetNumArgOperands(v.ref))
	for i := range args {
		args[i] = v.Operand(i)
	}
	return args
}

// Successors lists a terminator's targets; a branch's true target comes first.
func (v Value) Successors() []Block {
	blocks := make([]Block, C.LLVMGetNumSuccessors(v.ref))
	for i := range blocks {
		blocks[i] = Block{C.LLVMGetSuccessor(v.ref, C.unsigned(i))}
	}
	return blocks
}

// CaseValue is the constant for which a switch takes successor i, from 1.
func (v Value) CaseValue(i int) Value { return Value{C.LLVMGetSwitchCaseValue(v.ref, C.unsigned(i))} }

// IncomingBlock is the block from which a phi takes operand i.
func (v Value) IncomingBlock(i int) Block { return Block{C.LLVMGetIncomingBlock(v.ref, C.unsigned(i))} }

// AddIncoming gives a phi its value on the edge from a block.
func (v Value) AddIncoming(value Value, from Block) {
	C.LLVMAddIncoming(v.ref, &value.ref, &from.ref, 1)
}

// IntPredicate is an icmp's comparison.
func (v Value) IntPredicate() IntPredicate { return IntPredicate(C.LLVMGetICmpPredicate(v.ref)) }

// FloatPredicate is an fcmp's comparison.
func (v Value) FloatPredicate() FloatPredicate { return FloatPredicate(C.LLVMGetFCmpPredicate(v.ref)) }

// AllocatedType is what an alloca holds.
func (v Value) AllocatedType() Type { return Type{C.LLVMGetAllocatedType(v.ref)} }

// SourceType is the type that a getelementptr indexes.
func (v Value) SourceType() Type { return Type{C.LLVMGetGEPSourceElementType(v.ref)} }

// InBounds reports whether a getelementptr stays inside its object.
func (v Value) InBounds() bool { return C.LLVMIsInBounds(v.ref) != 0 }

// Indices is the path of an extractvalue or insertvalue.
func (v Value) Indices() []uint32 {
	return unsafe.Slice((*uint32)(C.LLVMGetIndices(v.ref)), C.LLVMGetNumIndices(v.ref))
}

// ShuffleMask lists a shufflevector's choices; -1 is poison.
func (v Value) ShuffleMask() []int {
	mask := make([]int, C.LLVMGetNumMaskElements(v.ref))
	for i := range mask {
		mask[i] = int(C.LLVMGetMaskValue(v.ref, C.unsigned(i)))
	}
	return mask
}

// NoSignedWrap is the nsw flag of an add, sub, mul, shl or trunc.
func (v Value) NoSignedWrap() bool { return C.LLVMGetNSW(v.ref) != 0 }

// NoUnsignedWrap is the nuw flag of an add, sub, mul, shl or trunc.
func (v Value) NoUnsignedWrap() bool { return C.LLVMGetNUW(v.ref) != 0 }

// SetNoWrap sets the nsw and nuw flags.
func (v Value) SetNoWrap(signed, unsigned bool) {
	C.LLVMSetNSW(v.ref, cBool(signed))
	C.LLVMSetNUW(v.ref, cBool(unsigned))
}

// Disjoint is the disjoint flag of an or.
func (v Value) Disjoint() bool { return C.LLVMGetIsDisjoint(v.ref) != 0 }

// NonNegative is the nneg flag of a zext or uitofp.
func (v Value) NonNegative() bool { return C.LLVMGetNNeg(v.ref) != 0 }

// FastMath is empty for values that cannot have such flags.
func (v Value) FastMath() FastMath {
	if C.LLVMCanValueUseFastMathFlags(v.ref) == 0 {
		return 0
	}
	return FastMath(C.LLVMGetFastMathFlags(v.ref))
}

// SetFastMath replaces the flags of an instruction that can have them, and returns v.
func (v Value) SetFastMath(flags FastMath) Value {
	if v.Kind() == InstructionValue && C.LLVMCanValueUseFastMathFlags(v.ref) != 0 {
		fastmath.Clear(v.Handle())
		C.LLVMSetFastMathFlags(v.ref, C.LLVMFastMathFlags(flags))
	}
	return v
}

// Volatile is the flag of a memory access.
func (v Value) Volatile() bool { return C.LLVMGetVolatile(v.ref) != 0 }

// SetVolatile sets it.
func (v Value) SetVolatile(volatile bool) { C.LLVMSetVolatile(v.ref, cBool(volatile)) }

// SetNonTemporal has a store bypass the caches.
func (v Value) SetNonTemporal() {
	v.attach("nontemporal", C.LLVMConstInt(C.LLVMInt32TypeInContext(v.context()), 1, 0))
}

// attach gives an instruction metadata that holds one constant.
func (v Value) attach(kind string, constant C.LLVMValueRef) {
	context, operand := v.context(), C.LLVMValueAsMetadata(constant)
	name, length := counted(kind)
	C.LLVMSetMetadata(v.ref, C.LLVMGetMDKindIDInContext(context, name, C.unsigned(length)),
		C.LLVMMetadataAsValue(context, C.LLVMMDNodeInContext2(context, &operand, 1)))
}

// Ordering is that of a load, store, fence or atomicrmw, or a cmpxchg's on success.
func (v Value) Ordering() Ordering {
	if v.Opcode() == CmpXchg {
		return Ordering(C.LLVMGetCmpXchgSuccessOrdering(v.ref))
	}
	return Ordering(C.LLVMGetOrdering(v.ref))
}

// SetOrdering makes a load or store atomic.
func (v Value) SetOrdering(ordering Ordering) {
	C.LLVMSetOrdering(v.ref, C.LLVMAtomicOrdering(ordering))
}

// AtomicOp is an atomicrmw's operation.
func (v Value) AtomicOp() AtomicOp { return AtomicOp(C.LLVMGetAtomicRMWBinOp(v.ref)) }

// CallType is the signature with which a call is made.
func (v Value) CallType() Type { return Type{C.LLVMGetCalledFunctionType(v.ref)} }

// DropWrapFlags takes from a getelementptr every promise about its bounds.
func (v Value) DropWrapFlags() { C.LLVMGEPSetNoWrapFlags(v.ref, 0) }

// SetInBounds promises that a getelementptr stays inside its object, and returns v.
func (v Value) SetInBounds() Value {
	if v.Opcode() == GEP {
		C.LLVMSetIsInBounds(v.ref, 1)
	}
	return v
}
