package vector

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/round"
)

// slot keeps a value across a barrier: once for the group if all share it, else
// in each vector's record, as a scalar or a vector.
type slot struct {
	t     llvm.Type
	shape shape
	// offset and bytes are one work-item's share of the record.
	offset, bytes int64
}

// analyseAs gives the whole-group shapes of a function, from a probe that is its
// clone with carries. A value that leaves a divergent loop counts as varying.
func (k *kernel) analyseAs(f, probe *ir.Func) *analysis {
	from := k.analyse(probe, bundle{lanes: k.lanes, across: 1, rows: 2, full: true}, true)
	a := *from
	a.f, a.shapes = f, make([]shape, f.NumValues())
	for i, b := range f.Blocks {
		twins := slices.Concat(probe.Blocks[i].Phis, probe.Blocks[i].Values)
		originals := slices.Concat(b.Phis, b.Values)
		for j, v := range originals {
			a.shapes[v.ID] = from.shape(twins[j])
		}
		for _, carry := range twins[len(originals):] {
			v := originals[slices.Index(twins, carry.Args[0])]
			a.shapes[v.ID] = a.shapes[v.ID].meet(from.shape(carry))
		}
	}
	return &a
}

// assignSlots lets a value that is only passed on share the slot that it came
// from, and drops the copy.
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
			if !clash && c.whole.shape(c.kept[to]) == c.whole.shape(c.kept[from]) {
				shared[to], readers[from] = from, append(readers[from], readers[to]...)
			}
		})
	}
	c.slots = make([]slot, len(c.kept))
	for i, v := range c.kept {
		c.slots[i] = slot{t: v.Type, shape: c.whole.shape(v)}
		if s := &c.slots[i]; shared[i] == i && s.shape.byItem {
			s.bytes = round.Up(c.f.Size(v.Type), 4)
			s.offset = c.reserve(s.bytes, 4)
		}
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
			c.regions[r.index].kept = append(c.regions[r.index].kept, find(int64(need)))
		}
	}
}

// sinkReloads moves what a region restores to where it is first needed, outside
// loops, so that it holds no register before then.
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
