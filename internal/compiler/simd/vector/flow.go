package vector

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// gate says which of the lanes that ran a node's dominator go on to the node.
type gate uint8

const (
	allLanes  gate = iota // every one
	allOrNone             // a scalar decides
	someLanes             // a mask decides
)

// node is a block, a whole inner loop, or a way out of a scope. Seen so, each
// loop body and the function itself have no cycles.
type node struct {
	order    int
	block    *ir.Block // for an inner loop, its header
	inner    *scope
	succs    []*node
	idom     *node
	ipdom    *node
	children []*node // in the dominator tree
	// leader is the first node after which this one is sure to run.
	leader *node

	splits bool // lanes may leave it by different edges
	gate   gate
}

// scope is the body of a loop, or the function.
type scope struct {
	loop  *ir.Loop
	nodes []*node // each before its successors; the last is the end
	// divergent says that lanes may leave the loop apart.
	divergent bool
	// serialCost, if not 0, says that the loop runs lane by lane, and what an iteration then costs a vector.
	serialCost float64
}

// flow is what is known of how lanes part and meet.
type flow struct {
	root   *scope
	scopes map[*ir.Loop]*scope
	// own is each block's node in its own scope, and entry the node that edges
	// into it reach, which differs for a loop's header.
	own, entry []*node
	// joins marks the blocks that lanes may enter by different edges, or at different times.
	joins []bool
	// partial marks the blocks that may run with idle lanes.
	partial []bool
}

func newFlow(f *ir.Func, full bool) *flow {
	n := len(f.Blocks)
	w := &flow{
		root: &scope{}, own: make([]*node, n), entry: make([]*node, n),
		joins: make([]bool, n), partial: slices.Repeat([]bool{!full}, n),
	}
	w.scopes = map[*ir.Loop]*scope{nil: w.root}
	for _, b := range f.Blocks {
		if l := b.Loop; l != nil && l.Header == b {
			w.scopes[l] = &scope{loop: l}
			w.entry[b.ID] = w.scopes[l.Parent].add(&node{block: b, inner: w.scopes[l]})
		}
		w.own[b.ID] = w.scopes[b.Loop].add(&node{block: b})
		if w.entry[b.ID] == nil {
			w.entry[b.ID] = w.own[b.ID]
		}
	}
	for _, s := range w.scopes {
		w.connect(s)
	}
	w.root.findLeaders(w.root.nodes[0])
	return w
}

func (s *scope) findLeaders(outer *node) {
	for _, n := range s.nodes {
		switch {
		case n.block == nil:
			continue
		case n.idom == nil:
			n.leader = outer
		case n.gate == allLanes:
			n.leader = n.idom.leader
		default:
			n.leader = n
		}
		if n.inner != nil {
			n.inner.findLeaders(n.leader)
		}
	}
}

// mustFollow reports whether a work-item that runs one block goes on to run another, which the
// first dominates, before it runs the first again. It takes every loop between them to end.
func (w *flow) mustFollow(first, second *ir.Block) bool {
	return first.Loop.Contains(second) && w.own[first.ID].leader == w.own[second.ID].leader
}

func (s *scope) add(n *node) *node {
	n.order = len(s.nodes)
	s.nodes = append(s.nodes, n)
	return n
}

// within returns the node of a scope that holds a block.
func (w *flow) within(s *scope, b *ir.Block) *node {
	if b.Loop == s.loop {
		return w.own[b.ID]
	}
	l := b.Loop
	for l.Parent != s.loop {
		l = l.Parent
	}
	return w.entry[l.Header.ID]
}

// targets lists where the edges that leave a node go.
func (n *node) targets() (list []*ir.Block) {
	if n.inner == nil {
		return n.block.Succs
	}
	for _, b := range n.inner.loop.Blocks {
		for _, succ := range b.Succs {
			if !n.inner.loop.Contains(succ) {
				list = append(list, succ)
			}
		}
	}
	return list
}

func (w *flow) connect(s *scope) {
	real := s.nodes
	for _, n := range real {
		for _, target := range n.targets() {
			if s.loop.Contains(target) && (s.loop == nil || target != s.loop.Header) {
				n.succs = append(n.succs, w.entry[target.ID])
			} else {
				n.succs = append(n.succs, s.add(&node{}))
			}
		}
	}
	end := s.add(&node{})
	for _, n := range slices.Backward(s.nodes[:end.order]) {
		n.ipdom = end
		for i, succ := range n.succs {
			if i == 0 {
				n.ipdom = succ
			}
			for other := succ; other != n.ipdom; {
				if other.order < n.ipdom.order {
					other = other.ipdom
				} else {
					n.ipdom = n.ipdom.ipdom
				}
			}
		}
	}
	for _, n := range real[1:] {
		n.idom = w.within(s, n.block.Idom)
		n.idom.children = append(n.idom.children, n)
		after := n.idom
		for after.order < n.order {
			after = after.ipdom
		}
		if after != n {
			n.gate = allOrNone
		}
	}
}

// split records that lanes may part at a node of a scope. Each edge gets a
// label that spreads until the lanes must have met again; two labels meet at a join.
func (w *flow) split(s *scope, from *node) {
	if from.splits {
		return
	}
	from.splits = true
	labels := map[*node]int{}
	reach := func(n *node, label int) {
		if known, ok := labels[n]; ok && known != label {
			label = n.order
			if n.block != nil {
				w.joins[n.block.ID] = true
			}
		}
		labels[n] = label
	}
	for i, succ := range from.succs {
		reach(succ, -1-i)
	}
	for _, n := range s.nodes[from.order+1 : from.ipdom.order] {
		label, reached := labels[n]
		if !reached || n.block == nil {
			continue
		}
		if n.idom.order <= from.order {
			n.gate = someLanes
		}
		w.markPartial(n)
		for _, succ := range n.succs {
			reach(succ, label)
		}
	}
	if s.loop != nil && from.ipdom.block == nil && len(from.succs) > 1 && !s.divergent {
		w.diverge(s)
	}
}

func (w *flow) diverge(s *scope) {
	s.divergent = true
	whole := w.entry[s.loop.Header.ID]
	w.markPartial(whole)
	for _, target := range whole.targets() {
		w.joins[target.ID] = true
	}
	w.split(w.scopes[s.loop.Parent], whole)
}

func (w *flow) markPartial(n *node) {
	w.partial[n.block.ID] = true
	if n.inner != nil {
		for _, b := range n.inner.loop.Blocks {
			w.partial[b.ID] = true
		}
	}
}

// leavesApart reports whether any of the count innermost loops around a block is divergent.
func (w *flow) leavesApart(b *ir.Block, count int) bool {
	for l := b.Loop; count > 0; l, count = l.Parent, count-1 {
		if w.scopes[l].divergent {
			return true
		}
	}
	return false
}

// loopsLeft counts the loops around a block that do not hold another.
func loopsLeft(from, to *ir.Block) (count int) {
	for l := from.Loop; !l.Contains(to); l = l.Parent {
		count++
	}
	return count
}

// carryOutOfLoops routes each use outside a value's loop through a Carry.
func carryOutOfLoops(f *ir.Func) {
	type key struct {
		v     *ir.Value
		loops int
	}
	carries := map[key]*ir.Value{}
	route := func(v *ir.Value, user *ir.Block) *ir.Value {
		if v == nil || v.IsLeaf() || v.Op == ir.Carry || v.Block.Loop.Contains(user) {
			return v
		}
		k := key{v, loopsLeft(v.Block, user)}
		if carries[k] == nil {
			carries[k] = v.Block.Append(f.New(ir.Value{Op: ir.Carry, Type: v.Type, Args: []*ir.Value{v}, Aux: int64(k.loops)}))
		}
		return carries[k]
	}
	for _, b := range f.Blocks {
		for _, phi := range b.Phis {
			for i, arg := range phi.Args {
				phi.Args[i] = route(arg, b.Preds[i])
			}
		}
		for _, v := range b.Values {
			for i, arg := range v.Args {
				v.Args[i] = route(arg, b)
			}
		}
		b.Cond = route(b.Cond, b)
	}
}
