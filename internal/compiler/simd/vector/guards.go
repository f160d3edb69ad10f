package vector

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// assumeGuards returns a copy of a region in which tests such as "id < n" are
// taken to pass for a whole bundle, or nil if there are none. Only tests before
// the first effect qualify, so that a bundle that fails one can start again in
// the general code.
func assumeGuards(a *analysis, plain *ir.Func) *ir.Func {
	var path []int // pairs of block and successor
	for b := a.f.Blocks[0]; b.Loop == nil && len(b.Succs) > 0 && !slices.ContainsFunc(b.Values, (*ir.Value).HasEffect); {
		side := 0
		if b.Cond != nil {
			weights := [2]int{weightUnder(a.f, b.Succs[0]), weightUnder(a.f, b.Succs[1])}
			if weights[1] > weights[0] {
				side = 1
			}
			if weights[side] <= 2*weights[1-side] {
				break
			}
			if s := a.shape(b.Cond); s.byItem && a.isGuard(b.Cond, side == 0) {
				path = append(path, b.ID, side)
			} else if s.byItem {
				break
			}
		}
		if b = b.Succs[side]; len(b.Preds) > 1 {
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

// isGuard reports whether a condition only compares ids with limits, so that
// neighbours mostly agree that it has the wanted value.
func (a *analysis) isGuard(v *ir.Value, wanted bool) bool {
	if !a.shape(v).byItem {
		return true
	}
	switch v.Op {
	case llvm.ICmp:
		rare := llvm.NE
		if wanted {
			rare = llvm.EQ
		}
		return llvm.IntPredicate(v.Aux) != rare && a.followsIDs(v.Args[0]) && a.followsIDs(v.Args[1])
	case llvm.And, llvm.Or, llvm.Select, llvm.Freeze:
		return !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !a.isGuard(arg, wanted) })
	case llvm.Xor:
		return v.Args[1].Op == ir.Const && a.isGuard(v.Args[0], !wanted)
	}
	return false
}

func (a *analysis) followsIDs(v *ir.Value) bool {
	return a.shape(v).kind <= likely
}
