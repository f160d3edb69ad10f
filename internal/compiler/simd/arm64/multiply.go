package arm64

import (
	"math/bits"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
)

// maxShifts is the most terms that beat moving each lane to a scalar register and back.
const maxShifts = 3

// shiftLongs multiplies longs by simple constants with shifts and additions, since NEON has no
// multiplication of 64-bit lanes. Both wrap, so the result is the same.
func shiftLongs(function llvm.Value) {
	b := frame.Within(function.Module(), function)
	defer b.Close()
	for _, v := range function.Instructions() {
		if v.Opcode() != llvm.Mul || v.Type().Kind() != llvm.VectorKind || v.Type().Element() != b.I64 || !v.Operand(1).IsConstant() {
			continue
		}
		factor, lanes := v.Operand(1).Element(0), v.Type().Len()
		if factor.IsNil() || factor.Kind() != llvm.IntValue || v.Operand(1) != b.Splat(factor, lanes) || bits.OnesCount64(factor.Uint()) > maxShifts {
			continue
		}
		b.Before(v)
		sum := llvm.Zero(v.Type())
		for rest := factor.Uint(); rest != 0; rest &= rest - 1 {
			sum = b.Add(b.Binary(llvm.Shl, v.Operand(0), b.Splat(b.Word(int64(bits.TrailingZeros64(rest))), lanes)), sum)
		}
		v.ReplaceWith(sum)
	}
}
