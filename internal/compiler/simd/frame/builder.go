package frame

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// Builder adds structured control flow and variables to LLVM's builder.
type Builder struct {
	llvm.Builder
	Module   llvm.Module
	Context  llvm.Context
	Function llvm.Value

	I1, I8, I32, I64, Ptr llvm.Type

	// variables stands in the entry block, where LLVM turns allocas into registers.
	variables llvm.Builder
}

// NewBuilder starts the body of a function. Close it when the body is complete.
func NewBuilder(m llvm.Module, function llvm.Value) *Builder {
	b := Within(m, function)
	entry, body := function.AddBlock(), function.AddBlock()
	b.AtEnd(entry)
	b.variables.Before(b.Br(body))
	b.AtEnd(body)
	return b
}

// Within returns a builder that adds instructions, but no variables, to a body that is complete.
func Within(m llvm.Module, function llvm.Value) *Builder {
	c := m.Context()
	return &Builder{
		Builder: c.NewBuilder(), Module: m, Context: c, Function: function, variables: c.NewBuilder(),
		I1: c.Int(1), I8: c.Int(8), I32: c.Int(32), I64: c.Int(64), Ptr: c.Pointer(0),
	}
}

// Close frees the builder.
func (b *Builder) Close() {
	b.variables.Dispose()
	b.Dispose()
}

// Word returns a 64-bit constant.
func (b *Builder) Word(value int64) llvm.Value { return llvm.ConstInt(b.I64, uint64(value)) }

// Bool returns a 1-bit constant.
func (b *Builder) Bool(value bool) llvm.Value {
	if value {
		return llvm.AllOnes(b.I1)
	}
	return llvm.Zero(b.I1)
}

// Add adds integers, modulo their size.
func (b *Builder) Add(x, y llvm.Value) llvm.Value { return b.Binary(llvm.Add, x, y) }

// Mul multiplies integers, modulo their size.
func (b *Builder) Mul(x, y llvm.Value) llvm.Value { return b.Binary(llvm.Mul, x, y) }

// Min returns the smaller of two unsigned integers.
func (b *Builder) Min(x, y llvm.Value) llvm.Value { return b.Select(b.ICmp(llvm.ULT, x, y), x, y) }

// Offset adds bytes to a pointer.
func (b *Builder) Offset(pointer, bytes llvm.Value) llvm.Value { return b.GEP(b.I8, pointer, bytes) }

// Intrinsic calls an intrinsic that is overloaded on the type of its first argument.
func (b *Builder) Intrinsic(name string, args ...llvm.Value) llvm.Value {
	return b.Call(b.Module.Intrinsic(name, args[0].Type()), args...)
}

// Variable reserves stack memory for the whole call.
func (b *Builder) Variable(t llvm.Type) llvm.Value { return b.variables.Alloca(t) }

// Get reads a variable.
func (b *Builder) Get(variable llvm.Value) llvm.Value {
	return b.Load(variable.AllocatedType(), variable)
}

// If runs then when the condition holds.
func (b *Builder) If(condition llvm.Value, then func()) { b.IfElse(condition, then, func() {}) }

// IfElse runs one of two alternatives. A constant condition generates only one.
func (b *Builder) IfElse(condition llvm.Value, then, otherwise func()) {
	if condition.Kind() == llvm.IntValue {
		if condition.Uint() == 0 {
			then = otherwise
		}
		then()
		return
	}
	yes, no := b.Function.AddBlock(), b.Function.AddBlock()
	b.CondBr(condition, yes, no)
	b.AtEnd(yes)
	then()
	afterYes := b.Block()
	b.AtEnd(no)
	otherwise()
	join := b.Function.AddBlock()
	b.Br(join)
	b.AtEnd(afterYes)
	b.Br(join)
	b.AtEnd(join)
}

// Repeat runs body until it returns false.
func (b *Builder) Repeat(body func() llvm.Value) {
	head := b.Function.AddBlock()
	b.Br(head)
	b.AtEnd(head)
	again := body()
	after := b.Function.AddBlock()
	b.CondBr(again, head, after)
	b.AtEnd(after)
}

// For runs body for from, from+step and so on below to, and at least once.
func (b *Builder) For(from, to llvm.Value, step int, body func(i llvm.Value)) {
	b.ForWhile(from, to, step, func(i llvm.Value) llvm.Value {
		body(i)
		return llvm.Value{}
	})
}

// ForWhile is For, but also ends once body returns a condition that is false.
func (b *Builder) ForWhile(from, to llvm.Value, step int, body func(i llvm.Value) llvm.Value) {
	if from.Kind() == llvm.IntValue && to.Kind() == llvm.IntValue && from.Uint()+uint64(step) >= to.Uint() {
		body(from)
		return
	}
	before := b.Block()
	b.Repeat(func() llvm.Value {
		i := b.Phi(b.I64)
		i.AddIncoming(from, before)
		goesOn := body(i)
		next := b.Add(i, b.Word(int64(step)))
		next.SetNoWrap(true, true)
		i.AddIncoming(next, b.Block())
		if goesOn.IsNil() {
			return b.ICmp(llvm.ULT, next, to)
		}
		return b.Binary(llvm.And, goesOn, b.ICmp(llvm.ULT, next, to))
	})
}

// Splat returns a vector of n copies of a scalar.
func (b *Builder) Splat(scalar llvm.Value, n int) llvm.Value {
	empty := llvm.Poison(llvm.VectorOf(scalar.Type(), n))
	return b.Shuffle(b.InsertElement(empty, scalar, b.Word(0)), empty, make([]int, n))
}

// Slice returns n elements of a vector from index first; those past its end are poison.
func (b *Builder) Slice(vector llvm.Value, first, n int) llvm.Value {
	length := vector.Type().Len()
	if first == 0 && n == length {
		return vector
	}
	choices := make([]int, n)
	for i := range choices {
		choices[i] = first + i
		if choices[i] >= length {
			choices[i] = -1
		}
	}
	return b.Shuffle(vector, llvm.Poison(vector.Type()), choices)
}

// Concat joins vectors of one type, and pads their number to a power of two.
func (b *Builder) Concat(vectors []llvm.Value) llvm.Value {
	if len(vectors) == 1 {
		return vectors[0]
	}
	for len(vectors)&(len(vectors)-1) != 0 {
		vectors = append(slices.Clip(vectors), llvm.Undef(vectors[0].Type()))
	}
	low, high := b.Concat(vectors[:len(vectors)/2]), b.Concat(vectors[len(vectors)/2:])
	choices := make([]int, 2*low.Type().Len())
	for i := range choices {
		choices[i] = i
	}
	return b.Shuffle(low, high, choices)
}
