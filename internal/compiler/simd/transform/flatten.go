package transform

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// maxArmSize bounds the operations on each side of a branch that is flattened.
const maxArmSize = 8

// flattenBranches turns "if (c) out[i] = x; else out[i] = y;", the step of a merge, into one store of a
// select. Vectors then scatter once, and one lane has no branch to mispredict. That is sound because
// either side stores at that address, and all else on both sides computes without trapping.
func flattenBranches(k *Kernel) {
	for _, b := range k.Func.Blocks {
		if b.Cond == nil || b.Loop == nil {
			continue
		}
		x, y := onlyStore(b.Succs[0]), onlyStore(b.Succs[1])
		if x != nil && y != nil && x.Block.Succs[0] == y.Block.Succs[0] && x.Block.Succs[0] != b.Loop.Header &&
			x.Aux == y.Aux && x.Flags == y.Flags && x.AccessType() == y.AccessType() && areEqual(x.Args[0], y.Args[0], maxArmSize/2) {
			flatten(k.Func, b, x, y)
		}
	}
}

// onlyStore returns nil unless a side of a branch is short, and does nothing but one plain store.
func onlyStore(b *ir.Block) (store *ir.Value) {
	if len(b.Preds) != 1 || len(b.Succs) != 1 || len(b.Phis) > 0 || len(b.Values) > maxArmSize {
		return nil
	}
	for _, v := range b.Values {
		switch {
		case v.Op == llvm.Store && store == nil && !v.Is(ir.Ordered):
			store = v
		case !v.IsPure() || v.IsSlow():
			return nil
		}
	}
	return store
}

// areEqual reports whether two values are the same computation, flags included.
func areEqual(x, y *ir.Value, depth int) bool {
	return x == y || depth > 0 && !x.IsLeaf() && x.IsPure() && x.Op == y.Op && x.Type == y.Type && x.Aux == y.Aux && x.Name == y.Name && x.Flags == y.Flags &&
		slices.EqualFunc(x.Args, y.Args, func(p, q *ir.Value) bool { return areEqual(p, q, depth-1) })
}

// flatten moves both sides into the branch's block, which then goes on by the first side's edge.
func flatten(f *ir.Func, b *ir.Block, x, y *ir.Value) {
	join := x.Block.Succs[0]
	first, second := slices.Index(join.Preds, x.Block), slices.Index(join.Preds, y.Block)
	for _, side := range b.Succs {
		for _, v := range side.Values {
			if v != x && v != y {
				b.Append(v)
			}
		}
		side.Values = nil
	}
	builder := &ir.Builder{Func: f, Block: b, At: x.At}
	choose := func(p, q *ir.Value) *ir.Value {
		if p == q {
			return p
		}
		return builder.Op(llvm.Select, p.Type, b.Cond, p, q)
	}
	for _, phi := range join.Phis {
		phi.Args[first] = choose(phi.Args[first], phi.Args[second])
	}
	x.Args[1], x.Align = choose(x.Args[1], y.Args[1]), min(x.Align, y.Align)
	b.Append(x)
	b.Jump(0)
}
