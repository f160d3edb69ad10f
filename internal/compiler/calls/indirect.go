package calls

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// numberStep keeps the low bits of a function's number clear. C++ uses them in pointers to members.
const numberStep = 16

// ResolveIndirect puts a number in place of the address of each function that mayNumber accepts, and
// turns each call through a pointer into a choice among the numbered functions of the call's type.
// A call through any other pointer traps.
//
// The module must be a whole program, with no aliases. A number then means the same in every kernel and on every
// device, which an address could not, since each kernel is compiled apart.
func ResolveIndirect(m llvm.Module, mayNumber func(function llvm.Value) bool) {
	b := m.Context().NewBuilder()
	defer b.Dispose()
	indirect := slices.DeleteFunc(m.IndirectCalls(), func(call llvm.Value) bool { return call.Callee().Kind() == llvm.InlineAsmValue })
	var numbered []llvm.Value
	for _, f := range m.Functions() {
		if slices.ContainsFunc(f.Users(), func(user llvm.Value) bool { return takesAddress(user, f) }) && mayNumber(f) {
			replaceAddress(b, f, numberAt(m, len(numbered)))
			numbered = append(numbered, f)
		}
	}
	dispatchers := map[llvm.Type]llvm.Value{}
	for _, call := range indirect {
		signature := call.CallType()
		if dispatchers[signature].IsNil() {
			dispatchers[signature] = defineDispatcher(m, signature, numbered)
		}
		b.After(call)
		number := b.Cast(llvm.PtrToInt, call.Callee(), m.Context().Int(64))
		call.ReplaceWith(b.Call(dispatchers[signature], append([]llvm.Value{number}, call.Args()[:len(signature.Params())]...)...))
		call.Erase()
	}
}

func numberAt(m llvm.Module, index int) llvm.Value {
	return llvm.ConstInt(m.Context().Int(64), uint64(index+1)*numberStep)
}

func takesAddress(user, f llvm.Value) bool {
	return user.Opcode() != llvm.Call || slices.Contains(user.Args(), f)
}

// replaceAddress replaces a function but where it is called. The function and its calls get the
// dispatchers' calling convention.
func replaceAddress(b llvm.Builder, f, number llvm.Value) {
	// A table of virtual functions holds them in another address space, and PTX cannot convert a number to that.
	for _, user := range f.Users() {
		if user.Kind() == llvm.ConstantExprValue && user.ConstOpcode() == llvm.AddrSpaceCast {
			user.ReplaceWith(b.Cast(llvm.IntToPtr, number, user.Type()))
		}
	}
	direct := slices.DeleteFunc(f.Users(), func(user llvm.Value) bool { return user.Opcode() != llvm.Call || user.Callee() != f })
	f.ReplaceWith(b.Cast(llvm.IntToPtr, number, f.Type()))
	f.UseCConvention()
	for _, call := range direct {
		call.SetCallee(f)
		call.UseCConvention()
	}
}

// defineDispatcher returns a function that takes a function's number and then its arguments.
func defineDispatcher(m llvm.Module, signature llvm.Type, numbered []llvm.Value) llvm.Value {
	b := m.Context().NewBuilder()
	defer b.Dispose()
	params := append([]llvm.Type{m.Context().Int(64)}, signature.Params()...)
	dispatcher := m.AddFunction("(function pointer)", llvm.FunctionType(signature.Result(), params...))
	dispatcher.SetLinkage(llvm.Internal)
	dispatcher.AddAttribute(llvm.OnFunction, "convergent", 0)
	start := dispatcher.AddBlock()
	unknown := AddTrap(b, dispatcher)
	b.AtEnd(start)
	choice := b.Switch(dispatcher.Params()[0], unknown)
	for i, f := range numbered {
		if f.ValueType() != signature {
			continue
		}
		block := dispatcher.AddBlock()
		choice.AddCase(numberAt(m, i), block)
		b.AtEnd(block)
		returnValue(b, b.Call(f, dispatcher.Params()[1:]...))
	}
	return dispatcher
}

// returnValue returns the result of a call, which may be void.
func returnValue(b llvm.Builder, result llvm.Value) {
	if result.Type().Kind() == llvm.VoidKind {
		b.RetVoid()
	} else {
		b.Ret(result)
	}
}

// AddTrap adds a block that fails the launch. It moves the builder.
func AddTrap(b llvm.Builder, f llvm.Value) llvm.Block {
	block := f.AddBlock()
	b.AtEnd(block)
	b.Call(f.Module().Intrinsic("llvm.trap"))
	b.Unreachable()
	return block
}
