package privatise

import (
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass/passtest"
)

func TestFind(t *testing.T) {
	const add, maximum = "atomicrmw add ptr %at, i32 1 monotonic\n", "atomicrmw max ptr %second, i32 %n monotonic\n"
	for _, c := range []struct {
		name, body string
		bytes      uint32
		copies     int
	}{
		{"one operation", add + add, 1026, 1},
		{"two on different words", "atomicrmw add ptr %p, i32 1 monotonic\n" + maximum, 1024, 2},
		{"two on one word", "atomicrmw add ptr %second, i32 1 monotonic\n" + maximum, 1024, 0},
		{"two that may meet", add + maximum, 1024, 0},
		{"too large", add, abi.MaxPrivatisedBytes + 4, 0},
		{"a result that is used", "%old = " + add + "add i32 %old, 1", 1024, 0},
		{"an order", "atomicrmw add ptr %at, i32 1 release", 1024, 0},
		{"an exchange", "atomicrmw xchg ptr %at, i32 1 monotonic", 1024, 0},
		{"a sum that rounds", "atomicrmw fadd ptr %at, float 1.0 monotonic", 1024, 0},
		{"64 bits", "atomicrmw add ptr %at, i64 1 monotonic", 1028, 1},
		{"two sizes", add + "atomicrmw add ptr %at, i64 1 monotonic", 1024, 0},
		{"a load", add + "load i32, ptr %second", 1024, 0},
		{"an address that escapes", add + "store ptr %at, ptr null", 1024, 0},
	} {
		m := passtest.Module(t, `define void @k(ptr %p, i32 %n) {
			%at = getelementptr i32, ptr %p, i32 %n
			%second = getelementptr i8, ptr %p, i64 4
			`+c.body+"\nret void }")
		copies, bytes := Find([]abi.AtomicBuffer{{Bytes: c.bytes}}, Limits{abi.MaxPrivatisedBytes, 8}, func(i int) llvm.Value { return m.Function("k").Params()[i] })
		if len(copies) != c.copies || bytes != 1024*uint32(c.copies) {
			t.Errorf("%s: %d copies of %d bytes in all, want %d", c.name, len(copies), bytes, c.copies)
		}
	}
}
