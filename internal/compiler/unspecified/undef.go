package unspecified

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// ReplaceUndef takes undef and poison out of a function's operands. They stand for SPIR-V's OpUndef,
// for what clang has folded, such as 1/0, and for the fourth element of a vector of three.
// Where the value is never read, the optimiser drops the replacement again.
func ReplaceUndef(f llvm.Value) {
	eachInstruction(f, func(b llvm.Builder, instruction llvm.Value) {
		isShuffle := instruction.Opcode() == llvm.ShuffleVector
		if isShuffle && isOnlyPadding(instruction) {
			return
		}
		for i := range instruction.NumOperands() {
			switch operand := instruction.Operand(i); {
			case isUndef(operand):
				instruction.SetOperand(i, llvm.Zero(operand.Type()))
			case holdsUndef(operand):
				b.BeforeWithoutLine(afterAllocas(f.EntryBlock().First()))
				instruction.SetOperand(i, b.Freeze(operand))
			}
		}
		if isShuffle {
			b.Before(instruction)
			fillShuffle(b, instruction)
		}
	})
}

func isUndef(v llvm.Value) bool {
	kind := v.Kind()
	return kind == llvm.UndefValue || kind == llvm.PoisonValue
}

func holdsUndef(v llvm.Value) bool {
	if kind := v.Kind(); kind != llvm.VectorValue && kind != llvm.ArrayValue && kind != llvm.StructValue {
		return isUndef(v)
	}
	for i := range v.NumOperands() {
		if holdsUndef(v.Operand(i)) {
			return true
		}
	}
	return false
}

// fillShuffle gives a value to the elements that a shuffle leaves poison, which would spread to
// their neighbours in as_uint(uchar3).
func fillShuffle(b llvm.Builder, shuffle llvm.Value) {
	mask := shuffle.ShuffleMask()
	if !slices.Contains(mask, -1) {
		return
	}
	for i := range mask {
		mask[i] = max(mask[i], 0)
	}
	shuffle.ReplaceWith(b.Shuffle(shuffle.Operand(0), shuffle.Operand(1), mask))
	shuffle.Erase()
}

// isOnlyPadding reports whether a shuffle only pads a vector of three on its way to a buffer.
// Filling that padding would cost a store or a shuffle in every kernel that writes such vectors.
func isOnlyPadding(shuffle llvm.Value) bool {
	if shuffle.Operand(0).Type().Len() != 3 || !slices.Equal(shuffle.ShuffleMask(), []int{0, 1, 2, 3}) || holdsUndef(shuffle.Operand(0)) {
		return false
	}
	return !slices.ContainsFunc(shuffle.Users(), func(user llvm.Value) bool {
		if user.Opcode() != llvm.Store {
			return true
		}
		space := user.Operand(1).Type().AddressSpace()
		return space != llvm.GlobalSpace && space != llvm.LocalSpace
	})
}
