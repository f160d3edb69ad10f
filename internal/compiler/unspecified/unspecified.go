// Package unspecified gives a value to every result that OpenCL leaves unspecified.
//
// In OpenCL, x/0 or a float that is too large for an int yields some value, and the kernel goes on.
// In LLVM the first is undefined behaviour and the second is poison, on which a branch is undefined
// too: the optimiser may then delete all the code around them. So these passes run before it.
//
// What OpenCL itself leaves undefined stays so: signed overflow, and accesses outside an object.
package unspecified

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// Define runs all of the package's passes on one function.
func Define(f llvm.Value) {
	for _, pass := range []func(llvm.Value){ReplaceUndef, InitialiseVariables, ClampVectorIndices, GuardDivisions, FreezeResults, DropPromises} {
		pass(f)
	}
}

// eachInstruction calls visit with a builder that stands before the instruction.
// It does not visit what visit inserts.
func eachInstruction(f llvm.Value, visit func(b llvm.Builder, instruction llvm.Value)) {
	b := f.Module().Context().NewBuilder()
	defer b.Dispose()
	for _, instruction := range f.Instructions() {
		b.Before(instruction)
		visit(b, instruction)
	}
}

// wrapResult gives an instruction's users the value that wrap derives from its result.
func wrapResult(b llvm.Builder, instruction llvm.Value, wrap func(result llvm.Value) llvm.Value) {
	b.After(instruction)
	// The placeholder keeps the new instructions' own uses of the result from being replaced.
	placeholder := b.Freeze(llvm.Poison(instruction.Type()))
	instruction.ReplaceWith(wrap(placeholder))
	placeholder.ReplaceWith(instruction)
	placeholder.Erase()
}

// splat returns an integer constant, or a vector of it.
func splat(t llvm.Type, value uint64) llvm.Value {
	if t.Kind() != llvm.VectorKind {
		return llvm.ConstInt(t, value)
	}
	elements := make([]llvm.Value, t.Len())
	for i := range elements {
		elements[i] = llvm.ConstInt(t.Element(), value)
	}
	return llvm.ConstVector(elements)
}
