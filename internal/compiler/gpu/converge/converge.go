// Package converge tells sub-group functions which lanes take part in them, on a GPU whose threads
// are scheduled independently.
//
// There, lanes that part at a branch need not meet again, so the set that happens to run together
// is not the set that the program means. This package computes the latter in the kernel, as a mask
// for each basic block. The lanes of a mask are those that would run the block together in lock
// step: they meet wherever paths join, at the end of each iteration of a loop, and after the loop.
//
// Each mask follows from that of the block's dominator. It is the same if all those lanes come to
// the block, or all of them do not. Otherwise they vote at a branch that all of them reach.
package converge

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// Kernel is a function that holds all of a work-item's sub-group operations. Its variables must be
// in registers, and its branches still as the source has them: simplification can move code out of
// a loop, which changes the lanes that run it together.
type Kernel struct {
	Function llvm.Value
	// Query is the function that it calls to ask for the active lanes.
	Query llvm.Value
	// Barriers are the functions that every lane of the sub-group must call, unless it has ended.
	Barriers []llvm.Value
	// Partial, if set, reports whether a call of a barrier may wait for only some of the lanes.
	Partial func(call llvm.Value) bool
	// Full says that no sub-group lacks a lane at the start.
	Full bool
	// Ballot waits for the lanes of a mask, and returns those for which a condition holds. Lanes
	// that have ended or never existed must count as having voted no.
	Ballot func(mask, condition llvm.Value) llvm.Value
	// Uniform reports whether a load or a call gives the same to all lanes that have the same operands.
	Uniform func(instruction llvm.Value) bool
}

// solver holds the state of one Run.
type solver struct {
	Kernel
	llvm.Builder
	*graph
	maskType llvm.Type
	// divergent holds the blocks at whose end lanes may part.
	divergent map[llvm.Block]bool
	barriers  map[llvm.Block]bool
	masks     map[llvm.Block]llvm.Value
	ballots   map[llvm.Block]llvm.Value
}

// Run replaces the calls of k.Query by masks. The builder must be the one that k.Ballot uses.
//
// Votes cannot deadlock: each names exactly the lanes that will reach it, and all lanes reach them
// in one order, that of the control-flow graph. Only a lane that spins until another lane of its own
// sub-group acts can hold up a vote, and OpenCL promises such a lane no progress.
func Run(machine llvm.Machine, m llvm.Module, b llvm.Builder, k Kernel) error {
	// Every loop gets one way in, a latch that only jumps back, and phis for the values that leave it.
	prepare := "loop-simplify,break-crit-edges,lcssa"
	if analysis.NewCFG(k.Function).Irreducible {
		prepare = "lower-switch,break-crit-edges,fix-irreducible," + prepare
	}
	if err := machine.RunPasses(m, "function("+prepare+")"); err != nil {
		return err
	}
	s := solver{
		Kernel: k, Builder: b, graph: newGraph(k.Function), maskType: k.Query.ValueType().Result(),
		barriers: map[llvm.Block]bool{}, masks: map[llvm.Block]llvm.Value{}, ballots: map[llvm.Block]llvm.Value{},
	}
	for _, barrier := range k.Barriers {
		for _, call := range barrier.Users() {
			if k.Partial == nil || !k.Partial(call) {
				s.barriers[call.Block()] = true
			}
		}
	}
	s.findDivergence()
	if err := s.funnelAll(machine, m); err != nil {
		return err
	}
	for _, query := range k.Query.Users() {
		query.ReplaceWith(s.mask(query.Block()))
		query.Erase()
	}
	return nil
}

// origin says how a block gets its mask.
type origin int

const (
	fromStart     origin = iota // every lane that is alive votes in the block
	fromDominator               // the block has the lanes of its dominator
	fromLoop                    // a header has those of the preheader, or of the latch
	fromBranch                  // the lanes vote on the condition of the only branch to the block
	fromPaths                   // several branches decide, and must be funnelled into one
)

// origin also returns the blocks whose masks that takes.
func (s *solver) origin(b llvm.Block) (origin, []llvm.Block) {
	preds := s.Preds[b]
	if len(preds) == 0 || s.barriers[b] && !s.hasAllLanes(b) {
		return fromStart, nil
	}
	if s.isHeader(b) {
		return fromLoop, preds
	}
	r := s.regionBefore(b)
	switch {
	case s.keepsLanes(r):
		return fromDominator, []llvm.Block{r.start}
	case len(r.blocks) == 1 && len(preds) == 1 && r.start.Terminator().Opcode() == llvm.Br:
		return fromBranch, preds
	}
	return fromPaths, []llvm.Block{r.start}
}

// keepsLanes reports whether the lanes that start a region all come to its end, or none does.
func (s *solver) keepsLanes(r *region) bool { return len(r.escapes) == 0 || !s.diverges(r) }

func (s *solver) diverges(r *region) bool {
	return slices.ContainsFunc(r.blocks, func(b llvm.Block) bool { return s.divergent[b] })
}

// hasAllLanes reports whether a block is sure to have the lanes that the kernel started with.
func (s *solver) hasAllLanes(b llvm.Block) bool {
	b = s.firstWithSameLanes(b)
	if !s.isHeader(b) {
		return len(s.Preds[b]) == 0
	}
	return s.firstWithSameLanes(s.LoopOf(b).Latches[0]) == b && s.hasAllLanes(s.Idom(b))
}

// firstWithSameLanes goes up through a block's dominators, no further than the header of its loop.
func (s *solver) firstWithSameLanes(b llvm.Block) llvm.Block {
	for len(s.Preds[b]) > 0 && !s.isHeader(b) && s.keepsLanes(s.regionBefore(b)) {
		b = s.regionBefore(b).start
	}
	return b
}

// mask returns the lanes that run a block together.
func (s *solver) mask(b llvm.Block) llvm.Value {
	if known, ok := s.masks[b]; ok {
		return known
	}
	all := llvm.AllOnes(s.maskType)
	var mask llvm.Value
	switch origin, from := s.origin(b); {
	case origin == fromStart && s.Full && len(s.Preds[b]) == 0:
		mask = all
	case origin == fromStart:
		s.Before(firstAfterPhis(b))
		mask = s.Ballot(all, s.ICmp(llvm.EQ, all, all))
	case origin == fromLoop:
		s.Before(b.First())
		s.masks[b] = s.Phi(s.maskType)
		for _, pred := range from {
			s.masks[b].AddIncoming(s.mask(pred), pred)
		}
		return s.masks[b]
	case origin == fromBranch:
		mask = s.vote(from[0], b)
	default:
		mask = s.mask(from[0])
	}
	s.masks[b] = mask
	return mask
}

// vote returns the lanes that go from a block to one of its two successors.
func (s *solver) vote(from, to llvm.Block) llvm.Value {
	before, branch := s.mask(from), from.Terminator()
	s.Before(branch)
	if s.ballots[from].IsNil() {
		s.ballots[from] = s.Ballot(before, branch.Operand(0))
	}
	if branch.Successors()[0] == to {
		return s.ballots[from]
	}
	return s.Binary(llvm.Xor, before, s.ballots[from])
}

func firstAfterPhis(b llvm.Block) llvm.Value {
	first := b.First()
	for first.Opcode() == llvm.Phi {
		first = first.Next()
	}
	return first
}
