package llvm

// #include <llvm-c/Core.h>
// #include <llvm-c/DebugInfo.h>
import "C"

// Builder appends instructions, and folds those on constants.
type Builder struct{ ref C.LLVMBuilderRef }

// NewBuilder returns a builder with no position.
func (c Context) NewBuilder() Builder { return Builder{C.LLVMCreateBuilderInContext(c.ref)} }

// Dispose frees the builder.
func (b Builder) Dispose() { C.LLVMDisposeBuilder(b.ref) }

// AtEnd moves to the end of a block.
func (b Builder) AtEnd(block Block) { C.LLVMPositionBuilderAtEnd(b.ref, block.ref) }

// Before moves in front of an instruction.
func (b Builder) Before(instruction Value) { C.LLVMPositionBuilderBefore(b.ref, instruction.ref) }

// After moves behind an instruction that is no phi or terminator, and takes its source position.
func (b Builder) After(instruction Value) {
	b.Before(instruction.Next())
	C.LLVMSetCurrentDebugLocation2(b.ref, C.LLVMInstructionGetDebugLoc(instruction.ref))
}

// Block is where the builder stands.
func (b Builder) Block() Block { return Block{C.LLVMGetInsertBlock(b.ref)} }

// Ret returns a value.
func (b Builder) Ret(value Value) Value { return Value{C.LLVMBuildRet(b.ref, value.ref)} }

// RetVoid returns nothing.
func (b Builder) RetVoid() Value { return Value{C.LLVMBuildRetVoid(b.ref)} }

// Br jumps.
func (b Builder) Br(to Block) Value { return Value{C.LLVMBuildBr(b.ref, to.ref)} }

// CondBr branches.
func (b Builder) CondBr(condition Value, yes, no Block) Value {
	return Value{C.LLVMBuildCondBr(b.ref, condition.ref, yes.ref, no.ref)}
}

// Switch branches to cases[i] when the integer value is i.
func (b Builder) Switch(value Value, otherwise Block, cases ...Block) Value {
	branch := C.LLVMBuildSwitch(b.ref, value.ref, otherwise.ref, C.unsigned(len(cases)))
	for i, target := range cases {
		C.LLVMAddCase(branch, ConstInt(value.Type(), uint64(i)).ref, target.ref)
	}
	return Value{branch}
}

// Unreachable ends a block that never runs to its end.
func (b Builder) Unreachable() Value { return Value{C.LLVMBuildUnreachable(b.ref)} }

// Binary applies an arithmetic or bitwise operation.
func (b Builder) Binary(op Opcode, x, y Value) Value {
	return Value{C.LLVMBuildBinOp(b.ref, C.LLVMOpcode(op), x.ref, y.ref, noName)}
}

// Not inverts every bit.
func (b Builder) Not(x Value) Value { return Value{C.LLVMBuildNot(b.ref, x.ref, noName)} }

// FNeg negates.
func (b Builder) FNeg(x Value) Value { return Value{C.LLVMBuildFNeg(b.ref, x.ref, noName)} }

// Freeze turns poison into some fixed value.
func (b Builder) Freeze(x Value) Value { return Value{C.LLVMBuildFreeze(b.ref, x.ref, noName)} }

// Cast converts; a value that has the type already is returned as it is.
func (b Builder) Cast(op Opcode, x Value, to Type) Value {
	return Value{C.LLVMBuildCast(b.ref, C.LLVMOpcode(op), x.ref, to.ref, noName)}
}

// IntCast truncates or extends an integer.
func (b Builder) IntCast(x Value, to Type, signed bool) Value {
	return Value{C.LLVMBuildIntCast2(b.ref, x.ref, to.ref, cBool(signed), noName)}
}

// ICmp compares integers or pointers.
func (b Builder) ICmp(predicate IntPredicate, x, y Value) Value {
	return Value{C.LLVMBuildICmp(b.ref, C.LLVMIntPredicate(predicate), x.ref, y.ref, noName)}
}

// FCmp compares floating-point numbers.
func (b Builder) FCmp(predicate FloatPredicate, x, y Value) Value {
	return Value{C.LLVMBuildFCmp(b.ref, C.LLVMRealPredicate(predicate), x.ref, y.ref, noName)}
}

// Select chooses between two values.
func (b Builder) Select(condition, yes, no Value) Value {
	return Value{C.LLVMBuildSelect(b.ref, condition.ref, yes.ref, no.ref, noName)}
}

// Phi returns a phi with no operands yet.
func (b Builder) Phi(t Type) Value { return Value{C.LLVMBuildPhi(b.ref, t.ref, noName)} }

// Call calls a function.
func (b Builder) Call(function Value, args ...Value) Value {
	values, count := valueRefs(args)
	return Value{C.LLVMBuildCall2(b.ref, function.ValueType().ref, function.ref, values, count, noName)}
}

// Alloca reserves stack memory.
func (b Builder) Alloca(t Type) Value { return Value{C.LLVMBuildAlloca(b.ref, t.ref, noName)} }

// Load reads memory at the type's own alignment.
func (b Builder) Load(t Type, address Value) Value {
	return Value{C.LLVMBuildLoad2(b.ref, t.ref, address.ref, noName)}
}

// Store writes memory at the type's own alignment.
func (b Builder) Store(value, address Value) Value {
	return Value{C.LLVMBuildStore(b.ref, value.ref, address.ref)}
}

// GEP computes an address, with no promise about bounds.
func (b Builder) GEP(t Type, base Value, indices ...Value) Value {
	values, count := valueRefs(indices)
	return Value{C.LLVMBuildGEP2(b.ref, t.ref, base.ref, values, count, noName)}
}

// ExtractElement reads one element of a vector.
func (b Builder) ExtractElement(vector, index Value) Value {
	return Value{C.LLVMBuildExtractElement(b.ref, vector.ref, index.ref, noName)}
}

// InsertElement replaces one element of a vector.
func (b Builder) InsertElement(vector, element, index Value) Value {
	return Value{C.LLVMBuildInsertElement(b.ref, vector.ref, element.ref, index.ref, noName)}
}

// Shuffle picks elements of x followed by y; a negative choice is poison.
func (b Builder) Shuffle(x, y Value, choices []int) Value {
	index := Context{x.context()}.Int(32)
	mask := make([]Value, len(choices))
	for i, choice := range choices {
		if choice < 0 {
			mask[i] = Poison(index)
		} else {
			mask[i] = Value{C.LLVMConstInt(index.ref, C.ulonglong(choice), 0)}
		}
	}
	return Value{C.LLVMBuildShuffleVector(b.ref, x.ref, y.ref, ConstVector(mask).ref, noName)}
}

// ExtractValue reads one member of a struct or array.
func (b Builder) ExtractValue(aggregate Value, index int) Value {
	return Value{C.LLVMBuildExtractValue(b.ref, aggregate.ref, C.unsigned(index), noName)}
}

// InsertValue replaces one member of a struct or array.
func (b Builder) InsertValue(aggregate, member Value, index int) Value {
	return Value{C.LLVMBuildInsertValue(b.ref, aggregate.ref, member.ref, C.unsigned(index), noName)}
}

// Fence orders memory accesses.
func (b Builder) Fence(ordering Ordering) Value {
	return Value{C.LLVMBuildFence(b.ref, C.LLVMAtomicOrdering(ordering), 0, noName)}
}

// AtomicRMW updates memory atomically and returns the old value.
func (b Builder) AtomicRMW(op AtomicOp, address, operand Value, ordering Ordering) Value {
	return Value{C.LLVMBuildAtomicRMW(b.ref, C.LLVMAtomicRMWBinOp(op), address.ref, operand.ref,
		C.LLVMAtomicOrdering(ordering), 0)}
}

// CmpXchg returns the old value and whether it was replaced, in sequentially
// consistent order.
func (b Builder) CmpXchg(address, expected, desired Value) Value {
	const order = C.LLVMAtomicOrderingSequentiallyConsistent
	return Value{C.LLVMBuildAtomicCmpXchg(b.ref, address.ref, expected.ref, desired.ref, order, order, 0)}
}

// BeforeWithoutLine moves in front of an instruction, and does not take its source position.
func (b Builder) BeforeWithoutLine(instruction Value) {
	b.Before(instruction)
	C.LLVMSetCurrentDebugLocation2(b.ref, nil)
}

// Relocate moves an instruction to where the builder stands.
func (b Builder) Relocate(instruction Value) {
	C.LLVMInstructionRemoveFromParent(instruction.ref)
	C.LLVMInsertIntoBuilder(b.ref, instruction.ref)
}

// Copy repeats an instruction, with the same operands, where the builder stands.
func (b Builder) Copy(instruction Value) Value {
	made := C.LLVMInstructionClone(instruction.ref)
	C.LLVMInsertIntoBuilder(b.ref, made)
	return Value{made}
}
