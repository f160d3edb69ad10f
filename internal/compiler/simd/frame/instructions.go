package frame

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// MathPrefix starts the primitives that a target with MathPrimitives or DotProduct has as single instructions.
const MathPrefix = "math_"

// Instructions generates what LLVM can express only with a processor family's own intrinsics. A
// method is called only if the target has the capability that it names.
type Instructions interface {
	// Configure sets the options that every generated function needs.
	Configure(function llvm.Value)
	// Permute picks a register's 32-bit lanes by the low bits of some indices (VariablePermute).
	Permute(b *Builder, x, indices llvm.Value) llvm.Value
	// PermuteTwo does so from two registers, whose lanes are numbered through (TwoSourcePermute).
	PermuteTwo(b *Builder, x, y, indices llvm.Value) llvm.Value
	// Math generates a primitive, named as in primitives.h, on scalars or on vectors whose length is a
	// power of two (MathPrimitives, DotProduct).
	Math(b *Builder, name string, args []llvm.Value) llvm.Value
	// Legalise is the last step before LLVM's code generator, and rewrites what that does not serve.
	Legalise(m llvm.Module) error
}
