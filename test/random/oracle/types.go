package oracle

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

type kind int

const (
	voidKind kind = iota
	integerKind
	floatKind
	pointerKind // also an image
	vectorKind
	arrayKind
	structKind
)

type ctype struct {
	kind             kind
	size, align      int
	signed, volatile bool
	// element is what a pointer points to, or what a vector or an array holds length of.
	element *ctype
	length  int
	fields  map[string]part
	// parts lists the scalars of a vector, an array or a struct.
	parts []part
}

type part struct {
	*ctype
	offset int
}

func integer(size int, signed bool) *ctype {
	return &ctype{kind: integerKind, size: size, align: size, signed: signed}
}

var (
	voidType            = &ctype{size: 1, align: 1}
	intType, uintType   = integer(4, true), integer(4, false)
	longType, ulongType = integer(8, true), integer(8, false)
	floatType           = &ctype{kind: floatKind, size: 4, align: 4}
	doubleType          = &ctype{kind: floatKind, size: 8, align: 8}
	builtinTypes        = makeBuiltinTypes()
)

func makeBuiltinTypes() map[string]*ctype {
	types := map[string]*ctype{
		"void": voidType, "size_t": ulongType, "atomic_int": intType, "atomic_uint": uintType, "atomic_ulong": ulongType, "atomic_float": floatType,
		"image2d_t": pointerTo(voidType), "sampler_t": uintType,
	}
	for name, t := range map[string]*ctype{
		"char": integer(1, true), "uchar": integer(1, false), "short": integer(2, true), "ushort": integer(2, false),
		"int": intType, "uint": uintType, "long": longType, "ulong": ulongType, "float": floatType, "double": doubleType,
	} {
		types[name] = t
		for _, length := range []int{2, 3, 4, 8, 16} {
			types[fmt.Sprint(name, length)] = vectorOf(t, length)
		}
	}
	return types
}

func pointerTo(t *ctype) *ctype { return &ctype{kind: pointerKind, size: 8, align: 8, element: t} }

func arrayOf(element *ctype, length int) *ctype {
	t := &ctype{kind: arrayKind, size: length * element.size, align: element.align, element: element, length: length}
	for i := range length {
		t.include(element, i*element.size)
	}
	return t
}

// vectorOf returns the element's own type for a length of 1.
func vectorOf(element *ctype, length int) *ctype {
	if length == 1 {
		return element
	}
	t := arrayOf(element, length)
	if length == 3 {
		t.size += element.size
	}
	t.kind, t.align = vectorKind, t.size
	return t
}

func (t *ctype) include(member *ctype, offset int) {
	if member.isScalar() {
		t.parts = append(t.parts, part{member, offset})
	}
	for _, p := range member.parts {
		t.parts = append(t.parts, part{p.ctype, offset + p.offset})
	}
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

func (t *ctype) isScalar() bool { return t.kind < vectorKind }

func (t *ctype) isNumber() bool { return t.kind == integerKind || t.kind == floatKind }

// component is the type of a vector's components, or else the type itself.
func (t *ctype) component() *ctype {
	if t.kind == vectorKind {
		return t.element
	}
	return t
}

// holding returns a type of the same shape with other components.
func (t *ctype) holding(element *ctype) *ctype { return vectorOf(element, max(t.length, 1)) }

func (t *ctype) equals(u *ctype) bool {
	return t.kind == u.kind && t.size == u.size && t.signed == u.signed && t.length == u.length &&
		slices.EqualFunc(t.parts, u.parts, func(p, q part) bool { return p.equals(q.ctype) })
}

func (t *ctype) bits() uint64 { return 8 * uint64(t.size) }

// fit cuts a number to the type's width, and extends it to 64 bits again as its sign demands.
func (t *ctype) fit(bits uint64) uint64 {
	spare := (64 - t.bits()) & 63
	if t.signed {
		return uint64(int64(bits<<spare) >> spare)
	}
	return bits << spare >> spare
}

// limits returns an integer type's least and greatest values.
func (t *ctype) limits() (least int64, most uint64) {
	if t.signed {
		return -1 << (t.bits() - 1), 1<<(t.bits()-1) - 1
	}
	return 0, t.fit(math.MaxUint64)
}

// resolve returns the type that some words and stars name, and the address space of a variable of it.
func resolve(words string, typedefs map[string]*ctype) (t *ctype, where space) {
	for level, text := range strings.Split(words, "*") {
		volatile := false
		where = privateSpace
		if level > 0 {
			t = pointerTo(t)
		}
		for word := range strings.FieldsSeq(text) {
			switch {
			case word == "volatile":
				volatile = true
			case word == "local":
				where = localSpace
			case word == "global" || word == "constant":
				where = globalSpace
			case builtinTypes[word] != nil:
				t = builtinTypes[word]
			case typedefs[word] != nil:
				t = typedefs[word]
			}
		}
		if t == nil {
			refuse("%q names no type", words)
		}
		if volatile {
			qualified := *t
			qualified.volatile = true
			t = &qualified
		}
	}
	return t, where
}

// promoted applies C's integer promotions, which OpenCL does not apply to vectors.
func promoted(t *ctype) *ctype {
	if t.kind == integerKind && t.size < intType.size {
		return intType
	}
	return t
}

// common applies the usual arithmetic conversions.
func common(a, b *ctype) *ctype {
	a, b = promoted(a), promoted(b)
	switch {
	case !a.isNumber():
		return a
	case !b.isNumber():
		return b
	case a.kind != b.kind:
		if a.kind == floatKind {
			return a
		}
		return b
	case a.size > b.size || a.size == b.size && !a.signed:
		return a
	}
	return b
}
