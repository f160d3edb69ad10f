package nvptx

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
	// polls says that it has an atomic or volatile load.
	polls bool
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
			inner.polls = inner.synchronises && instruction.Opcode() == llvm.Load
			if instruction.Opcode() == llvm.Call {
				inner = s.survey(instruction.Callee())
			}
			found.size = min(found.size+1+inner.size, enough)
			found.loops = found.loops || inner.loops
			found.polls = found.polls || inner.polls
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

// strides reports whether the addresses of neighbouring work-items are a variable distance apart,
// as when they write a column of a matrix.
func (c *compilation) strides() bool {
	products := slices.DeleteFunc(dependants(c.callsOf("llvm.nvvm.read.ptx.sreg.tid.x")), func(v llvm.Value) bool {
		return v.Opcode() != llvm.Mul || v.Operand(1).IsConstant()
	})
	return slices.ContainsFunc(dependants(products), func(v llvm.Value) bool { return v.Opcode() == llvm.GEP })
}

// dependants returns what is computed from some values without passing through memory.
func dependants(values []llvm.Value) (found []llvm.Value) {
	seen := map[llvm.Value]bool{}
	for pending := slices.Clone(values); len(pending) > 0; pending = pending[1:] {
		for _, user := range pending[0].Users() {
			if op := user.Opcode(); op != llvm.Load && op != llvm.ICmp && !seen[user] {
				seen[user] = true
				pending, found = append(pending, user), append(found, user)
			}
		}
	}
	return found
}
