package converge

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// graph is a function's control flow, with the regions found so far.
type graph struct {
	*analysis.CFG
	regions map[llvm.Block]*region
}

func newGraph(f llvm.Value) *graph { return &graph{analysis.NewCFG(f), map[llvm.Block]*region{}} }

func (g *graph) isHeader(b llvm.Block) bool { return g.LoopOf(b) != nil && g.LoopOf(b).Header == b }

// region is the paths that lead to a block, its end, within one iteration of the end's loop.
type region struct {
	// start is the end's nearest dominator that is not in a loop which lanes leave on the way.
	start llvm.Block
	// blocks holds the start and not the end.
	blocks []llvm.Block
	// arrivals lead to the end, and escapes to where it can no longer be reached.
	arrivals, escapes []edge
}

// edge is one of the successors of a block.
type edge struct {
	from  llvm.Block
	index int
	to    llvm.Block
}

// regionBefore takes a block that is neither the first nor a loop's header.
func (g *graph) regionBefore(end llvm.Block) *region {
	if known := g.regions[end]; known != nil {
		return known
	}
	r := &region{start: g.Idom(end)}
	for l := g.LoopOf(r.start); !l.Contains(end); l = l.Parent {
		r.start = g.Idom(l.Header)
	}
	r.blocks = []llvm.Block{r.start}
	inside := map[llvm.Block]bool{r.start: true}
	for pending := slices.Clone(g.Preds[end]); len(pending) > 0; pending = pending[1:] {
		if b := pending[0]; !inside[b] {
			inside[b] = true
			r.blocks, pending = append(r.blocks, b), append(pending, g.Preds[b]...)
		}
	}
	for _, b := range r.blocks {
		for i, next := range b.Terminator().Successors() {
			if next == end {
				r.arrivals = append(r.arrivals, edge{b, i, next})
			} else if !inside[next] && next.First().Opcode() != llvm.Unreachable {
				r.escapes = append(r.escapes, edge{b, i, next})
			}
		}
	}
	g.regions[end] = r
	return r
}

// funnelAll leaves no block that needs a mask with the origin fromPaths.
func (s *solver) funnelAll(machine llvm.Machine, m llvm.Module) error {
	if s.nextToFunnel() == nil {
		return nil
	}
	// Without phis, edges can move freely. Neither pass changes the blocks, as no edge is critical.
	if err := machine.RunPasses(m, "function(reg2mem)"); err != nil {
		return err
	}
	for r := s.nextToFunnel(); r != nil; r = s.nextToFunnel() {
		s.funnel(r)
		s.graph = newGraph(s.Function)
	}
	return machine.RunPasses(m, "function(mem2reg)")
}

func (s *solver) nextToFunnel() *region {
	var needed []llvm.Block
	for _, query := range s.Query.Users() {
		needed = append(needed, query.Block())
	}
	seen := map[llvm.Block]bool{}
	for ; len(needed) > 0; needed = needed[1:] {
		b := needed[0]
		if seen[b] {
			continue
		}
		seen[b] = true
		origin, from := s.origin(b)
		if origin == fromPaths {
			return s.regionBefore(b)
		}
		needed = append(needed, from...)
	}
	return nil
}

// funnel sends all lanes that start a region through one new block. From there, a chain of two-way
// branches takes each lane to where it was going. Every such target then has a single edge from the
// region, and keeps it through later funnels, so each block needs at most one.
func (s *solver) funnel(r *region) {
	s.Before(s.Order[0].First())
	destination := s.Alloca(s.maskType)
	number := func(i int) llvm.Value { return llvm.ConstInt(s.maskType, uint64(i)) }

	link := s.Function.AddBlock()
	var targets []llvm.Block
	for _, e := range slices.Concat(r.arrivals, r.escapes) {
		if !slices.Contains(targets, e.to) {
			targets = append(targets, e.to)
		}
		detour := s.Function.AddBlock()
		e.from.Terminator().SetSuccessor(e.index, detour)
		s.AtEnd(detour)
		s.Store(number(slices.Index(targets, e.to)), destination)
		s.Br(link)
	}
	s.AtEnd(link)
	last := len(targets) - 1
	for i, target := range targets[:last] {
		s.divergent[link] = true
		link = s.Function.AddBlock()
		s.CondBr(s.ICmp(llvm.EQ, s.Load(s.maskType, destination), number(i)), target, link)
		s.AtEnd(link)
	}
	s.Br(targets[last])
}
