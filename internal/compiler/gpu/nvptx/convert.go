package nvptx

import (
	"math"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/gpu"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// lowerSaturations turns the primitives of nvptx_convert.cl into instructions.
func (u *Unit) lowerSaturations() {
	for _, f := range u.Module.Functions() {
		form, found := strings.CutPrefix(f.Name(), "__heddle_cvt_")
		if !found {
			continue
		}
		for _, call := range f.Users() {
			u.Before(call)
			gpu.Replace(call, u.Assembly(u.I32, "cvt."+strings.ReplaceAll(form, "_", ".")+".f32 $0, $1;", "=r,f", call.Operand(0)))
		}
	}
}

// An integer below bias that is put into the low bits of that float is added to it.
const bias = 1 << 23

// convertShortIntegers turns unsigned bytes and shorts into floats by arithmetic. The conversion
// instruction for those sizes runs at an eighth of its rate, and bounds kernels that work on pixels.
//
// Results do not change. An integer x of 16 bits gives the float bias+x exactly, and bias times a
// factor f is exact unless it overflows, so fma(bias+x, f, -bias*f) rounds x*f once, as the product did.
func (u *Unit) convertShortIntegers() {
	conversions := slices.DeleteFunc(u.Instructions(), func(v llvm.Value) bool {
		return v.Opcode() != llvm.UIToFP || !v.Type().IsSingle() || !isShort(v.Operand(0))
	})
	for _, conversion := range conversions {
		for _, user := range conversion.Users() {
			if user.Opcode() == llvm.FMul && allLanes(user.Operand(1), llvm.FloatValue, isModestFactor) {
				u.Before(user)
				gpu.Replace(user, u.scaled(conversion.Operand(0), user.Operand(1)))
			}
		}
		u.Before(conversion)
		gpu.Replace(conversion, u.scaled(conversion.Operand(0), llvm.ConstFloat(conversion.Type(), 1)))
	}
}

// scaled multiplies short integers by constants.
func (u *Unit) scaled(integers, factors llvm.Value) llvm.Value {
	if factors.Type().Kind() != llvm.VectorKind {
		return u.scaledLane(integers, 0, factors)
	}
	products := llvm.Poison(factors.Type())
	for lane := range factors.Type().Len() {
		product := u.scaledLane(integers, lane, factors.Element(lane))
		products = u.InsertElement(products, product, u.Word(uint32(lane)))
	}
	return products
}

// scaledLane is rounded as the plain product would be, since the product of the bias is exact.
func (u *Unit) scaledLane(integers llvm.Value, lane int, factor llvm.Value) llvm.Value {
	if u.Target.WordConversion && isLoaded(integers) {
		// The load has left it alone in a word. LLVM would convert only its low half.
		value := u.Assembly(factor.Type(), "cvt.rn.f32.u32 $0, $1;", "=f,r", u.IntCast(u.lane(integers, lane), u.I32, false))
		if factor.Float() == 1 {
			return value
		}
		return u.Binary(llvm.FMul, value, factor)
	}
	word, first, bytes := u.bytesOf(integers, lane)
	// Each digit chooses a byte: 0 to 3 of the word, 4 a zero and 7 the exponent.
	choice := uint32(0x7440) | first
	if bytes == 2 {
		choice = 0x7400 | (first+1)<<4 | first
	}
	float := factor.Type()
	biased := u.Cast(llvm.BitCast, u.CallIntrinsic("llvm.nvvm.prmt", word, u.Word(math.Float32bits(bias)), u.Word(choice)), float)
	return u.Call(u.Module.Intrinsic("llvm.fma", float), biased, factor, llvm.ConstFloat(float, -bias*factor.Float()))
}

// isLoaded reports whether integers come from memory one by one.
func isLoaded(v llvm.Value) bool {
	switch v.Opcode() {
	case llvm.Load:
		return v.Type().Kind() != llvm.VectorKind || v.Alignment()*8 <= v.Type().Element().Bits()
	case llvm.InsertElement:
		return isLoaded(v.Operand(1))
	case llvm.ZExt, llvm.ShuffleVector:
		return isLoaded(v.Operand(0))
	}
	return false
}

// bytesOf finds a lane of short integers as one or two bytes of a word.
func (u *Unit) bytesOf(integers llvm.Value, lane int) (word llvm.Value, first, bytes uint32) {
	t := integers.Type()
	if t.Kind() == llvm.VectorKind && t.Len()*t.Element().Bits() == 32 && (t.Len() == 2 || t.Len() == 4) {
		bytes = uint32(t.Element().Bits() / 8)
		// Without the freeze, poison in an unused lane would spread to the whole word.
		return u.Cast(llvm.BitCast, u.Freeze(integers), u.I32), uint32(lane) * bytes, bytes
	}
	operandIs := func(op llvm.Opcode, choices ...uint64) bool {
		return integers.Opcode() == op && allLanes(integers.Operand(1), llvm.IntValue, func(llvm.Value) bool { return true }) &&
			slices.Contains(choices, u.lane(integers.Operand(1), lane).Uint())
	}
	bytes = 2
	if operandIs(llvm.And, math.MaxUint8, math.MaxUint16) {
		if operandIs(llvm.And, math.MaxUint8) {
			bytes = 1
		}
		integers = integers.Operand(0)
	}
	if operandIs(llvm.LShr, 0, 8, 16, 24) {
		first = uint32(u.lane(integers.Operand(1), lane).Uint() / 8)
		integers = integers.Operand(0)
	}
	return u.IntCast(u.lane(integers, lane), u.I32, false), first, min(bytes, 4-first)
}

func (u *Unit) lane(v llvm.Value, i int) llvm.Value {
	if v.Type().Kind() != llvm.VectorKind {
		return v
	}
	return u.ExtractElement(v, u.Word(uint32(i)))
}

// isModestFactor leaves out negative numbers, whose product with zero has a sign.
func isModestFactor(factor llvm.Value) bool {
	return !math.Signbit(factor.Float()) && factor.Float() < math.MaxFloat32/bias
}

// isShort reports whether the form of an integer keeps it to 16 bits.
func isShort(v llvm.Value) bool {
	const short = 16
	t := v.Type()
	if t.Kind() == llvm.VectorKind {
		t = t.Element()
	}
	switch op := v.Opcode(); {
	case t.Bits() <= short:
		return t.Bits() > 1 // a truth value is a choice between two constants
	case t.Bits() > 32:
		return false
	case op == llvm.ZExt:
		return isShort(v.Operand(0))
	case op == llvm.And:
		return allLanes(v.Operand(1), llvm.IntValue, func(mask llvm.Value) bool { return mask.Uint() < 1<<short })
	case op == llvm.LShr:
		return allLanes(v.Operand(1), llvm.IntValue, func(shift llvm.Value) bool { return shift.Uint() >= uint64(t.Bits()-short) })
	}
	return false
}

// allLanes reports whether a scalar or vector is made of constants of one kind that pass a test.
func allLanes(v llvm.Value, kind llvm.ValueKind, test func(llvm.Value) bool) bool {
	if v.Type().Kind() != llvm.VectorKind {
		return v.Kind() == kind && test(v)
	}
	for i := range v.Type().Len() {
		if !v.IsConstant() || v.Element(i).IsNil() || !allLanes(v.Element(i), kind, test) {
			return false
		}
	}
	return true
}
