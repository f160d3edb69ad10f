package uniformity

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// The vectors of a group run one after the other. A load from one address gives them all the same
// value only if the memory stays as it is meanwhile.

// findExposedLoads marks the loads whose memory may be written between the barriers around them.
func (a *Analysis) findExposedLoads() []bool {
	// An interval is the code that a group can run between two barriers: a set of pieces of blocks.
	var merged []int
	for i := range a.Func.Blocks {
		merged = append(merged, i)
	}
	find := func(piece int) int {
		for merged[piece] != piece {
			merged[piece] = merged[merged[piece]]
			piece = merged[piece]
		}
		return piece
	}
	pieceOf := make([]int, a.Func.NumValues())
	for _, b := range a.Func.Blocks {
		piece := b.ID
		for _, v := range b.Values {
			if v.IsBarrier() {
				piece, merged = len(merged), append(merged, len(merged))
			}
			pieceOf[v.ID] = piece
		}
		for _, succ := range b.Succs {
			merged[find(succ.ID)] = find(piece)
		}
	}

	writes := map[int][]*ir.Value{} // by interval, one of each kind
	a.Func.Each(func(v *ir.Value) {
		if !v.WritesMemory() {
			return
		}
		interval := find(pieceOf[v.ID])
		same := func(w *ir.Value) bool { return w.Flags == v.Flags && w.Args[0].Object() == v.Args[0].Object() }
		if !slices.ContainsFunc(writes[interval], same) {
			writes[interval] = append(writes[interval], v)
		}
	})
	exposed := make([]bool, a.Func.NumValues())
	a.Func.Each(func(v *ir.Value) {
		exposed[v.ID] = v.Op == llvm.Load &&
			slices.ContainsFunc(writes[find(pieceOf[v.ID])], func(w *ir.Value) bool { return a.mayChange(w, v) })
	})
	return exposed
}

// mayChange reports whether a write can change what a load reads. An atomic write can do that by
// way of another work-group, which it may signal.
func (a *Analysis) mayChange(write, load *ir.Value) bool {
	isGlobal := func(v *ir.Value) bool {
		object := v.Args[0].Object()
		return object.Op == ir.Const || object.Op == ir.Param && !v.Is(ir.InLocal) && a.Job.Kernel.Args[object.Aux].Kind != abi.ArgLocal
	}
	if write.Is(ir.InLocal) && isGlobal(load) || load.Is(ir.InLocal) && isGlobal(write) {
		return false
	}
	return write.IsObservable() || a.MayAlias(write.Args[0], load.Args[0])
}

// differsOverTime reports whether the vectors of a group may get different results from an
// operation on the same arguments. A plain load that all work-items use cannot, or the kernel would
// have a data race. One that LLVM has hoisted out of "if (id == 0)" can.
func (a *Analysis) differsOverTime(v *ir.Value) bool {
	return v.Is(ir.Ordered) || a.exposed[v.ID] && a.partlyUsed[v.ID]
}

// RereadsItsWrites reports whether a loop may change what one of its uniform loads reads.
func (a *Analysis) RereadsItsWrites(l *ir.Loop) bool {
	return l.Holds(func(v *ir.Value) bool {
		return v.Op == llvm.Load && a.Class(v.Args[0]).IsUniform() &&
			l.Holds(func(w *ir.Value) bool { return w.WritesMemory() && a.mayChange(w, v) })
	})
}
