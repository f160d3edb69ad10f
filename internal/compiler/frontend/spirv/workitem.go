package spirv

import "github.com/heddle-cl/heddle/internal/spv"

// A query is the OpenCL C function behind a built-in variable.
type query struct {
	name         string
	result       *typ
	perDimension bool
}

var maskType = vectorType(int32Type, 4)

var builtInQueries = map[spv.BuiltIn]query{
	spv.BuiltInNumWorkgroups:             {"get_num_groups", int64Type, true},
	spv.BuiltInWorkgroupSize:             {"get_local_size", int64Type, true},
	spv.BuiltInWorkgroupId:               {"get_group_id", int64Type, true},
	spv.BuiltInLocalInvocationId:         {"get_local_id", int64Type, true},
	spv.BuiltInGlobalInvocationId:        {"get_global_id", int64Type, true},
	spv.BuiltInLocalInvocationIndex:      {"get_local_linear_id", int64Type, false},
	spv.BuiltInWorkDim:                   {"get_work_dim", int32Type, false},
	spv.BuiltInGlobalSize:                {"get_global_size", int64Type, true},
	spv.BuiltInEnqueuedWorkgroupSize:     {"get_enqueued_local_size", int64Type, true},
	spv.BuiltInGlobalOffset:              {"get_global_offset", int64Type, true},
	spv.BuiltInGlobalLinearId:            {"get_global_linear_id", int64Type, false},
	spv.BuiltInSubgroupSize:              {"get_sub_group_size", int32Type, false},
	spv.BuiltInSubgroupMaxSize:           {"get_max_sub_group_size", int32Type, false},
	spv.BuiltInNumSubgroups:              {"get_num_sub_groups", int32Type, false},
	spv.BuiltInNumEnqueuedSubgroups:      {"get_enqueued_num_sub_groups", int32Type, false},
	spv.BuiltInSubgroupId:                {"get_sub_group_id", int32Type, false},
	spv.BuiltInSubgroupLocalInvocationId: {"get_sub_group_local_id", int32Type, false},
	spv.BuiltInSubgroupEqMask:            {"get_sub_group_eq_mask", maskType, false},
	spv.BuiltInSubgroupGeMask:            {"get_sub_group_ge_mask", maskType, false},
	spv.BuiltInSubgroupGtMask:            {"get_sub_group_gt_mask", maskType, false},
	spv.BuiltInSubgroupLeMask:            {"get_sub_group_le_mask", maskType, false},
	spv.BuiltInSubgroupLtMask:            {"get_sub_group_lt_mask", maskType, false},
}

// A builtInVariable has no memory. A load from it becomes calls, as in OpenCL C, and a function that
// does anything else with its address gets a private copy.
type builtInVariable struct {
	query query
	typ   *typ
	copy  value
}

// A builtInAddress is a pointer into a built-in variable, of whatever storage class.
type builtInAddress struct {
	variable *builtInVariable
	// offset counts bytes.
	offset value
}

func (t *translator) builtInVariable(in instruction, builtIn spv.BuiltIn) value {
	q, ok := builtInQueries[builtIn]
	if !ok {
		panic(fail("built-in variable %v is not part of OpenCL", builtIn))
	}
	ty, lanes := in.result.pointee(), q.result.lanes()
	if q.perDimension {
		lanes = 3
	}
	if ty.scalar().kind != kindInt || ty.lanes() != lanes || !ty.isStandard() {
		panic(fail("built-in variable %v must hold %d integers", builtIn, lanes))
	}
	variable := &builtInVariable{query: q, typ: ty}
	variable.copy = late(pointerType(ty, spv.StorageClassFunction), nil, func() value {
		pointer := t.temporary(ty)
		t.emitf("store %s, %s", t.readBuiltIn(variable), pointer)
		return pointer
	})
	return value{typ: in.result, builtIn: &builtInAddress{variable: variable, offset: null(int64Type)}}
}

func (t *translator) readBuiltIn(variable *builtInVariable) value {
	q := variable.query
	if !q.perDimension {
		return t.resize(t.builtIn(q.result, q.name, pure), variable.typ.scalar(), false)
	}
	parts := make([]value, variable.typ.count)
	for i := range variable.typ.count {
		parts[i] = t.readDimension(variable, i)
	}
	v := t.assemble(variable.typ, parts)
	v.parts = parts
	return v
}

func (t *translator) readDimension(variable *builtInVariable, i uint64) value {
	q := variable.query
	return t.resize(t.builtIn(q.result, q.name, pure, plain(int32Literal(i))), variable.typ.elem, false)
}

// loadBuiltIn translates a load of the whole variable or of one dimension, and reports whether it is one.
func (t *translator) loadBuiltIn(address *builtInAddress, ty *typ) (value, bool) {
	variable, offset := address.variable, address.offset
	size := variable.typ.scalar().alignment()
	switch {
	case isZero(offset) && ty.llvm == variable.typ.llvm:
		return t.readBuiltIn(variable), true
	case offset.literal && variable.query.perDimension && ty.llvm == variable.typ.elem.llvm && offset.bits%size == 0:
		return t.readDimension(variable, offset.bits/size&3), true
	}
	return value{}, false
}

// deriveBuiltIn translates a cast or access chain of an address in a built-in variable, and reports
// whether the instruction is one.
func (t *translator) deriveBuiltIn(in instruction) (value, bool) {
	isCast := in.op == spv.OpBitcast || in.op == spv.OpPtrCastToGeneric || in.op == spv.OpGenericCastToPtr || in.op == spv.OpCopyObject
	if !isCast && !isAccessChain(in.op) || in.result.kind != kindPointer {
		return value{}, false
	}
	base := t.definition(in.word(0))
	if base.builtIn == nil {
		return value{}, false
	}
	address := *base.builtIn
	if !isCast {
		address.offset = t.builtInOffset(in, base)
	}
	derived := value{typ: in.result, builtIn: &address}
	if !address.offset.literal && canBePrivate(in.result) {
		return t.reinterpret(t.inCopy(&address), in.result), true
	}
	return derived, true
}

// builtInOffset returns the offset that an access chain leads to.
func (t *translator) builtInOffset(in instruction, base value) value {
	ty, offset := in.stepType(base), base.builtIn.offset
	for i, index := range t.chainIndices(in) {
		if i > 0 {
			ty = ty.part(0)
		}
		stride := ty.alignment()
		for inner := ty; inner.kind == kindArray; inner = inner.elem {
			stride *= inner.count
		}
		switch {
		case ty.kind == kindStruct || index.typ.kind != kindInt:
			panic(fail("a built-in variable has no such part"))
		case index.literal && offset.literal:
			offset = literal(int64Type, offset.bits+uint64(index.signed())*stride)
		case t.body == nil:
			panic(fail("an index into a built-in variable must be a number"))
		default:
			offset = t.binary("add", offset, t.binary("mul", t.resize(index, int64Type, true), literal(int64Type, stride)))
		}
	}
	return offset
}

// inCopy returns an address as a pointer into the function's private copy of the variable.
func (t *translator) inCopy(address *builtInAddress) value {
	private := t.use(address.variable.copy)
	return t.emit(private.typ, "getelementptr i8, %s, %s", private, address.offset)
}

func canBePrivate(pointer *typ) bool {
	return pointer.addressSpace() == 0 || pointer.storage == spv.StorageClassGeneric
}

// escape returns an address in a built-in variable as an ordinary pointer.
func (t *translator) escape(v value) (pointer value) {
	if !canBePrivate(v.typ) {
		panic(fail("a %v pointer to a built-in variable can only be cast, indexed and read", v.typ.storage))
	}
	t.inPrologue(func() { pointer = t.reinterpret(t.inCopy(v.builtIn), v.typ) })
	return pointer
}

// source returns the pointer that an instruction reads through.
func (t *translator) source(id uint32) value {
	if address := t.definition(id).builtIn; address != nil {
		return t.inCopy(address)
	}
	return t.valueOf(id)
}
