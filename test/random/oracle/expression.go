package oracle

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle-cl/heddle/test/random/syntax"
)

var constants = map[string]expr{
	"INT_MAX": constant(intType, math.MaxInt32), "INT_MIN": constant(intType, intType.fit(1<<31)), "UINT_MAX": constant(uintType, math.MaxUint32),
	"LONG_MAX": constant(longType, math.MaxInt64), "LONG_MIN": constant(longType, 1<<63),
	"CLK_LOCAL_MEM_FENCE": constant(intType, 1), "CLK_GLOBAL_MEM_FENCE": constant(intType, 2),
	"CLK_NORMALIZED_COORDS_FALSE": constant(intType, 0), "CLK_FILTER_NEAREST": constant(intType, FilterNearest),
	"CLK_ADDRESS_NONE": constant(intType, 0), "CLK_ADDRESS_CLAMP_TO_EDGE": constant(intType, AddressClampToEdge), "CLK_ADDRESS_CLAMP": constant(intType, AddressClamp),
}

// value compiles an expression. An array becomes a pointer to its first element.
func (c *compiler) value(n *syntax.Node) expr {
	e := c.expression(n)
	if e.kind == arrayKind {
		return expr{ctype: pointerTo(e.element), scalar: e.address}
	}
	return e
}

// number compiles an expression that must be an integer.
func (c *compiler) number(n *syntax.Node) expr {
	e := c.value(n)
	if e.kind != integerKind {
		refuse("%v is no integer", n)
	}
	return e
}

// condition compiles a test whose result is 0, 1 or unknown.
func (c *compiler) condition(n *syntax.Node) func(*item) word { return nonZero(c.value(n)) }

func nonZero(e expr) func(*item) word {
	if !e.isScalar() || e.kind == voidKind {
		refuse("a condition is no scalar")
	}
	return apply(intType, comparison("!=", e.ctype), e).scalar
}

func (c *compiler) expression(n *syntax.Node) expr {
	switch n.Kind {
	case syntax.Number:
		return literal(n.Text)
	case syntax.Name:
		return c.lookUp(n.Text)
	case syntax.Prefix:
		return c.prefix(n.Text, n.Kids[0])
	case syntax.Postfix:
		return c.update(n.Text[:1], c.value(n.Kids[0]), constant(intType, 1), true)
	case syntax.Binary:
		return c.binary(n.Text, c.value(n.Kids[0]), c.value(n.Kids[1]))
	case syntax.Choice:
		return choice(c.value(n.Kids[0]), c.value(n.Kids[1]), c.value(n.Kids[2]))
	case syntax.Cast:
		t, _ := resolve(n.Type, c.typedefs)
		return convert(c.value(n.Kids[0]), t)
	case syntax.Vector:
		return c.vector(n)
	case syntax.Call:
		return c.call(n)
	case syntax.Subscript:
		return subscript(c.value(n.Kids[0]), c.number(n.Kids[1]))
	case syntax.Member:
		return member(c.value(n.Kids[0]), n.Text)
	}
	refuse("%v has no value", n)
	return expr{}
}

func (c *compiler) lookUp(name string) expr {
	for _, scope := range slices.Backward(c.scopes) {
		if variable, ok := scope[name]; ok {
			return variable
		}
	}
	if strings.HasPrefix(name, "memory_") { // the interpreter is sequentially consistent
		return constant(intType, 0)
	}
	e, ok := constants[name]
	if !ok {
		refuse("%s is not declared", name)
	}
	return e
}

func literal(text string) expr {
	if strings.Contains(text, ".") {
		digits, single := strings.CutSuffix(text, "f")
		t := doubleType
		if single {
			t = floatType
		}
		x, err := strconv.ParseFloat(digits, int(t.bits()))
		if err != nil {
			refuse("%w", err)
		}
		return constant(t, t.rounded(x).bits)
	}
	value, err := strconv.ParseUint(strings.TrimRight(text, "ul"), 0, 64)
	if err != nil {
		refuse("%w", err)
	}
	unsigned, long, hexadecimal := strings.Contains(text, "u"), strings.Contains(text, "l"), strings.HasPrefix(text, "0x")
	for _, t := range []*ctype{intType, uintType, longType} {
		_, most := t.limits()
		signAllowed := t.signed != unsigned || hexadecimal && !t.signed
		if value <= most && signAllowed && (t.size == 8 || !long) {
			return constant(t, value)
		}
	}
	return constant(ulongType, value)
}

func (c *compiler) prefix(operator string, n *syntax.Node) expr {
	if operator == "&" {
		e := c.expression(n)
		if e.address == nil {
			refuse("%v has no address", n)
		}
		return expr{ctype: pointerTo(e.ctype), scalar: e.address}
	}
	e := c.value(n)
	switch operator {
	case "*":
		return dereference(e)
	case "!":
		return c.binary("==", e, constant(intType, 0))
	case "~":
		return c.binary("^", e, constant(intType, math.MaxUint64))
	case "-":
		if e.component().kind == floatKind {
			return c.binary("*", e, constant(intType, math.MaxUint64))
		}
		return c.binary("-", constant(intType, 0), e)
	}
	return c.update(operator[:1], e, constant(intType, 1), false)
}

func dereference(pointer expr) expr {
	if pointer.kind != pointerKind {
		refuse("an access through what is no pointer")
	}
	return inMemory(pointer.element, pointer.scalar)
}

// subscript also reads a vector's component, as clang allows. Past the vector's end that is unspecified.
func subscript(e, index expr) expr {
	if e.kind != vectorKind {
		return dereference(advance(e, index, 1))
	}
	return expr{ctype: e.element, scalar: func(it *item) word {
		words, i := e.parts(it), index.scalar(it)
		if i.unknown != 0 || i.bits >= uint64(len(words)) {
			return e.element.unspecified()
		}
		return words[i.bits]
	}}
}

// advance moves a pointer by sign times index elements. With an index that has a few unspecified bits, it
// returns the least address, and how much greater the true one may be.
func advance(pointer, index expr, sign int) expr {
	if pointer.kind != pointerKind || index.kind != integerKind {
		refuse("arithmetic on a pointer needs an integer")
	}
	step := uint64(sign * pointer.element.size)
	return apply(pointer.ctype, func(p, i, _ word) word {
		if i.unknown > math.MaxUint16 || i.unknown != 0 && sign < 0 {
			return pointer.unspecified()
		}
		return word{p.bits + i.bits&^i.unknown*step, p.unknown + i.unknown*step}
	}, pointer, index)
}

func member(e expr, name string) expr {
	if e.kind == vectorKind {
		return swizzle(e, name)
	}
	field, ok := e.fields[name]
	if !ok || e.address == nil {
		refuse("no variable has the field %s", name)
	}
	return e.inside(field)
}

func swizzle(e expr, name string) expr {
	letters := "xyzw"
	if name[0] == 's' {
		letters, name = "0123456789abcdef", name[1:]
	}
	var picks []int
	var layout []part
	for _, letter := range name {
		i := strings.IndexRune(letters, letter)
		if i < 0 || i >= e.length {
			refuse("a vector has no component %c", letter)
		}
		picks = append(picks, i)
		if e.address != nil {
			layout = append(layout, e.layout[i])
		}
	}
	t := vectorOf(e.element, len(picks))
	switch {
	case len(layout) == 1:
		return e.inside(layout[0])
	case len(layout) > 1:
		return scattered(t, layout, e.address)
	}
	return computed(t, func(it *item) []word {
		all, words := e.parts(it), make([]word, len(picks))
		for i, pick := range picks {
			words[i] = all[pick]
		}
		return words
	})
}

func (c *compiler) vector(n *syntax.Node) expr {
	t, length := builtinTypes[n.Type], 0
	var pieces []expr
	for _, kid := range n.Kids {
		piece := c.value(kid)
		pieces = append(pieces, convert(piece, piece.holding(t.element)))
		length += max(piece.length, 1)
	}
	if length == 1 {
		return convert(pieces[0], t)
	}
	if length != t.length {
		refuse("%v has %d components", n, length)
	}
	return computed(t, func(it *item) (words []word) {
		for i := range pieces {
			words = append(words, pieces[i].all(it)...)
		}
		return words
	})
}

func (c *compiler) binary(operator string, a, b expr) expr {
	switch {
	case operator == ",":
		first := a.effect()
		return computed(b.ctype, func(it *item) []word {
			first(it)
			return b.all(it)
		})
	case operator == "=":
		return assign(a, b)
	case syntax.IsAssignment(operator):
		return c.update(strings.TrimSuffix(operator, "="), a, b, false)
	case operator == "&&":
		return choice(a, expr{ctype: intType, scalar: nonZero(b)}, constant(intType, 0))
	case operator == "||":
		return choice(a, constant(intType, 1), expr{ctype: intType, scalar: nonZero(b)})
	case operator == "-" && a.kind == pointerKind && b.kind == pointerKind:
		size := int64(a.element.size)
		return apply(longType, strictly(longType, func(p, q, _ word) word { return known(uint64(int64(p.bits-q.bits) / size)) }), a, b)
	case operator == "+" && a.kind == pointerKind:
		return advance(a, b, 1)
	case operator == "-" && a.kind == pointerKind:
		return advance(a, b, -1)
	}
	t := common(a.ctype, b.ctype)
	if operator == "<<" || operator == ">>" {
		t = promoted(a.ctype)
		if b.kind == vectorKind {
			b = apply(t, conversion(b.element, t.component(), false), b)
		}
	}
	a, b = convert(a, t), convert(b, t)
	compare := comparison(operator, t.component())
	switch {
	case compare == nil:
		return apply(t, arithmetic(operator, t.component(), t.kind == vectorKind), a, b)
	case t.kind == pointerKind:
		return apply(intType, func(p, q, _ word) word {
			if p.bits>>offsetBits != q.bits>>offsetBits && operator != "==" && operator != "!=" {
				refuse("%s compares pointers to different objects", operator)
			}
			return compare(p, q, word{})
		}, a, b)
	case t.isScalar():
		return apply(intType, compare, a, b)
	}
	return apply(t.holding(integer(t.element.size, true)), func(x, y, _ word) word {
		w := compare(x, y, word{})
		return word{-w.bits, -w.unknown}
	}, a, b)
}

// update does a compound assignment, and finds its target's address once.
func (c *compiler) update(operator string, target, operand expr, givesOld bool) expr {
	var before []func(*item)
	if target.address != nil {
		address := inRegister(ulongType, c.newRegister())
		find := target.address
		before = append(before, func(it *item) { it.registers[address.register] = find(it) })
		if target.isScalar() {
			target = inMemory(target.ctype, address.scalar)
		} else {
			target = scattered(target.ctype, target.layout, address.scalar)
		}
	}
	change := assign(target, c.binary(operator, target, operand))
	if before == nil && !givesOld {
		return change
	}
	if !target.isScalar() {
		if givesOld {
			refuse("a vector is counted up or down")
		}
		return computed(target.ctype, func(it *item) []word {
			before[0](it)
			return change.parts(it)
		})
	}
	return expr{ctype: target.ctype, scalar: func(it *item) word {
		for _, step := range before {
			step(it)
		}
		if !givesOld {
			return change.scalar(it)
		}
		old := target.scalar(it)
		change.scalar(it)
		return old
	}}
}

func choice(condition, a, b expr) expr {
	t := common(a.ctype, b.ctype)
	a, b = convert(a, t), convert(b, t)
	if condition.kind == vectorKind {
		return apply(t, selection(t.component(), true), b, a, condition)
	}
	test := nonZero(condition)
	either := func(it *item) []word {
		it.perhaps++
		defer func() { it.perhaps-- }()
		words := slices.Clone(a.all(it))
		for i, other := range b.all(it) {
			words[i].unknown |= other.unknown | (words[i].bits ^ other.bits)
		}
		return words
	}
	if t.isScalar() {
		return expr{ctype: t, scalar: func(it *item) word {
			switch w := test(it); {
			case w.unknown != 0:
				return either(it)[0]
			case w.bits != 0:
				return a.scalar(it)
			}
			return b.scalar(it)
		}}
	}
	return computed(t, func(it *item) []word {
		switch w := test(it); {
		case w.unknown != 0:
			return either(it)
		case w.bits != 0:
			return a.parts(it)
		}
		return b.parts(it)
	})
}

// selection gives b where the condition c holds. That of a vector is its top bit.
func selection(t *ctype, vector bool) operation {
	return func(a, b, c word) word {
		switch {
		case c.unknown != 0:
			return t.unspecified()
		case vector && c.bits>>(t.bits()-1)&1 != 0, !vector && c.bits != 0:
			return b
		}
		return a
	}
}
