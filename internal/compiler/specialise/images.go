package specialise

import (
	"math"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// Images lets the optimiser reduce the linked image built-ins to what
// a kernel needs. The known bits of each argument become constants, and
// descriptors are marked as unchanging, so that stores to pixels do not make a
// loop read them again.
func Images(request *abi.Generate, entry llvm.Value) {
	kernel, traits := &request.Kernel, request.Assumptions.Images
	m := entry.Module()
	b := m.Context().NewBuilder()
	defer b.Dispose()
	b.Before(entry.Blocks()[0].First())
	rest := traits[:]
	for i, param := range entry.Params() {
		if shift, ok := kernel.Args[i].Kind.TraitShift(); ok && len(rest) > 0 {
			if rest[0] != 0 {
				fixBits(b, m.Context().Int(64), param, uint64(rest[0]), shift)
			}
			rest = rest[1:]
		}
	}
	if len(rest) < len(traits) {
		markConstantLoads(m)
	}
}

// fixBits makes a parameter's users see a constant in 16 of its bits.
func fixBits(b llvm.Builder, word llvm.Type, param llvm.Value, bits, shift uint64) {
	isPointer := param.Type().Kind() == llvm.PointerKind
	// This stands for the parameter until its old users have the new value.
	original := b.Freeze(llvm.Poison(param.Type()))
	value := original
	if isPointer {
		value = b.Cast(llvm.PtrToInt, value, word)
	}
	value = b.Binary(llvm.And, value, llvm.ConstInt(word, ^(math.MaxUint16<<shift)))
	value = b.Binary(llvm.Or, value, llvm.ConstInt(word, bits<<shift))
	if isPointer {
		value = b.Cast(llvm.IntToPtr, value, param.Type())
	}
	param.ReplaceWith(value)
	original.ReplaceWith(param)
	original.Erase()
}

// markConstantLoads is sound because nothing may write to constant memory while a kernel runs.
func markConstantLoads(m llvm.Module) {
	for _, function := range m.Functions() {
		for _, block := range function.Blocks() {
			for _, instruction := range block.Instructions() {
				if instruction.Opcode() == llvm.Load && instruction.Operand(0).Type().AddressSpace() == llvm.ConstantSpace {
					instruction.MarkInvariant()
				}
			}
		}
	}
}
