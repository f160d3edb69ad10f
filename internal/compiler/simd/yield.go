package simd

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
)

// yieldPrimitive lets the other work-items of the group run.
const yieldPrimitive = "yield"

// yieldAfterPolls is the scalar lowering's answer to work-items that wait for each other. It yields
// after every atomic or volatile read that may be in a loop, and reports whether there is one.
func yieldAfterPolls(job *frame.Job) (yields bool) {
	c := job.Module.Context()
	b := c.NewBuilder()
	defer b.Dispose()
	for _, block := range blocksInCycles(job.Item) {
		for _, instruction := range block.Instructions() {
			if isPoll(instruction) {
				b.Before(instruction.Next())
				b.Call(job.Module.Declare(frame.Prefix+yieldPrimitive, llvm.FunctionType(c.Void())))
				yields = true
			}
		}
	}
	return yields
}

func isPoll(v llvm.Value) bool {
	switch v.Opcode() {
	case llvm.Load:
		return (v.Volatile() || v.IsAtomic()) && v.Operand(0).Type().AddressSpace() != 0
	case llvm.AtomicRMW, llvm.CmpXchg:
		return len(v.Users()) > 0
	}
	return false
}

// blocksInCycles returns the blocks that lie on a cycle, and perhaps some others.
func blocksInCycles(function llvm.Value) (blocks []llvm.Block) {
	var postorder []llvm.Block
	place := map[llvm.Block]int{}
	var visit func(llvm.Block)
	visit = func(b llvm.Block) {
		place[b] = -1
		for _, succ := range b.Terminator().Successors() {
			if _, seen := place[succ]; !seen {
				visit(succ)
			}
		}
		place[b], postorder = len(postorder), append(postorder, b)
	}
	visit(function.EntryBlock())
	reach := -1
	for i, b := range postorder {
		for _, succ := range b.Terminator().Successors() {
			reach = max(reach, place[succ])
		}
		if reach >= i {
			blocks = append(blocks, b)
		}
	}
	return blocks
}
