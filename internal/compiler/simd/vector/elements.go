package vector

import (
	"cmp"
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/target"
)

// Each component of a type such as uint8 becomes a vector of its own. Taken in
// the source's order, a long computation then has all components under way at
// once, in more registers than there are.

// leastSeparated is the shortest run of operations that is worth reordering.
const leastSeparated = 64

// separateElements finishes a few components of each long computation before it starts the next.
func separateElements(k *kernel) {
	for _, b := range k.f.Blocks {
		// Built-in functions work on scalars, which belong to the components that they came from.
		for _, v := range b.Values {
			for _, arg := range v.Args {
				v.Element = max(v.Element, arg.Element)
			}
		}
		for rest := b.Values; len(rest) > 0; {
			n := slices.IndexFunc(rest, func(v *ir.Value) bool { return !v.IsPure() })
			if n < 0 {
				n = len(rest)
			}
			if n >= leastSeparated {
				separate(rest[:n], spareRegisters(&k.job.Target))
			}
			rest = rest[min(n+1, len(rest)):]
		}
	}
}

// spareRegisters is how many vector registers can hold values, besides those for constants.
func spareRegisters(t *target.Target) int {
	return t.VectorRegisters - t.Costs.ReservedRegisters
}

// separate keeps together as many components as fit the registers, since they hide each other's
// latency. No value's Element is below its arguments', so the order stays valid.
func separate(values []*ir.Value, registers int) {
	last := slices.MaxFunc(values, func(x, y *ir.Value) int { return cmp.Compare(x.Element, y.Element) }).Element
	for together := (last + 1) / 2; together > 0; together /= 2 {
		before := mostLive(values)
		if before <= registers {
			return
		}
		sorted := slices.SortedStableFunc(slices.Values(values), func(x, y *ir.Value) int { return x.Element/together - y.Element/together })
		if mostLive(sorted) >= before {
			return
		}
		copy(values, sorted)
	}
}

// mostLive counts the registers for the results that a run of operations must hold at once for its own use.
func mostLive(values []*ir.Value) (most int) {
	inside := map[*ir.Value]bool{}
	for _, v := range values {
		inside[v] = true
	}
	live, count := map[*ir.Value]bool{}, 0
	registers := func(v *ir.Value) int {
		if v.Bits() > 32 || v.Type.Kind() == llvm.DoubleKind {
			return 2
		}
		return 1
	}
	for _, v := range slices.Backward(values) {
		if live[v] {
			count -= registers(v)
		}
		for _, arg := range v.Args {
			if inside[arg] && !live[arg] {
				live[arg], count = true, count+registers(arg)
			}
		}
		most = max(most, count)
	}
	return most
}
