package vector

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// Control flow is generated as nested ifs that follow the dominator tree. An
// edge does not jump: it notes at its target's door who is to come in, and
// leaves values for the target's phis.

// maxUnguarded is the most operations that run, for nobody, to save a branch.
const maxUnguarded = 12

// door holds a flag for the gate allOrNone, or a mask for someLanes.
type door struct {
	gate  gate
	cells []llvm.Value
	// sole says that only one edge leads to it.
	sole bool
}

// edge is who goes along an edge: the lanes, if the scalar condition holds. Either may be nil.
type edge struct {
	from, to *ir.Block
	lanes    mask
	taken    llvm.Value
}

func (e *emitter) newDoor(g gate, sole bool) *door {
	d := &door{gate: g, sole: sole}
	switch g {
	case allOrNone:
		d.cells = []llvm.Value{e.Variable(e.I1)}
	case someLanes:
		for range e.a.bundle.parts() {
			d.cells = append(d.cells, e.Variable(e.wide(e.I1)))
		}
	}
	return d
}

func (e *emitter) shut(d *door) {
	for _, c := range d.cells {
		e.Store(llvm.Zero(c.AllocatedType()), c)
	}
}

// waiting returns the mask at a door, and whether anybody is there.
func (e *emitter) waiting(d *door) (lanes mask, somebody llvm.Value) {
	if d.gate == allOrNone {
		return nil, e.Get(d.cells[0])
	}
	for i, c := range d.cells {
		lanes = append(lanes, e.Get(c))
		somebody = e.either(somebody, lanes[i])
	}
	return lanes, e.any(somebody)
}

// newCells gives a phi or a carry its variables. They start undefined, so that
// LLVM does not keep them from one iteration to the next.
func (e *emitter) newCells(v *ir.Value) {
	for range e.a.copies(e.a.shape(v)) {
		c := e.Variable(e.form(v))
		e.Store(llvm.Undef(c.AllocatedType()), c)
		e.cells[v.ID] = append(e.cells[v.ID], c)
	}
}

// node generates a node and those that it dominates.
func (e *emitter) node(n *node, lanes mask) {
	// The doors come after the values: a variable within one block costs LLVM far less.
	if n.inner == nil {
		e.active, e.compact = lanes, n.block.Depth() < e.roomyDepth
		e.values(n.block)
	}
	for _, child := range n.children {
		e.doors[child] = e.newDoor(child.gate, len(child.block.Preds) == 1)
		e.shut(e.doors[child])
		for _, phi := range child.block.Phis {
			e.newCells(phi)
		}
	}
	switch {
	case n.inner != nil:
		e.loop(n.inner, lanes)
	case n.block == e.together.latch:
		e.leaveTogether(n)
	default:
		e.leave(n, lanes)
	}
	for _, child := range n.children {
		if child.gate == allLanes {
			e.node(child, lanes)
			continue
		}
		if e.expected(n, child, lanes) {
			continue
		}
		admitted, somebody := e.waiting(e.doors[child])
		if child.gate == allOrNone {
			admitted = lanes
		} else if e.isCheap(child) {
			somebody = e.Bool(true)
		}
		if child.block.IsRare() {
			somebody = e.Not(e.usually(e.Not(somebody)))
		}
		e.If(somebody, func() { e.node(child, admitted) })
	}
}

// isCheap reports whether a node is best run without asking if any lane is active.
func (e *emitter) isCheap(n *node) bool {
	b := n.block
	return n.inner == nil && len(n.children) == 0 && len(b.Preds) == 1 && len(b.Succs) <= 1 && len(b.Values) <= maxUnguarded &&
		!slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return !v.IsPure() || isSlow(v) })
}

func (e *emitter) loop(s *scope, lanes mask) {
	for _, b := range s.loop.Blocks {
		for _, v := range b.Values {
			if v.Op == ir.Carry && b.Depth()-int(v.Aux) == s.loop.Depth-1 {
				e.newCells(v)
			}
		}
	}
	if s.serialCost > 0 {
		e.serialLoop(s.loop, lanes)
	} else if few := e.a.fewLanes(s); few > 0 && lanes != nil {
		e.IfElse(e.ICmp(llvm.UGT, e.count(lanes), llvm.ConstInt(e.I32, uint64(few))), func() { e.vectorLoop(s, lanes) }, func() { e.serialLoop(s.loop, lanes) })
	} else {
		e.vectorLoop(s, lanes)
	}
}

func (e *emitter) vectorLoop(s *scope, lanes mask) {
	again := e.newDoor(allOrNone, true)
	if s.divergent {
		again = e.newDoor(someLanes, true)
		for i, p := range e.parts(anything) {
			e.Store(e.orAll(e.maskOf(lanes, p)), again.cells[i])
		}
	}
	e.doors[s.nodes[0]] = again
	somebody := e.Bool(true)
	if e.startsTogether(s) {
		e.loopTogether(s, lanes)
		_, somebody = e.waiting(again)
	}
	e.If(somebody, func() {
		e.Repeat(func() llvm.Value {
			if s.divergent {
				lanes, _ = e.waiting(again)
			}
			e.shut(again)
			e.node(s.nodes[0], lanes)
			_, somebody := e.waiting(again)
			return somebody
		})
	})
}

// leave generates the edges out of a block.
func (e *emitter) leave(n *node, lanes mask) {
	b := n.block
	for side, to := range b.Succs {
		way := edge{from: b, to: to, lanes: lanes}
		facing := func(condition llvm.Value) llvm.Value {
			if side == 1 {
				return e.Not(condition)
			}
			return condition
		}
		if n.splits {
			way.lanes = nil
			for _, p := range e.parts(anything) {
				way.lanes = append(way.lanes, e.both(e.maskOf(lanes, p), facing(e.vector(b.Cond, p))))
			}
		} else if b.Cond != nil {
			way.taken = facing(e.own(b.Cond, part{}))
		}
		e.feedPhis(way)
		e.knock(way)
	}
}

// goers returns the condition, a scalar, a vector or nil, under which a part's lanes take an edge.
func (e *emitter) goers(way edge, p part) llvm.Value {
	return e.both(way.taken, e.maskOf(way.lanes, p))
}

// feedPhis blends only where other lanes may have come before.
func (e *emitter) feedPhis(way edge) {
	blends := e.a.joins[way.to.ID] && (e.entered[way.to.ID] || e.a.leavesApart(way.from, loopsLeft(way.from, way.to)))
	e.entered[way.to.ID] = true
	from := slices.Index(way.to.Preds, way.from)
	for _, phi := range way.to.Phis {
		s, arg := e.a.shape(phi), phi.Args[from]
		if arg.Op == ir.Const && arg.LLVM.Kind() == llvm.UndefValue {
			continue
		}
		for i, p := range e.parts(s) {
			var where llvm.Value
			if blends {
				where = e.goers(way, p)
			}
			e.blend(e.cells[phi.ID][i], e.as(s, arg, p), where)
		}
	}
}

func (e *emitter) knock(way edge) {
	d := e.doors[e.a.entry[way.to.ID]]
	if way.to.ID <= way.from.ID {
		d = e.doors[e.a.own[way.to.ID]]
	}
	switch {
	case d.gate == allLanes:
	case d.gate == someLanes:
		for i, p := range e.parts(anything) {
			goers := e.both(way.taken, e.orAll(e.maskOf(way.lanes, p)))
			e.Store(e.either(e.Get(d.cells[i]), goers), d.cells[i])
		}
	case way.taken.IsNil():
		// Lanes that part here meet again by this door, so all will come.
		e.Store(e.Bool(true), d.cells[0])
	case d.sole:
		e.Store(way.taken, d.cells[0])
	default:
		e.Store(e.either(e.Get(d.cells[0]), way.taken), d.cells[0])
	}
}

// steer generates the operations that belong to the control flow.
func (e *emitter) steer(v *ir.Value) {
	switch v.Op {
	case ir.Barrier:
		e.coroutine.Barrier()
	case ir.Yield:
		e.coroutine.Yield()
	case ir.Next:
		e.Store(e.Word(v.Aux), e.next)
	case ir.Assume:
		e.require(e.Freeze(e.always(v.Args[0], v.Aux == 1)), e.giveUp)
	case ir.Carry:
		s, apart := e.a.shape(v), e.a.leavesApart(v.Block, int(v.Aux))
		for i, p := range e.parts(s) {
			var where llvm.Value
			if apart {
				where = e.maskOf(e.active, p)
			}
			e.blend(e.cells[v.ID][i], e.as(s, v.Args[0], p), where)
		}
	}
}
