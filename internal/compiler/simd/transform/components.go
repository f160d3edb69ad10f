package transform

import (
	"cmp"
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/cost"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// Each component of a type such as uint8 becomes a vector of its own. Taken in
// the source's order, a long computation then has all components under way at
// once, in more registers than there are.

// minReordered is the shortest run of operations that is worth reordering.
const minReordered = 64

// orderByComponent finishes a few components of each long computation before it starts the next.
// It moves only pure operations, and none across any other operation.
func orderByComponent(k *Kernel) {
	for _, b := range k.Func.Blocks {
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
			if n >= minReordered {
				reorder(rest[:n], cost.FreeRegisters(&k.Job.Target))
			}
			rest = rest[min(n+1, len(rest)):]
		}
	}
}

// reorder keeps together as many components as fit the registers, since they hide each other's
// latency. No value's Element is below its arguments', so the order stays valid.
func reorder(values []*ir.Value, registers int) {
	last := slices.MaxFunc(values, func(x, y *ir.Value) int { return cmp.Compare(x.Element, y.Element) }).Element
	for batch := (last + 1) / 2; batch > 0; batch /= 2 {
		before := registerPressure(values)
		if before <= registers {
			return
		}
		sorted := slices.SortedStableFunc(slices.Values(values), func(x, y *ir.Value) int { return x.Element/batch - y.Element/batch })
		if registerPressure(sorted) >= before {
			return
		}
		copy(values, sorted)
	}
}

// registerPressure counts the registers for the results that a run of operations must hold at once for its own use.
func registerPressure(values []*ir.Value) (most int) {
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
