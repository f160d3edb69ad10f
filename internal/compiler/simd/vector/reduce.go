package vector

import (
	"math"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// Reduction is an associative operation: an instruction or an intrinsic.
type Reduction struct {
	Op        llvm.Opcode
	Intrinsic string
}

// Combine applies a reduction's operation to two scalars or vectors.
func (b *Builder) Combine(r Reduction, x, y llvm.Value) llvm.Value {
	if r.Intrinsic != "" {
		return b.Intrinsic(r.Intrinsic, x, y)
	}
	return b.Binary(r.Op, x, y)
}

// Identity returns a vector that changes nothing that it is combined with.
func (b *Builder) Identity(r Reduction, t llvm.Type) llvm.Value {
	return b.Splat(r.Identity(t), b.Lanes)
}

// Identity returns the scalar that does so.
func (r Reduction) Identity(t llvm.Type) llvm.Value {
	x := llvm.Zero(t)
	switch {
	case r.Op == llvm.FAdd:
		x = llvm.ConstFloat(t, math.Copysign(0, -1))
	case r.Op == llvm.FMul:
		x = llvm.ConstFloat(t, 1)
	case t.Kind() != llvm.IntegerKind:
		x = llvm.ConstFloat(t, math.NaN())
	case r.Op == llvm.Mul:
		x = llvm.ConstInt(t, 1)
	case r.Op == llvm.And || r.Intrinsic == "llvm.umin":
		x = llvm.AllOnes(t)
	case r.Intrinsic == "llvm.smin":
		x = llvm.ConstInt(t, 1<<(t.Bits()-1)-1)
	case r.Intrinsic == "llvm.smax":
		x = llvm.ConstInt(t, 1<<(t.Bits()-1))
	}
	return x
}

// OrIdentity replaces the lanes outside a mask by the reduction's identity.
func (b *Builder) OrIdentity(r Reduction, x, mask llvm.Value) llvm.Value {
	return b.Select(b.Explicit(mask), x, b.Identity(r, x.Type().Element()))
}

// Reduce combines all elements of a vector, half with half.
func (b *Builder) Reduce(r Reduction, x llvm.Value) llvm.Value {
	for n := x.Type().Len() / 2; n > 0; n /= 2 {
		x = b.Combine(r, b.Slice(x, 0, n), b.Slice(x, n, n))
	}
	return b.ExtractElement(x, b.Word(0))
}

// Scan gives each lane the combination of the lanes up to its own.
func (b *Builder) Scan(r Reduction, x llvm.Value) llvm.Value {
	for step := 1; step < b.Lanes; step *= 2 {
		earlier := b.Pick(b.Identity(r, x.Type().Element()), x, b.Lanes, func(i int) int { return b.Lanes + i - step })
		x = b.Combine(r, earlier, x)
	}
	return x
}

// SplatLast gives every lane the last one's value.
func (b *Builder) SplatLast(x llvm.Value) llvm.Value {
	return b.Pick(x, x, b.Lanes, func(int) int { return b.Lanes - 1 })
}
