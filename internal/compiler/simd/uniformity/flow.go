package uniformity

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// Predication says which of the lanes that ran a node's dominator go on to the node.
type Predication uint8

const (
	// Unconditional means every one.
	Unconditional Predication = iota
	// ByScalar means all or none, as a scalar says.
	ByScalar
	// ByMask means those in a mask.
	ByMask
)

// Node is a block, a whole inner loop, or a way out of a scope. Seen so, each loop's body and the
// function itself have no cycles.
type Node struct {
	Block    *ir.Block // for an inner loop, its header; nil for a way out
	Inner    *Scope
	Children []*Node // in the dominator tree
	// Divergent says that lanes may leave the node by different edges.
	Divergent   bool
	Predication Predication

	order       int
	succs       []*Node
	idom, ipdom *Node
	// leader is the first node after which this one is sure to run.
	leader *Node
}

// Scope is the body of a loop, or the function.
type Scope struct {
	Loop  *ir.Loop
	Nodes []*Node // each before its successors; the last is the end
	// Divergent says that lanes may leave the loop at different times or by different exits.
	Divergent bool
}

// Flow is what is known of how lanes part and join. Its slices are indexed by a block's ID.
type Flow struct {
	Root   *Scope
	Scopes map[*ir.Loop]*Scope
	// Own is each block's node in its own scope. Entry is the node that edges into the block reach,
	// which for a loop's header is the node of the whole loop.
	Own, Entry []*Node
	// Joins marks the blocks that lanes may enter by different edges, or at different times.
	Joins []bool
	// Partial marks the blocks that may run with idle lanes.
	Partial []bool
}

func newFlow(f *ir.Func, full bool) *Flow {
	n := len(f.Blocks)
	w := &Flow{
		Root: &Scope{}, Own: make([]*Node, n), Entry: make([]*Node, n),
		Joins: make([]bool, n), Partial: slices.Repeat([]bool{!full}, n),
	}
	w.Scopes = map[*ir.Loop]*Scope{nil: w.Root}
	for _, b := range f.Blocks {
		if l := b.Loop; l != nil && l.Header == b {
			w.Scopes[l] = &Scope{Loop: l}
			w.Entry[b.ID] = w.Scopes[l.Parent].add(&Node{Block: b, Inner: w.Scopes[l]})
		}
		w.Own[b.ID] = w.Scopes[b.Loop].add(&Node{Block: b})
		if w.Entry[b.ID] == nil {
			w.Entry[b.ID] = w.Own[b.ID]
		}
	}
	for _, s := range w.Scopes {
		w.connect(s)
	}
	w.Root.findLeaders(w.Root.Nodes[0])
	return w
}

func (s *Scope) add(n *Node) *Node {
	n.order = len(s.Nodes)
	s.Nodes = append(s.Nodes, n)
	return n
}

// nodeOf returns the node of a scope that holds a block.
func (w *Flow) nodeOf(s *Scope, b *ir.Block) *Node {
	if b.Loop == s.Loop {
		return w.Own[b.ID]
	}
	l := b.Loop
	for l.Parent != s.Loop {
		l = l.Parent
	}
	return w.Entry[l.Header.ID]
}

// Targets lists where the edges that leave a node go.
func (n *Node) Targets() (list []*ir.Block) {
	if n.Inner == nil {
		return n.Block.Succs
	}
	for _, b := range n.Inner.Loop.Blocks {
		for _, succ := range b.Succs {
			if !n.Inner.Loop.Contains(succ) {
				list = append(list, succ)
			}
		}
	}
	return list
}

// connect gives a scope's nodes their edges, dominators and post-dominators.
func (w *Flow) connect(s *Scope) {
	inside := s.Nodes
	for _, n := range inside {
		for _, target := range n.Targets() {
			if s.Loop.Contains(target) && (s.Loop == nil || target != s.Loop.Header) {
				n.succs = append(n.succs, w.Entry[target.ID])
			} else {
				n.succs = append(n.succs, s.add(&Node{}))
			}
		}
	}
	end := s.add(&Node{})
	for _, n := range slices.Backward(s.Nodes[:end.order]) {
		n.ipdom = end
		for i, succ := range n.succs {
			if i == 0 {
				n.ipdom = succ
			}
			n.ipdom = commonPostDominator(n.ipdom, succ)
		}
	}
	for _, n := range inside[1:] {
		n.idom = w.nodeOf(s, n.Block.Idom)
		n.idom.Children = append(n.idom.Children, n)
		if commonPostDominator(n.idom, n) != n {
			n.Predication = ByScalar
		}
	}
}

func commonPostDominator(a, b *Node) *Node {
	for a != b {
		if a.order < b.order {
			a = a.ipdom
		} else {
			b = b.ipdom
		}
	}
	return a
}

func (s *Scope) findLeaders(outer *Node) {
	for _, n := range s.Nodes {
		switch {
		case n.Block == nil:
			continue
		case n.idom == nil:
			n.leader = outer
		case n.Predication == Unconditional:
			n.leader = n.idom.leader
		default:
			n.leader = n
		}
		if n.Inner != nil {
			n.Inner.findLeaders(n.leader)
		}
	}
}

// mustFollow reports whether a work-item that runs one block goes on to run another, which the
// first dominates, before it runs the first again. It takes every loop between them to end.
func (w *Flow) mustFollow(first, second *ir.Block) bool {
	return first.Loop.Contains(second) && w.Own[first.ID].leader == w.Own[second.ID].leader
}

// markDivergent records that lanes may part at a node of a scope. Each edge gets a label that
// spreads up to the node's post-dominator. A node that two labels reach is a join.
func (w *Flow) markDivergent(s *Scope, from *Node) {
	if from.Divergent {
		return
	}
	from.Divergent = true
	labels := map[*Node]int{}
	reach := func(n *Node, label int) {
		if known, ok := labels[n]; ok && known != label {
			label = n.order
			if n.Block != nil {
				w.Joins[n.Block.ID] = true
			}
		}
		labels[n] = label
	}
	for i, succ := range from.succs {
		reach(succ, -1-i)
	}
	for _, n := range s.Nodes[from.order+1 : from.ipdom.order] {
		label, reached := labels[n]
		if !reached || n.Block == nil {
			continue
		}
		if n.idom.order <= from.order {
			n.Predication = ByMask
		}
		w.markPartial(n)
		for _, succ := range n.succs {
			reach(succ, label)
		}
	}
	if s.Loop != nil && from.ipdom.Block == nil && len(from.succs) > 1 && !s.Divergent {
		w.markLoopDivergent(s)
	}
}

func (w *Flow) markLoopDivergent(s *Scope) {
	s.Divergent = true
	whole := w.Entry[s.Loop.Header.ID]
	w.markPartial(whole)
	for _, target := range whole.Targets() {
		w.Joins[target.ID] = true
	}
	w.markDivergent(w.Scopes[s.Loop.Parent], whole)
}

func (w *Flow) markPartial(n *Node) {
	w.Partial[n.Block.ID] = true
	if n.Inner != nil {
		for _, b := range n.Inner.Loop.Blocks {
			w.Partial[b.ID] = true
		}
	}
}

// LeavesDivergently reports whether any of the count innermost loops around a block is divergent.
func (w *Flow) LeavesDivergently(b *ir.Block, count int) bool {
	for l := b.Loop; count > 0; l, count = l.Parent, count-1 {
		if w.Scopes[l].Divergent {
			return true
		}
	}
	return false
}
