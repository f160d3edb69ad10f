package spirv

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/heddle-cl/heddle/internal/spv"
)

// renamed holds the instructions whose OpenCL C function is not found by dropping a prefix s_ or u_.
var renamed = map[spv.Standard]string{spv.StandardFclamp: "clamp", spv.StandardFmaxCommon: "max", spv.StandardFminCommon: "min"}

// integerIntrinsics serve the widths that optimisers leave and OpenCL C lacks.
var integerIntrinsics = map[spv.Standard]string{
	spv.StandardSMax: "smax", spv.StandardSMin: "smin", spv.StandardUMax: "umax", spv.StandardUMin: "umin",
	spv.StandardSAbs: "abs", spv.StandardClz: "ctlz", spv.StandardCtz: "cttz", spv.StandardPopcount: "ctpop",
	spv.StandardSAddSat: "sadd.sat", spv.StandardUAddSat: "uadd.sat", spv.StandardSSubSat: "ssub.sat", spv.StandardUSubSat: "usub.sat",
}

func (t *translator) extendedInstruction(in instruction) value {
	op := spv.Standard(in.word(1))
	in.args = in.from(2)
	switch op {
	case spv.StandardVloadn:
		return t.vectorLoad(in, "vload")
	case spv.StandardVloadHalf, spv.StandardVloadHalfn:
		return t.vectorLoad(in, "vload_half")
	case spv.StandardVloadaHalfn:
		return t.vectorLoad(in, "vloada_half")
	case spv.StandardVstoren:
		return t.vectorStore(in, "vstore")
	case spv.StandardVstoreHalf, spv.StandardVstoreHalfR, spv.StandardVstoreHalfn, spv.StandardVstoreHalfnR:
		return t.vectorStore(in, "vstore_half")
	case spv.StandardVstoreaHalfn, spv.StandardVstoreaHalfnR:
		return t.vectorStore(in, "vstorea_half")
	case spv.StandardPrintf:
		return t.printf(in)
	case spv.StandardPrefetch:
		return undefined(voidType)
	}
	if name, ok := integerIntrinsics[op]; ok && !in.result.isStandard() {
		args := t.valuesOf(in.args)
		if len(args) == 1 && op != spv.StandardPopcount {
			args = append(args, null(boolType)) // no operand gives poison
		}
		return t.overloaded(name, in.result, args...)
	}
	attributes := pure
	var params []param
	for i, arg := range t.valuesOf(in.args) {
		if arg.typ.kind == kindPointer {
			attributes, arg = impure, pointingTo(arg, secondResult(op, in.result))
		}
		params = append(params, param{value: arg, signed: isSignedOperand(op, i)})
	}
	name := strings.TrimPrefix(strings.TrimPrefix(op.String(), "s_"), "u_")
	return t.builtIn(in.result, cmp.Or(renamed[op], name), attributes, params...)
}

// secondResult is the type that a math function stores through its pointer.
func secondResult(op spv.Standard, result *typ) *typ {
	if op == spv.StandardFrexp || op == spv.StandardLgammaR || op == spv.StandardRemquo {
		return result.of(int32Type)
	}
	return result
}

// isSignedOperand chooses between the overloads of an OpenCL C function for its i-th operand.
func isSignedOperand(op spv.Standard, i int) bool {
	switch op {
	case spv.StandardNan, spv.StandardShuffle, spv.StandardShuffle2:
		return false
	case spv.StandardSUpsample:
		return i == 0
	}
	return !strings.HasPrefix(op.String(), "u_")
}

func lanesSuffix(ty *typ) string {
	if ty.kind != kindVector {
		return ""
	}
	return strconv.FormatUint(ty.count, 10)
}

// elementPointer types the pointer of a vector's load or store, for which producers also give one to a whole array.
func elementPointer(pointer value, name string, data *typ) value {
	if strings.Contains(name, "_half") {
		return pointingTo(pointer, halfType)
	}
	return pointingTo(pointer, data.scalar())
}

func (t *translator) vectorLoad(in instruction, name string) value {
	pointer := elementPointer(t.operand(in, 1), name, in.result)
	return t.builtIn(in.result, name+lanesSuffix(in.result), impure, plain(t.operand(in, 0)), constData(pointer))
}

func (t *translator) vectorStore(in instruction, name string) value {
	data := t.operand(in, 0)
	name += lanesSuffix(data.typ)
	if len(in.args) > 3 {
		name += roundingSuffix(in.word(3))
	}
	return t.builtIn(voidType, name, impure, plain(data), plain(t.operand(in, 1)), plain(elementPointer(t.operand(in, 2), name, data.typ)))
}

// printf applies C's promotions, which SPIR-V leaves to the consumer.
func (t *translator) printf(in instruction) value {
	args := []value{t.operand(in, 0)}
	if args[0].typ.kind != kindPointer {
		panic(fail("printf's format must be a pointer"))
	}
	for _, arg := range t.valuesOf(in.from(1)) {
		switch {
		case arg.typ.kind == kindFloat && arg.typ.bits < 64:
			arg = t.cast("fpext", arg, doubleType)
		case arg.typ.bits > 0 && arg.typ.bits < 32:
			arg = t.resize(arg, int32Type, false)
		}
		args = append(args, arg)
	}
	callee := symbol(BuiltInPrefix + "printf")
	t.declarations[callee] = "declare spir_func i32 " + callee + "(ptr addrspace(2), ...) #0"
	return t.emit(int32Type, "call spir_func i32 (%s, ...) %s(%s)", args[0].typ, callee, join(args, value.String))
}
