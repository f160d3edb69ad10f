package emit

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// Run-time checks of what the analysis only finds likely. They look at the first and last lanes where
// that is enough, so the usual path computes no vector. A check may fail needlessly, and never passes
// wrongly. It may be poison, so whoever branches on one freezes it.

// maxProbeDepth bounds the operations that are repeated on scalars.
const maxProbeDepth = 8

// progression is some lanes' integers, which grow by a stride.
type progression struct {
	first  llvm.Value
	stride int64
	count  int
	// noWrap says that they are known not to wrap as signed numbers.
	noWrap bool
}

// wrapsAtMostOnce reports whether a row of a value is short enough for its ends to show a wrap.
func (e *values) wrapsAtMostOnce(v *ir.Value) bool {
	return v.Type != e.Ptr && v.Bits() >= 32 && ir.Abs(e.a.Class(v).Stride) <= uniformity.MaxSmallStride
}

// ends returns a progression's least and greatest values, and the condition that it does not wrap.
func (e *values) ends(r progression, signed bool) (least, greatest, noWrap llvm.Value) {
	least, greatest = r.first, e.Advance(r.first, r.stride*int64(r.count-1))
	if r.stride < 0 {
		least, greatest = greatest, least
	}
	switch {
	case r.stride == 0 || signed && r.noWrap:
	case signed:
		noWrap = e.ICmp(llvm.SLE, least, greatest)
	default:
		noWrap = e.ICmp(llvm.ULE, least, greatest)
	}
	return least, greatest, noWrap
}

// allCompare returns a condition that implies that all of a progression compares so with a limit.
// The predicate is not EQ.
func (e *values) allCompare(r progression, predicate llvm.IntPredicate, limit llvm.Value) llvm.Value {
	nearest, greatest, noWrap := e.ends(r, ir.Comparisons[predicate].Signed)
	if predicate == llvm.NE {
		return e.ICmp(llvm.UGT, e.Binary(llvm.Sub, limit, nearest), e.Like(limit, ir.Abs(r.stride)*int64(r.count-1)))
	}
	if ir.Comparisons[predicate].Less {
		nearest = greatest
	}
	return e.Both(noWrap, e.ICmp(predicate, nearest, limit))
}

// againstLimit returns a comparison's operands, with a uniform one second, and its predicate for the wanted result.
func (e *values) againstLimit(v *ir.Value, wanted bool) (x, limit *ir.Value, predicate llvm.IntPredicate) {
	predicate = v.Predicate()
	if !wanted {
		predicate = ir.Comparisons[predicate].Inverse
	}
	if e.a.Class(v.Args[0]).IsUniform() {
		return v.Args[1], v.Args[0], ir.Comparisons[predicate].Swapped
	}
	return v.Args[0], v.Args[1], predicate
}

// inAllLanes returns a condition that implies that a bit has the wanted value in all lanes of all parts.
func (e *values) inAllLanes(v *ir.Value, wanted bool) (holds llvm.Value) {
	c := e.a.Class(v)
	if x, y, ok := v.Conjuncts(wanted); ok && !c.IsScalar() {
		return e.Both(e.inAllLanes(x, wanted), e.inAllLanes(y, wanted))
	}
	if v.Op == llvm.ICmp && !c.IsScalar() {
		x, limit, predicate := e.againstLimit(v, wanted)
		along := e.a.Class(x)
		if along.IsScalar() && e.a.Class(limit).IsUniform() && e.wrapsAtMostOnce(x) && predicate != llvm.EQ {
			for _, p := range e.parts(uniformity.Class{Kind: uniformity.Strided, ByRow: c.ByRow}) {
				row := progression{e.own(x, p), along.Stride, e.a.Interleaving.Span(), along.NoWrap}
				holds = e.Both(holds, e.allCompare(row, predicate, e.own(limit, p)))
			}
			return holds
		}
	}
	for _, p := range e.parts(c) {
		bit := e.own(v, p)
		if !wanted {
			bit = e.Not(bit)
		}
		holds = e.Both(holds, bit)
	}
	if c.IsScalar() {
		return holds
	}
	return e.All(holds)
}

// probe returns a value's first lane, and a condition under which the part has the value's likely stride.
func (e *values) probe(v *ir.Value, p part, depth int) (first, holds llvm.Value) {
	c := e.a.Class(v)
	if c.IsScalar() {
		return e.first(v, p), holds
	}
	if depth == maxProbeDepth || !e.isLinear(v) {
		lanes := e.Freeze(e.own(v, p))
		first = e.ExtractElement(lanes, e.Word(0))
		return first, e.All(e.ICmp(llvm.EQ, lanes, e.Spread(first, 0, c.Stride)))
	}
	args, rows := make([]llvm.Value, len(v.Args)), make([]progression, len(v.Args))
	for i, arg := range v.Args {
		var argHolds llvm.Value
		args[i], argHolds = e.probe(arg, p, depth+1)
		holds, rows[i] = e.Both(holds, argHolds), progression{args[i], e.a.Class(arg).Stride, e.Lanes, e.a.Class(arg).NoWrap}
	}
	var noWrap llvm.Value
	switch {
	case v.Op == llvm.SExt || v.Op == llvm.ZExt:
		_, _, noWrap = e.ends(rows[0], v.Op == llvm.SExt)
	case v.Op == ir.PtrAdd && v.Args[1].Bits() < 64 && !v.Is(ir.Bounded):
		_, _, noWrap = e.ends(rows[1], true)
	case v.Op == ir.Intrinsic:
		return args[0], e.Both(holds, e.allCompare(rows[0], ir.Clamps[v.Name], args[1]))
	}
	return e.apply(v, v.Type, args), e.Both(holds, noWrap)
}

// isLinear reports whether a value has its likely stride when its arguments have theirs and nothing wraps.
func (e *values) isLinear(v *ir.Value) bool {
	for _, arg := range v.Args {
		if !e.a.Class(arg).HasStride() {
			return false
		}
	}
	switch v.Op {
	case llvm.Add, llvm.Sub, llvm.Mul, llvm.Shl, llvm.Trunc, llvm.Freeze:
		return true
	case llvm.SExt, llvm.ZExt:
		return e.wrapsAtMostOnce(v.Args[0])
	case ir.PtrAdd:
		return v.Args[1].Bits() == 64 || e.wrapsAtMostOnce(v.Args[1])
	case ir.Intrinsic:
		_, clamps := ir.Clamps[v.Name]
		return clamps && e.a.Class(v.Args[1]).IsUniform() && e.wrapsAtMostOnce(v.Args[0])
	}
	return false
}
