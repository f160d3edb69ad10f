package nvptx

import (
	"math/bits"
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/privatise"
)

// table is shared memory in which a block collects its updates. The second-level cache takes one
// update of a line at a time, from the whole GPU.
type table struct {
	*privatise.Table
	shared llvm.Value
}

// makeTables redirects a short kernel's atomics, if nothing can look at their results before it ends.
func (c *compilation) makeTables() error {
	const shortKernel = 400 // instructions: a longer one is not bound by its atomics
	if c.schedule.Privatise == (abi.AtomicBuffers{}) || !c.assumed.Disjoint || c.kernel.Uses.Has(abi.UsesGroups) {
		return nil
	}
	found, size := privatise.Find(c.schedule.Privatise[:], c.argument)
	var updates []llvm.Value
	for _, t := range found {
		updates = append(updates, t.Updates...)
	}
	otherwiseSynchronises := slices.ContainsFunc(instructions(c.item), func(v llvm.Value) bool {
		return synchronises(v) && !slices.Contains(updates, v) || v.Opcode() == llvm.Call && survey(v.Callee()).synchronises
	})
	if facts := survey(c.item); size == 0 || otherwiseSynchronises || facts.loops || facts.size > shortKernel {
		return nil
	}
	if c.code.Repeat = c.repeatForTables(size / privatise.WordBytes); c.code.Repeat == 0 {
		return nil
	}
	for _, t := range found {
		shared := c.module.AddGlobal("table", llvm.ArrayOf(c.i32, uint64(t.Bytes/privatise.WordBytes)), sharedSpace).SetAlignment(abi.PTXBufferAlign)
		shared.SetInitializer(llvm.Undef(shared.ValueType()))
		shared.SetLinkage(llvm.Internal)
		t.Redirect(c.module, c.Builder, shared)
		c.tables = append(c.tables, &table{t, shared})
	}
	return nil
}

// repeatForTables gives a block enough work to pay for clearing and merging its tables, while every
// multiprocessor still has a block. It returns 0 if the range is too small for that.
func (c *compilation) repeatForTables(words uint32) uint32 {
	const itemsPerWord, itemsThatFill, usualRepeat = 4, 4096, 16
	threads := uint64(c.threads())
	share := uint64(c.knownGroups(0)) * uint64(c.knownGroups(1)) * uint64(c.knownGroups(2)) / uint64(c.schedule.ComputeUnits)
	repeat := min(max(itemsPerWord*uint64(words)/threads, min(share*threads/itemsThatFill, usualRepeat), 1), share, uint64(c.knownGroups(0)))
	if repeat*threads < uint64(words) {
		return 0
	}
	return 1 << (bits.Len64(repeat) - 1) // which is likely to divide the range
}

func (c *compilation) threads() uint32 {
	return c.assumed.LocalSize[0] * c.assumed.LocalSize[1] * c.assumed.LocalSize[2]
}

// runWithTables clears the tables, runs the block's work-items, and merges what they changed.
func (c *compilation) runWithTables(entry llvm.Value, runItem func(i llvm.Value)) {
	for _, t := range c.tables {
		c.eachWord(t, func(i llvm.Value) { c.Store(c.word(t.Identity()), c.GEP(c.i32, t.shared, i)) })
	}
	c.intrinsic(alignedBarrier, llvm.Zero(c.i32))
	c.countTo(c.code.Repeat, runItem)
	c.intrinsic(alignedBarrier, llvm.Zero(c.i32))
	for _, t := range c.tables {
		c.eachWord(t, func(i llvm.Value) {
			collected := c.Load(c.i32, c.GEP(c.i32, t.shared, i))
			c.when(c.ICmp(llvm.NE, collected, c.word(t.Identity())), func() {
				c.AtomicRMW(t.Merge(), c.GEP(c.i32, entry.Params()[c.parameterOf[t.Arg]], i), collected, llvm.Monotonic)
			})
		})
	}
}

// eachWord shares a table's words among the block's threads.
func (c *compilation) eachWord(t *table, visit func(index llvm.Value)) {
	words, thread := t.Bytes/privatise.WordBytes, llvm.Zero(c.i32)
	for dim, size := range slices.Backward(c.assumed.LocalSize[:]) {
		thread = c.exactly(llvm.Add, c.exactly(llvm.Mul, thread, c.word(size)), c.register("tid", dim, size))
	}
	c.countTo((words-1)/c.threads()+1, func(round llvm.Value) {
		index := c.exactly(llvm.Add, c.exactly(llvm.Mul, round, c.word(c.threads())), thread)
		c.when(c.ICmp(llvm.ULT, index, c.word(words)), func() { visit(index) })
	})
}

// countTo builds a loop of one trip or more.
func (c *compilation) countTo(trips uint32, body func(i llvm.Value)) {
	before := c.Block()
	loop, after := before.Function().AddBlock(), before.Function().AddBlock()
	c.Br(loop)
	c.AtEnd(loop)
	i := c.Phi(c.i32)
	body(i)
	next := c.exactly(llvm.Add, i, c.word(1))
	i.AddIncoming(c.word(0), before)
	i.AddIncoming(next, c.Block())
	c.CondBr(c.ICmp(llvm.ULT, next, c.word(trips)), loop, after)
	c.AtEnd(after)
}

func (c *compilation) when(condition llvm.Value, body func()) {
	then, after := c.Block().Function().AddBlock(), c.Block().Function().AddBlock()
	c.CondBr(condition, then, after)
	c.AtEnd(then)
	body()
	c.Br(after)
	c.AtEnd(after)
}
