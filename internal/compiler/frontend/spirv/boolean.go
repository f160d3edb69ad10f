package spirv

// A Boolean is an i1 in a register, and a byte in memory, arrays and structs, as clang has it.
// LLVM packs a vector of i1 into bits, so that no pointer can reach an element, and leaves a load
// of i1 undefined unless the last store there was of i1 too.

func (ty *typ) isBoolean() bool { return ty.scalar().kind == kindBool }

// stored returns the type that holds a ty in memory.
func (ty *typ) stored() *typ {
	if ty.isBoolean() {
		return ty.of(int8Type)
	}
	return ty
}

// toStored converts a value to its type's stored form.
func (t *translator) toStored(v value) value {
	if v.typ.isBoolean() {
		return t.cast("zext", v, v.typ.stored())
	}
	return v
}

// fromStored converts the stored form of a ty back.
func (t *translator) fromStored(v value, ty *typ) value {
	if ty.isBoolean() {
		return t.isTrue(v)
	}
	return v
}

// storedText spells a constant in its stored form, with its type.
func (v value) storedText() string {
	switch {
	case !v.typ.isBoolean():
		return v.String()
	case v.typ.kind == kindBool:
		return literal(int8Type, v.known()).String()
	}
	lanes := make([]value, v.typ.count)
	for i := range lanes {
		lanes[i] = v.part(uint64(i))
	}
	return v.typ.stored().llvm + " " + v.typ.bracket(join(lanes, value.storedText))
}
