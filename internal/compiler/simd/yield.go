package simd

import (
	"github.com/heddle-cl/heddle/internal/compiler/analysis"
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
	graph := analysis.NewCFG(job.Item)
	for _, block := range graph.Order {
		if graph.LoopOf(block) == nil && !graph.Irreducible {
			continue
		}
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
