package vector

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// The vectors of a group run one after the other. A load from one address gives them all the same
// value only if the memory stays as it is meanwhile.

// findExposedLoads marks the loads whose memory may be written between the barriers around them.
func (a *analysis) findExposedLoads() []bool {
	// An interval is the code that a group can run between two barriers: a set of pieces of blocks.
	merged := make([]int, len(a.f.Blocks))
	for i := range merged {
		merged[i] = i
	}
	find := func(piece int) int {
		for merged[piece] != piece {
			merged[piece] = merged[merged[piece]]
			piece = merged[piece]
		}
		return piece
	}
	pieceOf := make([]int, a.f.NumValues())
	for _, b := range a.f.Blocks {
		piece := b.ID
		for _, v := range b.Values {
			if isBarrier(v) {
				piece, merged = len(merged), append(merged, len(merged))
			}
			pieceOf[v.ID] = piece
		}
		for _, succ := range b.Succs {
			merged[find(succ.ID)] = find(piece)
		}
	}

	writes := map[int][]*ir.Value{} // by interval, one of each kind
	a.f.Each(func(v *ir.Value) {
		if !writesMemory(v) {
			return
		}
		interval := find(pieceOf[v.ID])
		same := func(w *ir.Value) bool { return w.Flags == v.Flags && objectOf(w.Args[0]) == objectOf(v.Args[0]) }
		if !slices.ContainsFunc(writes[interval], same) {
			writes[interval] = append(writes[interval], v)
		}
	})
	exposed := make([]bool, a.f.NumValues())
	a.f.Each(func(v *ir.Value) {
		exposed[v.ID] = v.Op == llvm.Load &&
			slices.ContainsFunc(writes[find(pieceOf[v.ID])], func(w *ir.Value) bool { return a.mayChange(w, v) })
	})
	return exposed
}

func writesMemory(v *ir.Value) bool {
	return v.Op == llvm.Store || v.Op == llvm.AtomicRMW || v.Op == llvm.CmpXchg
}

// mayChange reports whether a write can change what a load reads. An atomic write can do that by
// way of another work-group, which it may signal.
func (a *analysis) mayChange(write, load *ir.Value) bool {
	isGlobal := func(v *ir.Value) bool {
		object := objectOf(v.Args[0])
		return object.Op == ir.Const || object.Op == ir.Param && !v.Is(ir.InLocal) && !a.kernel.isLocalArg(object)
	}
	if write.Is(ir.InLocal) && isGlobal(load) || load.Is(ir.InLocal) && isGlobal(write) {
		return false
	}
	return isOrdered(write) || a.mayOverlap(write.Args[0], load.Args[0])
}

// differsOverTime reports whether the vectors of a group may get different results from an
// operation on the same arguments. A plain load that all work-items use cannot, or the kernel would
// have a data race. One that LLVM has hoisted out of "if (id == 0)" can.
func (a *analysis) differsOverTime(v *ir.Value) bool {
	return v.Is(ir.Ordered) || a.exposed[v.ID] && a.partlyUsed[v.ID]
}

// rereadsItsWrites reports whether a loop may change what one of its uniform loads reads.
func (a *analysis) rereadsItsWrites(l *ir.Loop) bool {
	return holds(l, func(v *ir.Value) bool {
		return v.Op == llvm.Load && a.shape(v.Args[0]).uniform() &&
			holds(l, func(w *ir.Value) bool { return writesMemory(w) && a.mayChange(w, v) })
	})
}
