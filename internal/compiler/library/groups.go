package library

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/target"
)

// defineGroupSlots supplies the local memory of the work-group functions, which
// OpenCL C can declare only inside a kernel.
func defineGroupSlots(m llvm.Module, builder llvm.Builder, t *target.Target) {
	f := m.Function("__heddle_group_slots")
	if f.IsNil() || !f.IsDeclaration() {
		return
	}
	const wordsPerSlot = 2
	slots := uint64(t.MaxGroupSize / t.SubGroupSizes.List()[0]) // one for each of the smallest sub-groups
	array := llvm.ArrayOf(m.Context().Int(64), slots*wordsPerSlot)
	memory := m.AddGlobal("heddle.group.slots", array, llvm.LocalSpace).SetAlignment(8)
	memory.SetInitializer(llvm.Undef(array))
	memory.SetLinkage(llvm.Internal)
	builder.AtEnd(f.AddBlock())
	builder.Ret(memory)
	f.SetLinkage(llvm.Internal)
}
