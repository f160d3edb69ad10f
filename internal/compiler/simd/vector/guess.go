package vector

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// Tests at run time of what the analysis only hopes for. They look at the first
// and last lanes where that is enough, so the usual path computes no vector.

const maxGuessDepth = 8

// ordering describes a comparison.
type ordering struct {
	signed, less bool
	opposite     llvm.IntPredicate
	mirror       llvm.IntPredicate
}

var orderings = map[llvm.IntPredicate]ordering{
	llvm.EQ: {false, false, llvm.NE, llvm.EQ}, llvm.NE: {false, false, llvm.EQ, llvm.NE},
	llvm.ULT: {false, true, llvm.UGE, llvm.UGT}, llvm.ULE: {false, true, llvm.UGT, llvm.UGE},
	llvm.UGT: {false, false, llvm.ULE, llvm.ULT}, llvm.UGE: {false, false, llvm.ULT, llvm.ULE},
	llvm.SLT: {true, true, llvm.SGE, llvm.SGT}, llvm.SLE: {true, true, llvm.SGT, llvm.SGE},
	llvm.SGT: {true, false, llvm.SLE, llvm.SLT}, llvm.SGE: {true, false, llvm.SLT, llvm.SLE},
}

// limits gives the comparison with its limit that makes a minimum or maximum leave a value alone.
var limits = map[string]llvm.IntPredicate{"llvm.smin": llvm.SLE, "llvm.smax": llvm.SGE, "llvm.umin": llvm.ULE, "llvm.umax": llvm.UGE}

// run is some lanes' integers, which grow by a stride.
type run struct {
	first  llvm.Value
	stride int64
	count  int
	// exact says that they do not wrap round as signed numbers.
	exact bool
}

// isShort reports whether a row of a value can wrap round at most once.
func (e *emitter) isShort(v *ir.Value) bool {
	return v.Type != e.Ptr && v.Bits() >= 32 && magnitude(e.a.shape(v).stride) <= maxExactStride
}

// ends returns a run's least and greatest values, and the condition that it does not wrap round.
func (e *emitter) ends(r run, signed bool) (least, greatest, straight llvm.Value) {
	least, greatest = r.first, e.advance(r.first, r.stride*int64(r.count-1))
	if r.stride < 0 {
		least, greatest = greatest, least
	}
	switch {
	case r.stride == 0 || signed && r.exact:
	case signed:
		straight = e.ICmp(llvm.SLE, least, greatest)
	default:
		straight = e.ICmp(llvm.ULE, least, greatest)
	}
	return least, greatest, straight
}

// within returns a condition that implies that all of a run compares so with a limit.
func (e *emitter) within(r run, predicate llvm.IntPredicate, limit llvm.Value) llvm.Value {
	nearest, greatest, straight := e.ends(r, orderings[predicate].signed)
	if predicate == llvm.NE {
		return e.ICmp(llvm.UGT, e.Binary(llvm.Sub, limit, nearest), e.like(limit, magnitude(r.stride)*int64(r.count-1)))
	}
	if orderings[predicate].less {
		nearest = greatest
	}
	return e.both(straight, e.ICmp(predicate, nearest, limit))
}

// always returns a condition that implies that a bit has the wanted value in the whole bundle.
func (e *emitter) always(v *ir.Value, wanted bool) (holds llvm.Value) {
	s := e.a.shape(v)
	if x, y, ok := conjuncts(v, wanted); ok && !s.scalar() {
		return e.both(e.always(x, wanted), e.always(y, wanted))
	}
	if v.Op == llvm.ICmp && !s.scalar() {
		x, y, predicate := v.Args[0], v.Args[1], llvm.IntPredicate(v.Aux)
		if !wanted {
			predicate = orderings[predicate].opposite
		}
		if e.a.shape(x).uniform() {
			x, y, predicate = y, x, orderings[predicate].mirror
		}
		if along := e.a.shape(x); along.scalar() && e.a.shape(y).uniform() && e.isShort(x) && predicate != llvm.EQ {
			for _, p := range e.parts(shape{kind: strided, byRow: s.byRow}) {
				holds = e.both(holds, e.within(run{e.own(x, p), along.stride, e.a.bundle.span(), along.exact}, predicate, e.own(y, p)))
			}
			return holds
		}
	}
	for _, p := range e.parts(s) {
		bit := e.own(v, p)
		if !wanted {
			bit = e.Not(bit)
		}
		holds = e.both(holds, bit)
	}
	if s.scalar() {
		return holds
	}
	return e.all(holds)
}

// conjuncts finds two bits that must both have the wanted value for v to have it.
func conjuncts(v *ir.Value, wanted bool) (x, y *ir.Value, ok bool) {
	switch {
	case v.Op == llvm.And && wanted, v.Op == llvm.Or && !wanted:
		return v.Args[0], v.Args[1], true
	case v.Op == llvm.Select && wanted:
		n, constant := v.Args[2].Int()
		return v.Args[0], v.Args[1], constant && n == 0
	case v.Op == llvm.Select:
		n, constant := v.Args[1].Int()
		return v.Args[0], v.Args[2], constant && n != 0
	}
	return nil, nil, false
}

// probe returns a value's first lane, and a condition, or nil for none, under
// which the part has the value's likely stride.
func (e *emitter) probe(v *ir.Value, p part, depth int) (first, holds llvm.Value) {
	s := e.a.shape(v)
	if s.scalar() {
		return e.first(v, p), holds
	}
	if depth == maxGuessDepth || !e.isLinear(v) {
		lanes := e.Freeze(e.own(v, p))
		first = e.ExtractElement(lanes, e.Word(0))
		return first, e.all(e.ICmp(llvm.EQ, lanes, e.spread(first, 0, s.stride)))
	}
	args, runs := make([]llvm.Value, len(v.Args)), make([]run, len(v.Args))
	for i, arg := range v.Args {
		var argHolds llvm.Value
		args[i], argHolds = e.probe(arg, p, depth+1)
		holds, runs[i] = e.both(holds, argHolds), run{args[i], e.a.shape(arg).stride, e.lanes, e.a.shape(arg).exact}
	}
	var straight llvm.Value
	switch {
	case v.Op == llvm.SExt || v.Op == llvm.ZExt:
		_, _, straight = e.ends(runs[0], v.Op == llvm.SExt)
	case v.Op == ir.PtrAdd && v.Args[1].Bits() < 64 && !v.Is(ir.Bounded):
		_, _, straight = e.ends(runs[1], true)
	case v.Op == ir.Intrinsic:
		return args[0], e.both(holds, e.within(runs[0], limits[v.Name], args[1]))
	}
	return e.apply(v, v.Type, args), e.both(holds, straight)
}

// isLinear reports whether a value has its likely stride when its arguments have theirs and nothing wraps.
func (e *emitter) isLinear(v *ir.Value) bool {
	for _, arg := range v.Args {
		if e.a.shape(arg).kind > likely {
			return false
		}
	}
	switch v.Op {
	case llvm.Add, llvm.Sub, llvm.Mul, llvm.Shl, llvm.Trunc, llvm.Freeze:
		return true
	case llvm.SExt, llvm.ZExt:
		return e.isShort(v.Args[0])
	case ir.PtrAdd:
		return v.Args[1].Bits() == 64 || e.isShort(v.Args[1])
	case ir.Intrinsic:
		_, limited := limits[v.Name]
		return limited && e.a.shape(v.Args[1]).uniform() && e.isShort(v.Args[0])
	}
	return false
}
