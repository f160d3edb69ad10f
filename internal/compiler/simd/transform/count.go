package transform

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// Count is a test by which a loop goes on while a rising counter, plus an offset, has not reached a limit.
type Count struct {
	Test, Counter, Limit *ir.Value
	Offset, Step         int64
	Predicate            llvm.IntPredicate
}

// countOf reads a condition that must have the wanted value for a loop to go on.
func countOf(l *ir.Loop, test *ir.Value, wanted bool) (c Count, ok bool) {
	if test.Op != llvm.ICmp {
		return c, false
	}
	c = Count{Test: test, Counter: test.Args[0], Limit: test.Args[1], Predicate: test.Predicate()}
	if l.Computes(c.Limit) {
		c.Counter, c.Limit, c.Predicate = c.Limit, c.Counter, ir.Comparisons[c.Predicate].Swapped
	}
	if !wanted {
		c.Predicate = ir.Comparisons[c.Predicate].Inverse
	}
	if c.Counter.Op == llvm.Add {
		if n, constant := c.Counter.Args[1].Int(); constant {
			c.Counter, c.Offset = c.Counter.Args[0], n
		}
	}
	c.Step, ok = l.Step(c.Counter)
	rises := c.Predicate == llvm.NE || ir.Comparisons[c.Predicate].Less
	return c, ok && rises && c.Step > 0 && c.Step < 1<<16 && c.Counter.Op == llvm.Phi && c.Counter.Bits() >= 32 &&
		c.Counter.Type.Kind() == llvm.IntegerKind && !l.Computes(c.Limit)
}

// trips returns how often the body runs if the test ends it, where that follows from small constants.
func (c Count) trips() (count int64, known bool) {
	const small = 1 << 24
	if c.Counter == nil || c.Counter.Op != llvm.Phi {
		return 0, false
	}
	start, startKnown := c.Counter.Args[0].Int()
	limit, limitKnown := c.Limit.Int()
	first := start + c.Offset
	if !startKnown || !limitKnown || ir.Abs(start) > small || first < 0 || first > limit || limit > small {
		return 0, false
	}
	switch distance := limit - first; c.Predicate {
	case llvm.NE:
		return distance/c.Step + 1, distance%c.Step == 0
	case llvm.SLE, llvm.ULE:
		return distance/c.Step + 2, true
	default:
		return (distance+c.Step-1)/c.Step + 1, true
	}
}
