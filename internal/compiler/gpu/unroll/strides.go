package unroll

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/gpu"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// LLVM cannot count the trips of `for (i = id; i < n; i += size)`, since the size may be anything. Unrolled,
// such a loop keeps a test after each trip, and so has only one trip's loads in flight.
//
// So the loop's body becomes an inner loop, which counts down the trips that are sure to follow each other:
// those up to the first in which the counter reaches its bound, if the step is positive, and else one.
// The loop's own test follows them as before. That is sound because the tests in between would all have
// passed, since a counter below its bound has not wrapped around.

// stridedLoop is one block, which goes on while counter + step < bound.
type stridedLoop struct {
	block, before        llvm.Block
	counter, step, bound llvm.Value
	signed               bool
}

// countStridedLoops gives each such loop that reads global memory an inner one that LLVM can count.
func countStridedLoops(u *gpu.Unit) {
	graph := analysis.NewCFG(u.Entry())
	for _, l := range graph.Loops {
		// A loop that has been nested still leaves from its own block, so the graph stays true of the others.
		if strided, found := asStrided(l, graph); found && gainsFromCounting(u, bodyOf(l.Header)) {
			strided.nest(u)
		}
	}
}

func asStrided(l *analysis.Loop, graph *analysis.CFG) (s stridedLoop, found bool) {
	if len(l.Blocks) != 1 {
		return s, false
	}
	counter, counted := l.Counter()
	entries := slices.DeleteFunc(slices.Clone(graph.Preds[l.Header]), l.Contains)
	if !counted || len(entries) != 1 || counter.Step.Type().Kind() != llvm.IntegerKind {
		return s, false
	}
	branch := l.Header.Terminator()
	test := branch.Operand(0)
	next, predicate := test.Operand(0), test.IntPredicate()
	if next == counter.Bound {
		next, predicate = test.Operand(1), map[llvm.IntPredicate]llvm.IntPredicate{llvm.SGT: llvm.SLT, llvm.UGT: llvm.ULT}[predicate]
	}
	if predicate != llvm.SLT && predicate != llvm.ULT || branch.Successors()[0] != l.Header || next.Opcode() != llvm.Add {
		return s, false
	}
	s = stridedLoop{l.Header, entries[0], next.Operand(0), counter.Step, counter.Bound, predicate == llvm.SLT}
	if s.counter == s.step {
		s.counter = next.Operand(1)
	}
	feedsCounter := s.counter.Opcode() == llvm.Phi && slices.Contains([]llvm.Value{s.counter.Operand(0), s.counter.Operand(1)}, next)
	cannotWrap := s.signed && next.NoSignedWrap() || !s.signed && next.NoUnsignedWrap() || s.bound.IsConstant()
	isCountable := s.step.Kind() == llvm.IntValue && (cannotWrap || s.step.Int() <= 1)
	return s, feedsCounter && !isCountable
}

// gainsFromCounting leaves out loops that are too large to unroll, and those whose threads must stay together.
func gainsFromCounting(u *gpu.Unit, b body) bool {
	for _, v := range b.rest {
		if v.Opcode() == llvm.Call && (v.Callee().IntrinsicName() == "" || v.Callee().HasAttribute(llvm.OnFunction, "convergent")) {
			return false
		}
	}
	return b.readsGlobal(u) && !hasUnrollHint(b.block.Terminator()) && 2*SizeOf(b.block) <= u.Target.SIMTCosts.UnrolledSize
}

// nest leaves the loop's block only its branch, so that the phis beyond it stay as they are.
func (s stridedLoop) nest(u *gpu.Unit) {
	header, divide, start, inner := u.Entry().AddBlock(), u.Entry().AddBlock(), u.Entry().AddBlock(), u.Entry().AddBlock()
	branch, t := s.block.Terminator(), s.counter.Type()
	for _, from := range []llvm.Value{s.before.Terminator(), branch} {
		from.SetSuccessor(slices.Index(from.Successors(), s.block), header)
	}
	b := bodyOf(s.block)
	phis, rest := b.phis, b.rest

	u.AtEnd(inner)
	copies := make([]llvm.Value, len(phis))
	for i, phi := range phis {
		copies[i] = u.Phi(phi.Type())
		phi.ReplaceWith(copies[i])
	}
	left, one := u.Phi(t), llvm.ConstInt(t, 1)
	for _, v := range rest {
		u.Relocate(v)
	}
	fewer := u.Binary(llvm.Add, left, llvm.AllOnes(t))
	u.CondBr(u.ICmp(llvm.NE, fewer, llvm.Zero(t)), inner, s.block)

	u.AtEnd(header)
	for i, phi := range phis {
		u.Relocate(phi)
		copies[i].AddIncoming(phi, start)
		copies[i].AddIncoming(phi.Operand(b.backEdge(phi)), inner)
	}
	below := llvm.ULT
	if s.signed {
		below = llvm.SLT
	}
	// Most such loops have a single trip, which needs no division.
	distance := u.Binary(llvm.Sub, s.bound, s.counter)
	rises := u.Binary(llvm.And, u.ICmp(below, llvm.Zero(t), s.step), u.ICmp(below, s.counter, s.bound))
	u.CondBr(u.Binary(llvm.And, rises, u.ICmp(llvm.ULT, s.step, distance)), divide, start)

	u.AtEnd(divide)
	several := u.Binary(llvm.Add, u.Binary(llvm.UDiv, u.Binary(llvm.Sub, distance, one), s.step), one)
	u.Br(start)

	u.AtEnd(start)
	trips := u.Phi(t)
	trips.AddIncoming(one, header)
	trips.AddIncoming(several, divide)
	u.Br(inner)
	left.AddIncoming(trips, start)
	left.AddIncoming(fewer, inner)
}
