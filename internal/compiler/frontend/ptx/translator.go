package ptx

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/frontend/spirv"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// unknown is the panic that gives up on a piece of assembly.
type unknown struct{}

func require(condition bool) {
	if !condition {
		panic(unknown{})
	}
}

// kind is a type of PTX, such as s32: one of the letters b, u, s, f and p (a predicate), and a width.
type kind struct {
	letter byte
	bits   int
}

var (
	pred, b32, u32, u64 = kind{'p', 1}, kind{'b', 32}, kind{'u', 32}, kind{'u', 64}
	f16, f32, f64       = kind{'f', 16}, kind{'f', 32}, kind{'f', 64}
)

func (k kind) signed() bool { return k.letter == 's' }
func (k kind) float() bool  { return k.letter == 'f' }

func kindOf(name string) (kind, bool) {
	if name == "pred" {
		return pred, true
	}
	bits, _ := strconv.Atoi(name[1:])
	k := kind{name[0], bits}
	return k, strings.ContainsAny(name[:1], "busf") && slices.Contains([]int{8, 16, 32, 64}, bits) && k != kind{'f', 8}
}

// register holds bits, whatever their type.
type register struct {
	variable llvm.Value
	// pointer is the operand itself, while the register holds a pointer that no statement has changed.
	pointer llvm.Value
}

// translator builds the function for one piece of assembly.
type translator struct {
	llvm.Builder
	m        llvm.Module
	function llvm.Value
	scopes   []map[string]*register
	labels   map[string]llvm.Block
	carry    llvm.Value
	// The current statement. Its modifiers are removed as they are understood.
	statement
	used int
}

// define returns a function that does what the call does, or nil. The address of the carry flag is
// a last parameter, if the code uses that.
func define(m llvm.Module, call llvm.Value, c code) (function llvm.Value) {
	params := call.CallType().Params()
	reads, writes := c.carry()
	if reads || writes {
		params = append(params, m.Context().Pointer(llvm.PrivateSpace))
	}
	t := translator{Builder: m.Context().NewBuilder(), m: m, scopes: []map[string]*register{{}}, labels: map[string]llvm.Block{}}
	defer t.Dispose()
	t.function = m.AddFunction("heddle.ptx", llvm.FunctionType(call.Type(), params...))
	defer func() {
		if failure := recover(); failure == (unknown{}) {
			t.function.DeleteFunction()
		} else if failure != nil {
			panic(failure)
		}
	}()
	t.function.SetLinkage(llvm.Internal)
	for _, name := range []string{"alwaysinline", "convergent", "nounwind"} {
		t.function.AddAttribute(llvm.OnFunction, name, 0)
	}
	if reads || writes {
		t.carry = t.function.Params()[len(params)-1]
	}
	t.AtEnd(t.function.AddBlock())
	t.continueIn(t.function.AddBlock())
	outputs := t.bind(call)
	for _, s := range c {
		if s.label != "" {
			require(t.labels[s.label] == llvm.Block{})
			t.labels[s.label] = t.function.AddBlock()
		}
	}
	for _, s := range c {
		t.translate(s)
	}
	t.finish(call.Type(), outputs)
	return t.function
}

func (t *translator) continueIn(block llvm.Block) {
	t.Br(block)
	t.AtEnd(block)
}

func (t *translator) declare(name string, bits int) *register {
	here := t.Block()
	t.Before(t.function.EntryBlock().Terminator())
	r := &register{variable: t.Alloca(t.integer(bits))}
	t.Store(llvm.Zero(t.integer(bits)), r.variable)
	t.AtEnd(here)
	t.scopes[len(t.scopes)-1][name] = r
	return r
}

func (t *translator) bitsOf(of llvm.Type) int {
	require(slices.Contains([]llvm.TypeKind{llvm.IntegerKind, llvm.HalfKind, llvm.FloatKind, llvm.DoubleKind, llvm.PointerKind}, of.Kind()))
	return 8 * int(t.m.SizeOf(of))
}

// bind makes a register for each operand, and returns those of the outputs.
func (t *translator) bind(call llvm.Value) (outputs []*register) {
	params := t.function.Params()
	for i, constraint := range strings.Split(call.Callee().AssemblyConstraints(), ",") {
		name := "$" + strconv.Itoa(i)
		require(!strings.Contains(constraint, "*"))
		switch {
		case constraint == "" || constraint[0] == '~':
		case constraint[0] == '=':
			result := call.Type()
			if result.Kind() == llvm.StructKind {
				result = result.Field(i)
			}
			outputs = append(outputs, t.declare(name, t.bitsOf(result)))
		default:
			x := params[0]
			params = params[1:]
			r := t.declare(name, t.bitsOf(x.Type()))
			if tied, err := strconv.Atoi(constraint); err == nil {
				r = outputs[tied]
			} else if x.Type().Kind() == llvm.PointerKind {
				r.pointer = x
			}
			t.Store(t.IntCast(t.asBits(x), r.variable.AllocatedType(), false), r.variable)
		}
	}
	return outputs
}

func (t *translator) finish(result llvm.Type, outputs []*register) {
	value := func(r *register, as llvm.Type) llvm.Value {
		switch as.Kind() {
		case llvm.PointerKind:
			return t.Cast(llvm.IntToPtr, t.load(r), as)
		case llvm.IntegerKind:
			return t.IntCast(t.load(r), as, false)
		}
		return t.Cast(llvm.BitCast, t.load(r), as)
	}
	switch len(outputs) {
	case 0:
		t.RetVoid()
	case 1:
		t.Ret(value(outputs[0], result))
	default:
		all := llvm.Poison(result)
		for i, r := range outputs {
			all = t.InsertValue(all, value(r, result.Field(i)), i)
		}
		t.Ret(all)
	}
}

var instructions = func() map[string]func(*translator) {
	all := map[string]func(*translator){".reg": (*translator).declareAll, "bra": (*translator).branch}
	for _, table := range []map[string]func(*translator){arithmetic, bitwise, floating, memory, warp} {
		maps.Copy(all, table)
	}
	return all
}()

func (t *translator) translate(s statement) {
	t.statement, t.used = s, 0
	t.modifiers = slices.Clone(s.modifiers)
	switch {
	case s.label != "":
		t.continueIn(t.labels[s.label])
	case s.name == "{":
		t.scopes = append(t.scopes, map[string]*register{})
	case s.name == "}":
		require(len(t.scopes) > 1)
		t.scopes = t.scopes[:len(t.scopes)-1]
	default:
		emit := instructions[s.name]
		require(emit != nil)
		if s.guard != "" {
			guarded, after := t.function.AddBlock(), t.function.AddBlock()
			t.CondBr(t.value(s.guard, pred), guarded, after)
			t.AtEnd(guarded)
			emit(t)
			t.continueIn(after)
		} else {
			emit(t)
		}
		require(len(t.modifiers) == 0 && t.used == len(s.operands))
	}
}

func (t *translator) declareAll() {
	k := t.kind()
	for i := range t.operands {
		name, count, several := strings.Cut(t.operand(i), "<")
		if !several {
			t.declare(name, k.bits)
			continue
		}
		n, err := strconv.ParseUint(strings.TrimSuffix(count, ">"), 10, 10)
		require(err == nil)
		for j := range int(n) {
			t.declare(name+strconv.Itoa(j), k.bits)
		}
	}
}

func (t *translator) branch() {
	t.has("uni")
	to, found := t.labels[t.operand(0)]
	require(found)
	t.Br(to)
	t.AtEnd(t.function.AddBlock())
}

// take removes the first modifier that is one of the choices, and returns it or "".
func (t *translator) take(choices ...string) string {
	i := slices.IndexFunc(t.modifiers, func(m string) bool { return slices.Contains(choices, m) })
	if i < 0 {
		return ""
	}
	taken := t.modifiers[i]
	t.modifiers = slices.Delete(t.modifiers, i, i+1)
	return taken
}

func (t *translator) has(modifier string) bool { return t.take(modifier) != "" }

func (t *translator) need(choices ...string) string {
	taken := t.take(choices...)
	require(taken != "")
	return taken
}

// kind takes the first modifier that is a type.
func (t *translator) kind() kind {
	for _, modifier := range t.modifiers {
		if k, ok := kindOf(modifier); ok {
			t.take(modifier)
			return k
		}
	}
	panic(unknown{})
}

func (t *translator) integerKind() kind {
	k := t.kind()
	require(!k.float())
	return k
}

func (t *translator) integer(bits int) llvm.Type { return t.m.Context().Int(bits) }
func (t *translator) word(n uint64) llvm.Value   { return llvm.ConstInt(t.integer(32), n) }

func (t *translator) typeOf(k kind) llvm.Type {
	switch k {
	case f16:
		return t.m.Context().Half()
	case f32:
		return t.m.Context().Float()
	case f64:
		return t.m.Context().Double()
	}
	return t.integer(k.bits)
}

func (t *translator) asBits(x llvm.Value) llvm.Value {
	switch x.Type().Kind() {
	case llvm.IntegerKind:
		return x
	case llvm.PointerKind:
		return t.Cast(llvm.PtrToInt, x, t.integer(64))
	}
	return t.Cast(llvm.BitCast, x, t.integer(t.bitsOf(x.Type())))
}

func (t *translator) find(name string) *register {
	for _, scope := range slices.Backward(t.scopes) {
		if r := scope[name]; r != nil {
			return r
		}
	}
	return nil
}

func (t *translator) load(r *register) llvm.Value {
	return t.Load(r.variable.AllocatedType(), r.variable)
}

func (t *translator) operand(i int) string {
	require(i < len(t.operands))
	t.used = max(t.used, i+1)
	return t.operands[i]
}

func (t *translator) read(i int, k kind) llvm.Value { return t.value(t.operand(i), k) }
func (t *translator) write(k kind, x llvm.Value)    { t.assign(t.operand(0), k, x) }

// value reads a register, a special register or a constant.
func (t *translator) value(operand string, k kind) llvm.Value {
	if name, negated := strings.CutPrefix(operand, "!"); negated && k == pred {
		return t.Not(t.value(name, k))
	}
	var bits llvm.Value
	if r := t.find(operand); r != nil {
		bits = t.load(r)
	} else if name, special := strings.CutPrefix(operand, "%"); special {
		bits = t.specialRegister(name)
	} else {
		return t.constant(operand, k)
	}
	// Only an immediate operand is narrower than its instruction, and that is an int.
	return t.Cast(llvm.BitCast, t.IntCast(bits, t.integer(k.bits), k.signed() || bits.Type().Bits() == 32), t.typeOf(k))
}

func (t *translator) constant(text string, k kind) llvm.Value {
	text = strings.ToLower(text)
	if strings.HasPrefix(text, "0f") || strings.HasPrefix(text, "0d") {
		bits, err := strconv.ParseUint(text[2:], 16, 64)
		require(err == nil && len(text) == 2+k.bits/4)
		return t.Cast(llvm.BitCast, llvm.ConstInt(t.integer(k.bits), bits), t.typeOf(k))
	}
	if k.float() {
		x, err := strconv.ParseFloat(text, 64)
		require(err == nil && !math.IsNaN(x) && !math.IsInf(x, 0))
		return llvm.ConstFloat(t.typeOf(k), x)
	}
	if text == "warp_sz" {
		text = "32"
	}
	digits, negative := strings.CutPrefix(strings.TrimSuffix(text, "u"), "-")
	n, err := strconv.ParseUint(digits, 0, 64)
	require(err == nil)
	if negative {
		n = -n
	}
	return llvm.ConstInt(t.typeOf(k), n)
}

// assign extends the value as its kind says, if the register is wider.
func (t *translator) assign(operand string, k kind, x llvm.Value) {
	if operand == "_" {
		return
	}
	r := t.find(operand)
	require(r != nil)
	r.pointer = llvm.Value{}
	t.Store(t.IntCast(t.asBits(x), r.variable.AllocatedType(), k.signed()), r.variable)
}

// builtin calls a function of the built-in library.
func (t *translator) builtin(symbol string, result llvm.Type, args ...llvm.Value) llvm.Value {
	var params []llvm.Type
	for _, arg := range args {
		params = append(params, arg.Type())
	}
	name := spirv.BuiltInPrefix + symbol
	isNew := t.m.Function(name).IsNil()
	f := t.m.Declare(name, llvm.FunctionType(result, params...))
	if isNew {
		f.AddAttribute(llvm.OnFunction, "convergent", 0)
	}
	call := t.Call(f, args...)
	call.UseConventionOf(f)
	return call
}

// intrinsic calls one that is overloaded on the type of its first argument.
func (t *translator) intrinsic(name string, args ...llvm.Value) llvm.Value {
	return t.Call(t.m.Intrinsic("llvm."+name, args[0].Type()), args...)
}

func like(x llvm.Value, n int) llvm.Value { return llvm.ConstInt(x.Type(), uint64(n)) }

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
