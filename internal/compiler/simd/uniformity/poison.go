package uniformity

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// LLVM hoists operations out of the conditions that guard them. An overflow in spite of nsw, or a
// load that races, then gives poison in the work-items that never use the result. One lane may
// stand for the others, and a flag may describe them all, only if no lane is such a work-item.
// This file finds the values of which that is known.

// use is what an operation does with an operand that is poison.
type use uint8

const (
	// tolerates: the operation may still have a defined result or effect.
	tolerates use = iota
	// propagates: the result is poison.
	propagates
	// forbids: no valid kernel does it. That covers addresses, branches and what is stored.
	forbids
)

// useOf classifies one operand. The arms of a select and the inputs of a phi tolerate poison,
// because they may not be chosen.
func useOf(v *ir.Value, operand int) use {
	switch v.Op {
	case llvm.Load, llvm.Store, llvm.AtomicRMW, llvm.CmpXchg, ir.Assume:
		return forbids
	case ir.LoadPrivate, ir.StorePrivate:
		if operand == 0 {
			return forbids
		}
	case llvm.Select:
		if operand == 0 {
			return propagates
		}
	case llvm.Freeze, ir.Sleef, ir.Helper:
	case ir.Intrinsic:
		if _, isLLVMs := ir.Intrinsics[v.Name]; isLLVMs {
			return propagates
		}
	default:
		if v.IsPure() {
			return propagates
		}
	}
	return tolerates
}

// FlagsHoldInAllLanes reports whether a value's flags may describe a whole row of active lanes.
func (a *Analysis) FlagsHoldInAllLanes(v *ir.Value) bool {
	return a.Class(v).IsUniform() || a.neverPoison[v.ID] || !a.partlyUsed[v.ID]
}

// findNeverPoison marks the values that are sure to reach a use that forbids poison. No work-item
// that computes one gets poison.
func (a *Analysis) findNeverPoison() []bool {
	never := make([]bool, a.Func.NumValues())
	reaches := func(v *ir.Value, user *ir.Block) {
		never[v.ID] = never[v.ID] || !v.IsLeaf() && a.mustFollow(v.Block, user)
	}
	for i := len(a.Func.Blocks) - 1; i >= 0; i-- {
		b := a.Func.Blocks[i]
		if b.Cond != nil {
			reaches(b.Cond, b)
		}
		for j := len(b.Values) - 1; j >= 0; j-- {
			v := b.Values[j]
			for operand, arg := range v.Args {
				if u := useOf(v, operand); u == forbids || u == propagates && never[v.ID] {
					reaches(arg, b)
				}
			}
		}
		for _, phi := range b.Phis {
			for edge, pred := range b.Preds {
				if never[phi.ID] && len(pred.Succs) == 1 {
					reaches(phi.Args[edge], pred)
				}
			}
		}
	}
	return never
}

// findPartlyUsed marks the values that may matter in some lanes while others are idle or poison.
// Any other value is either defined in all lanes or matters in none.
func (a *Analysis) findPartlyUsed() []bool {
	partly := make([]bool, a.Func.NumValues())
	var work []*ir.Value
	mark := func(v *ir.Value) {
		if !v.IsLeaf() && !partly[v.ID] && (a.Partial[v.Block.ID] || !a.neverPoison[v.ID]) {
			partly[v.ID], work = true, append(work, v)
		}
	}
	a.Func.Each(func(v *ir.Value) {
		if a.Partial[v.Block.ID] {
			mark(v)
		}
		for operand, arg := range v.Args {
			if a.Partial[v.Block.ID] || useOf(v, operand) == tolerates && !a.choosesForAllLanes(v) {
				mark(arg)
			}
		}
	})
	for _, b := range a.Func.Blocks {
		if b.Cond != nil && a.Partial[b.ID] {
			mark(b.Cond)
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		for operand, arg := range v.Args {
			if useOf(v, operand) != forbids {
				mark(arg)
			}
		}
	}
	return partly
}

// choosesForAllLanes reports whether all lanes get their result from the same operand.
func (a *Analysis) choosesForAllLanes(v *ir.Value) bool {
	switch v.Op {
	case llvm.Phi:
		return !a.Joins[v.Block.ID]
	case llvm.Select:
		return a.AllAgree(v.Args[0])
	}
	return v.Op == ir.LiveOut
}
