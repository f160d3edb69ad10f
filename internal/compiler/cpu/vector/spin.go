package vector

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/cpu/ir"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// yieldInWaits finds loops that may wait for another work-item. A sub-group
// must then let the others run. Without sub-groups, the awaited work-item could
// be a masked lane of the same vector, so the kernel stays scalar.
func yieldInWaits(k *kernel) {
	for _, l := range k.f.Loops {
		if !waits(l) {
			continue
		}
		if !k.subGroups {
			k.refuse("a loop waits on an atomic or volatile value")
			return
		}
		l.Latch.Append(k.f.New(ir.Value{Op: ir.Yield}))
	}
}

// waits reports whether a loop's end depends on what others write. Retrying a
// compare-and-swap with a fresh value is no wait: some lane always wins.
func waits(l *ir.Loop) bool {
	var polls, retries bool
	seen := map[*ir.Value]bool{}
	var visit func(*ir.Value)
	visit = func(v *ir.Value) {
		if v == nil || v.IsLeaf() || seen[v] || !l.Contains(v.Block) {
			return
		}
		seen[v] = true
		switch {
		case v.Op == llvm.CmpXchg && !v.Args[1].IsLeaf() && l.Contains(v.Args[1].Block):
			retries = true
		case v.Op == llvm.AtomicRMW && takesTicket(v):
		case v.Is(ir.Ordered) && v.Op != ir.Intrinsic:
			polls = polls || v.Args[0].IsLeaf() || !movesOn(v.Args[0], l)
		case v.Op == llvm.Phi && v.Block != l.Header:
			for _, pred := range v.Block.Preds {
				visit(pred.Cond)
			}
			visit(v.Block.Idom.Cond)
		}
		for _, arg := range v.Args {
			visit(arg)
		}
	}
	for _, b := range l.Blocks {
		if slices.ContainsFunc(b.Values, isBarrier) && b.Dominates(l.Latch) {
			return false
		}
		if slices.ContainsFunc(b.Succs, func(succ *ir.Block) bool { return !l.Contains(succ) }) {
			visit(b.Cond)
		}
	}
	return polls && !retries
}

// takesTicket reports whether an atomic operation counts, as a queue of work does.
func takesTicket(v *ir.Value) bool {
	n, constant := v.Args[1].Int()
	return (llvm.AtomicOp(v.Aux) == llvm.AtomicAdd || llvm.AtomicOp(v.Aux) == llvm.AtomicSub) && (!constant || n != 0)
}

// movesOn reports whether an address changes from one iteration to the next.
func movesOn(v *ir.Value, l *ir.Loop) bool {
	if v.IsLeaf() || !l.Contains(v.Block) {
		return false
	}
	return v.Op == llvm.Phi || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return movesOn(arg, l) })
}
