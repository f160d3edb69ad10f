package transform

import (
	"math/bits"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// restoreExtensions undoes LLVM's way of writing 32-bit arithmetic with 64-bit
// shifts and masks, which hides strides and doubles the width of vectors. Each rewrite is an
// identity on bits, and relies on no flag.
func restoreExtensions(k *Kernel) {
	k.Func.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Bits() != 64 || len(v.Args) != 2 {
			return v
		}
		switch n, constant := v.Args[1].Int(); {
		case constant && v.Op == llvm.And && n|(1<<min(clearBits(v.Args[0], 4), 31)-1) == 1<<32-1:
			return b.Resize(b.Resize(v.Args[0], 32, llvm.ZExt), 64, llvm.ZExt)
		case constant && v.Op == llvm.AShr && n > 16 && n <= 32:
			if high := highHalf(b, v.Args[0], 5); high != nil {
				return b.WithInt(llvm.Shl, b.Resize(high, 64, llvm.SExt), 32-n)
			}
		}
		return v
	})
}

// clearBits counts the low bits of a value that are plainly zero.
func clearBits(v *ir.Value, depth int) int {
	n, constant := v.Int()
	switch {
	case constant:
		return bits.TrailingZeros64(uint64(n))
	case depth == 0:
	case v.Op == llvm.Mul:
		return clearBits(v.Args[0], depth-1) + clearBits(v.Args[1], depth-1)
	case v.Op == llvm.Add || v.Op == llvm.Sub:
		return min(clearBits(v.Args[0], depth-1), clearBits(v.Args[1], depth-1))
	case v.Op == llvm.Shl:
		by, _ := v.Args[1].Int()
		return clearBits(v.Args[0], depth-1) + int(by&63)
	}
	return 0
}

// highHalf returns the top 32 bits of a value whose others are plainly zero, or nil.
func highHalf(b *ir.Builder, v *ir.Value, depth int) *ir.Value {
	if n, constant := v.Int(); constant && int32(n) == 0 {
		return b.Int(b.IntType(32), n>>32)
	}
	if len(v.Args) != 2 || depth == 0 {
		return nil
	}
	switch n, constant := v.Args[1].Int(); {
	case constant && v.Op == llvm.Shl && n >= 32 && n < 64:
		return b.WithInt(llvm.Shl, b.Resize(v.Args[0], 32, llvm.ZExt), n-32)
	case constant && v.Op == llvm.Mul && int32(n) == 0:
		return b.WithInt(llvm.Mul, b.Resize(v.Args[0], 32, llvm.ZExt), n>>32)
	case v.Op == llvm.Add || v.Op == llvm.Sub || v.Op == llvm.Or || v.Op == llvm.And || v.Op == llvm.Xor:
		if x, y := highHalf(b, v.Args[0], depth-1), highHalf(b, v.Args[1], depth-1); x != nil && y != nil {
			return b.Binary(v.Op, x, y)
		}
	case v.Op == llvm.Mul:
		for i, arg := range v.Args {
			if high := highHalf(b, arg, depth-1); high != nil {
				return b.Binary(v.Op, high, b.Resize(v.Args[1-i], 32, llvm.ZExt))
			}
		}
	}
	return nil
}
