// Package privatise finds the atomic updates of a buffer, such as a histogram, that a CPU's
// thread or a GPU's work-group can collect in a copy of its own. The back end clears that copy first,
// and merges it into the buffer at the end.
//
// That is sound if nothing can tell when an update happens, or in which order:
//   - the kernel reaches the buffer through one argument, and only to update it;
//   - the updates are relaxed, and their results are unused;
//   - all updates of one word use the same operation, which is associative and commutative;
//   - all updates of the buffer have one size.
package privatise

import (
	"math"
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// Limits is what a back end can hold: the size of all copies together, and that of one entry.
type Limits struct{ Bytes, WordBytes uint32 }

// Copy stands for the start of a buffer, in the updates by one operation.
type Copy struct {
	abi.AtomicBuffer
	// WordBytes is the size of its entries.
	WordBytes uint32
	Updates   []llvm.Value
	buffer    llvm.Value
	op        llvm.AtomicOp
}

// identities holds the operations whose order does not matter, each with the operand that changes nothing.
// That of a narrower word is its high bits.
var identities = map[llvm.AtomicOp]uint64{
	llvm.AtomicAdd: 0, llvm.AtomicSub: 0, llvm.AtomicOr: 0, llvm.AtomicXor: 0, llvm.AtomicAnd: math.MaxUint64,
	llvm.AtomicUMax: 0, llvm.AtomicUMin: math.MaxUint64, llvm.AtomicMax: 1 << 63, llvm.AtomicMin: math.MaxInt64,
}

// Identity is the value of an entry that has collected nothing.
func (c *Copy) Identity() uint64 { return identities[c.op] >> (64 - 8*c.WordBytes) }

// Merge is the operation that applies an entry to the buffer.
func (c *Copy) Merge() llvm.AtomicOp {
	if c.op == llvm.AtomicSub {
		return llvm.AtomicAdd // the copy holds the negated sum
	}
	return c.op
}

// Find returns copies for the buffers that a kernel updates but never looks at, and their total
// size. The kernel must have no way to a buffer but its argument: abi.Assumptions.Disjoint.
func Find(buffers []abi.AtomicBuffer, limits Limits, argument func(index int) llvm.Value) (copies []*Copy, bytes uint32) {
	for _, buffer := range buffers {
		if buffer.Bytes == 0 {
			continue
		}
		for _, c := range copiesOf(buffer, argument(int(buffer.Arg))) {
			if c.Bytes -= c.Bytes % c.WordBytes; c.Bytes > 0 && c.WordBytes <= limits.WordBytes {
				copies, bytes = append(copies, c), bytes+c.Bytes
			}
		}
	}
	if bytes > limits.Bytes {
		return nil, 0
	}
	return copies, bytes
}

// copiesOf returns a copy for each operation on a buffer, or none if that would be unsound.
func copiesOf(buffer abi.AtomicBuffer, pointer llvm.Value) (copies []*Copy) {
	updates, only := blindUpdates(pointer)
	if !only {
		return nil
	}
	for _, update := range updates {
		if update.Type() != updates[0].Type() {
			return nil
		}
		at := slices.IndexFunc(copies, func(c *Copy) bool { return c.op == update.AtomicOp() })
		if at < 0 {
			word := uint32(update.Type().Bits() / 8)
			at, copies = len(copies), append(copies, &Copy{AtomicBuffer: buffer, WordBytes: word, buffer: pointer, op: update.AtomicOp()})
		}
		copies[at].Updates = append(copies[at].Updates, update)
	}
	if len(copies) > 1 && !keepApart(updates, pointer) {
		return nil
	}
	return copies
}

// blindUpdates returns the relaxed updates through a pointer whose results are unused, and whether
// it has no other use.
func blindUpdates(pointer llvm.Value) (updates []llvm.Value, only bool) {
	for _, user := range pointer.Users() {
		switch user.Opcode() {
		case llvm.GEP, llvm.AddrSpaceCast:
			further, only := blindUpdates(user)
			if !only {
				return nil, false
			}
			updates = append(updates, further...)
		case llvm.AtomicRMW:
			_, commutes := identities[user.AtomicOp()]
			isWord := user.Type().Kind() == llvm.IntegerKind && (user.Type().Bits() == 32 || user.Type().Bits() == 64)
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
		address := update.Operand(0)
		if address != base {
			if address.Opcode() != llvm.GEP || address.Operand(0) != base || address.Operand(1).Kind() != llvm.IntValue {
				return false
			}
			step := address.SourceType()
			if step.Kind() != llvm.IntegerKind || step.Bits() != 8 {
				return false
			}
			offset = address.Operand(1).Int()
		}
		op, seen := ops[offset]
		if seen && op != update.AtomicOp() {
			return false
		}
		ops[offset] = update.AtomicOp()
	}
	return true
}

// Redirect sends the updates to the copy's memory, through calls that are to be inlined. Those
// beyond the copy still go to the buffer, as do all if that starts in the middle of a word.
func (c *Copy) Redirect(m llvm.Module, b llvm.Builder, memory llvm.Value) {
	context := m.Context()
	i8, i64 := context.Int(8), context.Int(64)
	update := m.AddFunction("privatised.update", llvm.FunctionType(context.Void(), memory.Type(), c.buffer.Type(), i64, context.Int(8*int(c.WordBytes))))
	update.SetLinkage(llvm.Internal)
	update.AddAttribute(llvm.OnFunction, "alwaysinline", 0)
	offset, operand := update.Params()[2], update.Params()[3]
	start, sides := update.AddBlock(), []llvm.Block{update.AddBlock(), update.AddBlock()}
	b.AtEnd(start)
	isEntry := b.ICmp(llvm.EQ, b.Binary(llvm.URem, offset, llvm.ConstInt(i64, uint64(c.WordBytes))), llvm.Zero(i64))
	b.CondBr(b.Binary(llvm.And, isEntry, b.ICmp(llvm.ULT, offset, llvm.ConstInt(i64, uint64(c.Bytes)))), sides[0], sides[1])
	for i, side := range sides {
		b.AtEnd(side)
		b.AtomicRMW(c.op, b.GEP(i8, update.Params()[i], offset), operand, llvm.Monotonic)
		b.RetVoid()
	}

	for _, atomic := range c.Updates {
		b.Before(atomic)
		address := b.Cast(llvm.AddrSpaceCast, atomic.Operand(0), c.buffer.Type())
		distance := b.Binary(llvm.Sub, b.Cast(llvm.PtrToInt, address, i64), b.Cast(llvm.PtrToInt, c.buffer, i64))
		b.Call(update, memory, c.buffer, distance, atomic.Operand(1))
		atomic.Erase()
	}
}
