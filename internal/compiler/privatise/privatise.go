// Package privatise lets a thread or a block collect its atomic updates of a small buffer, such as a
// histogram, in memory of its own. The back end clears that memory first, and merges it into the
// buffer at the end.
package privatise

import (
	"math"
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// WordBytes is the size of a table's entries.
const WordBytes = 4

// Table stands for the start of a buffer, in updates by one operation.
type Table struct {
	abi.AtomicBuffer
	Updates []llvm.Value
	buffer  llvm.Value
	op      llvm.AtomicOp
}

// identities holds the operations whose order does not matter, each with the operand that changes nothing.
var identities = map[llvm.AtomicOp]uint32{
	llvm.AtomicAdd: 0, llvm.AtomicSub: 0, llvm.AtomicOr: 0, llvm.AtomicXor: 0, llvm.AtomicAnd: math.MaxUint32,
	llvm.AtomicUMax: 0, llvm.AtomicUMin: math.MaxUint32, llvm.AtomicMax: 1 << 31, llvm.AtomicMin: math.MaxInt32,
}

// Identity is the value of an entry that has collected nothing.
func (t *Table) Identity() uint32 { return identities[t.op] }

// Merge is the operation that applies an entry to the buffer.
func (t *Table) Merge() llvm.AtomicOp {
	if t.op == llvm.AtomicSub {
		return llvm.AtomicAdd // the table holds the negated sum
	}
	return t.op
}

// Find returns tables for the buffers that a kernel updates but never looks at, and their total
// size. No two of the kernel's arguments may overlap.
func Find(buffers []abi.AtomicBuffer, argument func(index int) llvm.Value) (tables []*Table, bytes uint32) {
	for _, buffer := range buffers {
		if buffer.Bytes -= buffer.Bytes % WordBytes; buffer.Bytes == 0 {
			continue
		}
		for _, t := range tablesOf(buffer, argument(int(buffer.Arg))) {
			tables, bytes = append(tables, t), bytes+t.Bytes
		}
	}
	if bytes > abi.MaxPrivatisedBytes {
		return nil, 0
	}
	return tables, bytes
}

// tablesOf returns a table for each operation on a buffer, or none if they would not do.
func tablesOf(buffer abi.AtomicBuffer, pointer llvm.Value) (tables []*Table) {
	updates, only := blindUpdates(pointer)
	if !only {
		return nil
	}
	for _, update := range updates {
		at := slices.IndexFunc(tables, func(t *Table) bool { return t.op == update.AtomicOp() })
		if at < 0 {
			at, tables = len(tables), append(tables, &Table{AtomicBuffer: buffer, buffer: pointer, op: update.AtomicOp()})
		}
		tables[at].Updates = append(tables[at].Updates, update)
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
		case llvm.GEP, llvm.AddrSpaceCast:
			further, only := blindUpdates(user)
			if !only {
				return nil, false
			}
			updates = append(updates, further...)
		case llvm.AtomicRMW:
			_, commutes := identities[user.AtomicOp()]
			isWord := user.Type().Kind() == llvm.IntegerKind && user.Type().Bits() == 8*WordBytes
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
			if address.Opcode() != llvm.GEP || address.Operand(0) != base || address.Operand(1).Kind() != llvm.IntValue {
				return false
			}
			if step := address.SourceType(); step.Kind() != llvm.IntegerKind || step.Bits() != 8 {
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

// Redirect sends the updates to the table's memory, through calls that are to be inlined. Those
// beyond the table still go to the buffer.
func (t *Table) Redirect(m llvm.Module, b llvm.Builder, memory llvm.Value) {
	c := m.Context()
	i8, i64 := c.Int(8), c.Int(64)
	update := m.AddFunction("table.update", llvm.FunctionType(c.Void(), memory.Type(), t.buffer.Type(), i64, c.Int(8*WordBytes)))
	update.SetLinkage(llvm.Internal)
	update.AddAttribute(llvm.OnFunction, "alwaysinline", 0)
	offset, operand := update.Params()[2], update.Params()[3]
	start, sides := update.AddBlock(), []llvm.Block{update.AddBlock(), update.AddBlock()}
	b.AtEnd(start)
	b.CondBr(b.ICmp(llvm.ULT, offset, llvm.ConstInt(i64, uint64(t.Bytes))), sides[0], sides[1])
	for i, side := range sides {
		b.AtEnd(side)
		b.AtomicRMW(t.op, b.GEP(i8, update.Params()[i], offset), operand, llvm.Monotonic)
		b.RetVoid()
	}

	for _, atomic := range t.Updates {
		b.Before(atomic)
		address := b.Cast(llvm.AddrSpaceCast, atomic.Operand(0), t.buffer.Type())
		distance := b.Binary(llvm.Sub, b.Cast(llvm.PtrToInt, address, i64), b.Cast(llvm.PtrToInt, t.buffer, i64))
		b.Call(update, memory, t.buffer, distance, atomic.Operand(1))
		atomic.Erase()
	}
}
