package oracle

import (
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/heddle-cl/heddle/test/random/syntax"
)

// call is a call of a built-in function.
type call struct {
	name string
	node *syntax.Node
	args []expr
}

// arg returns an argument, which must be there.
func (f call) arg(i int) expr {
	if i >= len(f.args) {
		refuse("%s needs more arguments", f.name)
	}
	return f.args[i]
}

func (f call) unknown() expr {
	refuse("the oracle does not know %v", f.node)
	return expr{}
}

func (c *compiler) call(n *syntax.Node) expr {
	f := call{name: n.Text, node: n}
	for _, kid := range n.Kids {
		f.args = append(f.args, c.value(kid))
	}
	has := func(prefix string) bool { return strings.HasPrefix(f.name, prefix) }
	switch {
	case c.functions[f.name] != nil:
		body, result := c.instantiate(c.functions[f.name], f.args)
		return computed(result.ctype, func(it *item) []word {
			body.run(it)
			return result.all(it)
		})
	case f.name == "mem_fence" || f.name == "atomic_work_item_fence":
		return expr{ctype: voidType, scalar: func(it *item) word {
			it.lastRelease, it.lastAcquire = it.tick(), it.tick()
			return word{}
		}}
	case strings.Contains(f.name, "image"):
		return imageFunction(f)
	case has("get_"):
		c.cooperates = c.cooperates || strings.Contains(f.name, "sub_group")
		return query(f)
	case has("atom"):
		return atomic(f)
	case has("sub_group_"), has("work_group_"), f.name == "barrier":
		return c.collective(f)
	case has("convert_"):
		name, saturates := strings.CutSuffix(strings.TrimPrefix(f.name, "convert_"), "_sat")
		t, _ := resolve(name, nil)
		return apply(t, conversion(f.arg(0).component(), t.component(), saturates), f.arg(0))
	case has("as_"):
		t, _ := resolve(strings.TrimPrefix(f.name, "as_"), nil)
		return reinterpret(f.arg(0), t)
	case has("vload"):
		return packed(strings.TrimPrefix(f.name, "vload"), f.arg(0), f.arg(1))
	case has("vstore"):
		return assign(packed(strings.TrimPrefix(f.name, "vstore"), f.arg(1), f.arg(2)), f.arg(0))
	case f.name == "select":
		return apply(f.arg(0).ctype, selection(f.arg(0).component(), f.arg(0).kind == vectorKind), f.arg(0), convert(f.arg(1), f.arg(0).ctype), f.arg(2))
	}
	return componentwise(f)
}

func query(f call) expr {
	dim := 0
	if len(f.args) > 0 {
		dim, _ = strconv.Atoi(f.node.Kids[0].Text)
		if f.node.Kids[0].Kind != syntax.Number || dim > 2 {
			return f.unknown()
		}
	}
	position := func(it *item, dim int) uint64 { return it.groupID[dim]*it.local[dim] + it.localID[dim] }
	answer := map[string]func(it *item) uint64{
		"get_global_id":           func(it *item) uint64 { return it.offset[dim] + position(it, dim) },
		"get_global_size":         func(it *item) uint64 { return it.global[dim] },
		"get_global_offset":       func(it *item) uint64 { return it.offset[dim] },
		"get_local_id":            func(it *item) uint64 { return it.localID[dim] },
		"get_local_size":          func(it *item) uint64 { return it.localSize[dim] },
		"get_enqueued_local_size": func(it *item) uint64 { return it.local[dim] },
		"get_group_id":            func(it *item) uint64 { return it.groupID[dim] },
		"get_num_groups":          func(it *item) uint64 { return it.groups(dim) },
		"get_local_linear_id":     func(it *item) uint64 { return uint64(it.index) },
		"get_global_linear_id": func(it *item) uint64 {
			return (position(it, 2)*it.global[1]+position(it, 1))*it.global[0] + position(it, 0)
		},
		"get_sub_group_id":       func(it *item) uint64 { return uint64(it.index / it.SubGroupSize) },
		"get_sub_group_local_id": func(it *item) uint64 { return uint64(it.lane()) },
		"get_sub_group_size":     func(it *item) uint64 { return uint64(len(it.subGroup.items)) },
		"get_max_sub_group_size": func(it *item) uint64 { return uint64(it.SubGroupSize) },
		"get_num_sub_groups":     func(it *item) uint64 { return uint64((len(it.group.items)-1)/it.SubGroupSize + 1) },
	}[f.name]
	if answer == nil {
		return f.unknown()
	}
	t := ulongType
	if strings.Contains(f.name, "sub_group") {
		t = uintType
	}
	return expr{ctype: t, scalar: func(it *item) word { return known(answer(it)) }}
}

func reinterpret(e expr, to *ctype) expr {
	if e.size != to.size || e.length == 3 || to.length == 3 {
		refuse("as_type between types of different sizes")
	}
	from, each := e.component(), to.component()
	return computed(to, func(it *item) []word {
		var data, unknown [128]byte
		for i, w := range e.all(it) {
			put(data[i*from.size:], from.size, w.bits)
			put(unknown[i*from.size:], from.size, w.unknown)
		}
		words := make([]word, max(to.length, 1))
		for i := range words {
			words[i] = word{each.fit(get(data[i*each.size:], each.size)), each.fit(get(unknown[i*each.size:], each.size))}
		}
		return words
	})
}

// packed is the vector that vloadn and vstoren reach, which has no padding and is aligned as its components are.
func packed(digits string, index, pointer expr) expr {
	length, _ := strconv.Atoi(digits)
	if length < 2 || pointer.kind != pointerKind || !pointer.element.isNumber() {
		refuse("vload%s or vstore%[1]s of no numbers", digits)
	}
	t := vectorOf(pointer.element, length)
	return scattered(t, t.parts, advance(pointer, convert(index, ulongType), length).scalar)
}

// componentwise serves functions whose arguments all take the first one's type.
func componentwise(f call) expr {
	t := f.arg(0).ctype
	operands := make([]expr, len(f.args))
	for i, arg := range f.args {
		operands[i] = convert(arg, t)
	}
	each := t.component()
	op := integerFunction(f.name, each)
	if each.kind == floatKind {
		op = floatFunction(f.name, each)
	}
	if op == nil || !each.isNumber() {
		return f.unknown()
	}
	if strings.HasPrefix(f.name, "abs") {
		t = t.holding(integer(each.size, false))
	}
	return apply(t, strictly(t.component(), op), operands...)
}

func (t *ctype) lesser(a, b, _ word) word {
	if t.less(b, a) {
		return b
	}
	return a
}

func (t *ctype) greater(a, b, _ word) word {
	if t.less(a, b) {
		return b
	}
	return a
}

func integerFunction(name string, t *ctype) operation {
	least, most := t.limits()
	width, pattern := t.bits(), integer(t.size, false).fit
	negative := func(w word) bool { return t.less(w, word{}) }
	return map[string]operation{
		"min": t.lesser,
		"max": t.greater,
		"clamp": func(x, low, high word) word {
			if t.less(high, low) {
				return t.unspecified()
			}
			return t.lesser(t.greater(x, low, word{}), high, word{})
		},
		"abs":      func(a, _, _ word) word { return known(t.greater(a, word{}, a).bits - t.lesser(a, word{}, a).bits) },
		"abs_diff": func(a, b, _ word) word { return known(t.greater(a, b, a).bits - t.lesser(a, b, a).bits) },
		"add_sat": func(a, b, _ word) word {
			switch sum := known(t.fit(a.bits + b.bits)); {
			case t.less(sum, a) == negative(b):
				return sum
			case negative(b):
				return known(uint64(least))
			}
			return known(most)
		},
		"sub_sat": func(a, b, _ word) word {
			switch difference := known(t.fit(a.bits - b.bits)); {
			case t.less(a, difference) == negative(b):
				return difference
			case negative(b):
				return known(most)
			}
			return known(uint64(least))
		},
		"hadd": func(a, b, _ word) word {
			return known(a.bits&b.bits + shift(false, t)(known(a.bits^b.bits), known(1), word{}).bits)
		},
		"rotate": func(a, b, _ word) word {
			return known(a.bits<<(b.bits%width) | pattern(a.bits)>>(width-b.bits%width))
		},
		"mul_hi":    func(a, b, _ word) word { return known(highProduct(t, a.bits, b.bits)) },
		"popcount":  func(a, _, _ word) word { return known(uint64(bits.OnesCount64(pattern(a.bits)))) },
		"clz":       func(a, _, _ word) word { return known(width - uint64(bits.Len64(pattern(a.bits)))) },
		"ctz":       func(a, _, _ word) word { return known(min(uint64(bits.TrailingZeros64(a.bits)), width)) },
		"bitselect": func(a, b, c word) word { return known(a.bits&^c.bits | b.bits&c.bits) },
	}[name]
}

// floatFunction gives sin, cos, exp2 and log2 more exactly than OpenCL asks. A kernel must round their
// last bits away. For sqrt it needs -cl-fp32-correctly-rounded-divide-sqrt.
func floatFunction(name string, t *ctype) operation {
	if name == "fmin" || name == "fmax" {
		return func(a, b, _ word) word {
			switch x, y := t.float(a), t.float(b); {
			case x == y && a != b: // zeros of either sign
				return t.unspecified()
			case math.IsNaN(y), !math.IsNaN(x) && (x < y) == (name == "fmin"):
				return t.rounded(x)
			default:
				return t.rounded(y)
			}
		}
	}
	compute := map[string]func(float64) float64{
		"fabs": math.Abs, "sqrt": math.Sqrt, "floor": math.Floor, "trunc": math.Trunc, "rint": math.RoundToEven,
		"sin": math.Sin, "cos": math.Cos, "exp2": math.Exp2, "log2": math.Log2,
	}[name]
	if compute == nil {
		return nil
	}
	return func(a, _, _ word) word { return t.rounded(compute(t.float(a))) }
}
