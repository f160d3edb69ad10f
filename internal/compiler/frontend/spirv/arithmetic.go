package spirv

import (
	"math"
	"math/bits"
	"strings"

	"github.com/heddle-cl/heddle/internal/spv"
)

var arithmeticExpressions = map[spv.Op]expression{
	spv.OpIAdd:       binaryOperation("add"),
	spv.OpISub:       binaryOperation("sub"),
	spv.OpIMul:       binaryOperation("mul"),
	spv.OpUDiv:       binaryOperation("udiv"),
	spv.OpSDiv:       binaryOperation("sdiv"),
	spv.OpUMod:       binaryOperation("urem"),
	spv.OpSRem:       binaryOperation("srem"),
	spv.OpFAdd:       binaryOperation("fadd"),
	spv.OpFSub:       binaryOperation("fsub"),
	spv.OpFMul:       binaryOperation("fmul"),
	spv.OpFDiv:       binaryOperation("fdiv"),
	spv.OpBitwiseOr:  binaryOperation("or"),
	spv.OpBitwiseXor: binaryOperation("xor"),
	spv.OpBitwiseAnd: binaryOperation("and"),
	spv.OpLogicalOr:  binaryOperation("or"),
	spv.OpLogicalAnd: binaryOperation("and"),

	spv.OpShiftLeftLogical:     shift("shl"),
	spv.OpShiftRightLogical:    shift("lshr"),
	spv.OpShiftRightArithmetic: shift("ashr"),

	spv.OpLogicalEqual:           comparison("icmp eq"),
	spv.OpLogicalNotEqual:        comparison("icmp ne"),
	spv.OpIEqual:                 comparison("icmp eq"),
	spv.OpINotEqual:              comparison("icmp ne"),
	spv.OpUGreaterThan:           comparison("icmp ugt"),
	spv.OpSGreaterThan:           comparison("icmp sgt"),
	spv.OpUGreaterThanEqual:      comparison("icmp uge"),
	spv.OpSGreaterThanEqual:      comparison("icmp sge"),
	spv.OpULessThan:              comparison("icmp ult"),
	spv.OpSLessThan:              comparison("icmp slt"),
	spv.OpULessThanEqual:         comparison("icmp ule"),
	spv.OpSLessThanEqual:         comparison("icmp sle"),
	spv.OpFOrdEqual:              comparison("fcmp oeq"),
	spv.OpFUnordEqual:            comparison("fcmp ueq"),
	spv.OpFOrdNotEqual:           comparison("fcmp one"),
	spv.OpFUnordNotEqual:         comparison("fcmp une"),
	spv.OpFOrdLessThan:           comparison("fcmp olt"),
	spv.OpFUnordLessThan:         comparison("fcmp ult"),
	spv.OpFOrdGreaterThan:        comparison("fcmp ogt"),
	spv.OpFUnordGreaterThan:      comparison("fcmp ugt"),
	spv.OpFOrdLessThanEqual:      comparison("fcmp ole"),
	spv.OpFUnordLessThanEqual:    comparison("fcmp ule"),
	spv.OpFOrdGreaterThanEqual:   comparison("fcmp oge"),
	spv.OpFUnordGreaterThanEqual: comparison("fcmp uge"),
	spv.OpLessOrGreater:          comparison("fcmp one"),
	spv.OpOrdered:                comparison("fcmp ord"),
	spv.OpUnordered:              comparison("fcmp uno"),

	spv.OpIsNan:      classification("isnan"),
	spv.OpIsInf:      classification("isinf"),
	spv.OpIsFinite:   classification("isfinite"),
	spv.OpIsNormal:   classification("isnormal"),
	spv.OpSignBitSet: classification("signbit"),

	spv.OpAny: func(t *translator, in instruction) value { return t.reduce("or", t.signs(t.operand(in, 0))) },
	spv.OpAll: func(t *translator, in instruction) value { return t.reduce("and", t.signs(t.operand(in, 0))) },
	spv.OpSelect: func(t *translator, in instruction) value {
		return t.choose(t.operand(in, 0), t.operand(in, 1), t.operand(in, 2))
	},
	spv.OpNot:        func(t *translator, in instruction) value { return t.not(t.operand(in, 0)) },
	spv.OpLogicalNot: func(t *translator, in instruction) value { return t.not(t.operand(in, 0)) },
	spv.OpSNegate: func(t *translator, in instruction) value {
		return t.binary("sub"+t.flags(in), null(in.result), t.operand(in, 0))
	},
	spv.OpFNegate: func(t *translator, in instruction) value { return t.emit(in.result, "fneg %s", t.operand(in, 0)) },
	spv.OpSMod:    (*translator).signedModulo,
	spv.OpFMod:    (*translator).floatModulo,
	spv.OpFRem: func(t *translator, in instruction) value {
		return t.builtIn(in.result, "fmod", pure, plain(t.operand(in, 0)), plain(t.operand(in, 1)))
	},
	spv.OpVectorTimesScalar: func(t *translator, in instruction) value {
		return t.binary("fmul", t.operand(in, 0), t.splat(t.operand(in, 1), in.result))
	},
	spv.OpDot: func(t *translator, in instruction) value {
		a, b := t.operand(in, 0), t.operand(in, 1)
		if a.typ.lanes() > 4 {
			return t.reduce("fadd", t.binary("fmul", a, b))
		}
		return t.builtIn(in.result, "dot", pure, plain(a), plain(b))
	},

	spv.OpIAddCarry: func(t *translator, in instruction) value {
		sum := t.binary("add", t.operand(in, 0), t.operand(in, 1))
		return t.assemble(in.result, []value{sum, t.cast("zext", t.compare("icmp ult", sum, t.operand(in, 0)), sum.typ)})
	},
	spv.OpISubBorrow: func(t *translator, in instruction) value {
		a, b := t.operand(in, 0), t.operand(in, 1)
		return t.assemble(in.result, []value{t.binary("sub", a, b), t.cast("zext", t.compare("icmp ult", a, b), a.typ)})
	},
	spv.OpUMulExtended: extendedProduct(plain),
	spv.OpSMulExtended: extendedProduct(signed),

	spv.OpBitReverse: func(t *translator, in instruction) value {
		return t.overloaded("bitreverse", in.result, t.operand(in, 0))
	},
	spv.OpBitCount: func(t *translator, in instruction) value {
		v := t.operand(in, 0)
		return t.resize(t.overloaded("ctpop", v.typ, v), in.result.scalar(), false)
	},
	spv.OpBitFieldInsert: func(t *translator, in instruction) value {
		return t.bitField(in, "bitfield_insert", plain(t.operand(in, 0)), plain(t.operand(in, 1)))
	},
	spv.OpBitFieldSExtract: func(t *translator, in instruction) value {
		return t.bitField(in, "bitfield_extract_signed", plain(t.operand(in, 0)))
	},
	spv.OpBitFieldUExtract: func(t *translator, in instruction) value {
		return t.bitField(in, "bitfield_extract_unsigned", plain(t.operand(in, 0)))
	},

	spv.OpSDot:        integerDot(true, true),
	spv.OpUDot:        integerDot(false, false),
	spv.OpSUDot:       integerDot(true, false),
	spv.OpSDotAccSat:  accumulate("sadd.sat", integerDot(true, true)),
	spv.OpUDotAccSat:  accumulate("uadd.sat", integerDot(false, false)),
	spv.OpSUDotAccSat: accumulate("sadd.sat", integerDot(true, false)),
}

// checkOperands fails unless two values suit an LLVM operation. Those on floating point start with f.
func checkOperands(operation string, a, b value) {
	switch kind := a.typ.scalar().kind; {
	case operation[0] == 'f' && kind != kindFloat:
		panic(fail("the operands must be floating-point, not %s", a.typ))
	case operation[0] != 'f' && kind != kindInt && kind != kindBool && (kind != kindPointer || !strings.HasPrefix(operation, "icmp")):
		panic(fail("the operands must be integers or Booleans, not %s", a.typ))
	}
	expect("the second operand", b, a.typ)
}

func (t *translator) binary(operation string, a, b value) value {
	checkOperands(operation, a, b)
	return t.emit(a.typ, "%s %s, %s", operation, a, b.text)
}

func (t *translator) compare(predicate string, a, b value) value {
	checkOperands(predicate, a, b)
	return t.emit(a.typ.of(boolType), "%s %s, %s", predicate, a, b.text)
}

func (t *translator) isTrue(v value) value { return t.compare("icmp ne", v, null(v.typ)) }

// signs turns integers into the Booleans that OpenCL C's any and all take them for.
func (t *translator) signs(v value) value {
	if v.typ.scalar().kind != kindInt {
		return v
	}
	return t.compare("icmp slt", v, null(v.typ))
}

func (t *translator) not(v value) value { return t.binary("xor", v, allOnes(v.typ)) }

func (t *translator) choose(condition, a, b value) value {
	return t.emit(a.typ, "select %s, %s, %s", condition, a, b)
}

// reduce combines a vector's lanes from the first to the last.
func (t *translator) reduce(operation string, v value) value {
	total := t.lane(v, 0)
	for i := uint64(1); i < v.typ.lanes(); i++ {
		total = t.binary(operation, total, t.lane(v, i))
	}
	return total
}

// checkMaxError refuses a bound that a device might miss. Producers write OpenCL's own bounds for
// division and square root, which every device keeps.
func (t *translator) checkMaxError(in instruction) {
	word, decorated := t.decorations[in.id].word(spv.DecorationFPMaxErrorDecorationINTEL)
	if !decorated {
		return
	}
	var keptULPs float32
	switch {
	case in.op == spv.OpFDiv:
		keptULPs = 2.5
	case in.op == spv.OpExtInst && spv.Standard(in.word(1)) == spv.StandardSqrt:
		keptULPs = 3
	default:
		panic(fail("only a division or a square root can have a maximum error"))
	}
	if asked := math.Float32frombits(word); asked < keptULPs {
		panic(fail("a maximum error of %v ULPs is below OpenCL's %v", asked, keptULPs))
	}
}

// fastMathFlags pairs the assumptions that SPIR-V and LLVM both have. Fast stands for all of them.
var fastMathFlags = []struct {
	mode spv.FPFastMathMode
	flag string
}{
	{spv.FPFastMathModeNotNaN, " nnan"}, {spv.FPFastMathModeNotInf, " ninf"},
	{spv.FPFastMathModeNSZ, " nsz"}, {spv.FPFastMathModeAllowRecip, " arcp"},
	{spv.FPFastMathModeAllowContract, " contract"}, {spv.FPFastMathModeAllowReassoc, " reassoc"},
}

// flags spells the decorations that let an instruction assume more.
func (t *translator) flags(in instruction) string {
	var flags string
	decorated := t.decorations[in.id]
	if mode, ok := decorated.word(spv.DecorationFPFastMathMode); ok && in.result.scalar().kind == kindFloat {
		for _, row := range fastMathFlags {
			regroups := row.mode&(spv.FPFastMathModeAllowContract|spv.FPFastMathModeAllowReassoc|spv.FPFastMathModeAllowRecip) != 0
			if spv.FPFastMathMode(mode)&(row.mode|spv.FPFastMathModeFast) != 0 && (!regroups || !t.fenced) {
				flags += row.flag
			}
		}
	}
	if decorated.has(spv.DecorationNoUnsignedWrap) {
		flags += " nuw"
	}
	if decorated.has(spv.DecorationNoSignedWrap) {
		flags += " nsw"
	}
	return flags
}

func binaryOperation(operation string) expression {
	return func(t *translator, in instruction) value {
		return t.binary(operation+t.flags(in), t.operand(in, 0), t.operand(in, 1))
	}
}

func comparison(predicate string) expression {
	return func(t *translator, in instruction) value {
		return t.compare(predicate, t.operand(in, 0), t.operand(in, 1))
	}
}

// shift takes the count modulo the width as OpenCL C does, where LLVM would give poison.
func shift(operation string) expression {
	return func(t *translator, in instruction) value {
		scalar := in.result.scalar()
		count, width := t.resize(t.operand(in, 1), scalar, false), uint64(scalar.bits)
		if bits.OnesCount64(width) == 1 {
			count = t.binary("and", count, literal(in.result, width-1))
		} else {
			count = t.binary("urem", count, literal(in.result, width))
		}
		return t.binary(operation+t.flags(in), t.operand(in, 0), count)
	}
}

func classification(name string) expression {
	return func(t *translator, in instruction) value {
		v := t.operand(in, 0)
		result := int32Type
		if v.typ.kind == kindVector {
			result = v.typ.of(intType(v.typ.elem.bits))
		}
		return t.isTrue(t.builtIn(result, name, pure, plain(v)))
	}
}

// signedModulo gives the remainder the sign of the divisor.
func (t *translator) signedModulo(in instruction) value {
	b := t.operand(in, 1)
	rest := t.binary("srem", t.operand(in, 0), b)
	opposed := t.compare("icmp slt", t.binary("xor", rest, b), null(in.result))
	return t.choose(t.binary("and", t.isTrue(rest), opposed), t.binary("add", rest, b), rest)
}

func (t *translator) floatModulo(in instruction) value {
	b := t.operand(in, 1)
	rest := t.builtIn(in.result, "fmod", pure, plain(t.operand(in, 0)), plain(b))
	aligned := t.builtIn(in.result, "copysign", pure, plain(rest), plain(b))
	return t.choose(t.compare("fcmp one", rest, aligned), t.binary("fadd", rest, b), aligned)
}

func extendedProduct(sign func(value) param) expression {
	return func(t *translator, in instruction) value {
		a, b := t.operand(in, 0), t.operand(in, 1)
		return t.assemble(in.result, []value{t.binary("mul", a, b), t.builtIn(a.typ, "mul_hi", pure, sign(a), sign(b))})
	}
}

// bitField appends the offset and the count that follow the given operands.
func (t *translator) bitField(in instruction, name string, params ...param) value {
	offset := t.resize(t.operand(in, len(params)), int32Type, false)
	count := t.resize(t.operand(in, len(params)+1), int32Type, false)
	return t.builtIn(in.result, name, pure, append(params, plain(offset), plain(count))...)
}

func integerDot(firstSigned, secondSigned bool) expression {
	return func(t *translator, in instruction) value {
		widen := func(v value, signed bool) value {
			if v.typ.kind != kindVector {
				v = t.cast("bitcast", v, vectorType(int8Type, 4))
			}
			return t.resize(v, in.result, signed)
		}
		return t.reduce("add", t.binary("mul", widen(t.operand(in, 0), firstSigned), widen(t.operand(in, 1), secondSigned)))
	}
}

func accumulate(addition string, dot expression) expression {
	return func(t *translator, in instruction) value {
		return t.overloaded(addition, in.result, dot(t, in), t.operand(in, 2))
	}
}
