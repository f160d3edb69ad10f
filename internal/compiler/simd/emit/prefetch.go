package emit

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/vector"
	"github.com/heddle-cl/heddle/internal/round"
)

// A prefetch never faults, so its address may be anything.

// prefetchItems is the least number of work-items by which a gather's prefetch is ahead.
const prefetchItems = 32

func (e memory) prefetch(address llvm.Value) {
	const read, nearest, data = 0, 3, 1
	e.Call(e.Module.Intrinsic("llvm.prefetch", e.Ptr), address, llvm.ConstInt(e.I32, read), llvm.ConstInt(e.I32, nearest), llvm.ConstInt(e.I32, data))
}

// prefetchRow asks for the lines that later work-items will use.
func (e memory) prefetchRow(t transfer, first llvm.Value, stride int64) {
	v, line, size := t.members[0], e.Target.Costs.CacheLineBytes, ir.Abs(stride)
	if stride == 0 || !e.a.PrefetchesRow(v, !t.mask.IsNil()) {
		return
	}
	start, ahead := int64(t.part.column*e.Lanes)*size, max(e.prefetchBytes, size*int64(e.a.Interleaving.Span()))
	for offset := round.Up(start, line) - start; offset < size*int64(e.Lanes); offset += max(line, size) {
		e.prefetch(e.Advance(first, t.members[len(t.members)-1].Aux+(ahead+offset)*(stride/size)))
	}
}

// prefetchGather reads the indices of later work-items, and asks for their elements. The read is
// sound because every lane has just loaded its own index, and it stays in the page of the first of those.
// What it finds may be past the buffer, or changing, and goes into nothing but prefetches.
func (e memory) prefetchGather(t transfer) {
	found := e.prefetched[t.address()]
	if found == nil || t.stores() {
		return
	}
	changed := slices.Concat([]*ir.Value{found.Index}, found.Steps)
	if slices.ContainsFunc(changed, func(v *ir.Value) bool { return e.packed[v] != nil }) {
		return
	}
	e.If(e.All(t.mask), func() {
		for _, v := range changed {
			own := &e.copies[v.ID][e.index(e.a.Class(v), t.part)]
			defer func(real llvm.Value) { *own = real }(*own)
			if v == found.Index {
				*own = e.laterIndices(v, t.part)
			} else {
				*own = e.compute(v, t.part)
			}
		}
		address := e.LanePointers(vector.Sparse{At: e.addressesOf(t.address(), t.part), Offset: t.members[0].Aux})
		for lane := range e.Lanes {
			e.prefetch(address(lane))
		}
	})
}

func (e memory) laterIndices(index *ir.Value, p part) llvm.Value {
	size := e.a.Func.Size(index.Type)
	distance := size * int64(max(prefetchItems, e.a.Interleaving.Span()))
	first := e.Advance(e.first(index.Args[0], p), index.Aux)
	inPage := e.fitsInPage(first, distance+size*int64(e.Lanes))
	indices := e.Load(e.Wide(index.Type), e.Select(inPage, e.Advance(first, distance), first)).SetAlignment(1)
	indices.SetVolatile(true)
	return indices
}
