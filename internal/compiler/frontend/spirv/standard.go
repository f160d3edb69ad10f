package spirv

import (
	"strconv"
	"strings"
)

// standardNames gives the OpenCL.std instructions, in runs of consecutive
// numbers, the names of their OpenCL C functions. After a colon comes the sign
// of each integer operand, the last letter standing for the rest; they are
// signed unless it says otherwise.
var standardNames = numbered(map[uint32]string{
	0: `acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign cos cosh cospi erfc erf
		exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod fract frexp hypot ilogb ldexp lgamma lgamma_r log log2
		log10 log1p logb mad maxmag minmag modf nan:u nextafter pow pown powr remainder remquo rint rootn round rsqrt
		sin sincos sinh sinpi sqrt tan tanh tanpi tgamma trunc`,
	67: `half_cos half_divide half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_powr half_recip
		half_rsqrt half_sin half_sqrt half_tan`,
	81: `native_cos native_divide native_exp native_exp2 native_exp10 native_log native_log2 native_log10 native_powr
		native_recip native_rsqrt native_sin native_sqrt native_tan`,
	95:  `clamp degrees max min mix radians step smoothstep sign`,
	104: `cross distance length normalize fast_distance fast_length fast_normalize`,
	141: `abs abs_diff add_sat add_sat:u hadd hadd:u rhadd rhadd:u clamp clamp:u clz ctz mad_hi mad_sat:u mad_sat max
		max:u min min:u mul_hi rotate sub_sat sub_sat:u upsample:u upsample:su popcount mad24 mad24:u mul24 mul24:u`,
	182: `shuffle:u shuffle2:u`,
	186: `bitselect select`,
	201: `abs:u abs_diff:u mul_hi:u mad_hi:u`,
})

func numbered(runs map[uint32]string) map[uint32]string {
	names := map[uint32]string{}
	for number, run := range runs {
		for name := range strings.FieldsSeq(run) {
			names[number] = name
			number++
		}
	}
	return names
}

// The instructions that need more than a name.
const (
	standardLoad = 171 + iota
	standardStore
	standardLoadHalf
	standardLoadHalves
	standardStoreHalf
	standardStoreHalfRounded
	standardStoreHalves
	standardStoreHalvesRounded
	standardLoadAlignedHalves
	standardStoreAlignedHalves
	standardStoreAlignedHalvesRounded

	standardPrintf   = 184
	standardPrefetch = 185
)

func (t *translator) extendedInstruction(in instruction) value {
	number := in.word(1)
	in.args = in.from(2)
	switch number {
	case standardLoad:
		return t.vectorLoad(in, "vload")
	case standardLoadHalf, standardLoadHalves:
		return t.vectorLoad(in, "vload_half")
	case standardLoadAlignedHalves:
		return t.vectorLoad(in, "vloada_half")
	case standardStore:
		return t.vectorStore(in, "vstore")
	case standardStoreHalf, standardStoreHalfRounded, standardStoreHalves, standardStoreHalvesRounded:
		return t.vectorStore(in, "vstore_half")
	case standardStoreAlignedHalves, standardStoreAlignedHalvesRounded:
		return t.vectorStore(in, "vstorea_half")
	case standardPrintf:
		return t.printf(in)
	case standardPrefetch:
		return undefined(voidType)
	}
	entry, ok := standardNames[number]
	if !ok {
		panic(fail("OpenCL.std has no instruction %d", number))
	}
	name, signs, _ := strings.Cut(entry, ":")
	attributes := pure
	var params []param
	for i, arg := range t.valuesOf(in.args) {
		if arg.typ.kind == kindPointer {
			attributes = impure
		}
		params = append(params, param{value: arg, signed: signs == "" || signs[min(i, len(signs)-1)] == 's'})
	}
	return t.builtIn(in.result, name, attributes, params...)
}

func lanesSuffix(ty *typ) string {
	if ty.kind != kindVector {
		return ""
	}
	return strconv.FormatUint(ty.count, 10)
}

func (t *translator) vectorLoad(in instruction, name string) value {
	return t.builtIn(in.result, name+lanesSuffix(in.result), impure, plain(t.operand(in, 0)), constData(t.operand(in, 1)))
}

func (t *translator) vectorStore(in instruction, name string) value {
	data := t.operand(in, 0)
	name += lanesSuffix(data.typ)
	if len(in.args) > 3 {
		name += roundingSuffix(in.word(3))
	}
	return t.builtIn(voidType, name, impure, plain(data), plain(t.operand(in, 1)), plain(t.operand(in, 2)))
}

// printf applies C's promotions, which SPIR-V leaves to the consumer.
func (t *translator) printf(in instruction) value {
	args := []value{t.operand(in, 0)}
	for _, arg := range t.valuesOf(in.from(1)) {
		switch {
		case arg.typ.kind == kindFloat && arg.typ.bits < 64:
			arg = t.cast("fpext", arg, doubleType)
		case arg.typ.bits > 0 && arg.typ.bits < 32:
			arg = t.resize(arg, int32Type, false)
		}
		args = append(args, arg)
	}
	t.declarations[symbol("printf")] = "declare spir_func i32 @printf(ptr addrspace(2), ...) #0"
	return t.emit(int32Type, "call spir_func i32 (ptr addrspace(2), ...) @printf(%s)", join(args, value.String))
}
