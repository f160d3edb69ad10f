package bounds

import (
	"cmp"
	"math"
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
)

// A state holds the values of phis, and what the branches on the way have shown of other terms. Its
// facts are sorted by term. A nil state says that no work-item comes to a place.
type state struct{ facts []fact }

type fact struct {
	term int32
	values
}

// values describes a term. One that may be undefined may be anything, and a test of it shows
// nothing, since the optimiser may remove that test.
type values struct {
	interval
	undefined bool
}

func (v values) merge(other values) values {
	return values{v.hull(other.interval), v.undefined || other.undefined}
}

func (s *state) clone() *state { return &state{slices.Clone(s.facts)} }

func (s *state) search(term int32) (int, bool) {
	return slices.BinarySearchFunc(s.facts, term, func(f fact, term int32) int { return cmp.Compare(f.term, term) })
}

func (s *state) set(term int32, x values) {
	if i, found := s.search(term); found {
		s.facts[i].values = x
	} else {
		s.facts = slices.Insert(s.facts, i, fact{term, x})
	}
}

// join keeps what is true of both. It may change s.
func (s *state) join(other *state) *state {
	if s == nil {
		return other
	}
	kept := s.facts[:0]
	for _, f := range s.facts {
		if i, found := other.search(f.term); found {
			kept = append(kept, fact{f.term, f.merge(other.facts[i].values)})
		}
	}
	s.facts = kept
	return s
}

// enter makes a state the present one. It must follow every change of that state.
func (a *analysis) enter(s *state) { a.state, a.epoch = s, a.epoch+1 }

// evaluate returns the values that a term may have in the present state.
func (a *analysis) evaluate(term int32) values {
	if known := &a.memo[term]; known.epoch == a.epoch {
		return known.values
	}
	a.steps--
	x := a.compute(&a.Terms[term])
	if i, found := a.state.search(term); found {
		// Facts that contradict each other describe no work-item, so either will do.
		if known := a.state.facts[i]; !x.meet(known.interval).isEmpty() {
			x = values{x.meet(known.interval), known.undefined}
		}
	}
	a.memo[term] = memo{a.epoch, x}
	return x
}

func (a *analysis) value(term int32) interval { return a.evaluate(term).interval }

func (a *analysis) compute(t *abi.Term) values {
	if t.Op.Arity() == 0 {
		return values{interval: a.launch.leaf(t)}
	}
	x, width, undefined := a.evaluate(t.Operands[0]), a.Terms[t.Operands[0]].Bits, values{anything(t.Bits), true}
	switch {
	case x.undefined:
		return undefined
	case t.Op.Arity() == 1:
		return values{interval: convert(t.Op, x.interval, width, t.Bits)}
	case t.Op == abi.TermSelect && x.isExact():
		return a.evaluate(t.Operands[2-x.low])
	case t.Op == abi.TermSelect:
		return a.evaluate(t.Operands[1]).merge(a.evaluate(t.Operands[2]))
	}
	y := a.evaluate(t.Operands[1])
	result := combine(t.Op, x.interval, y.interval, width)
	if y.undefined || t.NoSignedWrap && result == anything(t.Bits) || t.NoUnsignedWrap && min(x.low, y.low, result.low) < 0 {
		return undefined
	}
	return values{interval: result}
}

// assume adds to the present state that a term lies in an interval, and what follows from that for its
// operands. It returns false if that cannot be.
func (a *analysis) assume(term int32, x interval) bool {
	before := a.evaluate(term)
	if x = x.meet(before.interval); x.isEmpty() || x == before.interval || before.undefined {
		return !x.isEmpty()
	}
	t := &a.Terms[term]
	first, second := t.Operands[0], t.Operands[1]
	if t.Bits > 1 || t.Op.Arity() == 0 {
		a.state.set(term, values{interval: x})
		a.enter(a.state)
	}
	switch t.Op {
	case abi.TermTruncate, abi.TermZeroExtend, abi.TermSignExtend:
		if keepsValue(t.Op, a.value(first), a.Terms[first].Bits, t.Bits) {
			return a.assume(first, x)
		}
	case abi.TermAdd, abi.TermSubtract:
		return a.assumeOfSum(t, x)
	case abi.TermAnd, abi.TermOr:
		if t.Bits == 1 && x.low == 1 == (t.Op == abi.TermAnd) {
			return a.assume(first, x) && a.assume(second, x)
		}
	case abi.TermXor:
		if t.Bits == 1 && a.value(second) == exactly(1) {
			return a.assume(first, exactly(1-x.low))
		}
	case abi.TermEqual:
		if x.low == 1 {
			return a.assume(first, a.value(second)) && a.assume(second, a.value(first))
		}
		return a.exclude(first, a.value(second)) && a.exclude(second, a.value(first))
	case abi.TermLess, abi.TermLessUnsigned:
		if x.low == 1 {
			return a.assumeOrder(t.Op, first, second, 1)
		}
		return a.assumeOrder(t.Op, second, first, 0)
	}
	return true
}

func keepsValue(cast abi.TermOp, x interval, from, to uint8) bool {
	switch cast {
	case abi.TermZeroExtend:
		return x.low >= 0
	case abi.TermSignExtend:
		return from > 1
	}
	return anything(to).holds(x)
}

// assumeOfSum bounds the first operand of a sum or difference that cannot wrap around.
func (a *analysis) assumeOfSum(t *abi.Term, result interval) bool {
	forwards, backwards := add, subtract
	if t.Op == abi.TermSubtract {
		forwards, backwards = subtract, add
	}
	x, y := a.value(t.Operands[0]), a.value(t.Operands[1])
	if all := corners(x, y, forwards); t.Bits == 1 || all == anything(64) || !anything(t.Bits).holds(all) {
		return true
	}
	return a.assume(t.Operands[0], corners(result, y, backwards))
}

// exclude assumes that a term differs from another value.
func (a *analysis) exclude(term int32, other interval) bool {
	switch x := a.value(term); {
	case !other.isExact():
	case x == other:
		return false
	case x.low == other.low:
		return a.assume(term, interval{x.low + 1, x.high})
	case x.high == other.low:
		return a.assume(term, interval{x.low, x.high - 1})
	}
	return true
}

// assumeOrder assumes that one term is at least gap, which is 0 or 1, below another.
func (a *analysis) assumeOrder(comparison abi.TermOp, lesser, greater int32, gap int64) bool {
	x, y := a.value(lesser), a.value(greater)
	if a.Terms[lesser].Bits == 1 || y.high == math.MinInt64 || x.low == math.MaxInt64 {
		return true
	}
	if comparison == abi.TermLessUnsigned {
		if y.low < 0 {
			return true
		}
		x.low = max(x.low, 0)
	}
	return a.assume(lesser, interval{x.low, y.high - gap}) && a.assume(greater, interval{x.low + gap, y.high})
}
