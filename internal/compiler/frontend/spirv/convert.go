package spirv

import "github.com/heddle-cl/heddle/internal/spv"

var conversionExpressions = map[spv.Op]expression{
	spv.OpConvertFToU:    conversion{widen: "fptoui", narrow: "fptoui"}.translate,
	spv.OpConvertFToS:    conversion{widen: "fptosi", narrow: "fptosi", toSigned: true}.translate,
	spv.OpConvertSToF:    conversion{widen: "sitofp", narrow: "sitofp", fromSigned: true}.translate,
	spv.OpConvertUToF:    conversion{widen: "uitofp", narrow: "uitofp"}.translate,
	spv.OpUConvert:       conversion{widen: "zext", narrow: "trunc"}.translate,
	spv.OpSConvert:       conversion{widen: "sext", narrow: "trunc", fromSigned: true, toSigned: true}.translate,
	spv.OpFConvert:       conversion{widen: "fpext", narrow: "fptrunc"}.translate,
	spv.OpSatConvertSToU: conversion{fromSigned: true, saturate: true}.translate,
	spv.OpSatConvertUToS: conversion{toSigned: true, saturate: true}.translate,

	spv.OpBitcast:          reinterpretation,
	spv.OpConvertPtrToU:    reinterpretation,
	spv.OpConvertUToPtr:    reinterpretation,
	spv.OpPtrCastToGeneric: reinterpretation,
	spv.OpGenericCastToPtr: reinterpretation,

	spv.OpPtrCastToCrossWorkgroupALTERA: reinterpretation,
	spv.OpCrossWorkgroupCastToPtrALTERA: reinterpretation,

	spv.OpGenericCastToPtrExplicit: func(t *translator, in instruction) value {
		name, ok := checkedCasts[in.result.storage]
		if !ok {
			panic(fail("a generic pointer cannot become a %s", in.result))
		}
		return t.call(in.result, name, pure, t.operand(in, 0))
	},
}

var checkedCasts = map[spv.StorageClass]string{
	spv.StorageClassCrossWorkgroup: "__to_global", spv.StorageClassWorkgroup: "__to_local", spv.StorageClassFunction: "__to_private",
}

// A conversion is an LLVM cast, or a convert_ function where it rounds or saturates.
type conversion struct {
	widen, narrow        string
	fromSigned, toSigned bool
	saturate             bool
}

func (c conversion) translate(t *translator, in instruction) value {
	v, decorated := t.operand(in, 0), t.decorations[in.id]
	from, to := v.typ.scalar(), in.result.scalar()
	var suffix string
	if to.kind == kindInt && (c.saturate || decorated.has(spv.DecorationSaturatedConversion)) {
		suffix = "_sat"
	}
	if mode, ok := decorated.word(spv.DecorationFPRoundingMode); ok && (from.kind == kindFloat || to.kind == kindFloat) {
		suffix += roundingSuffix(mode)
	}
	switch {
	case suffix != "":
		name := typeName(in.result) + suffix
		if to.kind == kindInt && !c.toSigned {
			name = "u" + name
		}
		return t.builtIn(in.result, "convert_"+name, pure, param{value: v, signed: c.fromSigned})
	case from.llvm == to.llvm:
		return v
	case from.bits < to.bits:
		return t.cast(c.widen, v, in.result)
	}
	return t.cast(c.narrow, v, in.result)
}

var roundingSuffixes = map[spv.FPRoundingMode]string{
	spv.FPRoundingModeRTE: "_rte", spv.FPRoundingModeRTZ: "_rtz", spv.FPRoundingModeRTP: "_rtp", spv.FPRoundingModeRTN: "_rtn",
}

func roundingSuffix(mode uint32) string {
	suffix, ok := roundingSuffixes[spv.FPRoundingMode(mode)]
	if !ok {
		panic(fail("%d is not a rounding mode", mode))
	}
	return suffix
}

// checkRounding refuses directed rounding where OpenCL has none, since ignoring it would change results.
func (t *translator) checkRounding(in instruction) {
	mode, decorated := t.decorations[in.id].word(spv.DecorationFPRoundingMode)
	if decorated && spv.FPRoundingMode(mode) != spv.FPRoundingModeRTE && conversionExpressions[in.op] == nil {
		panic(fail("only a conversion can have the rounding mode %v", spv.FPRoundingMode(mode)))
	}
}

func (t *translator) cast(operation string, v value, to *typ) value {
	return t.emit(to, "%s %s to %s", operation, v, to)
}

// resize converts integers to another width.
func (t *translator) resize(v value, scalar *typ, signed bool) value {
	switch from := v.typ.scalar().bits; {
	case from == scalar.bits:
		return v
	case from > scalar.bits:
		return t.cast("trunc", v, v.typ.of(scalar))
	case signed:
		return t.cast("sext", v, v.typ.of(scalar))
	}
	return t.cast("zext", v, v.typ.of(scalar))
}

func reinterpretation(t *translator, in instruction) value {
	return t.reinterpret(t.operand(in, 0), in.result)
}

// reinterpret keeps a value's bits, or a pointer's target.
func (t *translator) reinterpret(v value, to *typ) value {
	switch {
	case v.typ.llvm == to.llvm:
		v.typ = to
		return v
	case v.typ.kind != kindPointer && to.kind != kindPointer:
		return t.cast("bitcast", v, to)
	case v.typ.kind == kindVector:
		return t.cast("inttoptr", t.cast("bitcast", v, int64Type), to)
	case to.kind == kindVector:
		return t.cast("bitcast", t.cast("ptrtoint", v, int64Type), to)
	}
	converted := t.cast(pointerCast(v.typ, to), v, to)
	converted.packed = v.packed
	return converted
}

func pointerCast(from, to *typ) string {
	switch {
	case from.kind != kindPointer:
		return "inttoptr"
	case to.kind != kindPointer:
		return "ptrtoint"
	}
	return "addrspacecast"
}
