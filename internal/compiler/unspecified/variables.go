package unspecified

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// anyByte names a function whose result the optimiser cannot know. DropFills removes its calls.
const anyByte = "heddle.unspecified"

// InitialiseVariables keeps the optimiser from taking a private variable that is read before it is
// written for undef. A scalar or vector starts as zero, which costs nothing once it is in registers.
//
// Clearing an array that stays in memory would take time. So arrays and structs are filled with an
// unknown byte, and DropFills removes the fills that outlive optimisation. With a known byte that
// would be unsound, since the program's own stores of the same value could be dropped as redundant.
func InitialiseVariables(f llvm.Value) {
	order := map[llvm.Value]int{}
	for i, instruction := range f.Instructions() {
		order[instruction] = i
	}
	eachInstruction(f, func(b llvm.Builder, variable llvm.Value) {
		if variable.Opcode() != llvm.Alloca {
			return
		}
		for _, start := range lifetimeStarts(variable) {
			if isWrittenFirst(variable, start, order) {
				continue
			}
			b.BeforeWithoutLine(afterAllocas(start.Next()))
			if t := variable.AllocatedType(); t.Kind() == llvm.ArrayKind || t.Kind() == llvm.StructKind {
				Fill(f.Module(), b, variable)
			} else {
				b.Store(llvm.Zero(t), variable).SetAlignment(variable.Alignment())
			}
		}
	})
}

// lifetimeStarts lists the instructions after which a variable's content is undef.
func lifetimeStarts(variable llvm.Value) (starts []llvm.Value) {
	for _, user := range variable.Users() {
		if user.Opcode() == llvm.Call && user.Callee().IntrinsicName() == "llvm.lifetime.start" {
			starts = append(starts, user)
		}
	}
	if starts == nil {
		return []llvm.Value{variable}
	}
	return starts
}

// isWrittenFirst reports whether the first use of a variable after start, in the same block, sets all of it.
func isWrittenFirst(variable, start llvm.Value, order map[llvm.Value]int) bool {
	var first llvm.Value
	for _, user := range variable.Users() {
		if order[user] > order[start] && (first.IsNil() || order[user] < order[first]) {
			first = user
		}
	}
	return !first.IsNil() && first.Block() == start.Block() && first.Opcode() == llvm.Store &&
		first.Operand(1) == variable && first.Operand(0).Type() == variable.AllocatedType()
}

func afterAllocas(instruction llvm.Value) llvm.Value {
	for instruction.Opcode() == llvm.Alloca {
		instruction = instruction.Next()
	}
	return instruction
}

// Fill gives all of a variable an unknown byte, until DropFills.
func Fill(m llvm.Module, b llvm.Builder, variable llvm.Value) {
	c := m.Context()
	source := m.Declare(anyByte, llvm.FunctionType(c.Int(8)))
	for _, name := range []string{"memory", "nounwind", "willreturn", "nosync", "speculatable"} {
		source.AddAttribute(llvm.OnFunction, name, 0)
	}
	source.AddAttribute(llvm.OnResult, "noundef", 0)
	size := llvm.ConstInt(c.Int(64), m.SizeOf(variable.AllocatedType()))
	b.Call(m.Intrinsic("llvm.memset", variable.Type(), size.Type()), variable, b.Call(source), size, llvm.Zero(c.Int(1)))
}

// DropFills undoes what is left of InitialiseVariables' fills. Every back end calls it after the
// last pass that can move private arrays into registers.
func DropFills(m llvm.Module) {
	source := m.Function(anyByte)
	if source.IsNil() {
		return
	}
	for _, call := range source.Users() {
		for _, user := range call.Users() {
			if user.Opcode() == llvm.Call && user.Callee().IntrinsicName() == "llvm.memset" && user.Operand(1) == call {
				user.Erase()
			}
		}
		call.ReplaceWith(llvm.Zero(call.Type()))
		call.Erase()
	}
	source.DeleteFunction()
}

// HideLocalContents keeps the optimiser from taking local memory that is never written for undef.
func HideLocalContents(m llvm.Module) {
	for _, variable := range m.Globals() {
		if variable.Type().AddressSpace() == llvm.LocalSpace {
			variable.SetExternallyInitialized()
		}
	}
}
