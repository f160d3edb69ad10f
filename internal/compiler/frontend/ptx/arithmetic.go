package ptx

import (
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

var arithmetic = map[string]func(*translator){
	"add": either((*translator).add, (*translator).rounded), "addc": (*translator).add,
	"sub": either((*translator).add, (*translator).rounded), "subc": (*translator).add,
	"mul": either((*translator).multiply, (*translator).rounded),
	"mad": either((*translator).multiply, (*translator).rounded), "madc": (*translator).multiply,
	"div": either((*translator).divide, (*translator).rounded), "rem": (*translator).divide,
	"min": (*translator).extreme, "max": (*translator).extreme,
	"abs": (*translator).sign, "neg": (*translator).sign,
	"setp": (*translator).setPredicate,
	"selp": func(t *translator) {
		k := t.kind()
		t.write(k, t.Select(t.read(3, pred), t.read(1, k), t.read(2, k)))
	},
	"sad": func(t *translator) {
		k := t.integerKind()
		t.write(k, t.Binary(llvm.Add, t.distance(t.read(1, k), t.read(2, k), k.signed()), t.read(3, k)))
	},
	"dp4a": func(t *translator) {
		letters := t.need("u32", "s32")[:1] + t.need("u32", "s32")[:1]
		t.write(b32, t.builtin("__hip_dot4_"+letters, t.integer(32), t.read(1, b32), t.read(2, b32), t.read(3, b32)))
	},
	"vadd": (*translator).video, "vsub": (*translator).video, "vabsdiff": (*translator).video,
	"vshl": (*translator).video, "vshr": (*translator).video,
}

func either(onIntegers, onFloats func(*translator)) func(*translator) {
	return func(t *translator) {
		choose(slices.Contains(t.modifiers, "f32") || slices.Contains(t.modifiers, "f64"), onFloats, onIntegers)(t)
	}
}

func (t *translator) add() {
	k := t.integerKind()
	t.writeSum(k, choose(strings.HasPrefix(t.name, "sub"), llvm.Sub, llvm.Add), t.read(1, k), t.read(2, k))
}

// writeSum takes in the carry or borrow if the instruction's name ends in c, and gives it out under .cc.
func (t *translator) writeSum(k kind, op llvm.Opcode, a, b llvm.Value) {
	sum := t.Binary(op, a, b)
	wraps := func(before, after llvm.Value) llvm.Value {
		return t.ICmp(choose(op == llvm.Add, llvm.ULT, llvm.UGT), after, before)
	}
	out := wraps(a, sum)
	if strings.HasSuffix(t.name, "c") {
		with := t.Binary(op, sum, t.IntCast(t.Load(t.integer(1), t.carry), sum.Type(), false))
		out, sum = t.Binary(llvm.Or, out, wraps(sum, with)), with
	}
	if t.has("cc") {
		t.Store(out, t.carry)
	}
	t.write(k, sum)
}

func (t *translator) multiply() {
	k, part := t.integerKind(), t.need("lo", "hi", "wide")
	a, b := t.read(1, k), t.read(2, k)
	var product llvm.Value
	switch {
	case part == "lo":
		product = t.Binary(llvm.Mul, a, b)
	case k.bits == 64:
		require(part == "hi")
		product = t.builtin(choose(k.signed(), "_Z6mul_hill", "_Z6mul_himm"), a.Type(), a, b)
	default:
		wide := t.integer(2 * k.bits)
		product = t.Binary(llvm.Mul, t.IntCast(a, wide, k.signed()), t.IntCast(b, wide, k.signed()))
		if part == "hi" {
			product = t.IntCast(t.Binary(llvm.LShr, product, like(product, k.bits)), a.Type(), false)
		} else {
			k.bits *= 2
		}
	}
	if t.name == "mul" {
		t.write(k, product)
	} else {
		t.writeSum(k, llvm.Add, product, t.read(3, k))
	}
}

func (t *translator) divide() {
	k := t.integerKind()
	op := choose(t.name == "div", choose(k.signed(), llvm.SDiv, llvm.UDiv), choose(k.signed(), llvm.SRem, llvm.URem))
	t.write(k, t.Binary(op, t.read(1, k), t.read(2, k)))
}

func (t *translator) extreme() {
	k := t.kind()
	name := choose(k.float(), t.name+"num", string(k.letter)+t.name)
	require(k.letter != 'b' && k != pred)
	t.write(k, t.intrinsic(name, t.read(1, k), t.read(2, k)))
}

func (t *translator) sign() {
	k := t.kind()
	x := t.read(1, k)
	switch {
	case k.float() && t.name == "abs":
		x = t.intrinsic("fabs", x)
	case k.float():
		x = t.FNeg(x)
	case t.name == "abs":
		x = t.intrinsic("abs", x, llvm.Zero(t.integer(1)))
	default:
		x = t.Binary(llvm.Sub, like(x, 0), x)
	}
	t.write(k, x)
}

func (t *translator) distance(a, b llvm.Value, signed bool) llvm.Value {
	letter := choose(signed, "s", "u")
	return t.Binary(llvm.Sub, t.intrinsic(letter+"max", a, b), t.intrinsic(letter+"min", a, b))
}

// video takes the forms on whole words, with or without an addition.
func (t *translator) video() {
	t.need("u32", "s32")
	signed := t.need("u32", "s32") == "s32"
	a, b := t.read(1, b32), t.read(2, b32)
	switch alike := (t.need("u32", "s32") == "s32") == signed; t.name {
	case "vadd", "vsub":
		a = t.Binary(choose(t.name == "vadd", llvm.Add, llvm.Sub), a, b)
	case "vabsdiff":
		require(alike)
		a = t.distance(a, b, signed)
	default:
		if t.need("clamp", "wrap") == "wrap" {
			b = t.Binary(llvm.And, b, t.word(31))
		}
		a = t.shifted(choose(t.name == "vshl", llvm.Shl, choose(signed, llvm.AShr, llvm.LShr)), a, b)
	}
	if t.has("add") {
		a = t.Binary(llvm.Add, a, t.read(3, b32))
	}
	t.write(b32, a)
}

var (
	signedOrders   = map[string]llvm.IntPredicate{"eq": llvm.EQ, "ne": llvm.NE, "lt": llvm.SLT, "le": llvm.SLE, "gt": llvm.SGT, "ge": llvm.SGE}
	unsignedOrders = map[string]llvm.IntPredicate{
		"eq": llvm.EQ, "ne": llvm.NE, "lt": llvm.ULT, "le": llvm.ULE, "gt": llvm.UGT, "ge": llvm.UGE,
		"lo": llvm.ULT, "ls": llvm.ULE, "hi": llvm.UGT, "hs": llvm.UGE,
	}
	// floatOrders is in LLVM's order, which starts at 1.
	floatOrders = []string{"eq", "gt", "ge", "lt", "le", "ne", "num", "nan", "equ", "gtu", "geu", "ltu", "leu", "neu"}
)

func (t *translator) setPredicate() {
	k := t.kind()
	a, b := t.read(1, k), t.read(2, k)
	var holds llvm.Value
	if k.float() {
		holds = t.FCmp(llvm.FloatPredicate(1+slices.Index(floatOrders, t.need(floatOrders...))), a, b)
	} else {
		order, found := choose(k.signed(), signedOrders, unsignedOrders)[t.need("eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs")]
		require(found)
		holds = t.ICmp(order, a, b)
	}
	results := []llvm.Value{holds, t.Not(holds)}
	if op := t.take("and", "or", "xor"); op != "" {
		for i, result := range results {
			results[i] = t.Binary(logical[op], result, t.read(3, pred))
		}
	}
	t.writePair(pred, results[0], results[1])
}

// writePair writes to a destination such as d|p, whose predicate may be absent.
func (t *translator) writePair(k kind, x, predicate llvm.Value) {
	first, second, both := strings.Cut(t.operand(0), "|")
	t.assign(first, k, x)
	if both {
		t.assign(second, pred, predicate)
	}
}
