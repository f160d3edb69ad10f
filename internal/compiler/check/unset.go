package check

import (
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

const (
	// ownVariable starts the names of the program's private arrays and structs, as opposed to the library's.
	ownVariable = "heddle.own"
	// unsetPrefix starts the functions that stand for the value of a scalar that was never set.
	unsetPrefix = "heddle.unset."
)

// Prepare marks the program's own variables. It precedes the linking of built-ins,
// whose optimised code may read memory that it then ignores.
func Prepare(m llvm.Module, level abi.Checks) {
	builder := m.Context().NewBuilder()
	defer builder.Dispose()
	for _, f := range m.Functions() {
		if strings.HasPrefix(f.IntrinsicName(), "llvm.lifetime") {
			for _, call := range f.Users() {
				call.Erase()
			}
		}
		if level != abi.CheckAll {
			continue
		}
		if f.IsDeclaration() {
			noteFences(m, builder, f)
			continue
		}
		builder.Before(afterAllocas(f))
		for i := f.EntryBlock().First(); i.Opcode() == llvm.Alloca; i = i.Next() {
			i.SetName(ownVariable)
			switch t := i.AllocatedType(); t.Kind() {
			case llvm.IntegerKind, llvm.HalfKind, llvm.FloatKind, llvm.DoubleKind, llvm.PointerKind:
				builder.Store(builder.Call(m.Declare(unsetPrefix+t.String(), llvm.FunctionType(t))), i)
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
	isUnset := map[llvm.Value]llvm.Value{}
	for _, marker := range markers {
		isUnset[marker] = llvm.AllOnes(c.bit)
		// A variable that is still in memory is checked there.
		if next := marker.Next(); next.Opcode() == llvm.Store && next.Operand(0) == marker && next.Operand(1).Opcode() == llvm.Alloca {
			next.Erase()
		}
	}
	suspects := markers
	for n := 0; n < len(suspects); n++ {
		for _, user := range suspects[n].Users() {
			if _, seen := isUnset[user]; !seen && user.Opcode() == llvm.Phi {
				c.Before(user)
				isUnset[user] = c.Phi(c.bit)
				suspects = append(suspects, user)
			}
		}
	}
	for _, suspect := range suspects {
		c.checkSuspect(suspect, isUnset)
	}
	for _, marker := range markers {
		marker.ReplaceWith(llvm.Zero(marker.Type()))
		marker.Erase()
	}
}

func (c *checker) checkSuspect(suspect llvm.Value, isUnset map[llvm.Value]llvm.Value) {
	if suspect.Opcode() == llvm.Phi {
		for i := range suspect.NumOperands() {
			incoming, ok := isUnset[suspect.Operand(i)]
			if !ok {
				incoming = llvm.Zero(c.bit)
			}
			isUnset[suspect].AddIncoming(incoming, suspect.IncomingBlock(i))
		}
	}
	for _, user := range suspect.Users() {
		if user.Opcode() != llvm.Phi {
			number, place := c.site(user)
			c.Before(user)
			c.call("__check_unset", c.void, c.IntCast(isUnset[suspect], c.word, false), c.address(c.text(privateName)), number, place)
		}
	}
}
