package oracle

import (
	"math"
	"math/bits"
)

// word is a scalar. An integer is extended to 64 bits, and unknown marks the bits that are unspecified.
type word struct{ bits, unknown uint64 }

// operation computes one component.
type operation func(a, b, c word) word

func known(bits uint64) word { return word{bits: bits} }

func truth(holds bool) word {
	if holds {
		return known(1)
	}
	return known(0)
}

func (t *ctype) unspecified() word { return word{unknown: t.fit(math.MaxUint64)} }

func (t *ctype) float(w word) float64 {
	if t.size == 4 {
		return float64(math.Float32frombits(uint32(w.bits)))
	}
	return math.Float64frombits(w.bits)
}

// rounded makes a float or a double. A sum, product, quotient or root of floats that was first
// rounded to a double still rounds correctly. The bits of a NaN differ between devices.
func (t *ctype) rounded(x float64) word {
	switch {
	case math.IsNaN(x):
		return t.unspecified()
	case t.size == 4:
		return known(uint64(math.Float32bits(float32(x))))
	}
	return known(math.Float64bits(x))
}

func (t *ctype) less(a, b word) bool {
	switch {
	case t.kind == floatKind:
		return t.float(a) < t.float(b)
	case t.signed:
		return int64(a.bits) < int64(b.bits)
	}
	return a.bits < b.bits
}

// strictly makes an operation's whole result, of type t, unspecified if any bit of an operand is.
func strictly(t *ctype, op operation) operation {
	open := t.unspecified()
	return func(a, b, c word) word {
		if a.unknown|b.unknown|c.unknown != 0 {
			return open
		}
		w := op(a, b, c)
		w.bits = t.fit(w.bits)
		return w
	}
}

// comparison returns nil for another operator. Its operation gives 1 or 0.
func comparison(operator string, t *ctype) operation {
	equal := func(a, b word) bool { return a.bits == b.bits }
	if t.kind == floatKind {
		equal = func(a, b word) bool { return t.float(a) == t.float(b) }
	}
	holds := map[string]func(a, b word) bool{
		"==": equal,
		"!=": func(a, b word) bool { return !equal(a, b) },
		"<":  t.less,
		">":  func(a, b word) bool { return t.less(b, a) },
		"<=": func(a, b word) bool { return t.less(a, b) || equal(a, b) },
		">=": func(a, b word) bool { return t.less(b, a) || equal(a, b) },
	}[operator]
	if holds == nil {
		return nil
	}
	return func(a, b, _ word) word {
		if a.unknown|b.unknown != 0 {
			return word{unknown: 1}
		}
		return truth(holds(a, b))
	}
}

// arithmetic returns a binary operator on a scalar type. Unless it wraps, a signed overflow is refused.
func arithmetic(operator string, t *ctype, wraps bool) operation {
	switch {
	case t.kind == floatKind:
		return floatArithmetic(operator, t)
	case t.kind != integerKind:
		refuse("%s needs numbers", operator)
	}
	checked := func(result uint64, overflows64 bool) word {
		if t.signed && !wraps && (overflows64 || t.fit(result) != result) {
			panic(refusal{ErrOverflow})
		}
		return known(result)
	}
	switch operator {
	case "&":
		return func(a, b, _ word) word {
			return word{a.bits & b.bits, (a.unknown | b.unknown) & (a.bits | a.unknown) & (b.bits | b.unknown)}
		}
	case "|":
		return func(a, b, _ word) word {
			return word{a.bits | b.bits, (a.unknown | b.unknown) &^ (a.bits &^ a.unknown) &^ (b.bits &^ b.unknown)}
		}
	case "^":
		return func(a, b, _ word) word { return word{a.bits ^ b.bits, a.unknown | b.unknown} }
	case "<<", ">>":
		return shift(operator == "<<", t)
	case "+":
		return strictly(t, func(a, b, _ word) word {
			sum := a.bits + b.bits
			return checked(sum, int64((a.bits^sum)&(b.bits^sum)) < 0)
		})
	case "-":
		return strictly(t, func(a, b, _ word) word {
			difference := a.bits - b.bits
			return checked(difference, int64((a.bits^b.bits)&(a.bits^difference)) < 0)
		})
	case "*":
		return strictly(t, func(a, b, _ word) word {
			product := a.bits * b.bits
			return checked(product, highProduct(longType, a.bits, b.bits) != uint64(int64(product)>>63))
		})
	}
	return division(operator == "%", t)
}

// shift takes its count modulo the width, as OpenCL does.
func shift(left bool, t *ctype) operation {
	move := func(x, by uint64) uint64 {
		switch {
		case left:
			return t.fit(x << by)
		case t.signed:
			return uint64(int64(x) >> by)
		}
		return x >> by
	}
	return func(a, b, _ word) word {
		if b.unknown != 0 {
			return t.unspecified()
		}
		by := b.bits & (t.bits() - 1)
		return word{move(a.bits, by), move(a.unknown, by)}
	}
}

// division by zero, or with a quotient that does not fit, has an unspecified result.
func division(remainder bool, t *ctype) operation {
	least, _ := t.limits()
	return strictly(t, func(a, b, _ word) word {
		if b.bits == 0 || t.signed && int64(a.bits) == least && int64(b.bits) == -1 {
			return t.unspecified()
		}
		quotient := a.bits / b.bits
		if t.signed {
			quotient = uint64(int64(a.bits) / int64(b.bits))
		}
		if remainder {
			return known(a.bits - quotient*b.bits)
		}
		return known(quotient)
	})
}

func highProduct(t *ctype, a, b uint64) uint64 {
	if t.size < 8 {
		return a * b >> t.bits()
	}
	high, _ := bits.Mul64(a, b)
	if t.signed {
		high -= uint64(int64(a)>>63)&b + uint64(int64(b)>>63)&a
	}
	return high
}

func floatArithmetic(operator string, t *ctype) operation {
	compute := map[string]func(x, y float64) float64{
		"+": func(x, y float64) float64 { return x + y },
		"-": func(x, y float64) float64 { return x - y },
		"*": func(x, y float64) float64 { return x * y },
		"/": func(x, y float64) float64 { return x / y },
	}[operator]
	if compute == nil {
		refuse("%s needs integers", operator)
	}
	return strictly(t, func(a, b, _ word) word { return t.rounded(compute(t.float(a), t.float(b))) })
}

// conversion converts between scalar types, with OpenCL's default rounding.
func conversion(from, to *ctype, saturates bool) operation {
	least, most := to.limits()
	switch {
	case from.kind == pointerKind && to.kind != pointerKind: // a device has other addresses
		return func(_, _, _ word) word { return to.unspecified() }
	case from.kind == floatKind && to.kind == floatKind:
		return strictly(to, func(a, _, _ word) word { return to.rounded(from.float(a)) })
	case from.kind == floatKind:
		return strictly(to, func(a, _, _ word) word { return truncate(from.float(a), to, saturates) })
	case to.kind == floatKind:
		return strictly(to, func(a, _, _ word) word {
			switch {
			case to.size == 4 && from.signed:
				return to.rounded(float64(float32(int64(a.bits))))
			case to.size == 4:
				return to.rounded(float64(float32(a.bits)))
			case from.signed:
				return to.rounded(float64(int64(a.bits)))
			}
			return to.rounded(float64(a.bits))
		})
	case saturates:
		return strictly(to, func(a, _, _ word) word {
			if from.signed && int64(a.bits) < 0 {
				return known(uint64(max(int64(a.bits), least)))
			}
			return known(min(a.bits, most))
		})
	}
	return func(a, _, _ word) word { return word{to.fit(a.bits), to.fit(a.unknown)} }
}

func truncate(x float64, to *ctype, saturates bool) word {
	least, most := to.limits()
	x = math.Trunc(x)
	inRange := x >= float64(least) && x < 2*float64(most/2+1)
	switch {
	case inRange && x < 0:
		return known(uint64(int64(x)))
	case inRange:
		return known(uint64(x))
	case !saturates:
		return to.unspecified()
	case x < 0:
		return known(uint64(least))
	case x > 0:
		return known(most)
	}
	return known(0)
}
