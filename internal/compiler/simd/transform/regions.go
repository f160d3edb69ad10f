package transform

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

const (
	// maxRecomputed bounds the vector operations that a region repeats to save a spill.
	maxRecomputed = 3
	// maxCopies bounds the regions that get a copy of one block.
	maxCopies = 4
	// freeBarriers is how many barriers a kernel may have before that bound applies.
	freeBarriers = 16
)

// cutter copies regions out of a kernel.
type cutter struct {
	*Kernel
	whole  *uniformity.Analysis
	copies []*regionCopy
	starts map[*ir.Block]*regionCopy
	// kept are the values that cross a barrier in a slot, by slot.
	kept           []*ir.Value
	recomputeCosts map[*ir.Value]int
}

// place names a copy of a block. A region that starts inside loops has one copy
// of the rest of the iteration, and for each loop that it repeats, another of
// the whole loop. That keeps the control flow reducible.
type place struct {
	block    *ir.Block
	repeated *ir.Loop
}

type regionCopy struct {
	*cutter
	index    int
	f        *ir.Func
	start    *ir.Block
	entry    *ir.Block
	blocks   map[place]*ir.Block
	original map[*ir.Block]*ir.Block
	// current gives, at the end of a copied block, the copy of an original value.
	current map[definition]*ir.Value
	copied  map[*ir.Value]bool
	// arrivals are the blocks, in any region, that lead to this one.
	arrivals []arrival
	// needs are the slots that the region reads, or passes on.
	needs []int
}

type definition struct {
	v  *ir.Value
	in *ir.Block
}

type arrival struct {
	from   *regionCopy
	block  *ir.Block
	served int // how many needs it has spilled
}

// cutAtBarriers makes the regions; code that several reach is copied into each. Running them in turn
// is sound if the whole group agrees on every branch that leads to a barrier, and no work-item waits
// for another in between. Any other kernel stays whole, and runs as coroutines.
func cutAtBarriers(k *Kernel) {
	k.Regions = []*Region{{Func: k.Func}}
	k.Coroutines = k.Yields
	if k.Coroutines || !k.Func.Has(ir.Barrier) {
		return
	}
	c := &cutter{Kernel: k, starts: map[*ir.Block]*regionCopy{}, recomputeCosts: map[*ir.Value]int{}}
	if barriers := c.endBlocksAtBarriers(); !k.Coroutines && barriers > freeBarriers && c.limitCopies() {
		c.endBlocksAtBarriers()
	}
	if k.Coroutines {
		return
	}
	k.Regions = nil
	c.regionAt(k.Func.Blocks[0])
	for i := 0; i < len(c.copies); i++ { //nolint:intrange // The list grows.
		c.copies[i].build()
	}
	for c.spillNeeds() {
	}
	c.assignSlots()
}

// endBlocksAtBarriers also analyses the kernel, and counts the barriers.
func (c *cutter) endBlocksAtBarriers() (barriers int) {
	f := c.Func
	for i := 0; i < len(f.Blocks); i++ { //nolint:intrange // The list grows.
		b := f.Blocks[i]
		if at := slices.IndexFunc(b.Values, (*ir.Value).IsBarrier); at >= 0 {
			f.SplitAfter(b, at)
			barriers++
		}
	}
	f.Analyse()
	c.whole = c.AnalyseGroup(f, c.Lanes)
	f.Each(func(v *ir.Value) { c.Coroutines = c.Coroutines || v.IsBarrier() && c.whole.Partial[v.Block.ID] })
	return barriers
}

// limitCopies puts a barrier where too many regions meet, and reports whether it has. A row of
// conditional barriers would otherwise be copied into each of their regions. Where the whole group
// comes or none of it, one more barrier changes nothing.
func (c *cutter) limitCopies() (changed bool) {
	// leaving holds, by block, the barriers' blocks whose regions go on to its successors.
	leaving := make([][]*ir.Block, len(c.Func.Blocks))
	for _, b := range c.Func.Blocks {
		var regions []*ir.Block
		for _, pred := range b.Preds {
			for _, region := range leaving[pred.ID] {
				if len(regions) <= maxCopies && !slices.Contains(regions, region) {
					regions = append(regions, region)
				}
			}
		}
		if len(regions) > maxCopies && len(b.Succs) > 0 && !c.whole.Partial[b.ID] {
			barrier := c.Func.New(ir.Value{Op: ir.Barrier})
			b.Values, barrier.Block, changed = slices.Insert(b.Values, 0, barrier), b, true
		}
		if len(b.Preds) == 0 || slices.ContainsFunc(b.Values, (*ir.Value).IsBarrier) {
			regions = []*ir.Block{b}
		}
		leaving[b.ID] = regions
	}
	return changed
}

func (c *cutter) regionAt(start *ir.Block) *regionCopy {
	if c.starts[start] == nil {
		r := &regionCopy{
			cutter: c, index: len(c.copies), f: ir.NewFunc(c.Func.Module), start: start, blocks: map[place]*ir.Block{},
			original: map[*ir.Block]*ir.Block{}, current: map[definition]*ir.Value{}, copied: map[*ir.Value]bool{},
		}
		c.starts[start], c.copies = r, append(c.copies, r)
		c.Regions = append(c.Regions, &Region{Func: r.f})
	}
	return c.starts[start]
}

func (r *regionCopy) build() {
	r.entry = r.f.NewBlock()
	r.entry.Link(r.copyBlock(place{block: r.start}))
	for _, copied := range r.f.Blocks[1:] {
		b := r.original[copied]
		for i, phi := range b.Phis {
			args := make([]*ir.Value, len(copied.Preds))
			for p, pred := range copied.Preds {
				args[p] = r.read(phi.Args[slices.Index(b.Preds, r.original[pred])], pred)
			}
			copied.Phis[i].Args = args
		}
		for _, v := range b.Values {
			for i, arg := range v.Args {
				r.current[definition{v, copied}].Args[i] = r.read(arg, copied)
			}
		}
		if b.Cond != nil {
			copied.Cond = r.read(b.Cond, copied)
		}
	}
}

func (r *regionCopy) copyBlock(p place) *ir.Block {
	if known := r.blocks[p]; known != nil {
		return known
	}
	copied, ends := r.f.NewBlock(), len(p.block.Succs) == 0
	r.blocks[p], r.original[copied] = copied, p.block
	next := Finished
	for _, v := range p.block.All() {
		if v.IsBarrier() {
			to := r.regionAt(p.block.Succs[0])
			to.arrivals = append(to.arrivals, arrival{from: r, block: copied})
			next, ends, r.Regions[to.index].Barrier = to.index, true, v
			continue
		}
		r.current[definition{v, copied}], r.copied[v] = copied.Append(r.f.New(*v)), true
	}
	if ends {
		copied.Append(r.f.New(ir.Value{Op: ir.Next, Aux: int64(next)}))
		if own := r.Regions[r.index]; !slices.Contains(own.Next, next) {
			own.Next = append(own.Next, next)
		}
		return copied
	}
	for _, succ := range p.block.Succs {
		repeated := p.repeated
		if repeated != nil && !repeated.Contains(succ) {
			repeated = nil
		}
		if repeated == nil && succ.ID <= p.block.ID && succ.Loop.Contains(r.start) {
			repeated = succ.Loop
		}
		copied.Link(r.copyBlock(place{succ, repeated}))
	}
	return copied
}

// read returns the copy of an original value at the end of a copied block.
func (r *regionCopy) read(v *ir.Value, in *ir.Block) *ir.Value {
	if v.IsLeaf() {
		return r.f.New(*v)
	}
	if !r.copied[v] {
		in = r.entry
	}
	for len(in.Preds) == 1 && r.current[definition{v, in}] == nil {
		in = in.Preds[0]
	}
	key := definition{v, in}
	switch {
	case r.current[key] != nil:
	case in == r.entry:
		r.current[key] = r.entry.Append(r.restore(v))
	default:
		phi := in.Append(r.f.New(ir.Value{Op: llvm.Phi, Type: v.Type}))
		r.current[key] = phi
		for _, pred := range in.Preds {
			phi.Args = append(phi.Args, r.read(v, pred))
		}
	}
	return r.current[key]
}

// restore gets back a value from before the barrier.
func (r *regionCopy) restore(v *ir.Value) *ir.Value {
	if r.recomputeCost(v) <= maxRecomputed {
		again := r.f.New(*v)
		for i, arg := range v.Args {
			again.Args[i] = r.read(arg, r.entry)
		}
		return again
	}
	slot := slices.Index(r.kept, v)
	if slot < 0 {
		slot, r.kept = len(r.kept), append(r.kept, v)
	}
	r.needs = append(r.needs, slot)
	return r.f.New(ir.Value{Op: ir.Reload, Type: v.Type, Aux: int64(slot)})
}

// recomputeCost counts the vector operations that give a value from ids and
// from what the whole group shares. Only pure operations that every work-item ran qualify.
func (c *cutter) recomputeCost(v *ir.Value) int {
	if cost, known := c.recomputeCosts[v]; known || v.IsLeaf() {
		return cost
	}
	cost := maxRecomputed + 1
	if class := c.whole.Class(v); v.IsPure() && !v.IsSlow() && !c.whole.Partial[v.Block.ID] && (class.ByItem || v.Op == ir.PtrAdd) {
		cost = 0
		if !class.IsScalar() {
			cost++
		}
		for _, arg := range v.Args {
			if c.whole.Class(arg).ByItem {
				cost += c.recomputeCost(arg)
			}
		}
		// An address is cheaper to keep, and to use, as its index.
		if v.Op == ir.PtrAdd && !class.IsScalar() {
			cost = 0
		}
	}
	c.recomputeCosts[v] = min(cost, maxRecomputed+1)
	return c.recomputeCosts[v]
}

// spillNeeds makes each way into a region provide what it needs. That may add
// needs to the regions before, which the result reports.
func (c *cutter) spillNeeds() (changed bool) {
	for _, r := range c.copies {
		for i := range r.arrivals {
			for a := &r.arrivals[i]; a.served < len(r.needs); a.served++ {
				slot := r.needs[a.served]
				value := a.from.read(c.kept[slot], a.block)
				a.block.Append(a.from.f.New(ir.Value{Op: ir.Spill, Args: []*ir.Value{value}, Aux: int64(slot)}))
				changed = true
			}
		}
	}
	return changed
}
