package nvptx

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// flow is a function's control-flow graph.
type flow struct {
	// order holds the reachable blocks. Only the edges that close loops lead backwards in it.
	order []llvm.Block
	index map[llvm.Block]int
	preds map[llvm.Block][]llvm.Block
}

func flowOf(f llvm.Value) *flow {
	g := &flow{index: map[llvm.Block]int{}, preds: map[llvm.Block][]llvm.Block{}}
	var visit func(llvm.Block)
	visit = func(b llvm.Block) {
		for _, next := range b.Terminator().Successors() {
			if g.preds[next] = append(g.preds[next], b); len(g.preds[next]) == 1 {
				visit(next)
			}
		}
		g.order = append(g.order, b)
	}
	visit(f.Blocks()[0])
	slices.Reverse(g.order)
	for i, b := range g.order {
		g.index[b] = i
	}
	return g
}

// loop is a cycle with one way back to its header.
type loop struct {
	header, latch llvm.Block
	body          map[llvm.Block]bool
}

// innerLoops returns the loops that hold no other.
func (g *flow) innerLoops() []loop {
	var loops []loop
	for _, header := range g.order {
		if latches := g.latches(header); len(latches) == 1 {
			l := loop{header: header, latch: latches[0], body: map[llvm.Block]bool{header: true}}
			if g.gather(l, l.latch) {
				loops = append(loops, l)
			}
		}
	}
	return loops
}

func (g *flow) latches(header llvm.Block) []llvm.Block {
	return slices.DeleteFunc(slices.Clone(g.preds[header]), func(b llvm.Block) bool { return g.index[b] < g.index[header] })
}

// gather adds a block and those before it to a loop's body. It gives up at another loop, or at a
// way in that avoids the header.
func (g *flow) gather(l loop, b llvm.Block) bool {
	if l.body[b] {
		return true
	}
	l.body[b] = true
	return g.index[b] > g.index[l.header] && len(g.latches(b)) == 0 &&
		!slices.ContainsFunc(g.preds[b], func(pred llvm.Block) bool { return !g.gather(l, pred) })
}
