package emit

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// predicate is a block predicate: variables that collect who is to enter a node. It has one bit if
// the node is predicated by a scalar, and a mask for each part if by a mask.
type predicate struct {
	kind      uniformity.Predication
	variables []llvm.Value
	// oneEdge says that only one edge leads to the node.
	oneEdge bool
}

// edge is who goes along an edge: the lanes, if the scalar condition holds. Either may be nil.
type edge struct {
	from, to *ir.Block
	lanes    masks
	taken    llvm.Value
}

func (e *control) newPredicate(kind uniformity.Predication, oneEdge bool) *predicate {
	p := &predicate{kind: kind, oneEdge: oneEdge}
	switch kind {
	case uniformity.ByScalar:
		p.variables = []llvm.Value{e.Variable(e.I1)}
	case uniformity.ByMask:
		for range e.a.Interleaving.Parts() {
			p.variables = append(p.variables, e.Variable(e.Wide(e.I1)))
		}
	}
	return p
}

func (e *control) clear(p *predicate) {
	for _, variable := range p.variables {
		e.Store(llvm.Zero(variable.AllocatedType()), variable)
	}
}

// read returns a predicate's masks, if it has any, and whether any lane is to enter.
func (e *control) read(p *predicate) (lanes masks, somebody llvm.Value) {
	if p.kind == uniformity.ByScalar {
		return nil, e.Get(p.variables[0])
	}
	for i, variable := range p.variables {
		lanes = append(lanes, e.Get(variable))
		somebody = e.Accumulate(somebody, lanes[i])
	}
	return lanes, e.Any(somebody)
}

// leave generates the edges out of a block.
func (e *control) leave(n *uniformity.Node, active masks) {
	b := n.Block
	for side, to := range b.Succs {
		way := edge{from: b, to: to, lanes: active}
		forSide := func(condition llvm.Value) llvm.Value {
			if side == 1 {
				return e.Not(condition)
			}
			return condition
		}
		if n.Divergent {
			way.lanes = nil
			for _, p := range e.allParts() {
				way.lanes = append(way.lanes, e.Both(e.maskOf(active, p), forSide(e.vector(b.Cond, p))))
			}
		} else if b.Cond != nil {
			way.taken = forSide(e.own(b.Cond, part{}))
		}
		e.feedPhis(way)
		e.admit(way)
	}
}

// presetPhi gives a phi, at its dominator, a value that several edges would each have to blend in.
func (e *control) presetPhi(phi *ir.Value, dominator *uniformity.Node) {
	isReady := func(v *ir.Value) bool {
		return v.IsLeaf() || v.Op != ir.LiveOut && v.Block.Dominates(dominator.Block) && (dominator.Inner == nil || v.Block != dominator.Block)
	}
	var commonest *ir.Value
	edges := map[*ir.Value]int{nil: 1}
	for _, arg := range phi.Args {
		if edges[arg]++; edges[arg] > edges[commonest] && !arg.IsUndef() && isReady(arg) {
			commonest = arg
		}
	}
	if commonest == nil || !e.a.Joins[phi.Block.ID] {
		return
	}
	e.defaults[phi] = commonest
	for i, p := range e.parts(e.a.Class(phi)) {
		e.Store(e.vector(commonest, p), e.variables[phi.ID][i])
	}
}

// feedPhis blends only where other lanes may have come before. Otherwise whoever comes later
// overwrites the value.
func (e *control) feedPhis(way edge) {
	blends := e.a.Joins[way.to.ID] && (e.entered[way.to.ID] || e.a.LeavesDivergently(way.from, ir.LoopsLeft(way.from, way.to)))
	e.entered[way.to.ID] = true
	from := slices.Index(way.to.Preds, way.from)
	for _, phi := range way.to.Phis {
		c, arg := e.a.Class(phi), phi.Args[from]
		if arg.IsUndef() || arg == e.defaults[phi] {
			continue
		}
		for i, p := range e.parts(c) {
			var where llvm.Value
			if blends || e.defaults[phi] != nil {
				where = e.Both(way.taken, e.maskOf(way.lanes, p))
			}
			e.Blend(e.variables[phi.ID][i], e.as(c, arg, p), where)
		}
	}
}

// admit adds the lanes of an edge to its target's predicate.
func (e *control) admit(way edge) {
	target := e.predicates[e.a.Entry[way.to.ID]]
	if way.to.ID <= way.from.ID {
		target = e.predicates[e.a.Own[way.to.ID]]
	}
	switch {
	case target.kind == uniformity.Unconditional:
	case target.kind == uniformity.ByMask:
		for i, p := range e.allParts() {
			lanes := e.Both(way.taken, e.Explicit(e.maskOf(way.lanes, p)))
			e.Store(e.Accumulate(e.Get(target.variables[i]), lanes), target.variables[i])
		}
	case way.taken.IsNil():
		// Lanes that part here join again at the target, so all will come.
		e.Store(e.Bool(true), target.variables[0])
	case target.oneEdge:
		e.Store(way.taken, target.variables[0])
	default:
		e.Store(e.Accumulate(e.Get(target.variables[0]), way.taken), target.variables[0])
	}
}
