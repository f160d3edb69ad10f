package analysis

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// UnderlyingObject returns the one pointer from which another is computed, such as an argument or a
// variable. It returns nil if there may be several.
func UnderlyingObject(pointer llvm.Value) (object llvm.Value) {
	const mostSteps = 32
	found := []llvm.Value{pointer}
	for i := 0; i < len(found); i++ {
		sources := sourcesOf(found[i])
		if len(found) > mostSteps || sources == nil && !object.IsNil() {
			return llvm.Value{}
		}
		if sources == nil {
			object = found[i]
		}
		for _, source := range sources {
			if !slices.Contains(found, source) {
				found = append(found, source)
			}
		}
	}
	return object
}

// sourcesOf lists the pointers that a pointer is an offset of, or a choice among.
func sourcesOf(pointer llvm.Value) (sources []llvm.Value) {
	op := pointer.Opcode()
	if pointer.Kind() == llvm.ConstantExprValue {
		op = pointer.ConstOpcode()
	}
	switch op {
	case llvm.GEP, llvm.AddrSpaceCast:
		return []llvm.Value{pointer.Operand(0)}
	case llvm.Select:
		return []llvm.Value{pointer.Operand(1), pointer.Operand(2)}
	case llvm.Phi:
		for i := range pointer.NumOperands() {
			sources = append(sources, pointer.Operand(i))
		}
	}
	return sources
}

// OnlyPlainLoads reports whether all that is done through a pointer, and through those computed from
// it, is loads that are neither atomic nor volatile.
func OnlyPlainLoads(pointer llvm.Value) bool {
	seen := map[llvm.Value]bool{pointer: true}
	for pending := []llvm.Value{pointer}; len(pending) > 0; pending = pending[1:] {
		for _, user := range pending[0].Users() {
			switch user.Opcode() {
			case llvm.GEP, llvm.AddrSpaceCast, llvm.Phi, llvm.Select, llvm.Freeze:
				if !seen[user] {
					seen[user] = true
					pending = append(pending, user)
				}
			case llvm.ICmp:
			default:
				reads := user.Opcode() == llvm.Load || isCopy(user) && user.Operand(0) != pending[0]
				if !reads || Synchronises(user) {
					return false
				}
			}
		}
	}
	return true
}

func isCopy(instruction llvm.Value) bool {
	return instruction.Opcode() == llvm.Call && instruction.Callee().IntrinsicName() == "llvm.memcpy"
}
