package coarsen

import (
	"math/bits"
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/privatise"
)

// wordBytes is the only size that local memory updates with one instruction.
const wordBytes = 4

// privateCopy is local memory in which a work-group collects its updates of a buffer.
type privateCopy struct {
	*privatise.Copy
	memory llvm.Value
}

// PrivatiseAtomics sends a short kernel's atomic updates of small buffers to local memory. The
// second-level cache takes one update of a line at a time, from the whole GPU.
//
// Package privatise says when the updates may be put off. The kernel must also synchronise in no
// other way, since it is coarsened and gets barriers around it.
func (p *Plan) PrivatiseAtomics() {
	if p.Schedule.Privatise == (abi.AtomicBuffers{}) || !p.Assumptions.Disjoint || p.Kernel.Uses.Has(abi.UsesGroups) {
		return
	}
	found, bytes := privatise.Find(p.Schedule.Privatise[:], privatise.Limits{Bytes: abi.MaxPrivatisedBytes, WordBytes: wordBytes}, p.Argument)
	item := analysis.Summarise(p.Item())
	if bytes == 0 || item.Loops || item.Size > p.Target.SIMTCosts.AtomicBoundKernel || p.synchronisesBesides(found) {
		return
	}
	factor := p.factorFor(uint64(bytes / wordBytes))
	if factor == 0 {
		return
	}
	p.Code.Coarsening[0] = factor
	for _, c := range found {
		words := llvm.ArrayOf(p.I32, uint64(c.Bytes/wordBytes))
		memory := p.Module.AddGlobal("private.copy", words, p.Target.Spaces.Local).SetAlignment(p.Target.VectorBytes)
		memory.SetInitializer(llvm.Undef(words))
		memory.SetLinkage(llvm.Internal)
		c.Redirect(p.Module, p.Builder, memory)
		p.copies = append(p.copies, privateCopy{c, memory})
	}
}

func (p *Plan) synchronisesBesides(copies []*privatise.Copy) bool {
	var updates []llvm.Value
	for _, c := range copies {
		updates = append(updates, c.Updates...)
	}
	return slices.ContainsFunc(p.Item().Instructions(), func(v llvm.Value) bool {
		return analysis.Synchronises(v) && !slices.Contains(updates, v) || v.Opcode() == llvm.Call && analysis.Summarise(v.Callee()).Synchronises
	})
}

// factorFor gives a work-group enough work to pay for clearing and merging so many words, while
// every compute unit still has a group. It returns 0 if the range is too small for that.
func (p *Plan) factorFor(words uint64) uint32 {
	costs, threads := &p.Target.SIMTCosts, uint64(p.GroupSize())
	groups := uint64(p.KnownGroups(0)) * uint64(p.KnownGroups(1)) * uint64(p.KnownGroups(2))
	share := groups / uint64(p.Schedule.ComputeUnits)
	paying := costs.ItemsPerPrivateWord * words / threads
	free := min(share*threads/costs.ItemsPerComputeUnit, costs.PrivatisedCoarsening)
	factor := min(max(paying, free, 1), share, uint64(p.KnownGroups(0)))
	if factor*threads < words {
		return 0
	}
	return 1 << (bits.Len64(factor) - 1) // a power of two is likely to divide the range
}

// withPrivateCopies clears the copies, runs the work-group's items, and merges the words that changed.
// No other word is touched, so a buffer may be smaller than the schedule expected.
func (p *Plan) withPrivateCopies(runItems func()) {
	for _, c := range p.copies {
		p.eachWord(c, func(i llvm.Value) { p.Store(p.Word(uint32(c.Identity())), p.GEP(p.I32, c.memory, i)) })
	}
	p.Intrinsics.Barrier(p.Unit)
	runItems()
	p.Intrinsics.Barrier(p.Unit)
	for _, c := range p.copies {
		p.eachWord(c, func(i llvm.Value) {
			collected := p.Load(p.I32, p.GEP(p.I32, c.memory, i))
			p.when(p.ICmp(llvm.NE, collected, p.Word(uint32(c.Identity()))), func() {
				p.AtomicRMW(c.Merge(), p.GEP(p.I32, p.Buffer(int(c.Arg)), i), collected, llvm.Monotonic)
			})
		})
	}
}

// eachWord shares a copy's words among the work-group's threads.
func (p *Plan) eachWord(c privateCopy, visit func(index llvm.Value)) {
	words, thread := c.Bytes/wordBytes, llvm.Zero(p.I32)
	for dim, size := range slices.Backward(p.Assumptions.LocalSize[:]) {
		thread = p.Exactly(llvm.Add, p.Exactly(llvm.Mul, thread, p.Word(size)), p.ReadBelow(p.Intrinsics.LocalID[dim], size))
	}
	p.countTo((words-1)/p.GroupSize()+1, func(round llvm.Value) {
		index := p.Exactly(llvm.Add, p.Exactly(llvm.Mul, round, p.Word(p.GroupSize())), thread)
		p.when(p.ICmp(llvm.ULT, index, p.Word(words)), func() { visit(index) })
	})
}

// countTo builds a loop of one trip or more.
func (p *Plan) countTo(trips uint32, body func(i llvm.Value)) {
	before := p.Block()
	loop, after := p.Entry().AddBlock(), p.Entry().AddBlock()
	p.Br(loop)
	p.AtEnd(loop)
	i := p.Phi(p.I32)
	body(i)
	next := p.Exactly(llvm.Add, i, p.Word(1))
	i.AddIncoming(p.Word(0), before)
	i.AddIncoming(next, p.Block())
	p.CondBr(p.ICmp(llvm.ULT, next, p.Word(trips)), loop, after)
	p.AtEnd(after)
}

func (p *Plan) when(condition llvm.Value, body func()) {
	then, after := p.Entry().AddBlock(), p.Entry().AddBlock()
	p.CondBr(condition, then, after)
	p.AtEnd(then)
	body()
	p.Br(after)
	p.AtEnd(after)
}
