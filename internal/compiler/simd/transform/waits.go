package transform

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// The sub-groups of a work-group share a thread, and OpenCL promises that each makes progress while
// another waits for it. So a loop yields to them unless it is sure to end without their help.

// waiting ranks how much a loop looks like a wait for another work-item.
type waiting uint8

const (
	neverWaits waiting = iota
	// mayWait is a loop such as the probing of a hash table, which is seldom a wait.
	mayWait
	// spins is a loop that polls one address.
	spins
)

// yieldInWaits puts a Yield in every loop that may wait. A kernel that spins and knows nothing of
// sub-groups could wait for a masked lane of the same vector, so it stays scalar.
func yieldInWaits(k *Kernel) error {
	for _, l := range k.Func.Loops {
		switch kind := waitingOf(l); {
		case kind == spins && !k.SubGroups:
			return RefusalError("a loop waits on an atomic or volatile value")
		case kind != neverWaits:
			l.Latch.Append(k.Func.New(ir.Value{Op: ir.Yield}))
			k.Yields = true
		}
	}
	k.SubGroups = k.SubGroups || k.Job.InLockStep // A thread that spins needs progress more than lock step.
	return nil
}

func waitingOf(l *ir.Loop) (kind waiting) {
	for _, b := range l.Blocks {
		if slices.ContainsFunc(b.Values, (*ir.Value).IsBarrier) && b.Dominates(l.Latch) {
			return neverWaits
		}
	}
	if !l.Holds(isPoll) || repeatsOnlyIfSwapFails(l) {
		return neverWaits
	}
	for _, v := range exitDependences(l) {
		switch {
		case isPoll(v):
			kind = max(kind, waitingOn(v, l))
		case v.Op == llvm.Load && !advances(v.Args[0], l) && l.Holds(canPassOnPoll):
			kind = max(kind, mayWait)
		}
	}
	return kind
}

// isPoll reports whether an operation can see what another work-item has just written.
func isPoll(v *ir.Value) bool {
	return v.Is(ir.Ordered) && (v.Op == llvm.Load || v.Op == llvm.AtomicRMW || v.Op == llvm.CmpXchg)
}

// canPassOnPoll reports whether an operation lets a plain load depend on a poll: a store may hold
// what the poll saw, and an acquire shows what others have stored.
func canPassOnPoll(v *ir.Value) bool {
	return v.Op == llvm.Store || v.Op == llvm.Fence || v.Op == ir.Collective || isPoll(v) && v.Ordering > llvm.Monotonic
}

// waitingOn judges a poll on which a loop's end depends.
func waitingOn(poll *ir.Value, l *ir.Loop) waiting {
	address := poll.Args[0]
	switch {
	case advances(address, l):
		return neverWaits
	case l.Varies(address):
		return mayWait
	case poll.Op != llvm.AtomicRMW || llvm.AtomicOp(poll.Aux) != llvm.AtomicAdd && llvm.AtomicOp(poll.Aux) != llvm.AtomicSub,
		l.Holds(func(v *ir.Value) bool { return v != poll && v.WritesMemory() && v.Args[0] == address }):
		return spins
	}
	// A loop that takes tickets from a counter moves the counter on by itself.
	switch step, constant := poll.Args[1].Int(); {
	case !constant:
		return mayWait
	case step == 0:
		return spins
	}
	return neverWaits
}

// exitDependences lists the operations of a loop on which its end may depend, by data or by control.
func exitDependences(l *ir.Loop) (found []*ir.Value) {
	seen := map[*ir.Value]bool{}
	var visit func(*ir.Value)
	// Blocks are in reverse postorder, so those that decide between two lie between them.
	visitBranches := func(first, last *ir.Block) {
		for _, b := range l.Blocks {
			if b.ID >= first.ID && b.ID <= last.ID {
				visit(b.Cond)
			}
		}
	}
	visit = func(v *ir.Value) {
		if v == nil || seen[v] || !l.Computes(v) {
			return
		}
		seen[v], found = true, append(found, v)
		for inner := v.Block.Loop; inner != l; inner = inner.Parent {
			visitBranches(inner.Header, inner.Blocks[len(inner.Blocks)-1])
		}
		if v.Op == llvm.Phi && v.Block != v.Block.Loop.Header {
			for _, pred := range v.Block.Preds {
				visitBranches(v.Block.Idom, pred)
			}
		}
		for _, arg := range v.Args {
			visit(arg)
		}
	}
	for _, b := range l.Blocks {
		if l.IsExiting(b) {
			visitBranches(ir.CommonDominator(b, l.Latch), b)
		}
	}
	return found
}

// advances reports whether an address moves the same way in every iteration, and so never returns.
func advances(address *ir.Value, l *ir.Loop) bool {
	step, constant := l.Step(address)
	return constant && step != 0 && !l.DependsOn(address, func(v *ir.Value) bool { return v.Bits() < 32 })
}
