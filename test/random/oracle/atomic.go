package oracle

import "strings"

// combiner returns what an atomic function or a reduction of some name does to two values, and the value
// that changes nothing. It returns nil for another name.
func combiner(name string, t *ctype) (op operation, identity word) {
	if t.kind == floatKind && name != "add" { // sums must be exact, since their order is free
		return nil, word{}
	}
	least, most := t.limits()
	switch name {
	case "add":
		return arithmetic("+", t, true), word{}
	case "sub":
		return arithmetic("-", t, true), word{}
	case "mul":
		return arithmetic("*", t, true), known(1)
	case "and":
		return arithmetic("&", t, true), known(t.unspecified().unknown)
	case "or":
		return arithmetic("|", t, true), word{}
	case "xor":
		return arithmetic("^", t, true), word{}
	case "min":
		return strictly(t, t.lesser), known(most)
	case "max":
		return strictly(t, t.greater), known(uint64(least))
	}
	return nil, word{}
}

// atomic serves the functions of OpenCL 1.2 and of C11. A result is that of the order in which the interpreter
// runs the work-items, so the kernel's output must not depend on it.
func atomic(f call) expr {
	_, name, _ := strings.Cut(strings.TrimSuffix(f.name, "_explicit"), "_")
	name, fetches := strings.CutPrefix(name, "fetch_")
	isC11 := fetches || name == "load" || name == "store" || strings.Contains(name, "exchange")
	orders := isC11 && !strings.Contains(f.node.String(), "memory_order_relaxed")

	pointer, t := f.arg(0).scalar, *dereference(f.arg(0)).ctype
	t.volatile = true
	if !t.isNumber() {
		return f.unknown()
	}
	operand := func(i int) func(*item) word { return convert(f.arg(i), &t).scalar }
	// modify stores what change makes of the old value, unless it says not to, and returns the old value.
	modify := func(it *item, change func(old word) (word, bool)) word {
		at := pointer(it)
		old := it.load(at, &t)
		changed, stores := change(old)
		if stores {
			it.store(at, &t, changed)
		}
		if orders {
			it.lastAcquire = it.tick()
		}
		if orders && stores {
			it.lastRelease = it.tick()
		}
		return old
	}
	swap := func(it *item, expected, desired word) word {
		return modify(it, func(old word) (word, bool) {
			return desired, certain(old, "an atomic value") == certain(expected, "an expected value")
		})
	}
	e := expr{ctype: &t}
	op, _ := combiner(name, &t)
	switch name {
	case "load":
		e.scalar = func(it *item) word { return modify(it, func(old word) (word, bool) { return old, false }) }
		return e
	case "cmpxchg":
		expected, desired := operand(1), operand(2)
		e.scalar = func(it *item) word { return swap(it, expected(it), desired(it)) }
		return e
	case "compare_exchange_strong", "compare_exchange_weak":
		expected, desired := dereference(f.arg(1)), operand(2)
		return expr{ctype: intType, scalar: func(it *item) word {
			wanted := expected.scalar(it)
			old := swap(it, wanted, desired(it))
			it.store(expected.address(it), expected.ctype, old)
			return truth(old == wanted)
		}}
	case "inc", "dec":
		op, _ = combiner(map[string]string{"inc": "add", "dec": "sub"}[name], &t)
		f.args = append(f.args, constant(intType, 1))
	case "xchg", "exchange", "store":
		op = func(_, b, _ word) word { return b }
	}
	if op == nil {
		return f.unknown()
	}
	value := operand(1)
	e.scalar = func(it *item) word {
		w := value(it)
		return modify(it, func(old word) (word, bool) { return op(old, w, word{}), true })
	}
	return e
}
