package uniformity

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// These are estimates of how often lanes disagree. They choose between correct forms of the code.

// IsBoundsTest reports whether a condition only compares ids with limits, so that neighbours mostly
// agree that it has the wanted value.
func (a *Analysis) IsBoundsTest(v *ir.Value, wanted bool) bool {
	if !a.Class(v).ByItem {
		return true
	}
	switch v.Op {
	case llvm.ICmp:
		rare := llvm.NE
		if wanted {
			rare = llvm.EQ
		}
		return v.Predicate() != rare && a.Class(v.Args[0]).HasStride() && a.Class(v.Args[1]).HasStride()
	case llvm.And, llvm.Or, llvm.Select, llvm.Freeze:
		return !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !a.IsBoundsTest(arg, wanted) })
	case llvm.Xor:
		return v.Args[1].Op == ir.Const && a.IsBoundsTest(v.Args[0], !wanted)
	}
	return false
}

// EndsByData reports whether lanes leave a loop at different times for another reason than their ids.
func (a *Analysis) EndsByData(s *Scope) bool {
	return s.Divergent && slices.ContainsFunc(s.Loop.Blocks, func(b *ir.Block) bool {
		return b.Cond != nil && s.Loop.IsExiting(b) && !a.IsBoundsTest(b.Cond, s.Loop.Contains(b.Succs[0]))
	})
}

// IsEnteredByData reports whether the data, and not just the ids, decide which lanes come to a loop.
func (a *Analysis) IsEnteredByData(l *ir.Loop) bool {
	for b := l.Header.Idom; b != nil && b.Loop == l.Parent && a.Partial[b.ID]; b = b.Idom {
		above := b.Idom
		if above != nil && len(b.Preds) == 1 && a.Own[above.ID].Divergent && !a.IsBoundsTest(above.Cond, above.Succs[0] == b) {
			return true
		}
	}
	return false
}

// AdmitsOneLane reports whether a block stands behind a test such as "id == 0", which at most one lane
// of a row passes.
func (a *Analysis) AdmitsOneLane(b *ir.Block) bool {
	if len(b.Preds) != 1 || b.Preds[0].Cond == nil || b.Preds[0].Cond.Op != llvm.ICmp {
		return false
	}
	test, equal := b.Preds[0].Cond, llvm.EQ
	if b.Preds[0].Succs[1] == b {
		equal = llvm.NE
	}
	x, y := a.Class(test.Args[0]), a.Class(test.Args[1])
	return test.Predicate() == equal && x.IsScalar() && y.IsScalar() && x.Stride != y.Stride
}
