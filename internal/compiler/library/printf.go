package library

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/printf"
)

// printfLowering turns calls of printf into stores of the records that package
// printf reads.
type printfLowering struct {
	llvm.Builder
	module  llvm.Module
	word    llvm.Type
	table   []string
	indices map[llvm.Value]int
	// writers holds the function that stores a record, by its number of words.
	writers map[int]llvm.Value
}

func lowerPrintf(m llvm.Module, builder llvm.Builder) []string {
	f := m.Function("printf")
	if f.IsNil() || !f.IsDeclaration() {
		return nil
	}
	p := printfLowering{Builder: builder, module: m, word: m.Context().Int(64), indices: map[llvm.Value]int{}, writers: map[int]llvm.Value{}}
	for _, call := range f.Users() {
		if call.Opcode() != llvm.Call || call.Callee() != f || call.Type() != m.Context().Int(32) || len(call.Args()) == 0 {
			continue
		}
		p.Before(call)
		args := call.Args()
		words := []llvm.Value{p.stringReference(args[0], "__heddle_printf_copy", args[0], llvm.AllOnes(p.word))}
		for i, arg := range args[1:] {
			words = append(words, p.argument(args[0], i, arg, args[i])...)
		}
		writer := p.writer(len(words))
		p.Before(call)
		call.ReplaceWith(p.Call(writer, words...))
		call.Erase()
	}
	if len(f.Users()) == 0 {
		f.DeleteFunction()
	}
	return p.table
}

func (p *printfLowering) constant(value uint64) llvm.Value { return llvm.ConstInt(p.word, value) }

// argument returns an argument's descriptor and values.
func (p *printfLowering) argument(format llvm.Value, index int, arg, before llvm.Value) []llvm.Value {
	element, lanes := arg.Type(), []llvm.Value{arg}
	if element.Kind() == llvm.VectorKind {
		element, lanes = element.Element(), make([]llvm.Value, element.Len())
		for i := range lanes {
			lanes[i] = p.ExtractElement(arg, p.constant(uint64(i)))
		}
	}
	kind, bits := printf.Integer, 64
	switch element.Kind() {
	case llvm.IntegerKind:
		bits = min(element.Bits(), 64)
		for i, lane := range lanes {
			lanes[i] = p.IntCast(lane, p.word, false)
		}
	case llvm.HalfKind, llvm.FloatKind, llvm.DoubleKind:
		kind = printf.Float
		for i, lane := range lanes {
			lanes[i] = p.Cast(llvm.BitCast, p.Cast(llvm.FPExt, lane, p.module.Context().Double()), p.word)
		}
	case llvm.PointerKind:
		kind = printf.Pointer
		if before.Type() != p.module.Context().Int(32) {
			before = llvm.Zero(p.module.Context().Int(32))
		}
		reference := p.stringReference(lanes[0], "__heddle_printf_argument", format, p.constant(uint64(index)), lanes[0], before)
		lanes = []llvm.Value{p.Cast(llvm.PtrToInt, lanes[0], p.word), reference}
	default:
		lanes = []llvm.Value{p.constant(0)}
	}
	return append([]llvm.Value{p.constant(printf.Descriptor(kind, bits, len(lanes)))}, lanes...)
}

// stringReference names the string at an address. If that is not plainly a literal's, the kernel
// calls the given function to copy the string.
func (p *printfLowering) stringReference(address llvm.Value, function string, args ...llvm.Value) llvm.Value {
	if global := withoutCasts(address); global.Kind() == llvm.GlobalValue && isString(global) {
		return p.intern(global)
	}
	params := make([]llvm.Type, len(args))
	for i, arg := range args {
		if arg.Type().Kind() == llvm.PointerKind {
			args[i] = p.Cast(llvm.AddrSpaceCast, arg, p.module.Context().Pointer(llvm.GenericSpace))
		}
		params[i] = args[i].Type()
	}
	return p.Call(p.module.Declare(function, llvm.FunctionType(p.word, params...)), args...)
}

// withoutCasts undoes changes of address space, and steps of zero.
func withoutCasts(address llvm.Value) llvm.Value {
	op := address.Opcode()
	if address.Kind() == llvm.ConstantExprValue {
		op = address.ConstOpcode()
	}
	if op != llvm.AddrSpaceCast && op != llvm.BitCast && op != llvm.GEP {
		return address
	}
	for i := 1; i < address.NumOperands(); i++ {
		if index := address.Operand(i); index.Kind() != llvm.IntValue || index.Uint() != 0 {
			return address
		}
	}
	return withoutCasts(address.Operand(0))
}

func isString(global llvm.Value) bool {
	t := global.ValueType()
	return global.IsReadOnly() && !global.IsDeclaration() && t.Kind() == llvm.ArrayKind &&
		t.Element().Kind() == llvm.IntegerKind && t.Element().Bits() == 8
}

func (p *printfLowering) intern(global llvm.Value) llvm.Value {
	index, known := p.indices[global]
	if !known {
		text := make([]byte, global.ValueType().Len())
		for i := range text {
			if c := global.Initializer().Element(i); c.Kind() == llvm.IntValue {
				text[i] = byte(c.Uint())
			}
		}
		index = len(p.table)
		p.indices[global], p.table = index, append(p.table, string(text))
	}
	return p.constant(printf.StringReference(index))
}

// writer returns a function that stores its arguments as one record and gives
// printf's result. It moves the builder.
func (p *printfLowering) writer(words int) llvm.Value {
	if f, known := p.writers[words]; known {
		return f
	}
	context := p.module.Context()
	status, pointer := context.Int(32), context.Pointer(llvm.GlobalSpace)
	params := make([]llvm.Type, words)
	for i := range params {
		params[i] = p.word
	}
	f := p.module.AddFunction("printf.record", llvm.FunctionType(status, params...))
	f.SetLinkage(llvm.Internal)
	p.writers[words] = f
	entry, write, full := f.AddBlock(), f.AddBlock(), f.AddBlock()

	p.AtEnd(entry)
	record := p.Call(p.module.Declare("__heddle_printf_reserve", llvm.FunctionType(pointer, p.word)), p.constant(uint64(words+1)))
	p.CondBr(p.ICmp(llvm.EQ, record, llvm.Zero(pointer)), full, write)
	p.AtEnd(write)
	for i, value := range f.Params() {
		p.Store(value, p.GEP(p.word, record, p.constant(uint64(i+1))))
	}
	p.Ret(llvm.Zero(status))
	p.AtEnd(full)
	p.Ret(llvm.AllOnes(status))
	return f
}
