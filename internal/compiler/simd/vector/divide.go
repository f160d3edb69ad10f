package vector

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// No target divides vectors of integers, so they divide as floating-point numbers. Idle lanes may
// hold any divisor, which SafeDivisor makes harmless.

// DivideInts divides vectors of up to 32 bits. The floating-point type has more than that many bits
// to spare, so the truncated quotient is exact. UniformDivisor says that all lanes of y are equal.
func (b *Builder) DivideInts(op llvm.Opcode, x, y llvm.Value, uniformDivisor bool) llvm.Value {
	float := b.Context.Double()
	if x.Type().Element().Bits() <= 16 {
		float = b.Context.Float()
	}
	signed := op == llvm.SDiv || op == llvm.SRem
	toFloat, toInteger := llvm.UIToFP, llvm.FPToUI
	if signed {
		toFloat, toInteger = llvm.SIToFP, llvm.FPToSI
	}
	dividend := b.Cast(toFloat, x, b.Wide(float))
	var ratio llvm.Value
	if uniformDivisor {
		divisor := b.SafeDivisor(llvm.UDiv, x, b.ExtractElement(y, b.Word(0)))
		y = b.Splat(divisor, b.Lanes)
		// Half a unit keeps the rounding of the reciprocal from crossing an integer.
		half := b.Splat(llvm.ConstFloat(float, 0.5), b.Lanes)
		if signed {
			half = b.Intrinsic("llvm.copysign", half, dividend)
		}
		reciprocal := b.Binary(llvm.FDiv, llvm.ConstFloat(float, 1), b.Cast(toFloat, divisor, float))
		ratio = b.Binary(llvm.FMul, b.Binary(llvm.FAdd, dividend, half), b.Splat(reciprocal, b.Lanes))
	} else {
		y = b.SafeDivisor(llvm.UDiv, x, y)
		ratio = b.Binary(llvm.FDiv, dividend, b.Cast(toFloat, y, b.Wide(float)))
	}
	// INT_MIN / -1 is out of range, and its result unspecified.
	quotient := b.Freeze(b.Cast(toInteger, ratio, x.Type()))
	if op == llvm.SDiv || op == llvm.UDiv {
		return quotient
	}
	return b.Binary(llvm.Sub, x, b.Mul(quotient, y))
}

// DivideLongs divides vectors of 64 bits, which pays on a target with LongConversions. It divides
// the magnitudes, and restores the sign.
func (b *Builder) DivideLongs(op llvm.Opcode, x, y llvm.Value) llvm.Value {
	y = b.SafeDivisor(llvm.UDiv, x, y)
	x = b.Freeze(x)
	var negative llvm.Value
	switch op {
	case llvm.SDiv:
		negative = b.ICmp(llvm.SLT, b.Binary(llvm.Xor, x, y), b.Like(x, 0))
	case llvm.SRem:
		negative = b.ICmp(llvm.SLT, x, b.Like(x, 0))
	}
	if !negative.IsNil() {
		x, y = b.Intrinsic("llvm.abs", x, b.Bool(false)), b.Intrinsic("llvm.abs", y, b.Bool(false))
	}
	result, rest := b.divideUnsignedLongs(x, y)
	if op == llvm.SRem || op == llvm.URem {
		result = rest
	}
	if negative.IsNil() {
		return result
	}
	return b.Select(negative, b.Binary(llvm.Sub, b.Like(x, 0), result), result)
}

// divideUnsignedLongs takes away two estimates. The reciprocal is lowered by more than the four
// roundings can add, so neither is too large; the first leaves a quotient below 2^16, and the
// second one of 0 or 1.
func (b *Builder) divideUnsignedLongs(x, y llvm.Value) (quotient, rest llvm.Value) {
	doubles := b.Wide(b.Context.Double())
	reciprocal := b.Binary(llvm.FDiv, llvm.ConstFloat(doubles, 1-0x1p-50), b.Cast(llvm.UIToFP, y, doubles))
	quotient, rest = b.Like(x, 0), x
	for range 2 {
		estimate := b.Cast(llvm.FPToUI, b.Binary(llvm.FMul, b.Cast(llvm.UIToFP, rest, doubles), reciprocal), x.Type())
		quotient, rest = b.Add(quotient, estimate), b.Binary(llvm.Sub, rest, b.Mul(estimate, y))
	}
	short := b.ICmp(llvm.UGE, rest, y)
	return b.Add(quotient, b.IntCast(short, x.Type(), false)), b.Select(short, b.Binary(llvm.Sub, rest, y), rest)
}
