package check

import (
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

const (
	barrier         = "__heddle_barrier"
	subGroupBarrier = "__heddle_sub_group_barrier"
	// fencesNote is called before a barrier with its flags, which the built-in ignores.
	fencesNote   = "heddle.fences"
	maxGroupSize = 4096
)

// noteFences precedes each call of barrier with a call of fencesNote. Inlining keeps the two adjacent
// in the order of the blocks, which is how checkBarriers pairs them.
func noteFences(m llvm.Module, builder llvm.Builder, f llvm.Value) {
	if !strings.HasPrefix(f.Name(), "_Z7barrierj") && !strings.HasPrefix(f.Name(), "_Z18work_group_barrierj") {
		return
	}
	for _, call := range f.Users() {
		builder.Before(call)
		builder.Call(m.Declare(fencesNote, llvm.FunctionType(call.Type(), call.Operand(0).Type())), call.Operand(0))
	}
}

// checkBarriers has each work-item record which barrier or return it has reached, and compare
// that with the others' records after the barrier.
func (c *checker) checkBarriers(instructions []llvm.Value) {
	wait, note := c.m.Function(barrier), c.m.Function(fencesNote)
	if wait.IsNil() {
		return
	}
	records := c.localWords(2 * maxGroupSize)
	fences := llvm.AllOnes(c.word)
	for _, i := range instructions {
		switch {
		case i.Opcode() == llvm.Ret:
			c.Before(i)
			c.call("__check_arrive", c.void, c.self, records, llvm.Zero(c.word), llvm.Zero(c.word))
		case i.Opcode() != llvm.Call:
		case i.Callee() == note:
			fences = i.Operand(0)
			i.Erase()
		case i.Callee() == wait:
			number, place := c.site(i)
			c.Before(i)
			c.call("__check_arrive", c.void, c.self, records, number, fences)
			c.Before(i.Next())
			c.call("__check_depart", c.void, c.self, records, number, place)
			fences = llvm.AllOnes(c.word)
		}
	}
}
