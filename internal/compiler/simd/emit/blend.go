package emit

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// Local memory needs no masked accesses, which some processors lack or do slowly. It lies in one
// thread's scratch, with a page to spare at each end. So idle lanes near an active one may read
// whatever is there, and write it back.

// nearBytes is how far an idle lane may be from an active one: half of that page.
const nearBytes = 2048

// blends reports whether a transfer does without masked accesses.
func (e memory) blends(t transfer) bool {
	return !e.Target.FastMaskedStores && e.kernel.TripLoops == nil && t.members[0].Is(ir.InLocal)
}

// withinScratch replaces the address of a part that has no active lane, unless one of its row is sure to be near.
func (e memory) withinScratch(t transfer, address llvm.Value) llvm.Value {
	c, i := e.a.Class(t.address()), e.a.Interleaving
	if t.mask.IsNil() || i.Parts() == 1 || i.Rows == 1 && c.IsScalar() && ir.Abs(c.Stride)*int64(i.Span()) <= nearBytes {
		return address
	}
	return e.Select(e.Any(t.mask), address, e.frame.Spare)
}

// loadSome loads consecutive elements, of which a mask has those that are wanted.
func (e memory) loadSome(t transfer, vector llvm.Type, address, wanted llvm.Value) llvm.Value {
	if e.blends(t) {
		return e.MaskedLoad(vector, e.withinScratch(t, address), llvm.Value{})
	}
	return e.MaskedLoad(vector, address, wanted)
}

// storeSome is the inverse of loadSome.
func (e memory) storeSome(t transfer, x, address, wanted llvm.Value) {
	if wanted.IsNil() {
		e.storeWhole(t.members[0], x, address)
		return
	}
	if !e.blends(t) {
		e.MaskedStore(x, address, wanted)
		return
	}
	e.blendInto(e.withinScratch(t, address), x, wanted)
}

// blendInto stores all elements, with their old values outside a mask.
func (e memory) blendInto(address, x, mask llvm.Value) {
	// Volatile keeps LLVM from making it a masked store.
	e.Store(e.Select(mask, x, e.Load(x.Type(), address).SetAlignment(1)), address).SetAlignment(1).SetVolatile(true)
}

// moveOwned makes a transfer of neighbouring elements of a private array, which idle lanes have too.
func (e memory) moveOwned(t transfer, first llvm.Value) (loaded []llvm.Value) {
	for _, v := range t.members {
		if address := e.Advance(first, v.Aux); t.stores() {
			e.blendInto(address, e.vector(v.Args[1], t.part), t.mask)
		} else {
			loaded = append(loaded, e.Load(e.Wide(v.Type), address).SetAlignment(1))
		}
	}
	return loaded
}
