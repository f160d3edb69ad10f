package spirv

import (
	"math"

	"github.com/heddle-cl/heddle/internal/spv"
)

var compositeExpressions = map[spv.Op]expression{
	spv.OpCopyObject:         func(t *translator, in instruction) value { return t.operand(in, 0) },
	spv.OpCopyLogical:        (*translator).copyLogical,
	spv.OpCompositeConstruct: (*translator).construct,
	spv.OpCompositeExtract: func(t *translator, in instruction) value {
		v := t.operand(in, 0)
		for _, index := range in.from(1) {
			v = t.extract(v, uint64(index))
		}
		return v
	},
	spv.OpCompositeInsert: func(t *translator, in instruction) value {
		return t.insertAt(t.operand(in, 1), t.operand(in, 0), in.from(2))
	},
	spv.OpVectorExtractDynamic: func(t *translator, in instruction) value {
		return t.emit(in.result, "extractelement %s, %s", t.operand(in, 0), t.operand(in, 1))
	},
	spv.OpVectorInsertDynamic: func(t *translator, in instruction) value {
		return t.emit(in.result, "insertelement %s, %s, %s", t.operand(in, 0), t.operand(in, 1), t.operand(in, 2))
	},
	spv.OpVectorShuffle: func(t *translator, in instruction) value {
		// Unlike shufflevector's, the two operands may differ in length.
		return t.assemble(in.result, shuffled(t.operand(in, 0), t.operand(in, 1), in.from(2), t.extract))
	},
}

func (t *translator) extract(v value, i uint64) value {
	if v.typ.kind == kindVector && i < uint64(len(v.parts)) {
		return v.parts[i]
	}
	if v.typ.kind == kindVector { // Producers pass on a source's index beyond the vector, which normalisation clamps.
		return t.emit(v.typ.elem, "extractelement %s, i32 %d", v, i)
	}
	part := v.typ.part(i)
	return t.fromStored(t.emit(part.stored(), "extractvalue %s, %d", v, i), part)
}

func (t *translator) insert(whole, part value, i uint64) value {
	if whole.typ.kind == kindVector {
		return t.emit(whole.typ, "insertelement %s, %s, i32 %d", whole, part, i)
	}
	whole.typ.part(i) // checks the index
	return t.emit(whole.typ, "insertvalue %s, %s, %d", whole, t.toStored(part), i)
}

func (t *translator) insertAt(whole, part value, path []uint32) value {
	switch len(path) {
	case 0:
		return part
	case 1:
	default:
		part = t.insertAt(t.extract(whole, uint64(path[0])), part, path[1:])
	}
	return t.insert(whole, part, uint64(path[0]))
}

// assemble builds a composite from its parts.
func (t *translator) assemble(ty *typ, parts []value) value {
	whole := undefined(ty)
	for i, part := range parts {
		whole = t.insert(whole, part, uint64(i))
	}
	return whole
}

// gather builds a vector, or a scalar, lane by lane.
func (t *translator) gather(ty *typ, lane func(i uint64) value) value {
	if ty.kind != kindVector {
		return lane(0)
	}
	lanes := make([]value, ty.count)
	for i := range ty.count {
		lanes[i] = lane(i)
	}
	return t.assemble(ty, lanes)
}

// lane returns a vector's i-th component, or a scalar itself.
func (t *translator) lane(v value, i uint64) value {
	if v.typ.kind == kindVector {
		return t.extract(v, i)
	}
	return v
}

// splat gives a scalar as many lanes as shape has.
func (t *translator) splat(scalar value, shape *typ) value {
	return t.gather(shape.of(scalar.typ), func(uint64) value { return scalar })
}

// withLanes cuts a vector or scalar short, or pads it with zeros.
func (t *translator) withLanes(v value, lanes uint64) value {
	switch {
	case lanes == v.typ.lanes():
		return v
	case lanes == 1:
		return t.lane(v, 0)
	}
	return t.gather(vectorType(v.typ.scalar(), lanes), func(i uint64) value {
		if i < v.typ.lanes() {
			return t.lane(v, i)
		}
		return null(v.typ.scalar())
	})
}

func (t *translator) construct(in instruction) value {
	parts := t.valuesOf(in.args)
	if in.result.kind != kindVector {
		return t.assemble(in.result, parts)
	}
	var lanes []value
	for _, part := range parts {
		for i := range part.typ.lanes() {
			lanes = append(lanes, t.lane(part, i))
		}
	}
	return t.assemble(in.result, lanes)
}

func shuffled(a, b value, indices []uint32, extract func(value, uint64) value) []value {
	lanes := make([]value, len(indices))
	for i, index := range indices {
		switch at := uint64(index); {
		case index == math.MaxUint32:
			lanes[i] = arbitrary(a.typ.scalar())
		case at < a.typ.count:
			lanes[i] = extract(a, at)
		default:
			lanes[i] = extract(b, at-a.typ.count)
		}
	}
	return lanes
}

func (t *translator) copyLogical(in instruction) value { return t.recast(t.operand(in, 0), in.result) }

// recast copies a composite part by part, since the two types may be packed differently.
func (t *translator) recast(v value, to *typ) value {
	if v.typ.llvm == to.llvm {
		return v
	}
	if to.kind != kindStruct && to.kind != kindArray {
		panic(fail("%s does not match %s", v.typ, to))
	}
	whole := undefined(to)
	for i := range to.length() {
		whole = t.insert(whole, t.recast(t.extract(v, i), to.part(i)), i)
	}
	return whole
}
