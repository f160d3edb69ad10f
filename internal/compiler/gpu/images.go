package gpu

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// MarkImageReads lets the pixels of an image that is only read be loaded once, and through the
// read-only cache. That is sound if no other argument shares the image's memory, as an image made
// from a buffer can: a kernel has no other way to write a read_only image.
func (u *Unit) MarkImageReads() {
	if !u.Assumptions.Disjoint {
		return
	}
	for i, arg := range u.Kernel.Args {
		if arg.Kind != abi.ArgImage || arg.Access != abi.AccessRead {
			continue
		}
		image := u.Argument(i)
		for _, load := range u.Item().Instructions() {
			if load.Opcode() == llvm.Load && comesFrom(load.Operand(0), image, map[llvm.Value]bool{}) {
				load.MarkInvariant()
			}
		}
	}
}

// comesFrom reports whether an address is sure to lie in an image's descriptor or pixels.
func comesFrom(address, image llvm.Value, seen map[llvm.Value]bool) bool {
	if address == image || seen[address] {
		return true
	}
	seen[address] = true
	foreign := func(v llvm.Value) bool { return !comesFrom(v, image, seen) }
	switch address.Opcode() {
	case llvm.Load:
		return address.Type().Kind() == llvm.PointerKind && !foreign(address.Operand(0))
	case llvm.And:
		return address.Operand(1).IsConstant() && !foreign(address.Operand(0))
	case llvm.GEP, llvm.AddrSpaceCast, llvm.IntToPtr, llvm.PtrToInt:
		return !foreign(address.Operand(0))
	case llvm.Select:
		return !foreign(address.Operand(1)) && !foreign(address.Operand(2))
	case llvm.Phi:
		for i := range address.NumOperands() {
			if foreign(address.Operand(i)) {
				return false
			}
		}
		return true
	}
	return false
}
