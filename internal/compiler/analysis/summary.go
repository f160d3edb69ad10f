package analysis

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// Synchronises reports whether an instruction can be a work-item's means to wait for another's writes,
// or to pass on its own: a barrier or other convergent primitive, a fence, or an atomic or volatile access.
//
// Relaxed atomics and volatile accesses count, although the memory model lets them order nothing,
// because OpenCL 1.x has no others and programs build locks and flags from them.
// A call of a defined function does not count; Summarise looks inside it.
func Synchronises(instruction llvm.Value) bool {
	switch instruction.Opcode() {
	case llvm.Load, llvm.Store:
		if !instruction.IsAtomic() && !instruction.Volatile() {
			return false
		}
		address := instruction.Operand(instruction.NumOperands() - 1)
		object := UnderlyingObject(address)
		return object.IsNil() || object.Opcode() != llvm.Alloca // No other work-item sees a private variable.
	case llvm.Fence, llvm.AtomicRMW, llvm.CmpXchg:
		return true
	case llvm.Call:
		return callSynchronises(instruction)
	}
	return false
}

// IsSharedVolatile reports whether an instruction is a volatile access that another work-item may see.
func IsSharedVolatile(instruction llvm.Value) bool {
	op := instruction.Opcode()
	return (op == llvm.Load || op == llvm.Store) && instruction.Volatile() && Synchronises(instruction)
}

func callSynchronises(call llvm.Value) bool {
	const volatileFlag = 3
	callee := call.Callee()
	if callee.Kind() != llvm.FunctionValue {
		return true // Inline assembly may do anything.
	}
	switch callee.IntrinsicName() {
	case "llvm.memcpy", "llvm.memmove", "llvm.memset":
		return call.Operand(volatileFlag).Uint() != 0
	}
	return callee.IsDeclaration() && callee.HasAttribute(llvm.OnFunction, "convergent")
}

// Summary describes a function as if all its callees were inlined.
type Summary struct {
	// Size counts instructions, up to about a million.
	Size int
	// Loops says that the code has a cycle.
	Loops bool
	// Synchronises says that one of the instructions does.
	Synchronises bool
	// Polls says that one of those is a load.
	Polls bool
}

// Summarise describes a function that is not recursive.
func Summarise(f llvm.Value) Summary { return summaries{}.of(f) }

type summaries map[llvm.Value]Summary

func (known summaries) of(f llvm.Value) Summary {
	const largest = 1 << 20
	if f.Kind() != llvm.FunctionValue || f.IsDeclaration() {
		return Summary{}
	}
	s, done := known[f]
	if done {
		return s
	}
	s.Loops = HasCycle(f)
	for _, instruction := range f.Instructions() {
		var callee Summary
		op, synchronises := instruction.Opcode(), Synchronises(instruction)
		if op == llvm.Call {
			callee = known.of(instruction.Callee())
		}
		s.Size = min(s.Size+1+callee.Size, largest)
		s.Loops = s.Loops || callee.Loops
		s.Synchronises = s.Synchronises || callee.Synchronises || synchronises
		s.Polls = s.Polls || callee.Polls || synchronises && op == llvm.Load
	}
	known[f] = s
	return s
}
