package ptx

import (
	"math"
	"math/bits"
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

const wordBytes = 4

// table is shared memory in which a block collects its atomic updates of a small buffer, such as a
// histogram. The second-level cache takes one update of a line at a time, from the whole GPU.
type table struct {
	abi.Table
	op      llvm.AtomicOp
	updates []llvm.Value
	shared  llvm.Value
}

// identities holds the operations whose order does not matter, each with the operand that changes nothing.
var identities = map[llvm.AtomicOp]uint64{
	llvm.AtomicAdd: 0, llvm.AtomicSub: 0, llvm.AtomicOr: 0, llvm.AtomicXor: 0, llvm.AtomicAnd: math.MaxUint32,
	llvm.AtomicUMax: 0, llvm.AtomicUMin: math.MaxUint32, llvm.AtomicMax: 1 << 31, llvm.AtomicMin: math.MaxInt32,
}

// makeTables redirects a short kernel's atomics, if nothing can look at their results before it ends.
func (c *compilation) makeTables() error {
	const shortKernel = 400 // instructions: a longer one is not bound by its atomics
	if len(c.variant.Tables) == 0 || !c.variant.Disjoint || c.kernel.Uses.Has(abi.UsesGroups) {
		return nil
	}
	var tables []*table
	var updates []llvm.Value
	var size uint32
	for _, buffer := range c.variant.Tables {
		for _, t := range tablesOf(buffer, c.argument(int(buffer.Arg))) {
			tables, updates, size = append(tables, t), append(updates, t.updates...), size+t.Bytes
		}
	}
	otherwiseSynchronises := slices.ContainsFunc(instructions(c.item), func(v llvm.Value) bool {
		return synchronises(v) && !slices.Contains(updates, v) || v.Opcode() == llvm.Call && survey(v.Callee()).synchronises
	})
	if facts := survey(c.item); size == 0 || size > abi.MaxTableBytes || otherwiseSynchronises || facts.loops || facts.size > shortKernel {
		return nil
	}
	if c.code.Repeat = c.repeatForTables(size / wordBytes); c.code.Repeat == 0 {
		return nil
	}
	for _, t := range tables {
		c.redirect(t)
	}
	c.tables = tables
	return nil
}

// tablesOf returns a table for each operation on a buffer, or none if they would not do.
func tablesOf(buffer abi.Table, pointer llvm.Value) (tables []*table) {
	updates, only := blindUpdates(pointer)
	if buffer.Bytes -= buffer.Bytes % wordBytes; !only || buffer.Bytes == 0 {
		return nil
	}
	for _, update := range updates {
		at := slices.IndexFunc(tables, func(t *table) bool { return t.op == update.AtomicOp() })
		if at < 0 {
			at, tables = len(tables), append(tables, &table{Table: buffer, op: update.AtomicOp()})
		}
		tables[at].updates = append(tables[at].updates, update)
	}
	if len(tables) > 1 && !keepApart(updates, pointer) {
		return nil
	}
	return tables
}

// blindUpdates returns the relaxed updates through a pointer whose results are unused, and whether
// it has no other use.
func blindUpdates(pointer llvm.Value) (updates []llvm.Value, only bool) {
	for _, user := range pointer.Users() {
		switch user.Opcode() {
		case llvm.GEP:
			further, only := blindUpdates(user)
			if !only {
				return nil, false
			}
			updates = append(updates, further...)
		case llvm.AtomicRMW:
			_, commutes := identities[user.AtomicOp()]
			isWord := user.Type().Kind() == llvm.IntegerKind && user.Type().Bits() == 8*wordBytes
			if !commutes || !isWord || user.Ordering() != llvm.Monotonic || len(user.Users()) > 0 {
				return nil, false
			}
			updates = append(updates, user)
		default:
			return nil, false
		}
	}
	return updates, true
}

// keepApart reports whether different operations are sure to reach different words.
func keepApart(updates []llvm.Value, base llvm.Value) bool {
	ops := map[int64]llvm.AtomicOp{}
	for _, update := range updates {
		var offset int64
		if address := update.Operand(0); address != base {
			step := address.SourceType()
			if address.Operand(0) != base || address.Operand(1).Kind() != llvm.IntValue || step.Kind() != llvm.IntegerKind || step.Bits() != 8 {
				return false
			}
			offset = address.Operand(1).Int()
		}
		if op, seen := ops[offset]; seen && op != update.AtomicOp() {
			return false
		}
		ops[offset] = update.AtomicOp()
	}
	return true
}

// repeatForTables gives a block enough work to pay for clearing and merging its tables, while every
// multiprocessor still has a block. It returns 0 if the range is too small for that.
func (c *compilation) repeatForTables(words uint32) uint32 {
	const itemsPerWord, itemsThatFill, usualRepeat = 4, 4096, 16
	threads := uint64(c.threads())
	share := uint64(c.knownGroups(0)) * uint64(c.knownGroups(1)) * uint64(c.knownGroups(2)) / uint64(c.variant.Processors)
	repeat := min(max(itemsPerWord*uint64(words)/threads, min(share*threads/itemsThatFill, usualRepeat), 1), share, uint64(c.knownGroups(0)))
	if repeat*threads < uint64(words) {
		return 0
	}
	return 1 << (bits.Len64(repeat) - 1) // which is likely to divide the range
}

func (c *compilation) threads() uint32 {
	return c.variant.Block[0] * c.variant.Block[1] * c.variant.Block[2]
}

// redirect sends the updates to shared memory. Those beyond the table still go to the buffer.
func (c *compilation) redirect(t *table) {
	context, base := c.module.Context(), c.argument(int(t.Arg))
	t.shared = c.module.AddGlobal("table", llvm.ArrayOf(c.i32, uint64(t.Bytes/wordBytes)), sharedSpace).SetAlignment(abi.PTXBufferAlign)
	t.shared.SetInitializer(llvm.Undef(t.shared.ValueType()))
	t.shared.SetLinkage(llvm.Internal)

	update := c.module.AddFunction("table.update", llvm.FunctionType(context.Void(), base.Type(), c.i64, c.i32))
	update.SetLinkage(llvm.Internal)
	update.AddAttribute(llvm.OnFunction, "alwaysinline", 0)
	buffer, offset, operand := update.Params()[0], update.Params()[1], update.Params()[2]
	start, within, beyond := update.AddBlock(), update.AddBlock(), update.AddBlock()
	c.AtEnd(start)
	c.CondBr(c.ICmp(llvm.ULT, offset, c.size(t.Bytes)), within, beyond)
	c.AtEnd(within)
	c.AtomicRMW(t.op, c.GEP(context.Int(8), t.shared, offset), operand, llvm.Monotonic)
	c.RetVoid()
	c.AtEnd(beyond)
	c.AtomicRMW(t.op, c.GEP(context.Int(8), buffer, offset), operand, llvm.Monotonic)
	c.RetVoid()

	for _, atomic := range t.updates {
		c.Before(atomic)
		distance := c.Binary(llvm.Sub, c.Cast(llvm.PtrToInt, atomic.Operand(0), c.i64), c.Cast(llvm.PtrToInt, base, c.i64))
		c.Call(update, base, distance, atomic.Operand(1))
		atomic.Erase()
	}
}

// runWithTables clears the tables, runs the block's work-items, and merges what they changed.
func (c *compilation) runWithTables(entry llvm.Value, runItem func(i llvm.Value)) {
	for _, t := range c.tables {
		c.eachWord(t, func(i llvm.Value) { c.Store(t.identity(c.i32), c.GEP(c.i32, t.shared, i)) })
	}
	c.intrinsic(alignedBarrier, llvm.Zero(c.i32))
	c.countTo(c.code.Repeat, runItem)
	c.intrinsic(alignedBarrier, llvm.Zero(c.i32))
	for _, t := range c.tables {
		merge := t.op
		if merge == llvm.AtomicSub {
			merge = llvm.AtomicAdd // the table holds the negated sum
		}
		c.eachWord(t, func(i llvm.Value) {
			collected := c.Load(c.i32, c.GEP(c.i32, t.shared, i))
			c.when(c.ICmp(llvm.NE, collected, t.identity(c.i32)), func() {
				c.AtomicRMW(merge, c.GEP(c.i32, entry.Params()[t.Arg+1], i), collected, llvm.Monotonic)
			})
		})
	}
}

func (t *table) identity(word llvm.Type) llvm.Value { return llvm.ConstInt(word, identities[t.op]) }

// eachWord shares a table's words among the block's threads.
func (c *compilation) eachWord(t *table, visit func(index llvm.Value)) {
	words, thread := t.Bytes/wordBytes, llvm.Zero(c.i32)
	for dim, size := range slices.Backward(c.variant.Block[:]) {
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
