package check

import (
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

const (
	// ownVariable starts the names of the program's private arrays and structs, as opposed to the library's.
	ownVariable = "heddle.own"
	// libraryVariable starts the names of the library's variables, which are not checked.
	libraryVariable = "heddle.library"
	// unsetPrefix starts the functions that stand for the value of a scalar that was never set.
	unsetPrefix = "heddle.unset."
)

// tag carries a variable's name within a value's, whatever LLVM appends to that.
func tag(name string) string { return "'" + name + "'" }

func privateName(tagged string) string {
	if parts := strings.Split(tagged, "'"); len(parts) == 3 && parts[1] != "" {
		return "variable " + tag(parts[1])
	}
	return "a private variable"
}

// prepare marks the program's own variables. It precedes the linking of built-ins,
// whose optimised code may read memory that it then ignores.
func prepare(m llvm.Module, level abi.Checks) {
	builder := m.Context().NewBuilder()
	defer builder.Dispose()
	for _, f := range m.Functions() {
		if strings.HasPrefix(f.IntrinsicName(), "llvm.lifetime") {
			for _, call := range f.Users() {
				call.Erase()
			}
		}
		if !f.IsDeclaration() {
			markVariables(m, builder, f, level)
			continue
		}
		notePixels(m, builder, f, level)
		if level == abi.CheckAll {
			noteFences(m, builder, f)
		}
	}
}

func markVariables(m llvm.Module, builder llvm.Builder, f llvm.Value, level abi.Checks) {
	names := f.VariableNames()
	builder.Before(afterAllocas(f))
	for i := f.EntryBlock().First(); i.Opcode() == llvm.Alloca; i = i.Next() {
		i.SetName(ownVariable + tag(names[i]))
		switch t := i.AllocatedType(); t.Kind() {
		case llvm.IntegerKind, llvm.HalfKind, llvm.FloatKind, llvm.DoubleKind, llvm.PointerKind:
			if level == abi.CheckAll {
				builder.Store(builder.Call(m.Declare(unsetPrefix+t.String()+tag(names[i]), llvm.FunctionType(t))), i)
			}
		}
	}
}

// markLibrary names the variables that came with the built-ins.
func markLibrary(m llvm.Module, own map[string]bool) {
	for _, variable := range m.Globals() {
		if !own[variable.Name()] && !variable.IsDeclaration() && variable.IsReadOnly() {
			variable.SetName(libraryVariable)
		}
	}
	for _, f := range m.Functions() {
		if f.IsDeclaration() {
			continue
		}
		for i := f.EntryBlock().First(); i.Opcode() == llvm.Alloca; i = i.Next() {
			if !strings.HasPrefix(i.Name(), ownVariable) {
				i.SetName(libraryVariable)
			}
		}
	}
}

// checkUnsetScalars follows each unset value through phis, and checks every other use.
func (c *checker) checkUnsetScalars() {
	var markers []llvm.Value
	for _, f := range c.m.Functions() {
		if strings.HasPrefix(f.Name(), unsetPrefix) {
			markers = append(markers, f.Users()...)
			defer f.DeleteFunction()
		}
	}
	// Each suspect has a shadow: the address of the name of the unset variable that it came from, or 0.
	unsetName := map[llvm.Value]llvm.Value{}
	for _, marker := range markers {
		c.Before(marker)
		unsetName[marker] = c.address(c.text(privateName(marker.Callee().Name())))
		// A variable that is still in memory is checked there.
		if next := marker.Next(); next.Opcode() == llvm.Store && next.Operand(0) == marker && next.Operand(1).Opcode() == llvm.Alloca {
			next.Erase()
		}
	}
	suspects := markers
	for n := 0; n < len(suspects); n++ {
		for _, user := range suspects[n].Users() {
			if _, seen := unsetName[user]; !seen && user.Opcode() == llvm.Phi {
				c.Before(user)
				unsetName[user] = c.Phi(c.long)
				suspects = append(suspects, user)
			}
		}
	}
	for _, suspect := range suspects {
		c.checkSuspect(suspect, unsetName)
	}
	for _, marker := range markers {
		marker.ReplaceWith(llvm.Zero(marker.Type()))
		marker.Erase()
	}
}

func (c *checker) checkSuspect(suspect llvm.Value, unsetName map[llvm.Value]llvm.Value) {
	if suspect.Opcode() == llvm.Phi {
		for i := range suspect.NumOperands() {
			incoming, ok := unsetName[suspect.Operand(i)]
			if !ok {
				incoming = c.size(0)
			}
			unsetName[suspect].AddIncoming(incoming, suspect.IncomingBlock(i))
		}
	}
	for _, user := range suspect.Users() {
		if user.Opcode() != llvm.Phi {
			number, place := c.site(user)
			c.Before(user)
			c.call("__check_unset", c.void, unsetName[suspect], number, place)
		}
	}
}
