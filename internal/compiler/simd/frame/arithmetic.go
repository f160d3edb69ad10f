package frame

import (
	"fmt"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/target"
)

// Sleef calls a SLEEF function, named as in primitives.h, on scalars or on
// vectors whose length is a power of two. Every width uses the routine for
// whole registers, so that a result does not depend on the variant.
func (b *Builder) Sleef(t *target.Target, name string, args []llvm.Value) llvm.Value {
	element := args[0].Type()
	if element.Kind() == llvm.VectorKind {
		element = element.Element()
	}
	function, accuracy, _ := strings.Cut(name, "_")
	lanes := t.Lanes()
	if element.Kind() == llvm.DoubleKind {
		function, lanes = function+"d", lanes/2
	}
	register := llvm.VectorOf(element, lanes)
	routine := b.Module.Declare(fmt.Sprintf("Sleef_%s_%s%d_%s%s", t.SleefPrefix, function, lanes, accuracy, t.SleefSuffix),
		llvm.FunctionType(register, slices.Repeat([]llvm.Type{register}, len(args))...))
	Pure(routine)
	return b.ByRegister(lanes, args, func(operands []llvm.Value) llvm.Value { return b.Call(routine, operands...) })
}

// ByRegister applies an operation on vectors of so many lanes to scalars, or to vectors of another length.
func (b *Builder) ByRegister(lanes int, args []llvm.Value, operation func([]llvm.Value) llvm.Value) llvm.Value {
	if args[0].Type().Kind() != llvm.VectorKind {
		vectors := make([]llvm.Value, len(args))
		for i, arg := range args {
			vectors[i] = b.Splat(arg, lanes)
		}
		return b.ExtractElement(operation(vectors), b.Word(0))
	}
	length := args[0].Type().Len()
	var results []llvm.Value
	for first := 0; first < length; first += lanes {
		choices := make([]int, lanes)
		for i := range choices {
			choices[i] = (first + i) % length
		}
		operands := make([]llvm.Value, len(args))
		for i, arg := range args {
			operands[i] = b.Shuffle(arg, arg, choices)
		}
		results = append(results, operation(operands))
	}
	return b.Slice(b.Concat(results), 0, length)
}

// Pure declares that a function only computes its result.
func Pure(function llvm.Value) {
	function.RemoveAttribute(llvm.OnFunction, "convergent")
	for _, name := range []string{"memory", "nounwind", "willreturn", "nosync"} {
		function.AddAttribute(llvm.OnFunction, name, 0)
	}
}

// SafeDivisor returns the divisor, or 1 where the division would trap. OpenCL
// leaves the results of x/0 and INT_MIN/-1 open, but allows no exception.
func (b *Builder) SafeDivisor(op llvm.Opcode, dividend, divisor llvm.Value) llvm.Value {
	t := divisor.Type()
	scalar, like := t, func(v llvm.Value) llvm.Value { return v }
	if t.Kind() == llvm.VectorKind {
		scalar, like = t.Element(), func(v llvm.Value) llvm.Value { return b.Splat(v, t.Len()) }
	}
	if !divisor.IsConstant() {
		divisor = b.Freeze(divisor)
	}
	one := llvm.ConstInt(scalar, 1)
	traps := b.ICmp(llvm.EQ, divisor, llvm.Zero(t))
	if op == llvm.SDiv || op == llvm.SRem {
		if negates := b.ICmp(llvm.EQ, divisor, llvm.AllOnes(t)); negates != llvm.Zero(negates.Type()) {
			lowest := like(b.Binary(llvm.Shl, one, llvm.ConstInt(scalar, uint64(scalar.Bits()-1))))
			overflows := b.Binary(llvm.And, negates, b.ICmp(llvm.EQ, b.Freeze(dividend), lowest))
			traps = b.Binary(llvm.Or, traps, overflows)
		}
	}
	return b.Select(traps, like(one), divisor)
}

// Divides reports whether an operation is an integer division or remainder.
func Divides(op llvm.Opcode) bool {
	return op == llvm.UDiv || op == llvm.SDiv || op == llvm.URem || op == llvm.SRem
}
