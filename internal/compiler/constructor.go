package compiler

import (
	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

const (
	// constructorList names the functions that construct C++ objects at program scope.
	constructorList = "llvm.global_ctors"
	// constructorKernel calls them. The runtime launches it once on each device.
	constructorKernel = analysis.PrimitivePrefix + "constructor"
)

func constructorsOf(m llvm.Module) (constructors []llvm.Value) {
	list := m.Global(constructorList)
	if list.IsNil() || list.IsDeclaration() || list.ValueType().Len() == 0 {
		return nil
	}
	entries := list.Initializer()
	for i := range entries.NumOperands() {
		constructors = append(constructors, entries.Operand(i).Operand(1))
	}
	return constructors
}

// addConstructorKernel gives m that kernel, if it has objects to construct.
func addConstructorKernel(m llvm.Module) {
	constructors := constructorsOf(m)
	if constructors == nil {
		return
	}
	builder := m.Context().NewBuilder()
	defer builder.Dispose()
	builder.AtEnd(m.AddFunction(constructorKernel, llvm.FunctionType(m.Context().Void())).AddBlock())
	for _, constructor := range constructors {
		constructor.UseCConvention() // Clang makes it a kernel, which nothing may call.
		builder.Call(constructor)
	}
	builder.RetVoid()
}
