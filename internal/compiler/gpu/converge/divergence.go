package converge

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// findDivergence finds the branches at which the lanes of a mask may part. It may find too many,
// which only costs votes. The function's parameters must be the same in all lanes.
func (s *solver) findDivergence() {
	s.divergent = map[llvm.Block]bool{}
	varying := map[llvm.Value]bool{}
	for changed := true; changed; {
		changed = false
		for _, b := range s.Order {
			for _, instruction := range b.Instructions() {
				if !varying[instruction] && s.varies(instruction, varying) {
					varying[instruction], changed = true, true
				}
			}
			branch := b.Terminator()
			s.divergent[b] = varying[branch] && len(branch.Successors()) > 1
		}
	}
}

func (s *solver) varies(instruction llvm.Value, varying map[llvm.Value]bool) bool {
	for i := range instruction.NumOperands() {
		if varying[instruction.Operand(i)] {
			return true
		}
	}
	switch b := instruction.Block(); instruction.Opcode() {
	case llvm.Load, llvm.Call:
		return !s.Uniform(instruction)
	case llvm.Phi:
		// Lanes may have come by different paths, or left a loop in different iterations. At a header
		// they all come by one edge.
		return !s.isHeader(b) && s.diverges(s.regionBefore(b))
	}
	return slices.Contains([]llvm.Opcode{llvm.Alloca, llvm.AtomicRMW, llvm.CmpXchg}, instruction.Opcode())
}
