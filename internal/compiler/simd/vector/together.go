package vector

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// In a loop such as "for (i = id; i < n; i += size)", lanes part only in the last
// iteration. A copy without masks runs for as long as they all go on.

// maxTogetherSize bounds the operations of that copy.
const maxTogetherSize = 1200

// together describes the copy while it is being generated.
type together struct {
	latch *ir.Block
	// again is a variable that says whether all lanes go on.
	again llvm.Value
}

func (e *emitter) startsTogether(s *scope) bool {
	latch, size := s.loop.Header.Preds[1], 0
	if !s.divergent || e.a.spare || latch.Cond == nil || e.a.endsByData(s) || e.a.own[latch.ID].gate != allLanes {
		return false
	}
	for _, b := range s.loop.Blocks {
		leaves := slices.ContainsFunc(b.Succs, func(to *ir.Block) bool { return !s.loop.Contains(to) })
		if size += len(b.Values) * e.a.bundle.parts(); b.Loop != s.loop || leaves != (b == latch) {
			return false
		}
	}
	return size <= maxTogetherSize
}

// loopTogether leaves those lanes at the loop's door that have more to do.
func (e *emitter) loopTogether(s *scope, lanes mask) {
	var present llvm.Value
	for _, part := range lanes {
		present = e.both(present, part)
	}
	e.together = together{s.loop.Header.Preds[1], e.Variable(e.I1)}
	e.If(e.all(present), func() {
		e.Repeat(func() llvm.Value {
			e.shut(e.doors[s.nodes[0]])
			e.node(s.nodes[0], nil)
			return e.Get(e.together.again)
		})
	})
	e.together = together{}
	for _, b := range s.loop.Blocks {
		for _, v := range slices.Concat(b.Phis, b.Values) {
			e.copies[v.ID] = nil
		}
		if b != s.loop.Header {
			e.entered[b.ID] = false
			for _, phi := range b.Phis {
				e.cells[phi.ID] = nil
			}
		}
	}
}

func (e *emitter) leaveTogether(n *node) {
	header := n.block.Loop.Header
	again := e.Freeze(e.always(n.block.Cond, n.block.Succs[0] == header))
	e.Store(again, e.together.again)
	e.IfElse(e.usually(again), func() { e.feedPhis(edge{from: n.block, to: header}) }, func() { e.leave(n, nil) })
}
