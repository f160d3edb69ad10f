package unspecified

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// AllowPointersBeforeArrays lets a pointer step before the start of an array and come back, as the
// cursor of an insertion sort does. C forbids that, but programs do it and GPU compilers let them.
//
// Clang marks all pointer arithmetic inbounds, which makes such a pointer poison, and all that is
// computed from it. The mark helps to simplify addresses, so it goes only in the address spaces where
// the functions may keep such a pointer. It stays on buffers, whose start LLVM does not know.
func AllowPointersBeforeArrays(functions []llvm.Value) {
	var offsets []llvm.Value
	affected := map[int]bool{}
	for _, f := range functions {
		for _, offset := range f.Instructions() {
			if offset.Opcode() == llvm.GEP && offset.Type().Kind() == llvm.PointerKind {
				offsets = append(offsets, offset)
				affected[spaceOf(offset)] = affected[spaceOf(offset)] || mayPrecedeArray(offset)
			}
		}
	}
	affected[llvm.GlobalSpace] = affected[llvm.GlobalSpace] && hasGlobalArray(functions[0].Module())
	for _, offset := range offsets {
		space := spaceOf(offset)
		viaGeneric := affected[llvm.GenericSpace] && (space == llvm.PrivateSpace || space == llvm.LocalSpace) ||
			space == llvm.GenericSpace && (affected[llvm.PrivateSpace] || affected[llvm.LocalSpace])
		if affected[space] || viaGeneric {
			offset.DropWrapFlags()
		}
	}
}

func spaceOf(pointer llvm.Value) int { return pointer.Type().AddressSpace() }

func hasGlobalArray(m llvm.Module) bool {
	return slices.ContainsFunc(m.Globals(), func(variable llvm.Value) bool { return spaceOf(variable) == llvm.GlobalSpace })
}

// mayPrecedeArray reports whether a getelementptr steps backwards, for more than one access.
func mayPrecedeArray(offset llvm.Value) bool {
	index := offset.Operand(offset.NumOperands() - 1)
	if index.Opcode() == llvm.SExt {
		index = index.Operand(0)
	}
	negative := index.Kind() == llvm.IntValue && index.Int() < 0
	subtracts := index.Opcode() == llvm.Sub && (index.Operand(0) == llvm.Zero(index.Type()) || spaceOf(offset) == llvm.PrivateSpace)
	return (negative || subtracts) && slices.ContainsFunc(offset.Users(), func(user llvm.Value) bool {
		accesses := user.Opcode() == llvm.Load || user.Opcode() == llvm.Store && user.Operand(0) != offset
		return !accesses
	})
}
