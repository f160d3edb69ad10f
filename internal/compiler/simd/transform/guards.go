package transform

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// assumeBoundsTests returns a copy of a region in which tests such as "id < n" are taken to pass in
// all lanes, or nil if there are none. Only tests before the first side effect qualify, so that
// work-items of which one fails a test can start again in the masked version.
func assumeBoundsTests(a *uniformity.Analysis, plain *ir.Func) *ir.Func {
	var path []int // pairs of block and successor
	for b := a.Func.Blocks[0]; b.Loop == nil && len(b.Succs) > 0 && !slices.ContainsFunc(b.Values, (*ir.Value).HasEffect); {
		side := 0
		if b.Cond != nil {
			weights := [2]int{weightUnder(a.Func, b.Succs[0]), weightUnder(a.Func, b.Succs[1])}
			if weights[1] > weights[0] {
				side = 1
			}
			if weights[side] <= 2*weights[1-side] {
				break
			}
			if c := a.Class(b.Cond); c.ByItem && a.IsBoundsTest(b.Cond, side == 0) {
				path = append(path, b.ID, side)
			} else if c.ByItem {
				break
			}
		}
		b = b.Succs[side]
		if len(b.Preds) > 1 {
			break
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

// weightUnder measures the code that only one edge leads to.
func weightUnder(f *ir.Func, top *ir.Block) (weight int) {
	for _, b := range f.Blocks[top.ID:] {
		if len(top.Preds) == 1 && top.Dominates(b) {
			weight += len(b.Values) << min(2*b.Depth(), 8)
		}
	}
	return weight
}
