package vector

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// A permuted transfer is a dense one for an address that has a pattern in place of a stride.

// maxPatternVectors bounds the memory that one shuffle sorts.
const maxPatternVectors = 4

// accessPattern returns the pattern of a load's or store's address, if that beats its shape.
func (a *analysis) accessPattern(v *ir.Value) *pattern {
	s := a.shape(v.Args[0])
	if v.Op != llvm.Load && v.Op != llvm.Store || s.scalar() || a.wholeGroup || a.goesAlone(v) {
		return nil
	}
	p, size := a.patternOf(v.Args[0], 0), a.f.Size(accessType(v))
	if p == nil || a.spare && p.aligned != nil || slices.Max(p.offsets)-slices.Min(p.offsets) >= maxPatternVectors*size*int64(a.bundle.lanes) {
		return nil
	}
	guessed := s.kind == likely && p.swap == nil
	for i, offset := range p.offsets {
		if (offset-p.offsets[0])%size != 0 {
			return nil
		}
		guessed = guessed && offset-p.offsets[0] == int64(i)*s.stride
	}
	meet := len(slices.Compact(slices.Sorted(slices.Values(p.offsets)))) < len(p.offsets)
	if guessed && p.aligned != nil || meet && (v.Op == llvm.Store || a.partial[v.Block.ID]) {
		return nil
	}
	return p
}

// tile is the memory that some members of a transfer use, in elements from its start.
type tile struct {
	transfer
	// start is in bytes from the first lane's address.
	start int64
	// places holds the element of each member's each lane, and owners an index into that for each element, or -1.
	places, owners []int
	// shared says that lanes meet at some element.
	shared bool
}

func tileOf(t transfer, p *pattern) tile {
	least := slices.Min(p.offsets)
	w := tile{transfer: t, start: least - p.offsets[0] + t.members[0].Aux}
	for _, v := range t.members {
		for _, offset := range p.offsets {
			w.places = append(w.places, t.position(v)+int((offset-least)/t.size))
		}
	}
	w.owners = slices.Repeat([]int{-1}, slices.Max(w.places)+1)
	for i, place := range w.places {
		w.shared, w.owners[place] = w.shared || w.owners[place] >= 0, i
	}
	return w
}

// tilesOf cuts a transfer into tiles, or returns nil if the processor cannot move one of them.
func (e *emitter) tilesOf(t transfer, p *pattern) (tiles []tile) {
	for len(t.members) > 0 {
		var best tile
		for n := 1; n <= len(t.members) && t.position(t.members[n-1]) < maxPatternVectors*e.lanes; n++ {
			head, _ := t.take(n)
			if w := tileOf(head, p); e.canMove(w) && len(w.owners) <= (maxPatternVectors+n-1)*e.lanes {
				best = w
			}
		}
		if best.members == nil {
			return nil
		}
		tiles = append(tiles, best)
		_, t = t.take(len(best.members))
	}
	return tiles
}

func (e *emitter) canMove(w tile) bool {
	switch {
	case !w.stores() && w.lanes.IsNil():
		return true
	case w.shared:
		return false
	case w.stores() && len(w.owners) > len(w.places):
		return e.target.FastMaskedStores
	}
	return w.lanes.IsNil() || e.hasMasks(w.size)
}

// movePermuted reports false, and generates nothing, if the transfer has no use for a pattern.
func (e *emitter) movePermuted(t transfer) (loaded []llvm.Value, ok bool) {
	p := e.a.accessPattern(t.members[0])
	if p == nil {
		return nil, false
	}
	tiles := e.tilesOf(t, p)
	if tiles == nil {
		return nil, false
	}
	whole := func() (loaded []llvm.Value) {
		first, swap := e.firstInPattern(t.address(), t.part, p.swap, map[*ir.Value]llvm.Value{}), e.swapper(p.swap, t.part)
		for _, w := range tiles {
			loaded = append(loaded, e.moveTile(w, e.advance(first, w.start), swap)...)
		}
		return loaded
	}
	if p.aligned == nil {
		return whole(), true
	}
	aligned := e.ICmp(llvm.EQ, e.Binary(llvm.And, e.own(p.aligned, t.part), e.Word(int64(e.lanes-1))), e.Word(0))
	return e.choose(aligned, whole, func() []llvm.Value { return e.moveSparse(t, true) }), true
}

// firstInPattern computes a value's first lane with scalars, as it would be before the lanes change places.
func (e *emitter) firstInPattern(v *ir.Value, p part, swap *ir.Value, done map[*ir.Value]llvm.Value) llvm.Value {
	if e.a.shape(v).scalar() {
		return e.first(v, p)
	}
	if done[v].IsNil() {
		args := make([]llvm.Value, len(v.Args))
		for i, arg := range v.Args {
			args[i] = e.firstInPattern(arg, p, swap, done)
		}
		if done[v] = e.apply(v, v.Type, args); v == swap {
			done[v] = e.Binary(llvm.And, done[v], e.like(done[v], -int64(e.lanes)))
		}
	}
	return done[v]
}

// swapper returns what makes the lanes of a vector change places by a pattern's swap, and change back.
func (e *emitter) swapper(swap *ir.Value, p part) func(llvm.Value) llvm.Value {
	if swap == nil {
		return func(x llvm.Value) llvm.Value { return x }
	}
	by := e.IntCast(e.firstInPattern(swap, p, nil, map[*ir.Value]llvm.Value{}), e.I32, false)
	by = e.Freeze(e.Binary(llvm.And, by, e.like(by, int64(e.lanes-1))))
	return func(x llvm.Value) llvm.Value {
		if t := x.Type().Element(); e.lanes == e.target.Lanes() && e.Module.SizeOf(t) == 4 {
			return e.retype(e.permute(e.retype(x, e.I32), e.Binary(llvm.Xor, e.ramp(e.I32, 0, 1), e.Splat(by, e.lanes))), t)
		}
		for bit := 1; bit < e.lanes; bit *= 2 {
			set := e.ICmp(llvm.NE, e.Binary(llvm.And, by, e.like(by, int64(bit))), e.like(by, 0))
			x = e.Select(set, e.pick(x, x, e.lanes, func(i int) int { return i ^ bit }), x)
		}
		return x
	}
}

func (e *emitter) moveTile(w tile, address llvm.Value, swap func(llvm.Value) llvm.Value) (loaded []llvm.Value) {
	var wanted llvm.Value
	if !w.lanes.IsNil() || w.stores() && len(w.owners) > len(w.places) {
		words := swap(e.Cast(llvm.SExt, e.orAll(w.lanes), e.wide(e.I32)))
		words = e.pick(words, llvm.Zero(words.Type()), len(w.owners), func(i int) int {
			if w.owners[i] < 0 {
				return e.lanes
			}
			return w.owners[i] % e.lanes
		})
		wanted = e.ICmp(llvm.SLT, words, llvm.Zero(words.Type()))
	}
	if w.stores() {
		var columns []llvm.Value
		for _, v := range w.members {
			columns = append(columns, swap(e.retype(e.vector(v.Args[1], w.part), w.element)))
		}
		all := e.Concat(columns)
		e.storeWide(e.pick(all, all, len(w.owners), func(i int) int { return max(w.owners[i], 0) }), address, wanted)
		return nil
	}
	var all llvm.Value
	if t := llvm.VectorOf(w.element, len(w.owners)); wanted.IsNil() {
		all = e.Load(t, address).SetAlignment(1)
	} else {
		all = e.Call(e.Module.Intrinsic("llvm.masked.load", t, e.Ptr), address, wanted, llvm.Zero(t))
	}
	for k, v := range w.members {
		loaded = append(loaded, e.retype(swap(e.pick(all, all, e.lanes, func(i int) int { return w.places[k*e.lanes+i] })), v.Type))
	}
	return loaded
}
