package vector

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// divide uses floating point for vectors, since x86 divides integers only one
// at a time. With bits to spare, the truncated quotient is exact.
func (e *emitter) divide(v *ir.Value, x, y llvm.Value) llvm.Value {
	n, constant := v.Args[1].Int()
	isVector := y.Type().Kind() == llvm.VectorKind
	if isVector && v.Bits() == 64 && e.target.LongConversions && !ir.IsPowerOfTwo(n) {
		return e.divideLongs(v.Op, x, e.SafeDivisor(llvm.UDiv, x, y))
	}
	if !isVector || constant || v.Bits() > 32 {
		return e.Binary(v.Op, x, e.SafeDivisor(v.Op, x, y))
	}
	real := e.Context.Double()
	if v.Bits() <= 16 {
		real = e.Context.Float()
	}
	signed := v.Op == llvm.SDiv || v.Op == llvm.SRem
	toReal, toInteger := llvm.UIToFP, llvm.FPToUI
	if signed {
		toReal, toInteger = llvm.SIToFP, llvm.FPToSI
	}
	dividend := e.Cast(toReal, x, e.wide(real))
	var ratio llvm.Value
	if e.a.shape(v.Args[1]).uniform() {
		divisor := e.SafeDivisor(llvm.UDiv, x, e.ExtractElement(y, e.Word(0)))
		y = e.Splat(divisor, e.lanes)
		// Half a unit keeps the rounding of the reciprocal from crossing an integer.
		half := e.Splat(llvm.ConstFloat(real, 0.5), e.lanes)
		if signed {
			half = e.Intrinsic("llvm.copysign", half, dividend)
		}
		reciprocal := e.Binary(llvm.FDiv, llvm.ConstFloat(real, 1), e.Cast(toReal, divisor, real))
		ratio = e.Binary(llvm.FMul, e.Binary(llvm.FAdd, dividend, half), e.Splat(reciprocal, e.lanes))
	} else {
		y = e.SafeDivisor(llvm.UDiv, x, y)
		ratio = e.Binary(llvm.FDiv, dividend, e.Cast(toReal, y, e.wide(real)))
	}
	// INT_MIN / -1 converts to INT_MIN, as SafeDivisor would have it.
	quotient := e.Freeze(e.Cast(toInteger, ratio, x.Type()))
	if v.Op == llvm.SDiv || v.Op == llvm.UDiv {
		return quotient
	}
	return e.Binary(llvm.Sub, x, e.Mul(quotient, y))
}

// divideLongs divides the magnitudes, and restores the sign.
func (e *emitter) divideLongs(op llvm.Opcode, x, y llvm.Value) llvm.Value {
	x = e.Freeze(x)
	var negative llvm.Value
	switch op {
	case llvm.SDiv:
		negative = e.ICmp(llvm.SLT, e.Binary(llvm.Xor, x, y), e.like(x, 0))
	case llvm.SRem:
		negative = e.ICmp(llvm.SLT, x, e.like(x, 0))
	}
	if !negative.IsNil() {
		x, y = e.Intrinsic("llvm.abs", x, e.Bool(false)), e.Intrinsic("llvm.abs", y, e.Bool(false))
	}
	result, rest := e.divideUnsignedLongs(x, y)
	if op == llvm.SRem || op == llvm.URem {
		result = rest
	}
	if negative.IsNil() {
		return result
	}
	return e.Select(negative, e.Binary(llvm.Sub, e.like(x, 0), result), result)
}

// divideUnsignedLongs takes away two estimates. The reciprocal is lowered by more than the four
// roundings can add, so neither is too large; the first leaves a quotient below 2^16, and the
// second one of 0 or 1.
func (e *emitter) divideUnsignedLongs(x, y llvm.Value) (quotient, rest llvm.Value) {
	real := e.wide(e.Context.Double())
	reciprocal := e.Binary(llvm.FDiv, llvm.ConstFloat(real, 1-0x1p-50), e.Cast(llvm.UIToFP, y, real))
	quotient, rest = e.like(x, 0), x
	for range 2 {
		estimate := e.Cast(llvm.FPToUI, e.Binary(llvm.FMul, e.Cast(llvm.UIToFP, rest, real), reciprocal), x.Type())
		quotient, rest = e.Add(quotient, estimate), e.Binary(llvm.Sub, rest, e.Mul(estimate, y))
	}
	short := e.ICmp(llvm.UGE, rest, y)
	return e.Add(quotient, e.IntCast(short, x.Type(), false)), e.Select(short, e.Binary(llvm.Sub, rest, y), rest)
}
