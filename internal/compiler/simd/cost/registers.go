package cost

import (
	"slices"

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

// reloadShare is what reading a vector back costs, beside writing it to the stack.
const reloadShare = 0.5

// weight is how many vector registers a value takes.
func (m *Model) weight(v *ir.Value) float64 {
	c := m.Class(v)
	if c.IsScalar() || v.Bits() == 1 || v.Type.IsNil() || v.Op == ir.PtrAdd {
		return 0
	}
	return float64(m.Copies(c)) * m.registers(v.Type)
}

// resident is a value that is still needed, and how many of its registers it still holds.
type resident struct {
	uses []int
	held float64
}

// spills estimates how many vectors a scope moves to the stack and back. It plays an allocator that
// gives up the value whose next use is furthest away.
func (m *Model) spills(values []*ir.Value, l *ir.Loop) (moves float64) {
	residents, available := m.residentsOf(values, l)
	var inRegisters []*resident
	for i, v := range values {
		for _, arg := range v.Args {
			r := residents[arg]
			if r == nil || len(r.uses) == 0 || r.uses[0] != i {
				continue
			}
			moves += reloadShare * (m.weight(arg) - r.held)
			if r.uses = r.uses[1:]; len(r.uses) == 0 {
				available += r.held
				r.held = 0
			}
		}
		if r := residents[v]; r != nil && len(r.uses) > 0 {
			r.held, inRegisters = m.weight(v), append(inRegisters, r)
			available -= r.held
		}
		inRegisters = slices.DeleteFunc(inRegisters, func(r *resident) bool { return r.held == 0 })
		for available < 0 && len(inRegisters) > 0 {
			furthest := slices.MaxFunc(inRegisters, func(x, y *resident) int { return x.uses[0] - y.uses[0] })
			given := min(furthest.held, -available)
			furthest.held, available, moves = furthest.held-given, available+given, moves+given
			inRegisters = slices.DeleteFunc(inRegisters, func(r *resident) bool { return r.held == 0 })
		}
	}
	return moves
}

// residentsOf lists the uses of a scope's own vectors, and counts the registers that others leave to them.
func (m *Model) residentsOf(values []*ir.Value, l *ir.Loop) (residents map[*ir.Value]*resident, available float64) {
	residents, available = map[*ir.Value]*resident{}, float64(FreeRegisters(&m.Job.Target))
	invariant := map[*ir.Value]bool{}
	for i, v := range values {
		for _, arg := range v.Args {
			if r := residents[arg]; r != nil {
				r.uses = append(r.uses, i)
			} else if l != nil && !arg.IsLeaf() && !l.Contains(arg.Block) && arg.Op != ir.Reload && v.Op != llvm.Phi && !invariant[arg] {
				invariant[arg], available = true, available-m.weight(arg)*invariantShare
			}
		}
		if m.weight(v) > 0 {
			residents[v] = &resident{}
		}
	}
	if l != nil {
		for _, phi := range l.Header.Phis {
			if r := residents[phi.Args[1]]; r != nil {
				r.uses = append(r.uses, len(values))
			}
		}
	}
	return residents, max(available, 1)
}
