package uniformity

import (
	"math/bits"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// Strides hold modulo a value's size, so sums and products need no condition. An extension keeps a
// stride only if the row does not wrap. Where that is not proven the stride is only likely.

// MaxSmallStride keeps a row's extent within the margin that abi.SmallLimit leaves below 2^31.
const MaxSmallStride = 1 << 14

// integerClass works out how an integer or a pointer changes along a row.
func (a *Analysis) integerClass(v *ir.Value) Class {
	var x, y Class
	var constant int64
	var isConstant bool
	if len(v.Args) > 0 {
		x = a.Class(v.Args[0])
	}
	if len(v.Args) > 1 {
		y = a.Class(v.Args[1])
		constant, isConstant = v.Args[1].Int()
	}
	// nsw says nothing of the lanes that do not use the result.
	noWrap := v.Is(ir.NoSignedWrap) && !a.partlyUsed[v.ID] || v.Bits() == 64 && v.IsGlobalID()
	// A quotient or a remainder keeps its course for several vectors if the divisor is large.
	largeDivisor := y.IsUniform() && (!isConstant || constant >= 4*int64(a.Interleaving.Lanes))
	switch v.Op {
	case llvm.Add:
		return sum(x, y, noWrap)
	case llvm.Sub:
		return sum(x, scaled(y, -1, true), noWrap)
	case llvm.Mul, llvm.Shl:
		if isConstant && v.Op == llvm.Shl {
			constant = 1 << (constant & 63)
		}
		if isConstant {
			return scaled(x, constant, noWrap)
		}
		c := guess(0, x.Stride == 0 && y.Stride == 0, x, y)
		c.Zeros = x.Zeros
		if v.Op == llvm.Mul {
			c.Zeros = min(x.Zeros+y.Zeros, 64)
		}
		return c
	case ir.PtrAdd:
		// A bounded index is far from wrapping in any lane that uses it, and so in the whole row.
		if v.Args[1].Bits() < 64 && (!v.Is(ir.Bounded) || ir.Abs(y.Stride) > MaxSmallStride) {
			y = a.extended(y, v.Args[1].Bits(), true)
		}
		return sum(x, scaled(y, v.Aux, false), false)
	case llvm.Trunc:
		x.NoWrap = x.NoWrap && (noWrap || a.fitsInt(v.Args[0]) && v.Bits() >= 32)
		return x
	case llvm.SExt, llvm.ZExt:
		if v.Args[0].Op == llvm.ICmp && !x.IsUniform() {
			return guess(0, a.comparesWithLimit(v.Args[0]))
		}
		// Code generation makes a strided "zext nneg" a sext, which is right in every lane that uses it.
		return a.extended(x, v.Args[0].Bits(), v.Op == llvm.SExt || v.Is(ir.NonNegative))
	case llvm.Freeze, llvm.PtrToInt, llvm.IntToPtr:
		if v.Args[0].Bits() >= v.Bits() {
			x.NoWrap = x.NoWrap && v.Op == llvm.Freeze
			return x
		}
	case llvm.And, llvm.Or, llvm.Xor, llvm.LShr, llvm.AShr:
		return a.bitwiseClass(v, x, y)
	case llvm.URem, llvm.SRem:
		return guess(x.Stride, largeDivisor, x)
	case llvm.UDiv, llvm.SDiv:
		return guess(0, largeDivisor, x)
	case llvm.Select:
		z := a.Class(v.Args[2])
		switch {
		case x.IsUniform():
			return y.meet(z)
		case y.IsUniform() && z.IsUniform():
			return guess(0, a.comparesWithLimit(v.Args[0]))
		}
		return guessChoice(y, z)
	case ir.Intrinsic:
		switch v.Name {
		case "llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax":
			return guessChoice(x, y)
		case "llvm.abs", "llvm.usub.sat":
			return guess(x.Stride, y.IsUniform(), x)
		}
	}
	return Class{Kind: Varying}
}

// fitsInt reports whether a value is below 2^31 in every lane, idle ones too.
func (a *Analysis) fitsInt(v *ir.Value) bool {
	return v.Op == ir.LocalID || a.Job.Assumptions.SmallIDs && v.IsGlobalID()
}

func sum(x, y Class, noWrap bool) Class {
	return Class{Kind: max(x.Kind, y.Kind), Stride: x.Stride + y.Stride, Zeros: min(x.Zeros, y.Zeros), NoWrap: noWrap && x.NoWrap && y.NoWrap}
}

func scaled(x Class, factor int64, noWrap bool) Class {
	zeros := min(x.Zeros+bits.TrailingZeros64(uint64(factor)), 64)
	return Class{Kind: x.Kind, Stride: x.Stride * factor, Zeros: zeros, NoWrap: noWrap && x.NoWrap}
}

// guess returns a likely stride, if that is plausible and the classes that it rests on have one.
func guess(stride int64, plausible bool, from ...Class) Class {
	for _, c := range from {
		plausible = plausible && c.HasStride()
	}
	if !plausible {
		return Class{Kind: Varying}
	}
	return Class{Kind: LikelyStrided, Stride: stride}
}

// guessChoice guesses for a choice between two values. A uniform one is usually a limit, and a
// falling one a reflection at an edge, so the other is the usual result.
func guessChoice(x, y Class) Class {
	if x.IsUniform() || x.Stride < 0 && y.Stride > 0 {
		x, y = y, x
	}
	return guess(x.Stride, ir.Abs(x.Stride) == ir.Abs(y.Stride) && !x.IsUniform() || y.IsUniform() && x.Stride != 0, x, y)
}

// comparesWithLimit reports whether a bit changes at one place along a row at most.
func (a *Analysis) comparesWithLimit(v *ir.Value) bool {
	return v.Op == llvm.ICmp && a.Class(v.Args[0]).IsScalar() && a.Class(v.Args[1]).IsScalar()
}

// laneBits returns how many low bits of a value differ between lanes. Aligned says that the first
// lane has them all clear, so that no carry leaves them.
func (a *Analysis) laneBits(c Class) (count int, aligned bool) {
	if c.Kind != Strided || c.Stride <= 0 || c.Stride > MaxSmallStride {
		return 0, false
	}
	count = bits.Len64(uint64(c.Stride) * uint64(a.Interleaving.Span()-1))
	return count, c.Zeros >= count && !a.WholeGroup
}

func (a *Analysis) extended(x Class, width int, signed bool) Class {
	count, aligned := a.laneBits(x)
	if x.IsUniform() || aligned && count < width || signed && x.NoWrap {
		x.NoWrap = true
		return x
	}
	return guess(x.Stride, true, x)
}

func (a *Analysis) bitwiseClass(v *ir.Value, x, y Class) Class {
	constant, isConstant := v.Args[1].Int()
	shifts := v.Op == llvm.LShr || v.Op == llvm.AShr
	if x.IsUniform() && !shifts {
		x, y = y, x
	}
	count, aligned := a.laneBits(x)
	aligned = aligned && count < v.Bits()
	low := int64(1)<<count - 1
	zeros := min(x.Zeros, y.Zeros)
	switch {
	case shifts:
		zeros = 0
	case v.Op == llvm.And:
		zeros = max(x.Zeros, y.Zeros)
	}
	c := Class{Kind: Varying}
	spansVector := !isConstant || uint64(constant) >= uint64(a.Interleaving.Lanes)-1
	switch {
	case !y.IsUniform():
	case aligned && (shifts && isConstant && constant >= int64(count) || v.Op == llvm.And && y.Zeros >= count):
		c = Class{Kind: Strided} // The bits in which the lanes differ are dropped.
	case aligned && !shifts && (v.Op != llvm.And && y.Zeros >= count || v.Op == llvm.And && isConstant && constant&low == low):
		c = Class{Kind: Strided, Stride: x.Stride, NoWrap: true} // They are kept.
	case v.Op == llvm.And && isConstant && ir.IsPowerOfTwo(-constant) && constant < 0 && x.Stride%constant == 0 && x.Stride != 0:
		c = x // The bits that are cleared are the same in all lanes.
	case v.Op == llvm.Xor && isConstant && (constant == -1 || aligned && constant&low == low):
		c = Class{Kind: x.Kind, Stride: -x.Stride, NoWrap: x.NoWrap || aligned} // They are inverted.
	case shifts:
		c = guess(0, !isConstant || x.Stride*int64(a.Interleaving.Lanes) <= 1<<(constant&31), x)
	case v.Op == llvm.And && (isConstant && constant&1 == 0 || clearsLowBits(v.Args[0]) || clearsLowBits(v.Args[1])):
		c = guess(0, spansVector, x)
	default:
		c = guess(x.Stride, spansVector, x)
	}
	c.Zeros = zeros
	return c
}

// clearsLowBits reports whether a mask looks like the negation of a power of two.
func clearsLowBits(mask *ir.Value) bool {
	if len(mask.Args) != 2 {
		return false
	}
	first, firstConstant := mask.Args[0].Int()
	second, _ := mask.Args[1].Int()
	return mask.Op == llvm.Sub && firstConstant && first == 0 || mask.Op == llvm.Shl && first == -1 || mask.Op == llvm.Xor && second == -1
}
