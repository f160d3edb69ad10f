package simd

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
)

// dropPrivateVolatile lets private scalars live in registers. Nobody can watch them,
// and kernels mark them volatile only to steer a GPU's register allocator.
func dropPrivateVolatile(job *frame.Job) {
	for _, variable := range job.Item.Blocks()[0].Instructions() {
		if variable.Opcode() != llvm.Alloca || variable.AllocatedType().Kind() == llvm.ArrayKind {
			continue
		}
		for _, user := range variable.Users() {
			if op := user.Opcode(); op == llvm.Load || op == llvm.Store && user.Operand(1) == variable {
				user.SetVolatile(false)
			}
		}
	}
}

// widenScopes gives all atomic operations the widest scope, which is sound, and the only one that a CPU has.
func widenScopes(job *frame.Job) {
	system := job.Module.Context().Scope("")
	for _, block := range job.Item.Blocks() {
		for _, instruction := range block.Instructions() {
			if instruction.IsAtomic() && instruction.Opcode() != llvm.Fence {
				instruction.SetScope(system)
			}
		}
	}
}
