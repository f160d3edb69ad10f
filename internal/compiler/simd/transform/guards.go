package transform

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// assumeBoundsTests returns a copy of a region in which tests such as "id < n" are taken to pass in
// all lanes, or nil if there are none. A test qualifies only if all lanes come to it with no side effect
// on the way, so that work-items of which one fails it can start again in the masked version.
func assumeBoundsTests(a *uniformity.Analysis, plain *ir.Func) *ir.Func {
	if a.Job.Schedule.Deviations.Has(abi.NoGuards) {
		return nil
	}
	blocks := a.Func.Blocks
	hasShortRows := a.Job.FixedSize() && int(a.Job.Assumptions.LocalSize[a.Order[0]]) <= 2*a.Interleaving.Lanes
	// reached marks the blocks that the copy keeps, and late those where it is too late to start again.
	// leading marks those that every work-item passes until it first skips code or enters a loop.
	reached, late, leading := make([]bool, len(blocks)), make([]bool, len(blocks)), make([]bool, len(blocks))
	reached[0], leading[0] = true, true
	var path []int // pairs of block and successor
	for _, b := range blocks {
		if !reached[b.ID] {
			continue
		}
		isLate := late[b.ID] || slices.ContainsFunc(b.Values, cannotRepeat) || b.Loop != nil && b.Loop.Header == b && !mayRestart(a, b.Loop)
		next, side := b.Succs, usualSide(a, b)
		if b.Cond != nil && a.Class(b.Cond).ByItem {
			isLate = isLate || side < 0 || !a.IsBoundsTest(b.Cond, side == 0) || !leading[b.ID] && !isHaloTest(b) ||
				hasShortRows && testsPlaceInRow(a, b.Cond)
			if !isLate {
				path, next = append(path, b.ID, side), b.Succs[side:side+1]
			}
		}
		for _, succ := range next {
			reached[succ.ID], late[succ.ID] = true, late[succ.ID] || isLate
		}
		if side >= 0 && len(b.Succs[side].Preds) == 1 && b.Succs[side].Loop == nil {
			leading[b.Succs[side].ID] = leading[b.ID]
		}
	}
	if path == nil {
		return nil
	}
	f := plain.Clone()
	for step := range slices.Chunk(path, 2) {
		b := f.Blocks[step[0]]
		b.Append(f.New(ir.Value{Op: ir.Assume, Args: []*ir.Value{b.Cond}, Aux: int64(1 - step[1])}))
		b.Jump(step[1])
	}
	f.Simplify()
	return f
}

func cannotRepeat(v *ir.Value) bool { return v.HasEffect() && v.Op != ir.Limit }

// usualSide returns the successor that work-items away from the edges take, or -1. They pass all of several
// tests, and are not in one particular row or column, however much code the edges have.
func usualSide(a *uniformity.Analysis, b *ir.Block) int {
	for side, to := range b.Succs {
		if b.Cond != nil && len(to.Preds) == 1 && countLimits(a, b.Cond, side == 0) > 1 && a.IsBoundsTest(b.Cond, side == 0) {
			return side
		}
	}
	if test := b.Cond; test != nil && test.Op == llvm.ICmp && countLimits(a, test, true) == 1 && isHaloTest(b) {
		if side := slices.Index([]llvm.IntPredicate{llvm.NE, llvm.EQ}, test.Predicate()); side >= 0 {
			return side
		}
	}
	return heavySide(a.Func, b)
}

// countLimits counts the parts of a conjunction that compare an id with what the whole group shares. It is
// negative if one compares two ids, as the test for a triangle does.
func countLimits(a *uniformity.Analysis, v *ir.Value, wanted bool) int {
	if x, y, ok := v.Conjuncts(wanted); ok {
		first := countLimits(a, x, wanted)
		if second := countLimits(a, y, wanted); first >= 0 && second >= 0 {
			return first + second
		}
		return -1
	}
	switch {
	case !a.Class(v).ByItem:
		return 0
	case v.Op == llvm.ICmp && a.Class(v.Args[0]).ByItem != a.Class(v.Args[1]).ByItem:
		return 1
	}
	return -1
}

// heavySide returns the successor behind which most of the code lies, or -1.
func heavySide(f *ir.Func, b *ir.Block) int {
	if b.Cond == nil {
		return len(b.Succs) - 1
	}
	weights := [2]int{weightUnder(f, b.Succs[0]), weightUnder(f, b.Succs[1])}
	for side := range weights {
		if weights[side] > 2*weights[1-side] {
			return side
		}
	}
	return -1
}

// mayRestart reports whether a loop has no side effect, and all lanes leave it together.
func mayRestart(a *uniformity.Analysis, l *ir.Loop) bool {
	return !l.Holds((*ir.Value).HasEffect) && !slices.ContainsFunc(l.Blocks, func(b *ir.Block) bool {
		return b.Cond != nil && l.IsExiting(b) && a.Class(b.Cond).ByItem
	})
}

// isHaloTest reports whether a branch's test is likely to fail only at the edges of the range, as a
// stencil's do. One that changes in a loop, or looks at the place in the group, may fail in every vector.
func isHaloTest(b *ir.Block) bool {
	const maxDepth = 12
	seen := map[*ir.Value]bool{}
	var holds func(v *ir.Value, depth int) bool
	holds = func(v *ir.Value, depth int) bool {
		if seen[v] || v.IsLeaf() || v.IsGlobalID() {
			return v.Op != ir.LocalID
		}
		seen[v] = true
		if depth == maxDepth || v.Op == llvm.Phi || v.Op == ir.Reload {
			return false
		}
		return !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !holds(arg, depth+1) })
	}
	return holds(b.Cond, 0)
}

// testsPlaceInRow reports whether a condition compares the local id alone with something. Where a row
// has only a vector or two, such a test cuts through most of them.
func testsPlaceInRow(a *uniformity.Analysis, v *ir.Value) bool {
	const maxDepth = 8
	var holds func(v *ir.Value, depth int) bool
	holds = func(v *ir.Value, depth int) bool {
		switch {
		case v.IsLeaf() || depth == maxDepth || !v.IsPure():
			return v.Op == ir.LocalID && int(v.Aux) == a.Order[0]
		case v.Bits() == 1:
			return slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return holds(arg, depth+1) })
		}
		return len(v.Args) > 0 && holds(v.Args[0], depth+1) && !slices.ContainsFunc(v.Args[1:], func(arg *ir.Value) bool { return arg.Op != ir.Const })
	}
	return holds(v, 0)
}

// weightUnder measures the code that only one edge leads to.
func weightUnder(f *ir.Func, top *ir.Block) (weight int) {
	for _, b := range f.Blocks[top.ID:] {
		if len(top.Preds) == 1 && top.Dominates(b) {
			weight += len(b.Values) << min(2*b.Depth(), 8)
		}
	}
	return weight
}
