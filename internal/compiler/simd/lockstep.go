package simd

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
)

// The threads of a warp may pass values through memory with no barrier, counting on lock step. A HIP
// kernel that could be doing so runs in whole warps. Any other cannot tell, and keeps the processor's
// own vectors, unless it races on global memory that is not volatile, which no GPU compiler allows for.

// keepLockStep looks for volatile accesses, and for two accesses to one shared array with no barrier between them.
func keepLockStep(p *preparation) error {
	if !p.Kernel.LockStep || !p.Kernel.Uses.Has(abi.UsesGroups) {
		return nil
	}
	p.InLockStep = slices.ContainsFunc(p.Item.Instructions(), analysis.IsSharedVolatile)
	hasShared := len(p.locals) > 0 || slices.ContainsFunc(p.Kernel.Args, func(a abi.Arg) bool { return a.Kind == abi.ArgLocal })
	if !hasShared || p.Kernel.Debug || p.Checks == abi.CheckAll { // The latter reports these as races.
		return nil
	}
	if err := p.Item.RunPasses("early-cse"); err != nil {
		return err
	}
	fenced := findExchanges(p.Item)
	p.InLockStep = p.InLockStep || fenced != nil
	// The optimiser sees one thread, and would drop, move or merge accesses that only other threads can tell apart.
	for _, access := range fenced {
		fence := p.Module.Declare(frame.Prefix+"sub_group_barrier", llvm.FunctionType(p.Module.Context().Void()))
		fence.AddAttribute(llvm.OnFunction, "convergent", 0)
		p.builder.Before(access)
		p.builder.Call(fence)
	}
	return nil
}

// sharedAccess is an instruction that may reach shared memory.
type sharedAccess struct {
	llvm.Value
	// object is nil if it is not known.
	address, object llvm.Value
	writes          bool
}

// accessesOf lists an instruction's, the reading one first.
func accessesOf(v llvm.Value) (accesses []sharedAccess) {
	add := func(address llvm.Value, writes bool) {
		object := analysis.UnderlyingObject(address)
		space := address.Type().AddressSpace()
		if !object.IsNil() {
			space = object.Type().AddressSpace()
		}
		if space == llvm.GenericSpace {
			object = llvm.Value{}
		}
		if space == llvm.LocalSpace || space == llvm.GenericSpace {
			accesses = append(accesses, sharedAccess{v, address, object, writes})
		}
	}
	switch v.Opcode() {
	case llvm.Load:
		add(v.Operand(0), false)
	case llvm.Store:
		add(v.Operand(1), true)
	case llvm.AtomicRMW, llvm.CmpXchg:
		add(v.Operand(0), false)
		add(v.Operand(0), true)
	case llvm.Call:
		switch v.Callee().IntrinsicName() {
		case "llvm.memcpy", "llvm.memmove":
			add(v.Operand(1), false)
			add(v.Operand(0), true)
		case "llvm.memset":
			add(v.Operand(0), true)
		}
	}
	return accesses
}

// mostPending bounds the search. Beyond it an access stands for any.
const mostPending = 32

// findExchanges looks for accesses that can depend on another thread's with no barrier between.
// It returns the instructions before which the threads must have caught up.
func findExchanges(f llvm.Value) (fenced []llvm.Value) {
	graph := analysis.NewCFG(f)
	// pending holds the accesses since the last barrier, at the end of each block.
	pending, isFenced := map[llvm.Block][]sharedAccess{}, map[llvm.Value]bool{}
	addFence := func(before llvm.Value) {
		if !isFenced[before] {
			isFenced[before], fenced = true, append(fenced, before)
		}
	}
	for changed := true; changed; {
		changed = false
		for _, block := range graph.Order {
			var open []sharedAccess
			for _, pred := range graph.Preds[block] {
				open = addAccesses(open, pending[pred]...)
			}
			for _, v := range block.Instructions() {
				if v.Opcode() == llvm.Call && slices.Contains([]string{frame.Prefix + "barrier", frame.Prefix + "sub_group_barrier"}, v.Callee().Name()) {
					open = nil
				}
				for _, later := range accessesOf(v) {
					for _, earlier := range open {
						if !exchanges(graph, earlier, later) {
							continue
						}
						addFence(v)
						if earlier.IsNil() || earlier.Block() != block { // Two branches must not become one.
							addFence(graph.Idom(block).Terminator())
						}
					}
					open = addAccesses(open, later)
				}
			}
			before := len(pending[block])
			pending[block] = addAccesses(pending[block], open...)
			changed = changed || len(pending[block]) > before
		}
	}
	return fenced
}

func addAccesses(set []sharedAccess, added ...sharedAccess) []sharedAccess {
	for _, a := range added {
		if len(set) >= mostPending {
			a = sharedAccess{object: a.object, writes: a.writes}
		}
		if !slices.Contains(set, a) {
			set = append(set, a)
		}
	}
	return set
}

// exchanges reports whether it could matter which of two accesses, by different threads, comes first.
func exchanges(graph *analysis.CFG, earlier, later sharedAccess) bool {
	switch {
	case !earlier.writes && !later.writes:
		return false
	case !earlier.object.IsNil() && !later.object.IsNil() && earlier.object != later.object:
		return false
	case earlier.IsNil():
		return true
	case earlier.IsAtomic() && later.IsAtomic():
		return false
	case earlier.address != later.address:
		return true
	}
	// A thread reads back its own word, or updates it, if every thread that does the one does the other.
	return earlier.Block() != later.Block() && (!earlier.writes || !graph.Dominates(earlier.Block(), later.Block()))
}
