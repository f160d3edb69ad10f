package ptx

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

var logical = map[string]llvm.Opcode{"and": llvm.And, "or": llvm.Or, "xor": llvm.Xor}

var bitwise = map[string]func(*translator){
	"mov": (*translator).move,
	"and": (*translator).logic, "or": (*translator).logic, "xor": (*translator).logic,
	"shl": (*translator).shift, "shr": (*translator).shift, "shf": (*translator).funnel,
	"lop3": (*translator).lookUp, "bfe": (*translator).extract, "bfi": (*translator).insert, "bfind": (*translator).findTop,
	"not":  onBits(false, func(t *translator, x llvm.Value) llvm.Value { return t.Not(x) }),
	"brev": onBits(false, func(t *translator, x llvm.Value) llvm.Value { return t.intrinsic("bitreverse", x) }),
	"popc": onBits(true, func(t *translator, x llvm.Value) llvm.Value { return t.intrinsic("ctpop", x) }),
	"clz":  onBits(true, (*translator).leadingZeros),
	"prmt": func(t *translator) {
		t.need("b32")
		t.write(b32, t.builtin("__hip_permute", t.integer(32), t.read(1, b32), t.read(2, b32), t.read(3, b32)))
	},
}

func onBits(counts bool, f func(*translator, llvm.Value) llvm.Value) func(*translator) {
	return func(t *translator) {
		k := t.integerKind()
		t.write(choose(counts, u32, k), f(t, t.read(1, k)))
	}
}

func (t *translator) leadingZeros(x llvm.Value) llvm.Value {
	return t.intrinsic("ctlz", x, llvm.Zero(t.integer(1)))
}

// move also packs and unpacks vectors.
func (t *translator) move() {
	k := t.kind()
	to, from := elements(t.operand(0)), elements(t.operand(1))
	count := len(to) * len(from)
	if count == 1 {
		t.assign(to[0], k, t.value(from[0], k))
		return
	}
	require(k.letter == 'b' && (count == 2 || count == 4) && min(len(to), len(from)) == 1)
	part, whole := kind{'b', k.bits / count}, llvm.Zero(t.typeOf(k))
	for i, operand := range from {
		x := t.IntCast(t.value(operand, choose(len(from) == 1, k, part)), whole.Type(), false)
		whole = t.Binary(llvm.Or, whole, t.Binary(llvm.Shl, x, like(x, i*part.bits)))
	}
	for i, operand := range to {
		x := t.Binary(llvm.LShr, whole, like(whole, i*part.bits))
		t.assign(operand, part, t.IntCast(x, t.integer(k.bits/len(to)), false))
	}
}

func (t *translator) logic() {
	k := t.integerKind()
	t.write(k, t.Binary(logical[t.name], t.read(1, k), t.read(2, k)))
}

// shifted takes any count, a word, as PTX does.
func (t *translator) shifted(op llvm.Opcode, x, count llvm.Value) llvm.Value {
	last := like(count, x.Type().Bits()-1)
	result := t.Binary(op, x, t.IntCast(t.intrinsic("umin", count, last), x.Type(), false))
	if op == llvm.AShr {
		return result
	}
	return t.Select(t.ICmp(llvm.UGT, count, last), like(x, 0), result)
}

func (t *translator) shift() {
	k := t.integerKind()
	t.write(k, t.shifted(choose(t.name == "shl", llvm.Shl, choose(k.signed(), llvm.AShr, llvm.LShr)), t.read(1, k), t.read(2, u32)))
}

func (t *translator) funnel() {
	t.need("b32")
	side, low, high, count := t.need("l", "r"), t.read(1, b32), t.read(2, b32), t.read(3, u32)
	result := t.intrinsic("fsh"+side, high, low, count)
	if t.need("clamp", "wrap") == "clamp" {
		result = t.Select(t.ICmp(llvm.UGT, count, t.word(31)), choose(side == "l", low, high), result)
	}
	t.write(b32, result)
}

// lookUp writes the table as an exclusive or of products, which folds to few operations once it is known.
func (t *translator) lookUp() {
	t.need("b32")
	table, result := t.read(4, b32), t.word(0)
	for i, lower := range []uint64{0x55, 0x33, 0x0f} {
		table = t.Binary(llvm.Xor, table, t.Binary(llvm.Shl, t.Binary(llvm.And, table, t.word(lower)), t.word(1<<i)))
	}
	for term := range 8 {
		product := t.Binary(llvm.AShr, t.Binary(llvm.Shl, table, like(table, 31-term)), t.word(31))
		for i := range 3 {
			if term>>i&1 != 0 {
				product = t.Binary(llvm.And, product, t.read(3-i, b32))
			}
		}
		result = t.Binary(llvm.Xor, result, product)
	}
	t.write(b32, result)
}

// field reads a position and a length, and returns them with as many low bits set as the length.
func (t *translator) field(k kind, first int) (position, length, ones llvm.Value) {
	position, length = t.Binary(llvm.And, t.read(first, u32), t.word(255)), t.Binary(llvm.And, t.read(first+1, u32), t.word(255))
	return position, length, t.Not(t.shifted(llvm.Shl, llvm.AllOnes(t.typeOf(k)), length))
}

func (t *translator) extract() {
	k := t.integerKind()
	position, length, ones := t.field(k, 2)
	x := t.shifted(choose(k.signed(), llvm.AShr, llvm.LShr), t.read(1, k), position)
	result := t.Binary(llvm.And, x, ones)
	if k.signed() {
		top := t.IntCast(t.shifted(llvm.LShr, x, t.Binary(llvm.Sub, length, t.word(1))), t.integer(1), false)
		result = t.Select(top, t.Binary(llvm.Or, result, t.Not(ones)), result)
	}
	t.write(k, result)
}

func (t *translator) insert() {
	k := t.integerKind()
	position, _, ones := t.field(k, 3)
	into := t.read(2, k)
	changes := t.Binary(llvm.Xor, into, t.shifted(llvm.Shl, t.read(1, k), position))
	t.write(k, t.Binary(llvm.Xor, into, t.Binary(llvm.And, changes, t.shifted(llvm.Shl, ones, position))))
}

func (t *translator) findTop() {
	k := t.integerKind()
	x := t.read(1, k)
	if k.signed() {
		x = t.Binary(llvm.Xor, x, t.Binary(llvm.AShr, x, like(x, k.bits-1)))
	}
	zeros := t.IntCast(t.leadingZeros(x), t.integer(32), false)
	if t.has("shiftamt") {
		t.write(u32, t.Select(t.ICmp(llvm.EQ, x, like(x, 0)), like(zeros, -1), zeros))
	} else {
		t.write(u32, t.Binary(llvm.Sub, like(zeros, k.bits-1), zeros))
	}
}
