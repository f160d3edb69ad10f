// Package access analyses how the lanes of a vector reach memory: which accesses have a pattern,
// which must be made one lane at a time, and which can be made together. It changes nothing.
package access

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

const (
	// MaxDenseStride is the largest stride, in bytes, for which all memory between the lanes is moved.
	MaxDenseStride = 128
	// MaxLoadWaste and MaxStoreWaste bound the elements that are moved for each that is wanted.
	MaxLoadWaste  = 8
	MaxStoreWaste = 4
	// MaxChunkBytes is the most that one lane reads or writes at once.
	MaxChunkBytes = 64
	// MaxPatternVectors bounds the memory that one shuffle sorts.
	MaxPatternVectors = 4
)

// MustScalarise reports whether an access has to be made for one lane at a time.
func MustScalarise(f *ir.Func, v *ir.Value) bool {
	width := f.Width(v.AccessType())
	return v.IsObservable() || width < 8 || width > 64 || !ir.IsPowerOfTwo(int64(width))
}

// IsGlobal reports whether an access may go to a buffer.
func IsGlobal(a *uniformity.Analysis, v *ir.Value) bool {
	object := v.Args[0].Object()
	isArray := object.Op == ir.Private || object.Op == ir.Const || object.Op == ir.Param && a.Job.Kernel.Args[object.Aux].Kind == abi.ArgLocal
	return !v.Is(ir.InLocal) && !isArray
}

// IsScattered reports whether an access probably goes to a separate place for each lane.
func IsScattered(a *uniformity.Analysis, v *ir.Value) bool {
	c := a.Class(v.Args[0])
	return !c.IsUniform() && Pattern(a, v) == nil &&
		(!v.IsLoadOrStore() || c.Kind == uniformity.Varying || ir.Abs(c.Stride) > MaxLoadWaste*a.Func.Size(v.AccessType()))
}

// longStep is how far a loop may step for the processor's own prefetcher to follow.
const longStep = 512

// LeapsThroughNewData reports whether a load takes neighbouring elements from far apart in each
// iteration, as a grid-stride loop or a walk down a column does, and no other row of work-items reads them.
func LeapsThroughNewData(a *uniformity.Analysis, v *ir.Value) bool {
	l, address := v.Block.Loop, v.Args[0]
	if v.Op != llvm.Load || l == nil || v.Is(ir.InLocal) || !l.Varies(address) || !l.IsAffine(address) {
		return false
	}
	c, size := a.Class(address), a.Job.Schedule.TypicalSize
	step, constant := l.Step(address)
	return c.HasStride() && c.Stride > 0 && c.Stride <= MaxChunkBytes && (!constant || ir.Abs(step) >= longStep) && (c.ByRow || size[1]*size[2] <= 1)
}

// IsRelaxedRow reports whether a volatile or relaxed access goes to neighbouring elements. One vector
// access may then serve, on a processor that tears no aligned element of a vector, or in local
// memory, which only one thread sees.
func IsRelaxedRow(a *uniformity.Analysis, v *ir.Value) bool {
	c, t := a.Class(v.Args[0]), v.AccessType()
	size := a.Func.Size(t)
	return (a.Job.Target.AtomicElements || v.Is(ir.InLocal)) && v.IsLoadOrStore() && v.IsObservable() && (v.Ordering == llvm.NotAtomic || v.Ordering == llvm.Monotonic) &&
		c.IsScalar() && c.Stride == size && (size == 4 || size == 8) && a.Func.Width(t) == int(8*size)
}

// IsCombinable reports whether one atomic update can serve a whole row: the address is uniform and
// the operation is associative.
func IsCombinable(a *uniformity.Analysis, v *ir.Value) bool {
	if v.Op != llvm.AtomicRMW || !a.Class(v.Args[0]).IsUniform() {
		return false
	}
	switch llvm.AtomicOp(v.Aux) {
	case llvm.AtomicAdd, llvm.AtomicSub, llvm.AtomicAnd, llvm.AtomicOr, llvm.AtomicXor,
		llvm.AtomicMax, llvm.AtomicMin, llvm.AtomicUMax, llvm.AtomicUMin:
		return true
	}
	return false
}

// Pattern returns the pattern of a load's or store's address, if that says more than its class.
// Lanes may share an element only in a load by all lanes, since a mask has one bit for each element.
func Pattern(a *uniformity.Analysis, v *ir.Value) *uniformity.Pattern {
	c := a.Class(v.Args[0])
	if !v.IsLoadOrStore() || c.IsScalar() || a.WholeGroup || MustScalarise(a.Func, v) {
		return nil
	}
	p, size := a.Pattern(v.Args[0]), a.Func.Size(v.AccessType())
	if p == nil || a.Fallback && p.Aligned != nil ||
		slices.Max(p.Offsets)-slices.Min(p.Offsets) >= MaxPatternVectors*size*int64(a.Interleaving.Lanes) {
		return nil
	}
	isLikelyStride := c.Kind == uniformity.LikelyStrided && p.Swap == nil
	for i, offset := range p.Offsets {
		if (offset-p.Offsets[0])%size != 0 {
			return nil
		}
		isLikelyStride = isLikelyStride && offset-p.Offsets[0] == int64(i)*c.Stride
	}
	sharesElement := len(slices.Compact(slices.Sorted(slices.Values(p.Offsets)))) < len(p.Offsets)
	if isLikelyStride && p.Aligned != nil || sharesElement && (v.Op == llvm.Store || a.Partial[v.Block.ID]) {
		return nil
	}
	return p
}
