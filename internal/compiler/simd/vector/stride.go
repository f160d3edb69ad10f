package vector

import (
	"math/bits"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// maxExactStride keeps a row's extent within the margin that abi.SmallLimit leaves.
const maxExactStride = 1 << 14

// integerShape works out how an integer or a pointer changes along a row.
func (a *analysis) integerShape(v *ir.Value) shape {
	var x, y shape
	var constant int64
	var isConstant bool
	if len(v.Args) > 0 {
		x = a.shape(v.Args[0])
	}
	if len(v.Args) > 1 {
		y = a.shape(v.Args[1])
		constant, isConstant = v.Args[1].Int()
	}
	// A promise not to overflow says nothing of the lanes that do not use the result.
	keepsExact := v.Is(ir.NoSignedWrap) && !a.partlyUsed[v.ID] || v.Bits() == 64 && a.kernel.isGlobalID(v)
	switch v.Op {
	case llvm.Add:
		return sum(x, y, keepsExact)
	case llvm.Sub:
		return sum(x, scaled(y, -1, true), keepsExact)
	case llvm.Mul, llvm.Shl:
		if isConstant && v.Op == llvm.Shl {
			constant = 1 << (constant & 63)
		}
		if isConstant {
			return scaled(x, constant, keepsExact)
		}
		s := guess(0, x.stride == 0 && y.stride == 0, x, y)
		if s.zeros = x.zeros; v.Op == llvm.Mul {
			s.zeros = min(x.zeros+y.zeros, 64)
		}
		return s
	case ir.PtrAdd:
		if v.Args[1].Bits() < 64 && (!v.Is(ir.Bounded) || magnitude(y.stride) > maxExactStride) {
			y = a.extended(y, v.Args[1].Bits(), true)
		}
		return sum(x, scaled(y, v.Aux, false), false)
	case llvm.Trunc:
		x.exact = x.exact && (keepsExact || a.kernel.fitsInt(v.Args[0]) && v.Bits() >= 32)
		return x
	case llvm.SExt, llvm.ZExt:
		if v.Args[0].Op == llvm.ICmp && !x.uniform() {
			return guess(0, a.comparesWithLimit(v.Args[0]))
		}
		return a.extended(x, v.Args[0].Bits(), v.Op == llvm.SExt || v.Is(ir.NonNegative))
	case llvm.Freeze, llvm.PtrToInt, llvm.IntToPtr:
		if v.Args[0].Bits() >= v.Bits() {
			x.exact = x.exact && v.Op == llvm.Freeze
			return x
		}
	case llvm.And, llvm.Or, llvm.Xor, llvm.LShr, llvm.AShr:
		return a.bitwise(v, x, y)
	case llvm.URem, llvm.SRem:
		return guess(x.stride, y.uniform() && (!isConstant || constant >= 4*int64(a.bundle.lanes)), x)
	case llvm.UDiv, llvm.SDiv:
		return guess(0, y.uniform() && (!isConstant || constant >= 4*int64(a.bundle.lanes)), x)
	case llvm.Select:
		if x.uniform() {
			return y.meet(a.shape(v.Args[2]))
		}
		if z := a.shape(v.Args[2]); y.uniform() && z.uniform() {
			return guess(0, a.comparesWithLimit(v.Args[0]))
		}
		return either(y, a.shape(v.Args[2]))
	case ir.Intrinsic:
		switch v.Name {
		case "llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax":
			return either(x, y)
		case "llvm.abs", "llvm.usub.sat":
			return guess(x.stride, y.uniform(), x)
		}
	}
	return shape{kind: varying}
}

func magnitude(n int64) int64 { return max(n, -n) }

func sum(x, y shape, keepsExact bool) shape {
	return shape{kind: max(x.kind, y.kind), stride: x.stride + y.stride, zeros: min(x.zeros, y.zeros), exact: keepsExact && x.exact && y.exact}
}

func scaled(x shape, factor int64, keepsExact bool) shape {
	zeros := min(x.zeros+bits.TrailingZeros64(uint64(factor)), 64)
	return shape{kind: x.kind, stride: x.stride * factor, zeros: zeros, exact: keepsExact && x.exact}
}

// guess returns a likely stride, if it is plausible and the shapes that it rests on have one.
func guess(stride int64, plausible bool, from ...shape) shape {
	for _, s := range from {
		plausible = plausible && s.kind <= likely
	}
	if !plausible {
		return shape{kind: varying}
	}
	return shape{kind: likely, stride: stride}
}

// either guesses for a choice between two values: a uniform one is usually a limit, and a falling one a reflection.
func either(x, y shape) shape {
	if x.uniform() || x.stride < 0 && y.stride > 0 {
		x, y = y, x
	}
	return guess(x.stride, magnitude(x.stride) == magnitude(y.stride) && !x.uniform() || y.uniform() && x.stride != 0, x, y)
}

// comparesWithLimit reports whether a bit changes at one place along a row at most.
func (a *analysis) comparesWithLimit(v *ir.Value) bool {
	return v.Op == llvm.ICmp && a.shape(v.Args[0]).scalar() && a.shape(v.Args[1]).scalar()
}

// laneBits returns how many low bits of a value differ between lanes, if the
// first lane has them all clear, so that no carry leaves them.
func (a *analysis) laneBits(s shape) (count int, aligned bool) {
	if s.kind != strided || s.stride <= 0 || s.stride > maxExactStride {
		return 0, false
	}
	count = bits.Len64(uint64(s.stride) * uint64(a.bundle.span()-1))
	return count, s.zeros >= count && !a.wholeGroup
}

func (a *analysis) extended(x shape, width int, signed bool) shape {
	count, aligned := a.laneBits(x)
	if x.uniform() || aligned && count < width || signed && x.exact {
		x.exact = true
		return x
	}
	return guess(x.stride, true, x)
}

func (a *analysis) bitwise(v *ir.Value, x, y shape) shape {
	constant, isConstant := v.Args[1].Int()
	shifts := v.Op == llvm.LShr || v.Op == llvm.AShr
	if x.uniform() && !shifts {
		x, y = y, x
	}
	count, aligned := a.laneBits(x)
	aligned = aligned && count < v.Bits()
	low := int64(1)<<count - 1
	zeros := min(x.zeros, y.zeros)
	switch {
	case shifts:
		zeros = 0
	case v.Op == llvm.And:
		zeros = max(x.zeros, y.zeros)
	}
	s := shape{kind: varying}
	wide := !isConstant || uint64(constant) >= uint64(a.bundle.lanes)-1
	switch {
	case !y.uniform():
	case aligned && (shifts && isConstant && constant >= int64(count) || v.Op == llvm.And && y.zeros >= count):
		s = shape{kind: strided}
	case aligned && !shifts && (v.Op != llvm.And && y.zeros >= count || v.Op == llvm.And && isConstant && constant&low == low):
		s = shape{kind: strided, stride: x.stride, exact: true}
	case v.Op == llvm.Xor && isConstant && (constant == -1 || aligned && constant&low == low):
		s = shape{kind: x.kind, stride: -x.stride, exact: x.exact || aligned}
	case shifts:
		s = guess(0, !isConstant || x.stride*int64(a.bundle.lanes) <= 1<<(constant&31), x)
	case v.Op == llvm.And && (isConstant && constant&1 == 0 || clearsLowBits(v.Args[0]) || clearsLowBits(v.Args[1])):
		s = guess(0, wide, x)
	default:
		s = guess(x.stride, wide, x)
	}
	s.zeros = zeros
	return s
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
