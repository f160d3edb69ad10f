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

// addConstructorKernel gives m that kernel, if it has objects to construct.
func addConstructorKernel(m llvm.Module) {
	list := m.Global(constructorList)
	if list.IsNil() || list.IsDeclaration() || list.ValueType().Len() == 0 {
		return
	}
	builder := m.Context().NewBuilder()
	defer builder.Dispose()
	builder.AtEnd(m.AddFunction(constructorKernel, llvm.FunctionType(m.Context().Void())).AddBlock())
	entries := list.Initializer()
	for i := range entries.NumOperands() {
		constructor := entries.Operand(i).Operand(1)
		constructor.UseCConvention() // Clang makes it a kernel, which nothing may call.
		builder.Call(constructor)
	}
	builder.RetVoid()
}
