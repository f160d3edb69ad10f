package unspecified

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// GuardDivisions defines x/0 as x, x%0 as 0, and INT_MIN/-1 as INT_MIN.
//
// The guard depends on the divisor alone. A divisor that is uniform or loop-invariant thus stays
// so, and the guard folds away once the divisor is a constant or is known to be positive.
func GuardDivisions(f llvm.Value) {
	eachInstruction(f, func(b llvm.Builder, division llvm.Value) {
		op := division.Opcode()
		signed := op == llvm.SDiv || op == llvm.SRem
		if !signed && op != llvm.UDiv && op != llvm.URem {
			return
		}
		t, divisor := division.Type(), division.Operand(1)
		one := splat(t, 1)
		if !signed || cannotOverflow(division.Operand(0)) {
			division.SetOperand(1, b.Select(b.ICmp(llvm.EQ, divisor, llvm.Zero(t)), one, divisor))
			return
		}
		isMinusOneOrZero := b.ICmp(llvm.ULE, b.Binary(llvm.Add, divisor, one), one)
		division.SetOperand(1, b.Select(isMinusOneOrZero, one, divisor))
		if op == llvm.SRem {
			return // x % -1 equals x % 1.
		}
		negates := b.ICmp(llvm.EQ, divisor, llvm.AllOnes(t))
		if negates != llvm.Zero(negates.Type()) {
			wrapResult(b, division, func(quotient llvm.Value) llvm.Value {
				return b.Select(negates, b.Binary(llvm.Sub, llvm.Zero(t), quotient), quotient)
			})
		}
	})
}

// cannotOverflow reports whether a dividend is a constant that may be divided by -1.
func cannotOverflow(dividend llvm.Value) bool {
	return dividend.Kind() == llvm.IntValue && dividend.Type().Bits() <= 64 && dividend.Int() != -1<<(dividend.Type().Bits()-1)
}

// partialIntrinsics have a flag that makes their result poison for one argument: 0, or INT_MIN.
var partialIntrinsics = []string{"llvm.ctlz", "llvm.cttz", "llvm.abs"}

// FreezeResults makes some fixed value of a conversion to an integer that is out of range, and of
// the like. A freeze needs no machine instruction, where saturating would take several.
func FreezeResults(f llvm.Value) {
	eachInstruction(f, func(b llvm.Builder, instruction llvm.Value) {
		switch instruction.Opcode() {
		case llvm.FPToSI, llvm.FPToUI:
			wrapResult(b, instruction, b.Freeze)
		case llvm.Call:
			if slices.Contains(partialIntrinsics, instruction.Callee().IntrinsicName()) && instruction.Operand(1).Uint() != 0 {
				wrapResult(b, instruction, b.Freeze)
			}
		}
	})
}

// ClampVectorIndices makes an index beyond a vector's end select its last element.
// Unlike a freeze of the result, the clamp vanishes when unrolling makes the index a constant.
func ClampVectorIndices(f llvm.Value) {
	eachInstruction(f, func(b llvm.Builder, access llvm.Value) {
		if op := access.Opcode(); op != llvm.ExtractElement && op != llvm.InsertElement {
			return
		}
		place := access.NumOperands() - 1
		index, last := access.Operand(place), uint64(access.Operand(0).Type().Len()-1)
		if index.Kind() != llvm.IntValue || index.Uint() > last {
			access.SetOperand(place, b.Call(f.Module().Intrinsic("llvm.umin", index.Type()), index, llvm.ConstInt(index.Type(), last)))
		}
	})
}
