package spirv

import (
	"fmt"
	"math"
	"slices"

	"github.com/heddle-cl/heddle/internal/spv"
)

// fold evaluates an OpSpecConstantOp. LLVM has few constant expressions left,
// and array lengths need true numbers.
func (t *translator) fold(in instruction) value {
	if decorated := t.decorations[in.id]; decorated.has(spv.DecorationSaturatedConversion) || decorated.has(spv.DecorationFPRoundingMode) {
		panic(fail("a constant cannot saturate or have a rounding mode"))
	}
	if v, ok := t.deriveBuiltIn(in); ok {
		return v
	}
	if v, ok := t.foldSymbolic(in); ok {
		return v
	}
	switch in.op {
	case spv.OpCompositeExtract:
		v := t.operand(in, 0)
		for _, index := range in.from(1) {
			v = v.part(uint64(index))
		}
		return v
	case spv.OpCompositeInsert:
		return t.foldInsert(t.operand(in, 1), t.operand(in, 0), in.from(2))
	case spv.OpVectorShuffle:
		return t.composite(in.result, shuffled(t.operand(in, 0), t.operand(in, 1), in.from(2), value.part))
	case spv.OpAccessChain, spv.OpInBoundsAccessChain, spv.OpPtrAccessChain, spv.OpInBoundsPtrAccessChain:
		flags, operands, packed := t.addressOperands(in)
		return value{typ: in.result, text: t.spend(fmt.Sprintf("getelementptr %s(%s)", flags, operands)), packed: packed}
	case spv.OpBitcast, spv.OpConvertPtrToU, spv.OpConvertUToPtr, spv.OpPtrCastToGeneric, spv.OpGenericCastToPtr:
		return t.foldCast(t.operand(in, 0), in.result)
	case spv.OpSelect:
		if t.operand(in, 0).typ.kind == kindBool {
			return t.operand(in, 2-int(t.operand(in, 0).known()))
		}
	}
	operands := t.valuesOf(in.args)
	if in.result.kind != kindVector {
		return foldScalar(in.op, in.result, operands)
	}
	lanes := make([]value, in.result.count)
	for i := range lanes {
		scalars := make([]value, len(operands))
		for j, operand := range operands {
			scalars[j] = operand.part(uint64(i))
		}
		lanes[i] = foldScalar(in.op, in.result.elem, scalars)
	}
	return t.composite(in.result, lanes)
}

// isNumeric reports whether a constant is made of literals alone.
func (v value) isNumeric() bool {
	if v.typ.kind != kindVector {
		return v.literal
	}
	return v.typ.elem.bits <= 64 && !slices.ContainsFunc(v.parts, func(lane value) bool { return !lane.literal })
}

// foldSymbolic translates an operation whose operands are not plain numbers, such as arithmetic on
// an address, and reports whether the instruction is one. LLVM has constant sums and differences,
// which can initialise variables. Anything else is computed by the functions that use it.
func (t *translator) foldSymbolic(in instruction) (value, bool) {
	translate, ok := constantExpressions[in.op]
	if !ok {
		return value{}, false
	}
	operands := t.valuesOf(in.args)
	if len(operands) == 0 {
		panic(fail("too few operands"))
	}
	a, b := operands[0], operands[len(operands)-1]
	anyLate := slices.ContainsFunc(operands, value.isLate)
	inBytes := a.typ.isStandard() && in.result.isStandard()
	switch {
	case !slices.ContainsFunc(operands, func(v value) bool { return !v.isNumeric() }) && in.result.scalar().bits <= 64 && (in.op != spv.OpBitcast || inBytes):
		return value{}, false
	case in.op == spv.OpSelect && a.literal:
		return value{}, false
	case anyLate:
	case isAccessChain(in.op), in.op != spv.OpSelect && len(operands) == 1 && (a.typ.kind == kindPointer || in.result.kind == kindPointer):
		return value{}, false
	case in.op == spv.OpIAdd:
		return value{typ: a.typ, text: t.spend(fmt.Sprintf("add (%s, %s)", a, b))}, true
	case in.op == spv.OpISub:
		return value{typ: a.typ, text: t.spend(fmt.Sprintf("sub (%s, %s)", a, b))}, true
	}
	return late(in.result, operands, func() value { return translate(t, in) }), true
}

// constantExpressions holds the operations of OpSpecConstantOp whose operands are all ids.
var constantExpressions = merge(arithmeticExpressions, conversionExpressions, chainExpressions)

func (t *translator) foldInsert(whole, part value, path []uint32) value {
	const maxParts = 1 << 16 // as many as an instruction can list
	if len(path) == 0 {
		return part
	}
	changed := t.foldInsert(whole.part(uint64(path[0])), part, path[1:])
	if whole.typ.length() > maxParts {
		panic(fail("a constant has more than %d parts", maxParts))
	}
	parts := make([]value, whole.typ.length())
	for i := range parts {
		parts[i] = whole.part(uint64(i))
	}
	parts[path[0]] = changed
	return t.composite(whole.typ, parts)
}

func (t *translator) foldCast(v value, to *typ) value {
	switch {
	case v.typ.llvm == to.llvm:
		v.typ = to
		return v
	case v.typ.kind == kindPointer || to.kind == kindPointer:
		return value{typ: to, text: t.spend(fmt.Sprintf("%s (%s to %s)", pointerCast(v.typ, to), v, to))}
	case v.typ.lanes()*uint64(v.typ.scalar().bits) != to.lanes()*uint64(to.scalar().bits):
		panic(fail("%s and %s differ in size", v.typ, to))
	}
	var bytes []byte
	for i := range v.typ.lanes() {
		lane := v
		if v.typ.kind == kindVector {
			lane = v.part(i)
		}
		for shift := 0; shift+8 <= lane.typ.bits; shift += 8 {
			bytes = append(bytes, byte(lane.known()>>shift&0xff))
		}
	}
	lanes := make([]value, to.lanes())
	for i := range lanes {
		var bits uint64
		for shift := 0; shift+8 <= to.scalar().bits && len(bytes) > 0; shift += 8 {
			bits, bytes = bits|uint64(bytes[0])<<shift, bytes[1:]
		}
		lanes[i] = literal(to.scalar(), bits)
	}
	if to.kind == kindVector {
		return t.composite(to, lanes)
	}
	return lanes[0]
}

func foldScalar(op spv.Op, result *typ, operands []value) value {
	if len(operands) == 0 {
		panic(fail("too few operands"))
	}
	a, b := operands[0], operands[len(operands)-1]
	if evaluate, ok := integerFolds[op]; ok {
		return literal(result, evaluate(a, b))
	}
	if evaluate, ok := floatFolds[op]; ok {
		return floatLiteral(result, evaluate(a, b))
	}
	switch {
	case op == spv.OpSelect && len(operands) == 3:
		return operands[2-a.known()&1]
	case op == spv.OpConvertSToF && result.bits == 32: // by way of a double it would be rounded twice
		return floatLiteral(result, float64(float32(a.signed())))
	case op == spv.OpConvertUToF && result.bits == 32:
		return floatLiteral(result, float64(float32(a.known())))
	case op == spv.OpConvertSToF:
		return floatLiteral(result, float64(a.signed()))
	case op == spv.OpConvertUToF:
		return floatLiteral(result, float64(a.known()))
	}
	panic(fail("%v is not allowed in a constant", op))
}

// Division by zero is undefined; it must only not trap.
func divisor[T int64 | uint64](n T) T {
	if n == 0 {
		return 1
	}
	return n
}

// shiftCount masks a count, as the instruction does at run time.
func shiftCount(base, count value) uint64 { return count.known() % uint64(max(base.typ.bits, 1)) }

var integerFolds = map[spv.Op]func(a, b value) uint64{
	spv.OpSConvert:    func(a, _ value) uint64 { return uint64(a.signed()) },
	spv.OpUConvert:    func(a, _ value) uint64 { return a.known() },
	spv.OpConvertFToS: func(a, _ value) uint64 { return uint64(int64(a.float())) },
	spv.OpConvertFToU: func(a, _ value) uint64 { return uint64(a.float()) },
	spv.OpSNegate:     func(a, _ value) uint64 { return -a.known() },
	spv.OpNot:         func(a, _ value) uint64 { return ^a.known() },
	spv.OpLogicalNot:  func(a, _ value) uint64 { return ^a.known() },
	spv.OpIAdd:        func(a, b value) uint64 { return a.known() + b.known() },
	spv.OpISub:        func(a, b value) uint64 { return a.known() - b.known() },
	spv.OpIMul:        func(a, b value) uint64 { return a.known() * b.known() },
	spv.OpUDiv:        func(a, b value) uint64 { return a.known() / divisor(b.known()) },
	spv.OpUMod:        func(a, b value) uint64 { return a.known() % divisor(b.known()) },
	spv.OpSDiv:        func(a, b value) uint64 { return uint64(a.signed() / divisor(b.signed())) },
	spv.OpSRem:        func(a, b value) uint64 { return uint64(a.signed() % divisor(b.signed())) },
	spv.OpSMod: func(a, b value) uint64 {
		rest := a.signed() % divisor(b.signed())
		if rest != 0 && rest^b.signed() < 0 {
			rest += b.signed()
		}
		return uint64(rest)
	},
	spv.OpShiftLeftLogical:     func(a, b value) uint64 { return a.known() << shiftCount(a, b) },
	spv.OpShiftRightLogical:    func(a, b value) uint64 { return a.known() >> shiftCount(a, b) },
	spv.OpShiftRightArithmetic: func(a, b value) uint64 { return uint64(a.signed() >> shiftCount(a, b)) },
	spv.OpBitwiseOr:            func(a, b value) uint64 { return a.known() | b.known() },
	spv.OpBitwiseXor:           func(a, b value) uint64 { return a.known() ^ b.known() },
	spv.OpBitwiseAnd:           func(a, b value) uint64 { return a.known() & b.known() },
	spv.OpLogicalOr:            func(a, b value) uint64 { return a.known() | b.known() },
	spv.OpLogicalAnd:           func(a, b value) uint64 { return a.known() & b.known() },
	spv.OpLogicalEqual:         func(a, b value) uint64 { return truth(a.known() == b.known()) },
	spv.OpLogicalNotEqual:      func(a, b value) uint64 { return truth(a.known() != b.known()) },
	spv.OpIEqual:               func(a, b value) uint64 { return truth(a.known() == b.known()) },
	spv.OpINotEqual:            func(a, b value) uint64 { return truth(a.known() != b.known()) },
	spv.OpULessThan:            func(a, b value) uint64 { return truth(a.known() < b.known()) },
	spv.OpULessThanEqual:       func(a, b value) uint64 { return truth(a.known() <= b.known()) },
	spv.OpUGreaterThan:         func(a, b value) uint64 { return truth(a.known() > b.known()) },
	spv.OpUGreaterThanEqual:    func(a, b value) uint64 { return truth(a.known() >= b.known()) },
	spv.OpSLessThan:            func(a, b value) uint64 { return truth(a.signed() < b.signed()) },
	spv.OpSLessThanEqual:       func(a, b value) uint64 { return truth(a.signed() <= b.signed()) },
	spv.OpSGreaterThan:         func(a, b value) uint64 { return truth(a.signed() > b.signed()) },
	spv.OpSGreaterThanEqual:    func(a, b value) uint64 { return truth(a.signed() >= b.signed()) },
}

// A double has more than twice a float's digits, so rounding these results
// again is exact.
var floatFolds = map[spv.Op]func(a, b value) float64{
	spv.OpFConvert: func(a, _ value) float64 { return a.float() },
	spv.OpFNegate:  func(a, _ value) float64 { return -a.float() },
	spv.OpFAdd:     func(a, b value) float64 { return a.float() + b.float() },
	spv.OpFSub:     func(a, b value) float64 { return a.float() - b.float() },
	spv.OpFMul:     func(a, b value) float64 { return a.float() * b.float() },
	spv.OpFDiv:     func(a, b value) float64 { return a.float() / b.float() },
	spv.OpFRem:     func(a, b value) float64 { return math.Mod(a.float(), b.float()) },
	spv.OpFMod: func(a, b value) float64 {
		rest := math.Mod(a.float(), b.float())
		if rest != 0 && (rest < 0) != (b.float() < 0) {
			rest += b.float()
		}
		return math.Copysign(rest, b.float())
	},
}

const (
	halfFraction = 10
	halfSign     = 0x8000
	halfInfinity = 0x7c00
	halfNaN      = 0x7e00
	// halfUnit is the exponent of the smallest positive half.
	halfUnit = -24
)

func (v value) float() float64 {
	bits := v.known()
	switch v.typ.bits {
	case 64:
		return math.Float64frombits(bits)
	case 32:
		return float64(math.Float32frombits(uint32(bits)))
	}
	var f float64
	switch magnitude := bits &^ halfSign; {
	case magnitude > halfInfinity:
		f = math.NaN()
	case magnitude == halfInfinity:
		f = math.Inf(1)
	default:
		scale := max(int(magnitude>>halfFraction)-1, 0)
		f = math.Ldexp(float64(int(magnitude)-scale<<halfFraction), scale+halfUnit)
	}
	if bits&halfSign != 0 {
		return -f
	}
	return f
}

func floatLiteral(ty *typ, f float64) value {
	switch ty.bits {
	case 64:
		return literal(ty, math.Float64bits(f))
	case 32:
		return literal(ty, uint64(math.Float32bits(float32(f))))
	}
	sign := truth(math.Signbit(f)) * halfSign
	switch {
	case math.IsNaN(f):
		return literal(ty, halfNaN)
	case math.IsInf(f, 0):
		return literal(ty, sign|halfInfinity)
	case f == 0:
		return literal(ty, sign)
	}
	scale := max(math.Ilogb(f)-halfFraction-halfUnit, 0)
	digits := math.RoundToEven(math.Ldexp(math.Abs(f), -scale-halfUnit))
	return literal(ty, sign|min(uint64(scale<<halfFraction)+uint64(digits), halfInfinity))
}
