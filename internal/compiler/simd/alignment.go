package simd

import (
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
)

// hostAlignment is all that an application's own memory is trusted with.
const hostAlignment = 4

// relaxAlignment keeps vector accesses from faulting on a buffer that uses the
// application's memory. On aligned addresses the unaligned instructions cost the same.
func relaxAlignment(job *frame.Job) {
	for i, param := range job.Item.Params() {
		if mayBeHostMemory(param) {
			job.Item.RemoveAttribute(llvm.OnParam(i), "align")
		}
	}
	for _, function := range job.Module.Functions() {
		for _, instruction := range function.Instructions() {
			switch instruction.Opcode() {
			case llvm.Load:
				relaxAccess(instruction, instruction.Operand(0))
			case llvm.Store:
				relaxAccess(instruction, instruction.Operand(1))
			}
		}
	}
	for _, function := range job.Module.Functions() {
		if !strings.HasPrefix(function.IntrinsicName(), "llvm.mem") {
			continue
		}
		for _, call := range function.Users() {
			for i := range 2 {
				if mayBeHostMemory(call.Operand(i)) {
					call.RemoveCallAttribute(llvm.OnParam(i), "align")
				}
			}
		}
	}
}

func relaxAccess(access, address llvm.Value) {
	if mayBeHostMemory(address) && !access.IsAtomic() {
		access.SetAlignment(min(access.Alignment(), hostAlignment))
	}
}

func mayBeHostMemory(v llvm.Value) bool {
	t := v.Type()
	return t.Kind() == llvm.PointerKind && t.AddressSpace() != 0 && t.AddressSpace() != llvm.LocalSpace
}
