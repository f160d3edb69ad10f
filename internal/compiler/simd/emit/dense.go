package emit

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/access"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// A dense transfer moves all the memory from its first lane's element to its last lane's as whole
// vectors, and sorts the elements with shuffles. A load may read the gaps, since they are shorter
// than a page and lie between elements that exist. A store masks them out.

// window counts the first members that lie within one stride.
func (t transfer) window(stride int64) int {
	n := slices.IndexFunc(t.members, func(v *ir.Value) bool { return v.Aux >= t.members[0].Aux+stride })
	if n < 0 {
		return len(t.members)
	}
	return n
}

func (e memory) isDense(t transfer, stride int64) bool {
	stride = ir.Abs(stride)
	if stride == 0 || stride%t.size != 0 || stride > access.MaxDenseStride || t.size < 4 && stride%4 != 0 && stride > 8 {
		return false
	}
	waste := access.MaxLoadWaste
	if t.stores() && (e.Target.FastMaskedStores || e.blends(t)) {
		waste = access.MaxStoreWaste
	} else if t.stores() {
		waste = 1
	}
	windows := 0
	for rest := t; len(rest.members) > 0; windows++ {
		_, rest = rest.split(rest.window(stride))
	}
	return windows*int(stride/t.size) <= waste*len(t.members)
}

// moveDense makes a transfer whose first lane is at an address.
func (e memory) moveDense(t transfer, first llvm.Value, stride int64) []llvm.Value {
	whole := func(t transfer) (loaded []llvm.Value) {
		for len(t.members) > 0 {
			var head transfer
			head, t = t.split(t.window(ir.Abs(stride)))
			loaded = append(loaded, e.moveWindow(head, first, stride)...)
		}
		return loaded
	}
	if !t.mask.IsNil() && stride == t.size && !slices.ContainsFunc(t.members, func(v *ir.Value) bool { return !v.Is(ir.Owned) }) {
		return e.moveOwned(t, first)
	}
	e.prefetchRow(t, first, stride)
	hasMasks := e.Target.HasMaskedAccess(t.size)
	if t.mask.IsNil() || e.blends(t) || hasMasks && (e.compact || ir.Abs(stride) == t.size && (e.Target.FastMaskedStores || !t.stores())) {
		return whole(t)
	}
	// Masks are slow here, and are often full.
	unmasked := t
	unmasked.mask = llvm.Value{}
	harmless := e.All(t.mask)
	// LLVM knows where an array on the stack ends, and lets no load be larger.
	mayBeOnStack := e.kernel.TripLoops != nil && t.address().Object().Op != ir.Param && e.kernel.Func.Has(llvm.Alloca)
	if !t.stores() && !hasMasks && !mayBeOnStack {
		harmless = e.staysInPage(t, first, stride)
	}
	return e.Choose(harmless, func() []llvm.Value { return whole(unmasked) }, func() []llvm.Value {
		if hasMasks {
			return whole(t)
		}
		return e.moveSparse(t, true)
	})
}

// staysInPage returns the condition that all lanes, idle ones too, would read from a page that an active one reads.
func (e memory) staysInPage(t transfer, first llvm.Value, stride int64) llvm.Value {
	across := stride * int64(e.Lanes-1)
	length := ir.Abs(across) + t.members[len(t.members)-1].Aux - t.members[0].Aux + t.size
	inPage := e.fitsInPage(e.Advance(first, t.members[0].Aux+min(across, 0)), length)
	return e.Binary(llvm.Or, e.All(t.mask), e.Both(e.Any(t.mask), inPage))
}

// fitsInPage returns the condition that so many bytes from an address on lie in one page.
func (e memory) fitsInPage(start llvm.Value, bytes int64) llvm.Value {
	page := e.Target.Costs.PageBytes
	return e.ICmp(llvm.SLE, e.Binary(llvm.And, e.Cast(llvm.PtrToInt, start, e.I64), e.Word(page-1)), e.Word(page-bytes))
}

// moveWindow makes a transfer whose members lie within one stride.
func (e memory) moveWindow(t transfer, first llvm.Value, stride int64) (loaded []llvm.Value) {
	factor := int(ir.Abs(stride) / t.size)
	address := e.Advance(first, t.members[0].Aux+min(stride, 0)*int64(e.Lanes-1))
	rising := func(x llvm.Value) llvm.Value {
		if stride > 0 || x.IsNil() {
			return x
		}
		return e.Pick(x, x, e.Lanes, func(i int) int { return e.Lanes - 1 - i })
	}
	t.mask = rising(t.mask)
	if t.stores() {
		columns := make([]llvm.Value, factor)
		for _, v := range t.members {
			columns[t.position(v)] = rising(e.stored(t, v))
		}
		e.storeSome(t, e.Zip(columns, t.element), address, e.elementMask(t, factor))
		return nil
	}
	all := e.loadWindow(t, address, factor)
	for _, v := range t.members {
		loaded = append(loaded, rising(e.Retype(e.Column(all, t.position(v)), v.Type)))
	}
	return loaded
}

// storeWhole stores all of a vector. It bypasses the cache only where a row of work-items fills whole lines.
func (e memory) storeWhole(v *ir.Value, x, address llvm.Value) {
	cached := func() { e.Store(x, address).SetAlignment(1) }
	register, k := int64(e.Target.VectorBytes), e.kernel
	rowBytes := ir.Abs(e.a.Class(v.Args[0]).Stride) * int64(k.Extent[k.Order[0]])
	if !v.Is(ir.Streaming) || e.a.Fallback || e.a.Func.Size(x.Type())%register != 0 || rowBytes < e.Target.Costs.CacheLineBytes {
		cached()
		return
	}
	isAligned := e.ICmp(llvm.EQ, e.Binary(llvm.And, e.Cast(llvm.PtrToInt, address, e.I64), e.Word(register-1)), e.Word(0))
	e.IfElse(isAligned, func() {
		store := e.Store(x, address).SetAlignment(int(register))
		store.SetNonTemporal()
		store.SetVolatile(true) // LLVM would else merge the two stores.
	}, cached)
}

// elementMask marks the elements of a window that active lanes use. It is nil for all.
func (e memory) elementMask(t transfer, factor int) llvm.Value {
	if factor == 1 || t.mask.IsNil() && len(t.members) == factor {
		return t.mask
	}
	used := make([]bool, factor)
	for _, v := range t.members {
		used[t.position(v)] = true
	}
	return e.Pick(e.Explicit(t.mask), llvm.Zero(e.Wide(e.I1)), factor*e.Lanes, func(i int) int {
		if used[i%factor] {
			return i / factor
		}
		return e.Lanes
	})
}

// loadWindow may read the gaps between wanted elements, but nothing after the last.
func (e memory) loadWindow(t transfer, address llvm.Value, factor int) llvm.Value {
	count := factor * e.Lanes
	needed := count - factor + t.position(t.members[len(t.members)-1]) + 1
	var wanted llvm.Value
	switch {
	case !t.mask.IsNil() || e.blends(t):
		wanted = e.elementMask(t, factor)
	case needed < count && int64(count-needed)*t.size <= abi.PaddingBytes && e.isPadded(t.members[0]):
	case needed == count || !e.Target.HasMaskedAccess(t.size):
		exact := e.Load(llvm.VectorOf(t.element, needed), address).SetAlignment(1)
		return e.Pick(exact, llvm.Zero(exact.Type()), count, func(i int) int { return min(i, needed) })
	default:
		wanted = e.Pick(llvm.AllOnes(e.Wide(e.I1)), llvm.Zero(e.Wide(e.I1)), count, func(i int) int { return min(i/needed, 1) * e.Lanes })
	}
	return e.loadSome(t, llvm.VectorOf(t.element, count), address, wanted)
}
