package transform

import (
	"cmp"
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// maxFailureDepth bounds the search for what a condition says of a compare-and-swap.
const maxFailureDepth = 6

// repeatsOnlyIfSwapFails reports whether a loop is the lock-free update of one word: it goes round
// only when a compare-and-swap fails, and then expects what the word held. Alone, it ends.
func repeatsOnlyIfSwapFails(l *ir.Loop) bool {
	swap := failedBefore(l.Latch, l.Header, maxFailureDepth)
	return swap != nil && swap.Block.Loop == l && !l.Varies(swap.Args[0]) && isLatest(swap.Args[1], swap, map[*ir.Value]bool{})
}

// failedBefore returns a compare-and-swap that has failed in this iteration if an edge is taken, or nil.
func failedBefore(from, to *ir.Block, depth int) *ir.Value {
	for l := to.Loop; l.Contains(from); from, to = from.Preds[0], from {
		if from.Cond != nil {
			if swap := failedSwap(from.Cond, from.Succs[0] == to, depth); swap != nil {
				return swap
			}
		}
		for len(from.Preds) != 1 {
			if from == l.Header {
				return nil
			}
			from = from.Idom
		}
	}
	return nil
}

// failedSwap returns a compare-and-swap that has failed if a condition has some value, or nil.
func failedSwap(condition *ir.Value, value bool, depth int) *ir.Value {
	if depth == 0 {
		return nil
	}
	condition = withoutCasts(condition)
	if x, y, ok := condition.Conjuncts(value); ok {
		return cmp.Or(failedSwap(x, value, depth-1), failedSwap(y, value, depth-1))
	}
	var differs, equals bool
	switch condition.Op {
	case llvm.Phi:
		return failedOnEveryEdge(condition, value, depth-1)
	case llvm.Xor:
		if n, _ := condition.Args[1].Int(); n != 0 {
			return failedSwap(condition.Args[0], !value, depth-1)
		}
	case llvm.ICmp:
		differs, equals = condition.Predicate() == llvm.NE, condition.Predicate() == llvm.EQ
	case llvm.FCmp:
		differs, equals = llvm.FloatPredicate(condition.Aux) == llvm.NotEqual, llvm.FloatPredicate(condition.Aux) == llvm.Equal
	}
	if differs && value || equals && !value {
		for i, arg := range condition.Args {
			if swap := withoutCasts(arg); swap.Op == llvm.CmpXchg && withoutCasts(swap.Args[1]) == withoutCasts(condition.Args[1-i]) {
				return swap
			}
		}
	}
	return nil
}

// failedOnEveryEdge is failedSwap for a phi, which is how Clang joins a break with the loop's end.
func failedOnEveryEdge(phi *ir.Value, value bool, depth int) (swap *ir.Value) {
	if phi.Block.Loop == nil || phi.Block == phi.Block.Loop.Header {
		return nil
	}
	for i, arg := range phi.Args {
		if n, constant := arg.Int(); constant && (n != 0) != value {
			continue
		}
		failed := cmp.Or(failedSwap(arg, value, depth), failedBefore(phi.Block.Preds[i], phi.Block, depth))
		if failed == nil || swap != nil && failed != swap {
			return nil
		}
		swap = failed
	}
	return swap
}

// isLatest reports whether a value is, from the second iteration on, what a swap's word last held.
func isLatest(v, swap *ir.Value, seen map[*ir.Value]bool) bool {
	v, l := withoutCasts(v), swap.Block.Loop
	if v == swap {
		return true
	}
	if seen[v] || !l.Computes(v) {
		return false
	}
	seen[v] = true
	sources := v.Args
	switch {
	case v.Op == llvm.Load:
		return v.Args[0] == swap.Args[0] && v.Aux == 0
	case v.Op == llvm.Phi && v.Block == l.Header:
		sources = v.Args[1:]
	case v.Op == llvm.Select && failedSwap(v.Args[0], false, maxFailureDepth) == swap:
		sources = v.Args[2:]
	case v.Op == llvm.Select && failedSwap(v.Args[0], true, maxFailureDepth) == swap:
		sources = v.Args[1:2]
	case v.Op != llvm.Phi:
		return false
	}
	return !slices.ContainsFunc(sources, func(source *ir.Value) bool { return !isLatest(source, swap, seen) })
}

func withoutCasts(v *ir.Value) *ir.Value {
	for v.Op == llvm.BitCast || v.Op == llvm.Freeze {
		v = v.Args[0]
	}
	return v
}
