package arm64

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
)

func isMask(v llvm.Value) bool {
	t := v.Type()
	return t.Kind() == llvm.VectorKind && t.Element().Kind() == llvm.IntegerKind && t.Element().Bits() == 1
}

// isRowMask reports whether a value is the mask of one register of ints, of shorts or of bytes.
func (t instructions) isRowMask(v llvm.Value) bool {
	return isMask(v) && slices.Contains([]int{t.Lanes(), 2 * t.Lanes(), 4 * t.Lanes()}, v.Type().Len())
}

// wideType is that of the register that has a lane for each bit of a mask.
func (t instructions) wideType(c llvm.Context, mask llvm.Value) llvm.Type {
	return llvm.VectorOf(c.Int(8*t.VectorBytes/mask.Type().Len()), mask.Type().Len())
}

func isLogic(v llvm.Value) bool {
	return isMask(v) && slices.Contains([]llvm.Opcode{llvm.And, llvm.Or, llvm.Xor, llvm.Select}, v.Opcode())
}

// behind moves a builder to the first place where a value exists.
func behind(b *frame.Builder, v llvm.Value) {
	next := b.Function.EntryBlock().First()
	if v.Opcode() != 0 {
		next = v.Next()
	}
	for next.Opcode() == llvm.Phi || next.Opcode() == llvm.Alloca {
		next = next.Next()
	}
	b.Before(next)
}

// replaceTests looks at the users of a mask that is packed into an integer. Those that ask whether any
// lane is set, or all, get what holds generates.
func replaceTests(b *frame.Builder, bits llvm.Value, holds func(all bool) llvm.Value) {
	if bits.Opcode() != llvm.BitCast || bits.Type().Kind() != llvm.IntegerKind {
		return
	}
	for _, test := range bits.Users() {
		if test.Opcode() != llvm.ICmp || test.IntPredicate() != llvm.EQ && test.IntPredicate() != llvm.NE {
			continue
		}
		all := test.Operand(1) == llvm.AllOnes(bits.Type())
		if !all && test.Operand(1) != llvm.Zero(bits.Type()) {
			continue
		}
		b.Before(test)
		result := holds(all)
		if all != (test.IntPredicate() == llvm.EQ) {
			result = b.Not(result)
		}
		test.ReplaceWith(result)
	}
}
