package spirv

// A lateConstant is a module-level value that LLVM has no constant for, such as a sampler or the
// product of an address. Each function that uses it computes it in its entry block.
type lateConstant struct {
	compute func() value
	// depth is the length of the longest chain of late constants that ends in this one.
	depth int
}

// maxLateDepth keeps the recursion shallow that computes a late constant's operands.
const maxLateDepth = 256

func late(ty *typ, operands []value, compute func() value) value {
	constant := &lateConstant{compute: compute}
	for _, operand := range operands {
		if operand.late != nil {
			constant.depth = max(constant.depth, operand.late.depth+1)
		}
	}
	if constant.depth > maxLateDepth {
		panic(fail("constants are nested more than %d deep", maxLateDepth))
	}
	return value{typ: ty, late: constant}
}

// isLate reports whether only a function can use the value.
func (v value) isLate() bool { return v.late != nil || v.builtIn != nil }

// use makes a value an operand of the function being written.
func (t *translator) use(v value) value {
	switch {
	case t.body == nil || !v.isLate():
		return v
	case v.builtIn != nil:
		return t.escape(v)
	}
	computed, ok := t.body.computed[v.late]
	if !ok {
		t.inPrologue(func() { computed = v.late.compute() })
		expect("a constant", computed, v.typ)
		computed.typ = v.typ
		t.body.computed[v.late] = computed
	}
	return computed
}

func (t *translator) useAll(values []value) []value {
	used := make([]value, len(values))
	for i, v := range values {
		used[i] = t.use(v)
	}
	return used
}
