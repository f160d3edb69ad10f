package emit

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/access"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// A permuted transfer is a dense one for an address that has a pattern in place of a stride.

// tile is the memory that some members of a transfer use, in elements from its start.
type tile struct {
	transfer
	// start is in bytes from the first lane's address.
	start int64
	// places holds the element of each member's each lane, and owners an index into that for each element, or -1.
	places, owners []int
	// shared says that several lanes use some element.
	shared bool
}

func tileOf(t transfer, p *uniformity.Pattern) tile {
	least := slices.Min(p.Offsets)
	w := tile{transfer: t, start: least - p.Offsets[0] + t.members[0].Aux}
	for _, v := range t.members {
		for _, offset := range p.Offsets {
			w.places = append(w.places, t.position(v)+int((offset-least)/t.size))
		}
	}
	w.owners = slices.Repeat([]int{-1}, slices.Max(w.places)+1)
	for i, place := range w.places {
		w.shared, w.owners[place] = w.shared || w.owners[place] >= 0, i
	}
	return w
}

func (w tile) storesWithGaps() bool { return w.stores() && len(w.owners) > len(w.places) }

// tilesOf cuts a transfer into tiles, or returns nil if the processor cannot move one of them.
func (e memory) tilesOf(t transfer, p *uniformity.Pattern) (tiles []tile) {
	for len(t.members) > 0 {
		var best tile
		for n := 1; n <= len(t.members) && t.position(t.members[n-1]) < access.MaxPatternVectors*e.Lanes; n++ {
			head, _ := t.split(n)
			if w := tileOf(head, p); e.canMove(w) && len(w.owners) <= (access.MaxPatternVectors+n-1)*e.Lanes {
				best = w
			}
		}
		if best.members == nil {
			return nil
		}
		tiles = append(tiles, best)
		_, t = t.split(len(best.members))
	}
	return tiles
}

func (e memory) canMove(w tile) bool {
	switch {
	case !w.stores() && w.mask.IsNil():
		return true
	case w.shared:
		return false
	case e.blends(w.transfer):
		return true
	case w.storesWithGaps():
		return e.Target.FastMaskedStores
	}
	return w.mask.IsNil() || e.Target.HasMaskedAccess(w.size)
}

// movePermuted reports false, and generates nothing, if the transfer has no use for a pattern.
func (e memory) movePermuted(t transfer) (loaded []llvm.Value, ok bool) {
	p := access.Pattern(e.a.Analysis, t.members[0])
	if p == nil {
		return nil, false
	}
	tiles := e.tilesOf(t, p)
	if tiles == nil {
		return nil, false
	}
	whole := func() (loaded []llvm.Value) {
		first, swap := e.firstInPattern(t.address(), t.part, p.Swap, map[*ir.Value]llvm.Value{}), e.swapper(p.Swap, t.part)
		for _, w := range tiles {
			loaded = append(loaded, e.moveTile(w, e.Advance(first, w.start), swap)...)
		}
		return loaded
	}
	if p.Aligned == nil {
		return whole(), true
	}
	aligned := e.ICmp(llvm.EQ, e.Binary(llvm.And, e.own(p.Aligned, t.part), e.Word(int64(e.Lanes-1))), e.Word(0))
	return e.Choose(aligned, whole, func() []llvm.Value { return e.moveSparse(t, true) }), true
}

// firstInPattern computes a value's first lane with scalars, as it would be before the lanes change places.
func (e *values) firstInPattern(v *ir.Value, p part, swap *ir.Value, done map[*ir.Value]llvm.Value) llvm.Value {
	if e.a.Class(v).IsScalar() {
		return e.first(v, p)
	}
	if done[v].IsNil() {
		args := make([]llvm.Value, len(v.Args))
		for i, arg := range v.Args {
			args[i] = e.firstInPattern(arg, p, swap, done)
		}
		done[v] = e.apply(v, v.Type, args)
		if v == swap {
			done[v] = e.Binary(llvm.And, done[v], e.Like(done[v], -int64(e.Lanes)))
		}
	}
	return done[v]
}

// swapper returns what makes the lanes of a vector change places by a pattern's swap, and change back.
func (e memory) swapper(swap *ir.Value, p part) func(llvm.Value) llvm.Value {
	if swap == nil {
		return func(x llvm.Value) llvm.Value { return x }
	}
	by := e.IntCast(e.firstInPattern(swap, p, nil, map[*ir.Value]llvm.Value{}), e.I32, false)
	by = e.Freeze(e.Binary(llvm.And, by, e.Like(by, int64(e.Lanes-1))))
	return func(x llvm.Value) llvm.Value { return e.Butterfly(x, by) }
}

func (e memory) moveTile(w tile, address llvm.Value, swap func(llvm.Value) llvm.Value) (loaded []llvm.Value) {
	var wanted llvm.Value
	if !w.mask.IsNil() || w.storesWithGaps() {
		words := swap(e.Cast(llvm.SExt, e.Explicit(w.mask), e.Wide(e.I32)))
		words = e.Pick(words, llvm.Zero(words.Type()), len(w.owners), func(i int) int {
			if w.owners[i] < 0 {
				return e.Lanes
			}
			return w.owners[i] % e.Lanes
		})
		wanted = e.ICmp(llvm.SLT, words, llvm.Zero(words.Type()))
	}
	if w.stores() {
		var columns []llvm.Value
		for _, v := range w.members {
			columns = append(columns, swap(e.stored(w.transfer, v)))
		}
		all := e.Concat(columns)
		e.storeSome(w.transfer, e.Pick(all, all, len(w.owners), func(i int) int { return max(w.owners[i], 0) }), address, wanted)
		return nil
	}
	all := e.loadSome(w.transfer, llvm.VectorOf(w.element, len(w.owners)), address, wanted)
	for k, v := range w.members {
		loaded = append(loaded, e.Retype(swap(e.Pick(all, all, e.Lanes, func(i int) int { return w.places[k*e.Lanes+i] })), v.Type))
	}
	return loaded
}
