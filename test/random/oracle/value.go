package oracle

import "slices"

// expr is a compiled expression. One of scalar and parts computes it, as its type demands.
type expr struct {
	*ctype
	scalar func(*item) word
	parts  func(*item) []word

	// An lvalue has these too. The address of one in a register is nil, and layout says where the
	// parts of one in memory lie.
	address  func(*item) word
	layout   []part
	register int
	isLvalue bool
}

func constant(t *ctype, bits uint64) expr {
	return expr{ctype: t, scalar: func(*item) word { return known(bits) }}
}

// computed makes an expression of any type from a function that returns its parts.
func computed(t *ctype, parts func(*item) []word) expr {
	if t.isScalar() {
		return expr{ctype: t, scalar: func(it *item) word { return parts(it)[0] }}
	}
	return expr{ctype: t, parts: parts}
}

// all returns the parts of any expression.
func (e *expr) all(it *item) []word {
	if e.scalar != nil {
		return []word{e.scalar(it)}
	}
	return e.parts(it)
}

func (e expr) effect() func(*item) {
	if e.scalar != nil {
		return func(it *item) { e.scalar(it) }
	}
	return func(it *item) { e.parts(it) }
}

func inRegister(t *ctype, register int) expr {
	return expr{ctype: t, register: register, isLvalue: true, scalar: func(it *item) word { return it.registers[register] }}
}

func inMemory(t *ctype, address func(*item) word) expr {
	if t.isScalar() {
		return expr{ctype: t, address: address, isLvalue: true, scalar: func(it *item) word { return it.load(address(it), t) }}
	}
	return scattered(t, t.parts, func(it *item) word {
		at := address(it)
		if at.bits&uint64(t.align-1) != 0 {
			refuse("a vector or struct is misaligned")
		}
		return at
	})
}

// scattered makes an lvalue whose parts lie as layout says.
func scattered(t *ctype, layout []part, address func(*item) word) expr {
	e := expr{ctype: t, address: address, layout: layout, isLvalue: true}
	e.parts = func(it *item) []word { return e.get(it, address(it)) }
	return e
}

func (e *expr) get(it *item, at word) []word {
	words := make([]word, len(e.layout))
	for i, p := range e.layout {
		words[i] = it.load(word{at.bits + uint64(p.offset), at.unknown}, p.ctype)
	}
	return words
}

func (e *expr) put(it *item, at word, words []word) {
	for i, p := range e.layout {
		it.store(word{at.bits + uint64(p.offset), at.unknown}, p.ctype, words[i])
	}
}

// inside returns a member of an lvalue in memory.
func (e expr) inside(member part) expr {
	return inMemory(member.ctype, func(it *item) word {
		at := e.address(it)
		return word{at.bits + uint64(member.offset), at.unknown}
	})
}

func assign(target, source expr) expr {
	if !target.isLvalue || (target.kind == pointerKind) != (source.kind == pointerKind) {
		refuse("an assignment to a value, or between a pointer and a number")
	}
	t, value := target.ctype, convert(source, target.ctype)
	switch {
	case target.address == nil:
		return expr{ctype: t, scalar: func(it *item) word {
			w := value.scalar(it)
			if it.perhaps > 0 {
				w = t.unspecified()
			}
			it.registers[target.register] = w
			return w
		}}
	case t.isScalar():
		return expr{ctype: t, scalar: func(it *item) word {
			w := value.scalar(it)
			it.store(target.address(it), t, w)
			return w
		}}
	}
	return expr{ctype: t, parts: func(it *item) []word {
		words := value.parts(it)
		target.put(it, target.address(it), words)
		return words
	}}
}

// convert does what a cast or an assignment does. A scalar fills a whole vector.
func convert(e expr, to *ctype) expr {
	switch {
	case e.equals(to):
		return expr{ctype: to, scalar: e.scalar, parts: e.parts}
	case e.isScalar() && to.isScalar():
		return apply(to, conversion(e.ctype, to, false), e)
	case !e.isNumber() || to.kind != vectorKind:
		refuse("a conversion between unlike types")
	}
	component := convert(e, to.element).scalar
	return expr{ctype: to, parts: func(it *item) []word { return slices.Repeat([]word{component(it)}, to.length) }}
}

// apply computes each component of the result from those of one to three operands of the same shape.
func apply(t *ctype, op operation, operands ...expr) expr {
	for _, operand := range operands {
		if operand.length != t.length || operand.kind > vectorKind {
			refuse("operands of unlike shapes")
		}
	}
	if !t.isScalar() {
		return expr{ctype: t, parts: func(it *item) []word {
			var columns [3][16]word
			for i := range operands {
				copy(columns[i][:], operands[i].parts(it))
			}
			words := make([]word, t.length)
			for i := range words {
				words[i] = op(columns[0][i], columns[1][i], columns[2][i])
			}
			return words
		}}
	}
	a, last := operands[0].scalar, operands[len(operands)-1].scalar
	switch len(operands) {
	case 1:
		return expr{ctype: t, scalar: func(it *item) word { return op(a(it), word{}, word{}) }}
	case 2:
		return expr{ctype: t, scalar: func(it *item) word { return op(a(it), last(it), word{}) }}
	}
	b := operands[1].scalar
	return expr{ctype: t, scalar: func(it *item) word { return op(a(it), b(it), last(it)) }}
}
