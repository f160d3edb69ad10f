package vector

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// A dense transfer moves all the memory from its first lane's element to its
// last lane's as whole vectors, and sorts the elements with shuffles.

const (
	maxDenseStride = 128
	// maxLoadWaste and maxStoreWaste bound the elements moved for each that is wanted.
	maxLoadWaste  = 8
	maxStoreWaste = 4
	pageBytes     = 4096
	prefetchBytes = 384
)

// window counts the first members that lie within one stride.
func (t transfer) window(stride int64) int {
	n := slices.IndexFunc(t.members, func(v *ir.Value) bool { return v.Aux >= t.members[0].Aux+stride })
	if n < 0 {
		return len(t.members)
	}
	return n
}

// hasMasks reports whether the processor can load and store elements of a size under a mask.
func (e *emitter) hasMasks(size int64) bool {
	return e.target.HasMaskedAccess(size)
}

func (e *emitter) isDense(t transfer, stride int64) bool {
	if stride = magnitude(stride); stride == 0 || stride%t.size != 0 || stride > maxDenseStride {
		return false
	}
	waste := maxLoadWaste
	if t.stores() {
		if waste = maxStoreWaste; !e.target.FastMaskedStores {
			waste = 1
		}
	}
	if t.size < 4 && stride%4 != 0 && stride > 8 {
		return false
	}
	windows := 0
	for rest := t; len(rest.members) > 0; windows++ {
		_, rest = rest.take(rest.window(stride))
	}
	return windows*int(stride/t.size) <= waste*len(t.members)
}

// moveDense makes a transfer whose first lane is at an address.
func (e *emitter) moveDense(t transfer, first llvm.Value, stride int64) []llvm.Value {
	whole := func(t transfer) (loaded []llvm.Value) {
		for len(t.members) > 0 {
			var head transfer
			head, t = t.take(t.window(magnitude(stride)))
			loaded = append(loaded, e.moveWindow(head, first, stride)...)
		}
		return loaded
	}
	e.prefetch(t, first, stride)
	if t.lanes.IsNil() || e.hasMasks(t.size) && (e.compact || magnitude(stride) == t.size && (e.target.FastMaskedStores || !t.stores())) {
		return whole(t)
	}
	// Masks are slow here, and are often full.
	unmasked := t
	unmasked.lanes = llvm.Value{}
	harmless := e.all(t.lanes)
	if !t.stores() && !e.hasMasks(t.size) {
		harmless = e.staysInPage(t, first, stride)
	}
	return e.choose(harmless, func() []llvm.Value { return whole(unmasked) }, func() []llvm.Value {
		if e.hasMasks(t.size) {
			return whole(t)
		}
		return e.moveSparse(t, true)
	})
}

// prefetch asks for what later work-items will use, where the processor does not follow by
// itself: through masked loads, and across the short rows of a tile or a volume.
func (e *emitter) prefetch(t transfer, first llvm.Value, stride int64) {
	v := t.members[0]
	shortRows := v.Block.Loop == nil && (e.job.FixedSize() && e.extent[e.order[1]] > 1 || e.extent[e.order[2]] > 1)
	if e.a.spare || v.Is(ir.InLocal) || !shortRows && (t.lanes.IsNil() || t.stores()) {
		return
	}
	if stride > 0 && int64(t.part.column*e.lanes)*stride%cacheLine == 0 {
		ahead := e.advance(first, t.members[len(t.members)-1].Aux+max(prefetchBytes, stride*int64(e.a.bundle.span())))
		const read, nearest, data = 0, 3, 1
		e.Call(e.Module.Intrinsic("llvm.prefetch", e.Ptr), ahead, llvm.ConstInt(e.I32, read), llvm.ConstInt(e.I32, nearest), llvm.ConstInt(e.I32, data))
	}
}

// staysInPage returns the condition that all lanes, idle ones too, would read from a page that an active one reads.
func (e *emitter) staysInPage(t transfer, first llvm.Value, stride int64) llvm.Value {
	across := stride * int64(e.lanes-1)
	start := e.Cast(llvm.PtrToInt, e.advance(first, t.members[0].Aux+min(across, 0)), e.I64)
	length := magnitude(across) + t.members[len(t.members)-1].Aux - t.members[0].Aux + t.size
	inPage := e.ICmp(llvm.SLE, e.Binary(llvm.And, start, e.Word(pageBytes-1)), e.Word(pageBytes-length))
	return e.Binary(llvm.Or, e.all(t.lanes), e.both(e.any(t.lanes), inPage))
}

func (e *emitter) moveWindow(t transfer, first llvm.Value, stride int64) (loaded []llvm.Value) {
	factor := int(magnitude(stride) / t.size)
	address := e.advance(first, t.members[0].Aux+min(stride, 0)*int64(e.lanes-1))
	facing := func(x llvm.Value) llvm.Value {
		if stride > 0 || x.IsNil() {
			return x
		}
		return e.pick(x, x, e.lanes, func(i int) int { return e.lanes - 1 - i })
	}
	t.lanes = facing(t.lanes)
	if t.stores() {
		columns := make([]llvm.Value, factor)
		for _, v := range t.members {
			columns[t.position(v)] = facing(e.retype(e.vector(v.Args[1], t.part), t.element))
		}
		e.storeWide(e.interleave(columns, t), address, e.elementMask(t, factor))
		return nil
	}
	all := e.loadWide(t, address, factor)
	for _, v := range t.members {
		loaded = append(loaded, facing(e.retype(e.column(all, t.position(v), t), v.Type)))
	}
	return loaded
}

// elementMask marks the elements of a window that active lanes use. It is nil for all.
func (e *emitter) elementMask(t transfer, factor int) llvm.Value {
	if factor == 1 || t.lanes.IsNil() && len(t.members) == factor {
		return t.lanes
	}
	used := make([]bool, factor)
	for _, v := range t.members {
		used[t.position(v)] = true
	}
	return e.pick(e.orAll(t.lanes), llvm.Zero(e.wide(e.I1)), factor*e.lanes, func(i int) int {
		if used[i%factor] {
			return i / factor
		}
		return e.lanes
	})
}

// loadWide may read the gaps between wanted elements, but nothing after the last.
func (e *emitter) loadWide(t transfer, address llvm.Value, factor int) llvm.Value {
	count := factor * e.lanes
	needed := count - factor + t.position(t.members[len(t.members)-1]) + 1
	var wanted llvm.Value
	switch {
	case !t.lanes.IsNil():
		wanted = e.elementMask(t, factor)
	case needed == count || !e.hasMasks(t.size):
		exact := e.Load(llvm.VectorOf(t.element, needed), address).SetAlignment(1)
		return e.pick(exact, llvm.Zero(exact.Type()), count, func(i int) int { return min(i, needed) })
	default:
		wanted = e.pick(llvm.AllOnes(e.wide(e.I1)), llvm.Zero(e.wide(e.I1)), count, func(i int) int { return min(i/needed, 1) * e.lanes })
	}
	all := llvm.VectorOf(t.element, count)
	return e.Call(e.Module.Intrinsic("llvm.masked.load", all, e.Ptr), address, wanted, llvm.Zero(all))
}

func (e *emitter) storeWide(x, address, wanted llvm.Value) {
	if wanted.IsNil() {
		e.Store(x, address).SetAlignment(1)
		return
	}
	e.Call(e.Module.Intrinsic("llvm.masked.store", x.Type(), e.Ptr), x, address, wanted)
}
