package transform

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// defaultExtent is the work-group that is assumed when nothing is known of the launches.
var defaultExtent = [3]uint32{256, 1, 1}

// placeIDs settles the coordinates. Sub-groups are runs of the linear local id, so unless each row of
// a group is whole sub-groups, that id becomes the only one and the others are computed from it.
func placeIDs(k *Kernel) {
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
	}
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
		size = b.Resize(size, 32, llvm.ZExt)
		s[id(d)] = b.Resize(b.Binary(llvm.URem, rest, size), 64, llvm.ZExt)
		rest = b.Binary(llvm.UDiv, rest, size)
	}
	b.Block.Values = append(b.Block.Values, body...)
	k.Func.Substitute(s)
	linear.Args[0] = id(0)
}
