// Package analysis answers questions about LLVM IR for the front end and both back ends. It changes
// nothing, and its results hold until the function is changed.
package analysis

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// CFG is the control-flow graph of a function's reachable blocks.
type CFG struct {
	// Order is a reverse post-order: only an edge that closes a cycle leads backwards in it.
	Order []llvm.Block
	// Index is a block's place in Order.
	Index map[llvm.Block]int
	// Preds has an entry for each edge, so a switch may be listed twice.
	Preds map[llvm.Block][]llvm.Block
	// Loops holds the natural loops, each before those inside it.
	Loops []*Loop
	// Irreducible says that some cycle has several entries. Such a cycle is not among the Loops.
	Irreducible bool

	// idom holds the index of each block's immediate dominator; the entry has its own.
	idom   []int
	loopOf map[llvm.Block]*Loop
}

// NewCFG analyses a defined function.
func NewCFG(f llvm.Value) *CFG {
	g := orderBlocks(f)
	g.findDominators()
	g.findLoops()
	return g
}

// HasCycle reports whether a defined function holds a loop, natural or not.
func HasCycle(f llvm.Value) bool {
	g := orderBlocks(f)
	return slices.ContainsFunc(g.Order, func(b llvm.Block) bool { return len(g.backEdgesTo(b)) > 0 })
}

func orderBlocks(f llvm.Value) *CFG {
	g := &CFG{Index: map[llvm.Block]int{}, Preds: map[llvm.Block][]llvm.Block{}}
	var visit func(llvm.Block)
	visit = func(b llvm.Block) {
		for _, next := range b.Terminator().Successors() {
			g.Preds[next] = append(g.Preds[next], b)
			if len(g.Preds[next]) == 1 {
				visit(next)
			}
		}
		g.Order = append(g.Order, b)
	}
	visit(f.EntryBlock())
	slices.Reverse(g.Order)
	for i, b := range g.Order {
		g.Index[b] = i
	}
	return g
}

// backEdgesTo lists the predecessors that do not come before a block.
func (g *CFG) backEdgesTo(b llvm.Block) (sources []llvm.Block) {
	for _, pred := range g.Preds[b] {
		if g.Index[pred] >= g.Index[b] {
			sources = append(sources, pred)
		}
	}
	return sources
}

// findDominators is the iterative algorithm of Cooper, Harvey and Kennedy.
func (g *CFG) findDominators() {
	const unknown = -1
	g.idom = slices.Repeat([]int{unknown}, len(g.Order))
	g.idom[0] = 0
	for changed := true; changed; {
		changed = false
		for i := 1; i < len(g.Order); i++ {
			dominator := unknown
			for _, pred := range g.Preds[g.Order[i]] {
				switch p := g.Index[pred]; {
				case g.idom[p] == unknown:
				case dominator == unknown:
					dominator = p
				default:
					dominator = g.commonDominator(dominator, p)
				}
			}
			changed = changed || g.idom[i] != dominator
			g.idom[i] = dominator
		}
	}
}

func (g *CFG) commonDominator(a, b int) int {
	for a != b {
		if a > b {
			a = g.idom[a]
		} else {
			b = g.idom[b]
		}
	}
	return a
}

// Reaches reports whether there is a path from the entry to a block. The other methods take only such blocks.
func (g *CFG) Reaches(b llvm.Block) bool {
	_, reached := g.Index[b]
	return reached
}

// Idom returns a block's immediate dominator. The entry is its own.
func (g *CFG) Idom(b llvm.Block) llvm.Block { return g.Order[g.idom[g.Index[b]]] }

// Dominates reports whether every path from the entry to b passes through a.
func (g *CFG) Dominates(a, b llvm.Block) bool {
	top, at := g.Index[a], g.Index[b]
	for at > top {
		at = g.idom[at]
	}
	return at == top
}
