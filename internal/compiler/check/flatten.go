package check

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// flatten inlines everything, and takes scalars out of memory. Any more
// optimisation would remove or hide mistakes.
func flatten(m llvm.Module, kernel llvm.Value) error {
	for _, f := range m.Functions() {
		if !f.IsDeclaration() && f != kernel {
			f.AddAttribute(llvm.OnFunction, "alwaysinline", 0)
		}
	}
	if err := (llvm.Machine{}).RunPasses(m, "always-inline,globaldce,function(unreachableblockelim,mem2reg)"); err != nil {
		return err
	}
	return splitPointerHolders(kernel)
}

// splitPointerHolders takes apart the objects in which C++ keeps pointers, such as a lambda's captures
// and SYCL's accessors, so that each pointer can be traced to its root. Other variables stay whole,
// because a call holds their addresses meanwhile.
func splitPointerHolders(kernel llvm.Value) error {
	m := kernel.Module()
	variables := slices.DeleteFunc(kernel.EntryBlock().Instructions(), func(i llvm.Value) bool { return i.Opcode() != llvm.Alloca })
	others := slices.DeleteFunc(slices.Clone(variables), isPointerHolder)
	if len(others) == len(variables) {
		return nil
	}
	b := m.Context().NewBuilder()
	defer b.Dispose()
	hold := m.AddFunction("heddle.check.hold", llvm.FunctionType(m.Context().Void(), m.Context().Pointer(llvm.PrivateSpace)))
	b.Before(kernel.EntryBlock().Terminator())
	for _, variable := range others {
		b.Call(hold, variable)
	}
	err := kernel.RunPasses("sroa<preserve-cfg>")
	for _, call := range hold.Users() {
		call.Erase()
	}
	hold.DeleteFunction()
	return err
}

// isPointerHolder leaves out the variables of OpenCL C, which are seldom reached through generic pointers.
func isPointerHolder(variable llvm.Value) bool {
	isCast := func(user llvm.Value) bool { return user.Opcode() == llvm.AddrSpaceCast }
	return holdsPointer(variable.AllocatedType()) && slices.ContainsFunc(variable.Users(), isCast)
}

func holdsPointer(t llvm.Type) bool {
	if t.Kind() != llvm.StructKind {
		return t.Kind() == llvm.PointerKind
	}
	for i := range t.Len() {
		if holdsPointer(t.Field(i)) {
			return true
		}
	}
	return false
}
