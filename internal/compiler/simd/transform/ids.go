package transform

import (
	"math/bits"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// defaultExtent is the work-group that is assumed when nothing is known of the launches.
var defaultExtent = [3]uint32{256, 1, 1}

// placeIDs settles the coordinates. A sub-group that is wider than a register becomes several
// interleaved vectors. Sub-groups are runs of the linear local id, so unless each row of a group is
// whole sub-groups, that id becomes the only one and the others are computed from it.
func placeIDs(k *Kernel) {
	if size := int(k.Job.SubGroupSize()); k.followsSubGroups() {
		k.Lanes = min(k.Lanes, size)
		k.subGroupVectors = size / k.Lanes
	}
	extent := k.Job.Schedule.TypicalSize
	if k.Job.FixedSize() {
		extent = k.Job.Assumptions.LocalSize
	} else if extent[0] == 0 {
		extent = defaultExtent
	}
	k.Extent = [3]int{int(extent[0]), int(extent[1]), int(extent[2])}
	items := k.Extent[0] * k.Extent[1] * k.Extent[2]
	wholeRows := k.Extent[0]%k.NarrowestSpan() == 0 || items == k.Extent[0]
	if k.followsSubGroups() && (!k.Job.FixedSize() || !wholeRows) {
		k.Linear, k.Extent = true, [3]int{items, 1, 1}
		lineariseIDs(k)
	} else if k.Job.FixedSize() {
		dropUnitIDs(k)
	}
}

// dropUnitIDs shows that a global id is the whole group's where the group is one work-item wide.
func dropUnitIDs(k *Kernel) {
	word, s := k.Func.IntType(64), ir.Substitution{}
	for d, extent := range k.Extent {
		if extent == 1 {
			s[k.Func.New(ir.Value{Op: ir.LocalID, Type: word, Aux: int64(d)})] = k.Func.Int(word, 0)
		}
	}
	k.Func.Substitute(s)
}

func lineariseIDs(k *Kernel) {
	word := k.Func.IntType(64)
	id := func(d int) *ir.Value { return k.Func.New(ir.Value{Op: ir.LocalID, Type: word, Aux: int64(d)}) }
	b := &ir.Builder{Func: k.Func, Block: k.Func.Blocks[0]}
	body := b.Block.Values
	b.Block.Values = nil
	linear := b.Op(llvm.Trunc, b.IntType(32), id(0))
	s, rest := ir.Substitution{}, linear
	for d, suffix := range frame.Dimensions {
		size := b.Int(word, int64(k.Job.Assumptions.LocalSize[d]))
		if !k.Job.FixedSize() {
			size = b.New(ir.Value{Op: ir.Query, Type: word, Name: "local_size" + suffix})
		}
		var remainder *ir.Value
		rest, remainder = divide(b, rest, b.Resize(size, 32, llvm.ZExt))
		s[id(d)] = b.Resize(remainder, 64, llvm.ZExt)
	}
	b.Block.Values = append(b.Block.Values, body...)
	k.Func.Substitute(s)
	linear.Args[0] = id(0)
}

// divide uses bits where it can, since the analysis follows those exactly.
func divide(b *ir.Builder, x, y *ir.Value) (quotient, remainder *ir.Value) {
	if n, constant := y.Int(); constant && ir.IsPowerOfTwo(n) {
		return b.WithInt(llvm.LShr, x, int64(bits.TrailingZeros64(uint64(n)))), b.WithInt(llvm.And, x, n-1)
	}
	remainder = b.Binary(llvm.URem, x, y)
	return b.Binary(llvm.UDiv, x, y), remainder
}
