package vector

import (
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/round"
)

// placeIDs settles the coordinates. Sub-groups are runs of the linear local id,
// so unless each row of a group is whole sub-groups, that id becomes the only one.
func placeIDs(k *kernel) {
	assumed, typical := &k.job.Assumptions, k.job.Schedule.TypicalSize
	for d := range k.extent {
		switch {
		case k.job.FixedSize():
			k.extent[d] = int(assumed.LocalSize[d])
		case typical[0] == 0:
			k.extent[d] = [...]int{256, 1, 1}[d]
		default:
			k.extent[d] = int(typical[d])
		}
	}
	k.lanes = k.job.Target.Lanes()
	items := k.extent[0] * k.extent[1] * k.extent[2]
	if !k.subGroups && !k.yields || k.job.FixedSize() && (k.extent[0]%k.lanes == 0 || items == k.extent[0]) {
		return
	}
	k.flat, k.extent = true, [3]int{items, 1, 1}
	word := k.f.IntType(64)
	id := func(d int) *ir.Value { return k.f.New(ir.Value{Op: ir.LocalID, Type: word, Aux: int64(d)}) }
	b := &ir.Builder{Func: k.f, Block: k.f.Blocks[0]}
	body := b.Block.Values
	b.Block.Values = nil
	linear := b.Op(llvm.Trunc, b.IntType(32), id(0))
	s, rest := ir.Substitution{}, linear
	for d, suffix := range frame.Dimensions {
		size := b.Int(word, int64(assumed.LocalSize[d]))
		if !k.job.FixedSize() {
			size = b.New(ir.Value{Op: ir.Query, Type: word, Name: "local_size" + suffix})
		}
		size = b.Resize(size, 32, llvm.ZExt)
		s[id(d)] = b.Resize(b.Binary(llvm.URem, rest, size), 64, llvm.ZExt)
		rest = b.Binary(llvm.UDiv, rest, size)
	}
	b.Block.Values = append(b.Block.Values, body...)
	k.f.Substitute(s)
	linear.Args[0] = id(0)
}

// chooseLanes picks the dimension and the number of the lanes.
func chooseLanes(k *kernel) {
	switch {
	case k.subGroups:
		return
	case k.itemBytes > maxPrivateBytes:
		k.refuse("its private arrays are too large to have one for each lane")
		return
	case k.job.Assumptions.LocalSize == abi.SingleItem:
		k.refuse("a work-group has one work-item")
		return
	case k.job.Schedule.TypicalSize == abi.SingleItem && len(k.f.Loops) > 0:
		k.refuse("there are too few work-items to fill the vectors of all threads")
		return
	case k.yields:
		return
	}
	var probe *ir.Func
	if k.extent[1]*k.extent[2] > 1 {
		probe = withCarries(k.f)
	}
	bestOrder, bestLanes, least, fewest := k.order, k.lanes, 0.0, 0.0
	for i, order := range [][3]int{{0, 1, 2}, {1, 0, 2}, {2, 0, 1}} {
		extent := k.extent[order[0]]
		if i > 0 && extent == 1 {
			continue
		}
		k.order, k.lanes = order, k.job.Target.Lanes()
		for k.lanes > 4 && k.lanes/2 >= extent {
			k.lanes /= 2
		}
		if probe == nil {
			return
		}
		busy := float64(extent) / float64(round.Up(int64(extent), int64(k.lanes)))
		a := k.analyse(probe, bundle{lanes: k.lanes, across: 1, rows: 1, full: true}, false)
		// The model knows too little of the caches to trade dense accesses for gathers.
		if cost, gathers := a.cost()/busy, a.gathers(); i == 0 || cost < 0.8*least && (gathers <= fewest || k.extent[bestOrder[0]] < k.lanes) {
			bestOrder, bestLanes, least, fewest = order, k.lanes, cost, gathers
		}
	}
	k.order, k.lanes = bestOrder, bestLanes
}

func (k *kernel) isGlobalID(v *ir.Value) bool {
	return v.Op == llvm.Add && v.Args[0].Op == ir.Query && strings.HasPrefix(v.Args[0].Name, "global_base") && v.Args[1].Op == ir.LocalID
}

// fitsInt reports whether a value is below 2^31 in every lane, idle ones too.
func (k *kernel) fitsInt(v *ir.Value) bool {
	return v.Op == ir.LocalID || k.job.Assumptions.SmallIDs && k.isGlobalID(v)
}
