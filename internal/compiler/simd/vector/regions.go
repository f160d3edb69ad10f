package vector

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// A region is the code from the kernel's start, or from a barrier, up to the
// next barriers. The whole group runs one region before any work-item starts
// the next. Code that several regions reach is copied into each.
type region struct {
	f *ir.Func
	// next lists the regions that may follow; finished is the kernel's end.
	next []int
	// fast is code for whole bundles, and general for one vector with any mask. Either may be nil.
	fast, general *analysis
	// once says that all work-items do the same, so that one stands for all.
	once bool
	// barrier is the one that the region follows, if any, and kept the slots that live across it.
	barrier *ir.Value
	kept    []int
}

const finished = -1

// maxRecomputed bounds the vector operations that a region repeats to save a spill.
const maxRecomputed = 3

// cutter copies regions out of a kernel.
type cutter struct {
	*kernel
	whole  *analysis
	copies []*regionCopy
	starts map[*ir.Block]*regionCopy
	// kept are the values that cross a barrier in a slot, by slot.
	kept []*ir.Value
	cost map[*ir.Value]int
}

// place names a copy of a block. A region that starts inside loops has one copy
// of the rest of the iteration, and for each loop that it goes round, another of
// the whole loop. That keeps every loop's single way in.
type place struct {
	block *ir.Block
	round *ir.Loop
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

// cutAtBarriers makes the regions. A kernel whose work-items might not all reach
// the same barriers stays whole, and runs as coroutines.
func cutAtBarriers(k *kernel) {
	k.regions = []*region{{f: k.f}}
	if k.suspends = k.yields; k.suspends || !k.f.Has(ir.Barrier) {
		return
	}
	for i := 0; i < len(k.f.Blocks); i++ { //nolint:intrange // The list grows.
		b := k.f.Blocks[i]
		if at := slices.IndexFunc(b.Values, isBarrier); at >= 0 {
			k.f.SplitAfter(b, at)
		}
	}
	k.f.Analyse()
	probe := k.f.Clone()
	carryOutOfLoops(probe)
	c := &cutter{kernel: k, whole: k.analyseAs(k.f, probe), starts: map[*ir.Block]*regionCopy{}, cost: map[*ir.Value]int{}}
	k.f.Each(func(v *ir.Value) { k.suspends = k.suspends || isBarrier(v) && c.whole.partial[v.Block.ID] })
	if k.suspends {
		return
	}
	k.regions = nil
	c.regionAt(k.f.Blocks[0])
	for i := 0; i < len(c.copies); i++ { //nolint:intrange // The list grows.
		c.copies[i].build()
	}
	for c.spillNeeds() {
	}
	c.assignSlots()
}

func isBarrier(v *ir.Value) bool { return v.Op == ir.Barrier }

func (c *cutter) regionAt(start *ir.Block) *regionCopy {
	if c.starts[start] == nil {
		r := &regionCopy{
			cutter: c, index: len(c.copies), f: ir.NewFunc(c.f.Module), start: start, blocks: map[place]*ir.Block{},
			original: map[*ir.Block]*ir.Block{}, current: map[definition]*ir.Value{}, copied: map[*ir.Value]bool{},
		}
		c.starts[start], c.copies = r, append(c.copies, r)
		c.regions = append(c.regions, &region{f: r.f})
	}
	return c.starts[start]
}

func (r *regionCopy) build() {
	r.entry = r.f.NewBlock()
	r.entry.Link(r.copyBlock(place{block: r.start}))
	for _, twin := range r.f.Blocks[1:] {
		b := r.original[twin]
		for i, phi := range b.Phis {
			args := make([]*ir.Value, len(twin.Preds))
			for p, pred := range twin.Preds {
				args[p] = r.read(phi.Args[slices.Index(b.Preds, r.original[pred])], pred)
			}
			twin.Phis[i].Args = args
		}
		for _, v := range b.Values {
			for i, arg := range v.Args {
				r.current[definition{v, twin}].Args[i] = r.read(arg, twin)
			}
		}
		if b.Cond != nil {
			twin.Cond = r.read(b.Cond, twin)
		}
	}
}

func (r *regionCopy) copyBlock(p place) *ir.Block {
	if known := r.blocks[p]; known != nil {
		return known
	}
	twin, ends := r.f.NewBlock(), len(p.block.Succs) == 0
	r.blocks[p], r.original[twin] = twin, p.block
	next := finished
	for _, v := range slices.Concat(p.block.Phis, p.block.Values) {
		if isBarrier(v) {
			to := r.regionAt(p.block.Succs[0])
			to.arrivals = append(to.arrivals, arrival{from: r, block: twin})
			next, ends, r.regions[to.index].barrier = to.index, true, v
			continue
		}
		r.current[definition{v, twin}], r.copied[v] = twin.Append(r.f.New(*v)), true
	}
	if ends {
		twin.Append(r.f.New(ir.Value{Op: ir.Next, Aux: int64(next)}))
		if own := r.regions[r.index]; !slices.Contains(own.next, next) {
			own.next = append(own.next, next)
		}
		return twin
	}
	for _, succ := range p.block.Succs {
		round := p.round
		if round != nil && !round.Contains(succ) {
			round = nil
		}
		if round == nil && succ.ID <= p.block.ID && succ.Loop.Contains(r.start) {
			round = succ.Loop
		}
		twin.Link(r.copyBlock(place{succ, round}))
	}
	return twin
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
// from what the whole group shares.
func (c *cutter) recomputeCost(v *ir.Value) int {
	if cost, known := c.cost[v]; known || v.IsLeaf() {
		return cost
	}
	cost := maxRecomputed + 1
	if s := c.whole.shape(v); v.IsPure() && !isSlow(v) && !c.whole.partial[v.Block.ID] && (s.byItem || v.Op == ir.PtrAdd) {
		cost = 0
		if !s.scalar() {
			cost++
		}
		for _, arg := range v.Args {
			if c.whole.shape(arg).byItem {
				cost += c.recomputeCost(arg)
			}
		}
		// An address is cheaper to keep, and to use, as its index.
		if v.Op == ir.PtrAdd && !s.scalar() {
			cost = 0
		}
	}
	c.cost[v] = min(cost, maxRecomputed+1)
	return c.cost[v]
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
