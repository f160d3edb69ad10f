// Package vector builds LLVM operations on vectors whose lanes are work-items: masks, shuffles,
// reductions, gathers and divisions. It knows the target, and nothing of the kernel.
//
// A mask is a vector of bits. The nil value is the mask of all lanes, and the condition that is true.
package vector

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/target"
)

// sinkBytes is the most that one lane reads or writes at once.
const sinkBytes = 64

// Builder adds vectors of one length to a function's builder.
type Builder struct {
	*frame.Builder
	Target       *target.Target
	Instructions frame.Instructions
	Lanes        int
	// Sink is memory for idle lanes to read and write.
	Sink llvm.Value

	scatterLoops int
}

// NewBuilder continues the function of a frame.
func NewBuilder(f *frame.Frame, lanes int) *Builder {
	return &Builder{
		Builder: f.Builder, Target: &f.Job.Target, Instructions: f.Job.Instructions, Lanes: lanes,
		Sink: f.Variable(llvm.ArrayOf(f.I8, sinkBytes)).SetAlignment(sinkBytes),
	}
}

// Wide returns the vector type that has an element for each lane.
func (b *Builder) Wide(t llvm.Type) llvm.Type { return llvm.VectorOf(t, b.Lanes) }

// Like returns an integer constant of a scalar's or a vector's type.
func (b *Builder) Like(x llvm.Value, n int64) llvm.Value {
	if t := x.Type(); t.Kind() == llvm.VectorKind {
		return b.Splat(llvm.ConstInt(t.Element(), uint64(n)), t.Len())
	}
	return llvm.ConstInt(x.Type(), uint64(n))
}

// Ramp returns the constant vector whose lane i is start + i*stride.
func (b *Builder) Ramp(t llvm.Type, start, stride int64) llvm.Value {
	elements := make([]llvm.Value, b.Lanes)
	for i := range elements {
		elements[i] = llvm.ConstInt(t, uint64(start+int64(i)*stride))
	}
	return llvm.ConstVector(elements)
}

// Spread returns the vector whose lane i is x + start + i*stride.
func (b *Builder) Spread(x llvm.Value, start, stride int64) llvm.Value {
	switch {
	case stride == 0:
		return b.Splat(x, b.Lanes)
	case x.Type() == b.Ptr:
		return b.Offset(x, b.Ramp(b.I64, start, stride))
	}
	return b.Add(b.Splat(x, b.Lanes), b.Ramp(x.Type(), start, stride))
}

// Advance adds a constant to an integer or a pointer.
func (b *Builder) Advance(x llvm.Value, by int64) llvm.Value {
	switch {
	case by == 0:
		return x
	case x.Type() == b.Ptr:
		return b.Offset(x, b.Word(by))
	}
	return b.Add(x, llvm.ConstInt(x.Type(), uint64(by)))
}

// ScaledOffset returns base + scale*index, for scalars or vectors.
func (b *Builder) ScaledOffset(base, index llvm.Value, scale int64) llvm.Value {
	if scale < 0 {
		word := b.I64
		if index.Type().Kind() == llvm.VectorKind {
			word = b.Wide(word)
		}
		index = b.IntCast(index, word, true)
		index, scale = b.Binary(llvm.Sub, llvm.Zero(word), index), -scale
	}
	return b.GEP(llvm.ArrayOf(b.I8, uint64(scale)), base, index)
}

// Retype gives a vector's elements another type of the same size.
func (b *Builder) Retype(x llvm.Value, t llvm.Type) llvm.Value {
	op := llvm.BitCast
	if t == b.Ptr {
		op = llvm.IntToPtr
	} else if x.Type().Element() == b.Ptr {
		op = llvm.PtrToInt
	}
	return b.Cast(op, x, llvm.VectorOf(t, x.Type().Len()))
}

// Usually tells LLVM that a condition is expected to hold.
func (b *Builder) Usually(condition llvm.Value) llvm.Value {
	if condition.Kind() == llvm.IntValue {
		return condition
	}
	return b.Intrinsic("llvm.expect", condition, b.Bool(true))
}

// Require goes on if a condition holds, as it usually does.
func (b *Builder) Require(condition llvm.Value, otherwise llvm.Block) {
	rest := b.Function.AddBlock()
	b.CondBr(b.Usually(condition), rest, otherwise)
	b.AtEnd(rest)
}

// Choose generates two ways to compute some values. The condition selects the first, and usually holds.
func (b *Builder) Choose(condition llvm.Value, usual, otherwise func() []llvm.Value) []llvm.Value {
	var results []llvm.Value
	keep := func(way func() []llvm.Value) func() {
		return func() {
			for i, x := range way() {
				if i == len(results) {
					results = append(results, b.Variable(x.Type()))
				}
				b.Store(x, results[i])
			}
		}
	}
	b.IfElse(b.Usually(condition), keep(usual), keep(otherwise))
	for i, variable := range results {
		results[i] = b.Get(variable)
	}
	return results
}

// IsOddInteger reports whether vectors of a type are laid out otherwise than arrays of it.
func IsOddInteger(t llvm.Type) bool {
	return t.Kind() == llvm.IntegerKind && (t.Bits() < 8 || !isPowerOfTwo(t.Bits()))
}

func isPowerOfTwo(n int) bool { return n > 0 && n&(n-1) == 0 }
