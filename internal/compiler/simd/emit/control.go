package emit

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/access"
	"github.com/heddle-cl/heddle/internal/compiler/simd/cost"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// Control flow is linearised into nested ifs that follow the dominator tree. An edge does not jump:
// it adds its lanes to its target's block predicate, and leaves values for the target's phis. A
// block runs only if some lane is active, so what is uniform in it needs no mask.

// maxUnguarded is the most operations that run, for no lane, to save a branch.
const maxUnguarded = 12

// control generates the blocks and edges of one version of a region.
type control struct {
	*values
	// fallback is where a failed Assume goes.
	fallback llvm.Block
	// hotDepth is the depth of loops from which blocks prefer fast code to short code.
	hotDepth   int
	predicates map[*uniformity.Node]*predicate
	entered    []bool // by block: an edge into it has been generated
	// expected holds, for some blocks, a scalar that says that all lanes take the first edge.
	expected map[*ir.Block]llvm.Value
	// defaults holds what some phis are unless an edge brings something else.
	defaults map[*ir.Value]*ir.Value
	unmasked unmaskedLoop
}

// emit generates one version of a region, for the work-items from a position on.
func (g *group) emit(a *cost.Model, origin [3]llvm.Value, fallback llvm.Block) {
	n := a.Func.NumValues()
	e := &control{
		values: &values{
			group: g, a: a, origin: origin, users: a.Func.Users(), prefetched: a.PrefetchedGathers(), prefetchBytes: a.PrefetchBytes(),
			copies: make([][]llvm.Value, n), variables: make([][]llvm.Value, n),
		},
		fallback: fallback, hotDepth: a.HotDepth(), entered: make([]bool, len(a.Func.Blocks)),
		predicates: map[*uniformity.Node]*predicate{}, expected: map[*ir.Block]llvm.Value{}, defaults: map[*ir.Value]*ir.Value{},
	}
	var present masks
	if !a.Interleaving.Full {
		left := e.Splat(e.Cast(llvm.Trunc, e.Binary(llvm.Sub, g.size[0], origin[0]), e.I32), e.Lanes)
		for _, p := range e.allParts() {
			present = append(present, e.ICmp(llvm.SLT, e.Ramp(e.I32, int64(p.column*e.Lanes), 1), left))
		}
	}
	e.node(a.Root.Nodes[0], present)
}

// node generates a node and those that it dominates.
func (e *control) node(n *uniformity.Node, active masks) {
	// The predicates come after the values: a variable within one block costs LLVM far less.
	if n.Inner == nil {
		e.active, e.compact = active, n.Block.Depth() < e.hotDepth
		e.block(n.Block)
	}
	for _, child := range n.Children {
		e.predicates[child] = e.newPredicate(child.Predication, len(child.Block.Preds) == 1)
		e.clear(e.predicates[child])
		for _, phi := range child.Block.Phis {
			e.newVariables(phi)
			if child.Inner == nil {
				e.presetPhi(phi, n)
			}
		}
	}
	switch {
	case n.Inner != nil:
		e.loop(n.Inner, active)
	case n.Block == e.unmasked.latch:
		e.leaveUnmaskedLatch(n)
	default:
		e.leave(n, active)
	}
	for _, child := range n.Children {
		if child.Predication == uniformity.Unconditional {
			e.node(child, active)
			continue
		}
		if e.emitExpected(n, child, active) {
			continue
		}
		admitted, somebody := e.read(e.predicates[child])
		if child.Predication == uniformity.ByScalar {
			admitted = active
		} else if isCheap(child) {
			somebody = e.Bool(true)
		}
		if child.Block.IsRare() {
			somebody = e.Not(e.Usually(e.Not(somebody)))
		}
		e.If(somebody, func() { e.node(child, admitted) })
	}
}

// isCheap reports whether a node is best run without asking if any lane is active. That is sound
// because it only computes, and branches nowhere.
func isCheap(n *uniformity.Node) bool {
	b := n.Block
	return n.Inner == nil && len(n.Children) == 0 && len(b.Preds) == 1 && len(b.Succs) <= 1 && len(b.Values) <= maxUnguarded &&
		!slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return !v.IsPure() || v.IsSlow() })
}

// newVariables gives a phi or a live-out its variables. They start undefined, so that LLVM does not
// keep them from one iteration to the next.
func (e *control) newVariables(v *ir.Value) {
	for range e.a.Copies(e.a.Class(v)) {
		variable := e.Variable(e.typeOfCopies(v))
		e.Store(llvm.Undef(variable.AllocatedType()), variable)
		e.variables[v.ID] = append(e.variables[v.ID], variable)
	}
}

// block generates the operations of a block.
func (e *control) block(b *ir.Block) {
	for _, phi := range b.Phis {
		for _, variable := range e.variables[phi.ID] {
			e.copies[phi.ID] = append(e.copies[phi.ID], e.Get(variable))
		}
	}
	groups := access.FindGroups(e.a.Analysis, b)
	e.packed = nil
	if e.active == nil {
		e.packed = access.FindPacked(e.a.Analysis, b, groups, e.users)
	}
	for _, v := range b.Values {
		e.frame.Job.Lines.Follow(e.Builder.Builder.Builder, v.At.File, v.At.Line)
		switch v.Op {
		case llvm.Load, llvm.Store:
			memory{e.values}.accessGroup(groups[v])
		case ir.Private, ir.LoadPrivate, ir.StorePrivate, ir.Spill, ir.Reload:
			record{e.values}.use(v)
		case llvm.AtomicRMW, llvm.CmpXchg:
			atomics{memory{e.values}}.atomic(v)
		case llvm.Fence:
			e.Fence(v.Ordering)
		case ir.Expect:
			e.expect(v)
		case ir.Collective:
			e.collective(v)
		case ir.Barrier:
			e.coroutine.Barrier()
		case ir.Yield:
			e.coroutine.Yield()
		case ir.Next:
			e.Store(e.Word(v.Aux), e.next)
		case ir.Assume:
			e.Require(e.Freeze(e.inAllLanes(v.Args[0], v.Aux == 1)), e.fallback)
		case ir.Limit:
			e.noteLimit(v)
		case ir.LiveOut:
			e.keepLiveOut(v)
		default:
			e.define(v, func(p part) llvm.Value { return e.compute(v, p) })
		}
	}
}

// noteLimit ends a loop over work-items if the next ones are past a limit.
func (e *control) noteLimit(v *ir.Value) {
	d := slices.Index(e.kernel.Order[:], v.Align)
	step := [...]int{e.a.Interleaving.Span(), e.a.Interleaving.Rows}[d]
	limit := e.own(v.Args[0], part{})
	next := e.IntCast(e.Advance(e.origin[d], int64(step)), limit.Type(), false)
	e.Store(e.Freeze(e.ICmp(v.Predicate(), next, limit)), e.goesOn[d])
}
