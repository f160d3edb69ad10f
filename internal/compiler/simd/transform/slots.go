package transform

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/round"
)

// Slot keeps a value across a barrier. Its class says where: once for the group if all work-items
// share it, and else in each vector's record, as a scalar or a vector.
type Slot struct {
	Type llvm.Type
	// Offset and Bytes are one work-item's share of the record.
	Offset, Bytes int64
}

// assignSlots lets a value that is only passed on share the slot that it came
// from, and drops the copy. That is sound if no region reads both.
func (c *cutter) assignSlots() {
	shared := make([]int, len(c.kept))
	readers := make([][]int, len(c.kept))
	for i := range shared {
		shared[i] = i
	}
	find := func(slot int64) int {
		for shared[slot] != int(slot) {
			slot = int64(shared[slot])
		}
		return int(slot)
	}
	for _, r := range c.copies {
		r.f.Simplify()
		for _, need := range r.needs {
			readers[need] = append(readers[need], r.index)
		}
	}
	for _, r := range c.copies {
		r.f.Each(func(v *ir.Value) {
			if v.Op != ir.Spill || v.Args[0].Op != ir.Reload {
				return
			}
			to, from := find(v.Aux), find(v.Args[0].Aux)
			clash := slices.ContainsFunc(readers[to], func(reader int) bool { return slices.Contains(readers[from], reader) })
			if !clash && c.whole.Class(c.kept[to]) == c.whole.Class(c.kept[from]) {
				shared[to], readers[from] = from, append(readers[from], readers[to]...)
			}
		})
	}
	for i, v := range c.kept {
		s, class := Slot{Type: v.Type}, c.whole.Class(v)
		if shared[i] == i && class.ByItem {
			s.Bytes = round.Up(c.Func.Size(v.Type), 4)
			s.Offset = c.reserve(s.Bytes, 4)
		}
		c.Slots, c.SlotClasses = append(c.Slots, s), append(c.SlotClasses, class)
	}
	for _, r := range c.copies {
		r.f.Rewrite(func(_ *ir.Builder, v *ir.Value) *ir.Value {
			if v.Op == ir.Spill || v.Op == ir.Reload {
				v.Aux = int64(find(v.Aux))
			}
			if v.Op == ir.Spill && v.Args[0].Op == ir.Reload && v.Args[0].Aux == v.Aux {
				return nil
			}
			return v
		})
		r.f.Simplify()
		sinkReloads(r.f)
		for _, need := range r.needs {
			c.Regions[r.index].Live = append(c.Regions[r.index].Live, find(int64(need)))
		}
	}
}

// sinkReloads moves what a region restores to where it is first needed, outside
// loops, so that it holds no register before then. It stays ahead of every Spill, which may overwrite its slot.
func sinkReloads(f *ir.Func) {
	entry, users := f.Blocks[0], f.Users()
	for _, v := range slices.Backward(slices.Clone(entry.Values)) {
		if v.Op != ir.Reload || slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return b.Cond == v }) {
			continue
		}
		var home *ir.Block
		for _, user := range users[v.ID] {
			at := user.Block
			if user.Op == llvm.Phi {
				at = at.Idom
			}
			if home == nil {
				home = at
			}
			home = ir.CommonDominator(home, at)
		}
		for home.Loop != nil {
			home = home.Idom
		}
		entry.Values = slices.DeleteFunc(entry.Values, func(other *ir.Value) bool { return other == v })
		first := slices.IndexFunc(home.Values, func(user *ir.Value) bool { return user.Op == ir.Spill || slices.Contains(user.Args, v) })
		if first < 0 {
			first = len(home.Values)
		}
		home.Values, v.Block = slices.Insert(home.Values, first, v), home
	}
}
