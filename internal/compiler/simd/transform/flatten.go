package transform

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// maxArmSize bounds the operations on each side of a branch that is flattened, and maxEqualDepth those that are compared.
const maxArmSize, maxEqualDepth = 16, 4

// flattenBranches turns "if (c) out[i] = in[j]; else out[i] = in[k];", the step of a merge, into accesses
// of selects. Vectors then scatter once, and one lane has no branch to mispredict. That is sound because each
// work-item makes the accesses of its own side in their order, and all else on both sides computes without trapping.
func flattenBranches(k *Kernel) {
	for _, b := range k.Func.Blocks {
		if b.Cond == nil || b.Loop == nil {
			continue
		}
		xs, ys := accessesOfArm(b.Succs[0]), accessesOfArm(b.Succs[1])
		if slices.ContainsFunc(xs, (*ir.Value).WritesMemory) && slices.EqualFunc(xs, ys, areAlike) &&
			xs[0].Block.Succs[0] == ys[0].Block.Succs[0] && xs[0].Block.Succs[0] != b.Loop.Header {
			flatten(k.Func, b)
		}
	}
}

// accessesOfArm returns nil unless a side of a branch is short, and does nothing but plain loads and stores.
func accessesOfArm(b *ir.Block) (accesses []*ir.Value) {
	if len(b.Preds) != 1 || len(b.Succs) != 1 || len(b.Phis) > 0 || len(b.Values) > maxArmSize {
		return nil
	}
	for _, v := range b.Values {
		switch {
		case v.IsLoadOrStore() && !v.Is(ir.Ordered):
			accesses = append(accesses, v)
		case !v.IsPure() || v.IsSlow():
			return nil
		}
	}
	return accesses
}

// areAlike reports whether two accesses are stores at one place, or loads from one array.
func areAlike(x, y *ir.Value) bool {
	p, q := x.Args[0], y.Args[0]
	if x.Op != y.Op || x.Aux != y.Aux || x.Flags != y.Flags || x.AccessType() != y.AccessType() {
		return false
	}
	return areEqual(p, q, maxEqualDepth) ||
		x.Op == llvm.Load && p.Op == ir.PtrAdd && q.Op == ir.PtrAdd && p.Args[0] == q.Args[0] && p.Aux == q.Aux && p.Flags == q.Flags && p.Args[1].Type == q.Args[1].Type
}

// areEqual reports whether two values are the same computation, flags included.
func areEqual(x, y *ir.Value, depth int) bool {
	return x == y || depth > 0 && !x.IsLeaf() && x.IsPure() && x.Op == y.Op && x.Type == y.Type && x.Aux == y.Aux && x.Name == y.Name && x.Flags == y.Flags &&
		slices.EqualFunc(x.Args, y.Args, func(p, q *ir.Value) bool { return areEqual(p, q, depth-1) })
}

// flatten moves both sides into the branch's block, which then goes on by the first side's edge.
func flatten(f *ir.Func, b *ir.Block) {
	join, rest := b.Succs[0].Succs[0], [2][]*ir.Value{b.Succs[0].Values, b.Succs[1].Values}
	builder, merged := &ir.Builder{Func: f, Block: b}, ir.Substitution{}
	// next moves a side's computations up to its next access, and returns that.
	next := func(side int) *ir.Value {
		for len(rest[side]) > 0 {
			v := rest[side][0]
			rest[side] = rest[side][1:]
			for i, arg := range v.Args {
				v.Args[i] = merged.Of(arg)
			}
			if v.IsLoadOrStore() {
				return v
			}
			b.Append(v)
		}
		return nil
	}
	choose := func(p, q *ir.Value) *ir.Value {
		if p == q {
			return p
		}
		return builder.Op(llvm.Select, p.Type, b.Cond, p, q)
	}
	for x, y := next(0), next(1); x != nil; x, y = next(0), next(1) {
		builder.At, merged[y], x.Align = x.At, x, min(x.Align, y.Align)
		if p, q := x.Args[0], y.Args[0]; x.Op == llvm.Store {
			x.Args[1] = choose(x.Args[1], y.Args[1])
		} else if !areEqual(p, q, maxEqualDepth) {
			x.Args[0] = builder.PtrAdd(p.Args[0], choose(p.Args[1], q.Args[1]), p.Aux, p.Flags)
		}
		b.Append(x)
	}
	first, second := slices.Index(join.Preds, b.Succs[0]), slices.Index(join.Preds, b.Succs[1])
	for _, phi := range join.Phis {
		phi.Args[first] = choose(phi.Args[first], merged.Of(phi.Args[second]))
	}
	b.Succs[0].Values, b.Succs[1].Values = nil, nil
	b.Jump(0)
}
