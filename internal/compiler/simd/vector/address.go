package vector

import (
	"math/bits"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// maxBoundedOffset is how far a constant may move an index that stays Bounded.
const maxBoundedOffset = 1 << 21

// restoreExtensions undoes LLVM's way of writing 32-bit arithmetic with 64-bit
// shifts and masks, which hides strides and doubles the width of vectors.
func restoreExtensions(k *kernel) {
	k.f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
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

// splitAddresses gives indices their own width, and moves constants out of them
// and into the accesses, so that neighbouring accesses share one address.
func splitAddresses(k *kernel) {
	k.f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch v.Op {
		case llvm.Load, llvm.Store:
			base, offset := peelOffset(v.Args[0])
			v.Args[0], v.Aux = base, v.Aux+offset
		case ir.PtrAdd:
			return splitAddress(b, v, k.job.Assumptions.SmallBuffers && v.Is(ir.InBounds) || v.Is(ir.Bounded))
		}
		return v
	})
}

func peelOffset(address *ir.Value) (base *ir.Value, offset int64) {
	if address.Op == ir.PtrAdd {
		if n, constant := address.Args[1].Int(); constant {
			return address.Args[0], n * address.Aux
		}
	}
	return address, 0
}

func splitAddress(b *ir.Builder, v *ir.Value, bounded bool) *ir.Value {
	base, offset := peelOffset(v.Args[0])
	index, scale := v.Args[1], v.Aux
	if n, constant := index.Int(); constant {
		return b.PtrAdd(base, b.Int(b.IntType(64), offset+n*scale), 1, 0)
	}
	for index.Op == llvm.Shl && (index.Bits() == 64 && index.Args[0].Op == llvm.SExt || index.Is(ir.NoSignedWrap)) {
		n, constant := index.Args[1].Int()
		if !constant || n < 0 || n > 16 {
			break
		}
		index, scale = index.Args[0], scale<<n
	}
	// A bounded index is below 2^31, so either extension gives the same.
	if (index.Op == llvm.SExt || index.Op == llvm.ZExt && (bounded || index.Is(ir.NonNegative))) && index.Args[0].Bits() == 32 {
		index = index.Args[0]
	}
	var flags ir.Flags
	if bounded {
		flags = ir.Bounded
	}
	s := constantSplitter{b: b, mayWrap: bounded && index.Bits() >= 32 || index.Bits() == 64, room: maxBoundedOffset / max(magnitude(scale), 1)}
	index, moved := s.split(index, 4)
	return b.PtrAdd(b.PtrAdd(base, index, scale, flags), b.Int(b.IntType(64), offset+moved*scale), 1, 0)
}

// constantSplitter takes the constant terms out of a sum.
type constantSplitter struct {
	b *ir.Builder
	// mayWrap says that the sum is right modulo its size, whatever its terms do.
	mayWrap bool
	room    int64
}

func (s *constantSplitter) split(v *ir.Value, depth int) (rest *ir.Value, constant int64) {
	if (v.Op == llvm.SExt || v.Op == llvm.ZExt) && s.mayWrap && v.Args[0].Op == llvm.Add {
		inner := v.Args[0]
		n, ok := inner.Args[1].Int()
		if v.Op == llvm.SExt || v.Is(ir.NonNegative) && !inner.Is(ir.NoUnsignedWrap) {
			if ok && inner.Is(ir.NoSignedWrap) && magnitude(n) <= s.room {
				s.room -= magnitude(n)
				return s.b.Resize(inner.Args[0], v.Bits(), llvm.SExt), n
			}
		} else if ok && inner.Is(ir.NoUnsignedWrap) && n >= 0 && n <= s.room {
			s.room -= n
			return s.b.Resize(inner.Args[0], v.Bits(), llvm.ZExt), n
		}
	}
	if v.Op != llvm.Add || depth == 0 || !s.mayWrap && !v.Is(ir.NoSignedWrap) {
		return v, 0
	}
	if n, ok := v.Args[1].Int(); ok && n >= -s.room && n <= s.room {
		s.room -= magnitude(n)
		rest, constant = s.split(v.Args[0], depth-1)
		return rest, constant + n
	}
	if !s.mayWrap {
		return v, 0
	}
	x, first := s.split(v.Args[0], depth-1)
	y, second := s.split(v.Args[1], depth-1)
	if x == v.Args[0] && y == v.Args[1] {
		return v, 0
	}
	return s.b.Binary(llvm.Add, x, y), first + second
}
