package emit

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/access"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/vector"
)

// A prefetch never faults, so its address may be anything.

const (
	// prefetchBytes is the least distance of a prefetch along a row.
	prefetchBytes = 384
	// prefetchLeaps is by how many iterations a leaping loop's prefetch is ahead.
	prefetchLeaps = 6
	// prefetchItems is the least number of work-items by which a gather's prefetch is ahead.
	prefetchItems = 32
)

func (e memory) prefetch(address llvm.Value) {
	const read, nearest, data = 0, 3, 1
	e.Call(e.Module.Intrinsic("llvm.prefetch", e.Ptr), address, llvm.ConstInt(e.I32, read), llvm.ConstInt(e.I32, nearest), llvm.ConstInt(e.I32, data))
}

// prefetchRow asks for what later work-items will use, where the processor does not follow by itself:
// through masked loads, and across the short rows of a tile or a volume.
func (e memory) prefetchRow(t transfer, first llvm.Value, stride int64) {
	v, k := t.members[0], e.kernel
	shortRows := v.Block.Loop == nil && (k.Job.FixedSize() && k.Extent[k.Order[1]] > 1 || k.Extent[k.Order[2]] > 1)
	switch {
	case e.a.Fallback || k.Job.Schedule.Deviations.Has(abi.NoPrefetch) || v.Is(ir.InLocal):
	case stride <= 0 || int64(t.part.column*e.Lanes)*stride%e.Target.Costs.CacheLineBytes != 0:
	case access.LeapsThroughNewData(e.a.Analysis, v) && stride*int64(e.a.Interleaving.Span()) <= e.Target.Costs.CacheLineBytes:
		e.prefetchLeap(t, e.Advance(first, v.Aux), stride*int64(e.Lanes))
	case shortRows || !t.mask.IsNil() && !t.stores():
		e.prefetch(e.Advance(first, t.members[len(t.members)-1].Aux+max(prefetchBytes, stride*int64(e.a.Interleaving.Span()))))
	}
}

// prefetchLeap asks for the bytes of a later iteration, if the loop goes on with its last step.
func (e memory) prefetchLeap(t transfer, address llvm.Value, bytes int64) {
	v := t.members[0]
	constantStep, constant := v.Block.Loop.Step(t.address())
	step := e.Word(constantStep)
	if !constant {
		if t.part == (part{}) || e.leaps[v].IsNil() {
			last, now := e.Variable(e.I64), e.Cast(llvm.PtrToInt, address, e.I64)
			e.leaps[v] = e.Variable(e.I64)
			e.Store(e.Binary(llvm.Sub, now, e.Get(last)), e.leaps[v])
			e.Store(now, last)
		}
		step = e.Freeze(e.Get(e.leaps[v]))
	}
	ahead := e.ScaledOffset(address, step, prefetchLeaps)
	for offset := int64(0); offset < bytes; offset += e.Target.Costs.CacheLineBytes {
		e.prefetch(e.Advance(ahead, offset))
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
	size, page := e.a.Func.Size(index.Type), e.Target.Costs.PageBytes
	distance := size * int64(max(prefetchItems, e.a.Interleaving.Span()))
	first := e.Advance(e.first(index.Args[0], p), index.Aux)
	offset := e.Binary(llvm.And, e.Cast(llvm.PtrToInt, first, e.I64), e.Word(page-1))
	inPage := e.ICmp(llvm.SLE, offset, e.Word(page-distance-size*int64(e.Lanes)))
	indices := e.Load(e.Wide(index.Type), e.Select(inPage, e.Advance(first, distance), first)).SetAlignment(1)
	indices.SetVolatile(true)
	return indices
}
