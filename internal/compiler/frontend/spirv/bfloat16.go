package spirv

import "github.com/heddle-cl/heddle/internal/spv"

// In SPV_INTEL_bfloat16_conversion, a bfloat16 is a 16-bit integer: the upper half of a float.
var bfloat16Expressions = map[spv.Op]expression{
	spv.OpConvertFToBF16INTEL: (*translator).toBFloat16,
	spv.OpConvertBF16ToFINTEL: func(t *translator, in instruction) value {
		bits := t.resize(t.operand(in, 0), int32Type, false)
		return t.cast("bitcast", t.binary("shl", bits, literal(bits.typ, 16)), in.result)
	},
}

// toBFloat16 rounds to nearest even. A NaN becomes quiet instead, since rounding or cutting
// off its payload could leave a number.
func (t *translator) toBFloat16(in instruction) value {
	const belowHalf, quiet = 0x7fff, 0x40_0000
	x := t.operand(in, 0)
	bits := t.cast("bitcast", x, x.typ.of(int32Type))
	with := func(operation string, v value, n uint64) value { return t.binary(operation, v, literal(v.typ, n)) }
	odd := with("and", with("lshr", bits, 16), 1)
	rounded := t.binary("add", with("add", bits, belowHalf), odd)
	chosen := t.choose(t.compare("fcmp uno", x, x), with("or", bits, quiet), rounded)
	return t.resize(with("lshr", chosen, 16), intType(16), false)
}
