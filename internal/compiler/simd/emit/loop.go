package emit

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// maxUnmaskedLoopSize bounds the operations of a loop's unmasked version.
const maxUnmaskedLoopSize = 1200

// unmaskedLoop describes the unmasked version of a loop while that is being generated.
type unmaskedLoop struct {
	latch *ir.Block
	// again is a variable that says whether all lanes go on.
	again llvm.Value
}

func (e *control) loop(s *uniformity.Scope, active masks) {
	for _, b := range s.Loop.Blocks {
		for _, v := range b.Values {
			if v.Op == ir.LiveOut && b.Depth()-int(v.Aux) == s.Loop.Depth-1 {
				e.newVariables(v)
			}
		}
	}
	if e.a.IsScalarised(s) {
		e.scalarisedLoop(s.Loop, active)
		return
	}
	threshold := e.a.ScalarThreshold(s)
	if threshold == 0 || active == nil {
		e.vectorLoop(s, active)
		return
	}
	many := e.ICmp(llvm.UGT, e.Count(active), llvm.ConstInt(e.I32, uint64(threshold)))
	e.IfElse(many, func() { e.vectorLoop(s, active) }, func() { e.scalarisedLoop(s.Loop, active) })
}

// vectorLoop repeats the body until no lane takes the back edge.
func (e *control) vectorLoop(s *uniformity.Scope, active masks) {
	again := e.newPredicate(uniformity.ByScalar, true)
	if s.Divergent {
		again = e.newPredicate(uniformity.ByMask, true)
		for i, p := range e.allParts() {
			e.Store(e.Explicit(e.maskOf(active, p)), again.variables[i])
		}
	}
	e.predicates[s.Nodes[0]] = again
	somebody := e.Bool(true)
	if e.hasUnmaskedVersion(s) {
		e.emitUnmaskedVersion(s, active)
		_, somebody = e.read(again)
	}
	e.If(somebody, func() {
		e.Repeat(func() llvm.Value {
			if s.Divergent {
				active, _ = e.read(again)
			}
			e.clear(again)
			e.node(s.Nodes[0], active)
			_, somebody := e.read(again)
			return somebody
		})
	})
}

// keepLiveOut notes a value for after the loop. Lanes that have left already keep theirs.
func (e *control) keepLiveOut(v *ir.Value) {
	c, blends := e.a.Class(v), e.a.LeavesDivergently(v.Block, int(v.Aux))
	for i, p := range e.parts(c) {
		var where llvm.Value
		if blends {
			where = e.maskOf(e.active, p)
		}
		e.Blend(e.variables[v.ID][i], e.as(c, v.Args[0], p), where)
	}
}

// hasUnmaskedVersion finds loops such as "for (i = id; i < n; i += size)", in which lanes part only in
// the last iteration. A version without masks is sound while all lanes are active, if the latch is
// the only exit and every lane reaches it.
func (e *control) hasUnmaskedVersion(s *uniformity.Scope) bool {
	l := s.Loop
	if !s.Divergent || e.a.Fallback || l.Latch.Cond == nil || e.a.EndsByData(s) || e.a.Own[l.Latch.ID].Predication != uniformity.Unconditional {
		return false
	}
	for _, b := range l.Blocks {
		if b.Loop != l || l.IsExiting(b) != (b == l.Latch) {
			return false
		}
	}
	return l.Size()*e.a.Interleaving.Parts() <= maxUnmaskedLoopSize
}

// emitUnmaskedVersion leaves those lanes in the loop's predicate that have more to do.
func (e *control) emitUnmaskedVersion(s *uniformity.Scope, active masks) {
	var inEveryPart llvm.Value
	for _, mask := range active {
		inEveryPart = e.Both(inEveryPart, mask)
	}
	e.unmasked = unmaskedLoop{s.Loop.Latch, e.Variable(e.I1)}
	e.If(e.All(inEveryPart), func() {
		e.Repeat(func() llvm.Value {
			e.clear(e.predicates[s.Nodes[0]])
			e.node(s.Nodes[0], nil)
			return e.Get(e.unmasked.again)
		})
	})
	e.unmasked = unmaskedLoop{}
	// The masked version generates the same blocks anew.
	for _, b := range s.Loop.Blocks {
		for _, v := range b.All() {
			e.copies[v.ID] = nil
		}
		if b != s.Loop.Header {
			e.entered[b.ID] = false
			for _, phi := range b.Phis {
				e.variables[phi.ID] = nil
			}
		}
	}
}

func (e *control) leaveUnmaskedLatch(n *uniformity.Node) {
	header := n.Block.Loop.Header
	again := e.Freeze(e.inAllLanes(n.Block.Cond, n.Block.Succs[0] == header))
	e.Store(again, e.unmasked.again)
	e.IfElse(e.Usually(again), func() { e.feedPhis(edge{from: n.Block, to: header}) }, func() { e.leave(n, nil) })
}
