package transform

import (
	"math"
	"math/bits"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// restoreExtensions undoes LLVM's way of writing 32-bit arithmetic with 64-bit
// shifts and masks, which hides strides and doubles the width of vectors. Each rewrite is an
// identity on bits, and relies on no flag.
func restoreExtensions(k *Kernel) {
	restoreCounterMasks(k.Func)
	k.Func.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op == llvm.ICmp {
			return narrowComparison(b, v)
		}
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

// narrowComparison compares an extended word with a small constant in 32 bits.
func narrowComparison(b *ir.Builder, v *ir.Value) *ir.Value {
	x := v.Args[0]
	n, constant := v.Args[1].Int()
	if !constant || x.Op != llvm.ZExt || x.Args[0].Bits() != 32 || n < 0 || n > math.MaxUint32 || ir.Comparisons[v.Predicate()].Signed {
		return v
	}
	return b.Compare(v.Predicate(), x.Args[0], b.Int(x.Args[0].Type, n))
}

// restoreCounterMasks finds a uint that steps by a size_t up to a known limit. LLVM keeps it in 64 bits,
// and masks it with only the bits of that limit. The mask of all 32 gives the same if the tests on both
// ways into the loop let no larger low word come.
func restoreCounterMasks(f *ir.Func) {
	f.Each(func(v *ir.Value) {
		if v.Op != llvm.And || v.Bits() != 64 || v.Args[0].Op != llvm.Phi || v.Args[0].Block.Loop == nil {
			return
		}
		phi, l := v.Args[0], v.Args[0].Block.Loop
		mask, constant := v.Args[1].Int()
		if !constant || mask <= 0 || mask >= math.MaxUint32 || !ir.IsPowerOfTwo(mask+1) || phi.Block != l.Header {
			return
		}
		before := l.Header.Preds[0]
		if len(before.Preds) == 1 && lowWordFits(before.Preds[0], before, phi.Args[0], v) && lowWordFits(l.Latch, l.Header, phi.Args[1], v) {
			v.Args[1] = f.Int(v.Type, math.MaxUint32)
		}
	})
}

// lowWordFits reports whether a value's low 32 bits are within the mask of an And whenever an edge is taken.
func lowWordFits(from, to *ir.Block, v, masked *ir.Value) bool {
	test := from.Cond
	if test == nil || test.Op != llvm.ICmp || from.Succs[0] == from.Succs[1] {
		return false
	}
	x, predicate := test.Args[0], test.Predicate()
	if from.Succs[0] != to {
		predicate = ir.Comparisons[predicate].Inverse
	}
	mask, _ := masked.Args[1].Int()
	highest, constant := test.Args[1].Int()
	switch {
	case !constant || highest <= 0:
		return false
	case predicate == llvm.ULT || predicate == llvm.NE && x == masked && highest == mask:
		highest--
	case predicate != llvm.ULE:
		return false
	}
	if v.Op == llvm.Add && v.Args[0] == x {
		step, constant := v.Args[1].Int()
		return constant && step >= 0 && step <= mask-highest
	}
	if x.Op == llvm.And {
		if kept, _ := x.Args[1].Int(); kept == math.MaxUint32 {
			x = x.Args[0]
		}
	} else if x.Op == llvm.Trunc && x.Bits() == 32 {
		x = x.Args[0]
	}
	return x == v && highest <= mask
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
