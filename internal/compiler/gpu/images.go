package gpu

import (
	"unsafe"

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

const descriptorBytes = uint64(len(abi.GPUDescriptor{}))

// descriptorOffset is the place of one of the launch's descriptors in the entry's first parameter.
func descriptorOffset(index int) uint64 {
	return uint64(unsafe.Sizeof(launch)) + uint64(index)*descriptorBytes
}

// PassDescriptors has the item read its images' descriptors from the copies among the parameters.
// That is sound because a descriptor never changes. Loads that it does not recognise read the original.
func (u *Unit) PassDescriptors() {
	for index, arg := range u.Kernel.GPUDescriptors() {
		for _, load := range u.Item().Instructions() {
			if load.Opcode() != llvm.Load {
				continue
			}
			if at, found := u.offsetFrom(u.Argument(arg), load.Operand(0)); found && at+u.Module.SizeOf(load.Type()) <= descriptorBytes {
				u.Before(load)
				address := u.offset(u.LaunchRecord(), llvm.ConstInt(u.I64, descriptorOffset(index)+at))
				Replace(load, u.Load(load.Type(), address).SetAlignment(min(load.Alignment(), int(unsafe.Alignof(launch)))))
			}
		}
	}
}

// offsetFrom finds an address as a small constant distance from an image argument, whose tag it ignores.
func (u *Unit) offsetFrom(image, address llvm.Value) (offset uint64, found bool) {
	const addressBits = 1<<abi.ImageTagShift - 1
	for ; address != image; address = address.Operand(0) {
		op := address.Opcode()
		if op == llvm.AddrSpaceCast || op == llvm.IntToPtr || op == llvm.PtrToInt && address.Type() == u.I64 {
			continue
		}
		if op != llvm.GEP && op != llvm.And && op != llvm.Or || address.NumOperands() != 2 || address.Operand(1).Kind() != llvm.IntValue {
			return 0, false
		}
		switch constant := address.Operand(1).Uint(); {
		case op == llvm.GEP && constant < descriptorBytes:
			offset += constant * u.Module.SizeOf(address.SourceType())
		case op == llvm.And && constant&addressBits == addressBits, op == llvm.Or && constant&addressBits == 0:
		default:
			return 0, false
		}
	}
	return offset, true
}
