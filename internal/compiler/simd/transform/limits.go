package transform

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// markLimits finds tests such as "if (id < half)", with which a tree reduction leaves most of a group idle.
// The loop over work-items can end at the limit if the whole group comes to the test with nothing done,
// and those that fail it go on to do nothing but what the first work-item does for all.
func markLimits(k *Kernel) {
	if k.Coroutines {
		return
	}
	for _, r := range k.Regions {
		if !slices.ContainsFunc(r.Func.Blocks, func(b *ir.Block) bool { return b.Cond != nil && b.Loop == nil }) {
			continue
		}
		a := k.AnalyseGroup(r.Func, k.Lanes)
		works := func(b *ir.Block) bool {
			return slices.ContainsFunc(b.Values, func(v *ir.Value) bool {
				return v.HasEffect() && v.Op != ir.Next && v.Op != ir.Limit && (v.Op != ir.Spill || k.SlotClasses[v.Aux].ByItem)
			})
		}
		// worksLater marks the blocks from which work can be reached, and begun those after work or a parting.
		worksLater, begun := make([]bool, len(r.Func.Blocks)), make([]bool, len(r.Func.Blocks))
		for _, b := range slices.Backward(r.Func.Blocks) {
			worksLater[b.ID] = works(b) || b.Loop != nil || slices.ContainsFunc(b.Succs, func(to *ir.Block) bool { return worksLater[to.ID] })
		}
		for _, b := range r.Func.Blocks {
			begun[b.ID] = begun[b.ID] || works(b) || b.Loop != nil
			parts := b.Cond != nil && !a.AllAgree(b.Cond)
			for side, to := range b.Succs {
				if parts && !begun[b.ID] && !worksLater[b.Succs[1-side].ID] {
					k.markLimit(a, b, b.Cond, side == 0)
				}
				begun[to.ID] = begun[to.ID] || begun[b.ID] || parts
			}
		}
	}
}

// markLimit adds a Limit for each part of a condition that bounds an id.
func (k *Kernel) markLimit(a *uniformity.Analysis, b *ir.Block, condition *ir.Value, wanted bool) {
	if x, y, ok := condition.Conjuncts(wanted); ok {
		k.markLimit(a, b, x, wanted)
		k.markLimit(a, b, y, wanted)
	}
	if condition.Op != llvm.ICmp {
		return
	}
	id, limit, predicate := condition.Args[0], condition.Args[1], condition.Predicate()
	if a.AllAgree(id) {
		id, limit, predicate = limit, id, ir.Comparisons[predicate].Swapped
	}
	if !wanted {
		predicate = ir.Comparisons[predicate].Inverse
	}
	if predicate == llvm.EQ {
		predicate = llvm.ULE
	}
	// A local id fits 16 bits with room to spare.
	for (id.Op == llvm.Trunc || id.Op == llvm.ZExt || id.Op == llvm.SExt) && id.Bits() >= 16 {
		id = id.Args[0]
	}
	if id.Op == ir.LocalID && int(id.Aux) != k.Order[2] && a.AllAgree(limit) && ir.Comparisons[predicate].Less {
		b.Append(a.Func.New(ir.Value{Op: ir.Limit, Args: []*ir.Value{limit}, Aux: int64(predicate), Align: int(id.Aux)}))
	}
}
