package cost

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/target"
)

// invariantShare is the part of a register that a loop-invariant vector counts for, since it can be
// an operand in memory.
const invariantShare = 0.25

// FreeRegisters is how many vector registers can hold a kernel's values.
func FreeRegisters(t *target.Target) int { return t.VectorRegisters - t.Costs.ReservedRegisters }

// registers is how many vector registers one vector of a type takes.
func (m *Model) registers(t llvm.Type) float64 {
	if t.IsNil() {
		return 1
	}
	return max(1, float64(m.Func.Size(t))*float64(m.Interleaving.Lanes)/float64(m.Job.Target.VectorBytes))
}

// excessRegisters estimates how many vectors a scope moves to and from the stack.
func (m *Model) excessRegisters(values []*ir.Value, l *ir.Loop) float64 {
	lastUse := map[*ir.Value]int{}
	for i, v := range values {
		for _, arg := range v.Args {
			lastUse[arg] = max(lastUse[arg], i)
			if l != nil && v.Op == llvm.Phi && v.Block == l.Header && arg == v.Args[1] {
				lastUse[arg] = len(values)
			}
		}
	}
	weight := func(v *ir.Value) float64 {
		c := m.Class(v)
		if c.IsScalar() || v.Bits() == 1 || v.Type.IsNil() || v.Op == ir.PtrAdd {
			return 0
		}
		return float64(m.Copies(c)) * m.registers(v.Type)
	}
	change := make([]float64, len(values)+2)
	for i, v := range values {
		if last := lastUse[v]; last > i {
			change[i] += weight(v)
			change[last] -= weight(v)
		}
	}
	available := float64(FreeRegisters(&m.Job.Target))
	live, excess := 0.0, 0.0
	for v := range lastUse {
		if l != nil && !v.IsLeaf() && !l.Contains(v.Block) && v.Op != ir.Reload {
			live += weight(v) * invariantShare
		}
	}
	for _, delta := range change {
		live += delta
		if delta > 0 && live > available {
			excess += min(delta, live-available)
		}
	}
	return excess
}
