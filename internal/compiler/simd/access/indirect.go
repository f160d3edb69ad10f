package access

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// maxIndirectSteps bounds the arithmetic between an index and its address.
const maxIndirectSteps = 8

// Indirection describes a load such as a[index[id]], whose next addresses can be read ahead of time.
type Indirection struct {
	// Index loads consecutive elements, in the same iteration as the load that it serves.
	Index *ir.Value
	// Steps lead from there to the address, in order. None can trap.
	Steps []*ir.Value
}

// FindIndirection returns nil unless a load and its one index both come from buffers.
func FindIndirection(a *uniformity.Analysis, v *ir.Value) *Indirection {
	if !readsBuffer(a, v) || a.Class(v.Args[0]).Kind != uniformity.Varying {
		return nil
	}
	found := &Indirection{}
	var follow func(x *ir.Value, depth int) bool
	follow = func(x *ir.Value, depth int) bool {
		switch {
		case a.Class(x).IsScalar() || x == found.Index || slices.Contains(found.Steps, x):
			return true
		case x.Block.Loop != v.Block.Loop || depth == maxIndirectSteps:
			return false
		case x.Op == llvm.Load:
			c := a.Class(x.Args[0])
			isFirst := found.Index == nil
			found.Index = x
			return isFirst && readsBuffer(a, x) && c.IsScalar() && c.Stride == a.Func.Size(x.Type)
		case !x.IsPure() || x.IsSlow() || slices.ContainsFunc(x.Args, func(arg *ir.Value) bool { return !follow(arg, depth+1) }):
			return false
		}
		found.Steps = append(found.Steps, x)
		return len(found.Steps) <= maxIndirectSteps
	}
	if !follow(v.Args[0], 0) || found.Index == nil {
		return nil
	}
	return found
}

// IsComputed reports whether an address seems to differ between lanes by their ids, and not by what they have loaded.
func IsComputed(a *uniformity.Analysis, address *ir.Value) bool {
	const mostValues = 64
	values := []*ir.Value{address}
	for i := 0; i < len(values); i++ { // The list grows.
		v := values[i]
		if v.IsAccess() || len(values) > mostValues {
			return false
		}
		for _, arg := range v.Args {
			if !a.Class(arg).IsScalar() && !slices.Contains(values, arg) {
				values = append(values, arg)
			}
		}
	}
	return true
}

func readsBuffer(a *uniformity.Analysis, v *ir.Value) bool {
	if v.Op != llvm.Load || MustScalarise(a.Func, v) {
		return false
	}
	object := v.Args[0].Object()
	return object.Op == ir.Param && a.Job.Kernel.Args[object.Aux].Kind == abi.ArgGlobal
}
