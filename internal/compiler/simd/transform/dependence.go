package transform

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// isIndependent reports whether no trip of a vector touches what another writes, and whether the
// trips past the end of a search, or past a wrong guess, read only memory that is there.
func (b *tripBody) isIndependent(a *uniformity.Analysis) bool {
	var accesses []*ir.Value
	for _, block := range b.Loop.Blocks {
		if slices.Contains(b.skipped, block) {
			continue
		}
		accesses = append(accesses, slices.DeleteFunc(slices.Clone(block.Values), func(v *ir.Value) bool { return !v.IsLoadOrStore() })...)
	}
	mayBeStale := func(v *ir.Value) bool { return v.Op == llvm.Load && b.skipsStoreTo(a, v.Args[0]) }
	for _, v := range accesses {
		if b.skipped != nil && b.Loop.DependsOn(v.Args[0], mayBeStale) {
			return false
		}
		if b.Searches && (b.Loop.Computes(v.Args[0]) || v.Block != b.Loop.Header) && !b.copies[v].Is(ir.Owned) {
			return false
		}
		meets := func(other *ir.Value) bool {
			if other.Args[0] == v.Args[0] {
				// An address that an inner loop computes stands for many places in each trip.
				return b.isInner(v.Args[0]) || b.overlapAcrossLanes(v, other, a.Class(b.copies[v].Args[0]))
			}
			return a.MayAlias(v.Args[0], other.Args[0])
		}
		if v.Op == llvm.Store && slices.ContainsFunc(accesses, meets) {
			return false
		}
	}
	return true
}

// skipsStoreTo reports whether a skipped side of a branch may write at an address. Later lanes then read its old contents.
func (b *tripBody) skipsStoreTo(a *uniformity.Analysis, address *ir.Value) bool {
	return slices.ContainsFunc(b.skipped, func(side *ir.Block) bool {
		return slices.ContainsFunc(side.Values, func(v *ir.Value) bool { return v.Op == llvm.Store && a.MayAlias(v.Args[0], address) })
	})
}

// overlapAcrossLanes takes two accesses at one address, which has the given class.
func (b *tripBody) overlapAcrossLanes(x, y *ir.Value, address uniformity.Class) bool {
	lanes := int64(b.span)
	if address.Kind != uniformity.Strided || ir.Abs(address.Stride) > uniformity.MaxSmallStride {
		return true
	}
	for distance := 1 - lanes; distance < lanes; distance++ {
		start := y.Aux + distance*address.Stride
		if distance != 0 && start < x.Aux+b.Size(x.AccessType()) && x.Aux < start+b.Size(y.AccessType()) {
			return true
		}
	}
	return false
}

// staysInArray reports whether an access lies within a private array in every trip that the count allows.
func (b *tripBody) staysInArray(v *ir.Value) bool {
	address := v.Args[0]
	trips, known := b.trips()
	if !known || address.Op != ir.PtrAdd || address.Args[0].Op != llvm.Alloca {
		return false
	}
	index := address.Args[1]
	at := slices.IndexFunc(b.Inductions, func(i Induction) bool { return i.Phi == index && i.Op == llvm.Add && i.By > 0 })
	if at < 0 || index.Bits() < 32 || address.Aux <= 0 || address.Aux > maxPrivateBytes {
		return false
	}
	first, known := index.Args[0].Int()
	last := first + (trips-1)*b.Inductions[at].By
	return known && first >= 0 && first <= maxPrivateBytes && last <= maxPrivateBytes &&
		first*address.Aux+v.Aux >= 0 && last*address.Aux+v.Aux+b.Size(v.AccessType()) <= address.Args[0].Aux
}
