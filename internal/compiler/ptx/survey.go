package ptx

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// facts describes the code of one work-item.
type facts struct {
	size int
	// loops may claim too much: it counts every jump to an earlier block.
	loops bool
	// synchronises says that the work-item may wait for the writes of another.
	synchronises bool
}

// survey describes a function, with its callees counted at each call.
func survey(f llvm.Value) facts { return surveyor{}.survey(f) }

type surveyor map[llvm.Value]facts

func (s surveyor) survey(f llvm.Value) facts {
	const enough = 1 << 20
	if f.IsDeclaration() {
		return facts{synchronises: f.HasAttribute(llvm.OnFunction, "convergent")}
	}
	found, known := s[f]
	if known {
		return found
	}
	seen := map[llvm.Block]bool{}
	for _, block := range f.Blocks() {
		seen[block] = true
		found.loops = found.loops || slices.ContainsFunc(block.Terminator().Successors(), func(b llvm.Block) bool { return seen[b] })
		for _, instruction := range block.Instructions() {
			inner := facts{synchronises: synchronises(instruction)}
			if instruction.Opcode() == llvm.Call {
				inner = s.survey(instruction.Callee())
			}
			found.size = min(found.size+1+inner.size, enough)
			found.loops = found.loops || inner.loops
			found.synchronises = found.synchronises || inner.synchronises
		}
	}
	s[f] = found
	return found
}

func synchronises(instruction llvm.Value) bool {
	op := instruction.Opcode()
	return instruction.IsAtomic() || (op == llvm.Load || op == llvm.Store) && instruction.Volatile()
}

// becomesFloat reports whether an integer, or arithmetic on it, is converted to floating point.
// Folding what follows could round otherwise than the GPU does, and variants must agree.
func becomesFloat(integer llvm.Value) bool {
	seen := map[llvm.Value]bool{}
	for pending := []llvm.Value{integer}; len(pending) > 0; pending = pending[1:] {
		for _, user := range pending[0].Users() {
			switch op := user.Opcode(); {
			case op == llvm.SIToFP || op == llvm.UIToFP || op == llvm.BitCast:
				return true
			case op != llvm.GEP && op != llvm.ICmp && op != llvm.Store && !seen[user]:
				seen[user] = true
				pending = append(pending, user)
			}
		}
	}
	return false
}
