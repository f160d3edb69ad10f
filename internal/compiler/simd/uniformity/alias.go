package uniformity

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// MayAlias reports whether a write through one address could be seen through the other. It is false of
// different objects, of which only arguments that are not assumed to be disjoint can share memory, with
// each other or with a variable.
func (c Context) MayAlias(x, y *ir.Value) bool {
	x, y = objectOf(x), objectOf(y)
	switch {
	case isConstant(x) || isConstant(y):
		return false
	case x == nil || y == nil || x == y:
		return true
	case c.isOwn(x) || c.isOwn(y):
		return x.Op == ir.Private && y.Op == ir.Private && x.Aux == y.Aux
	}
	return x.Op != ir.Param || y.Op != ir.Param || !c.Job.Assumptions.Disjoint
}

// isOwn reports whether an object is local or private memory.
func (c Context) isOwn(object *ir.Value) bool {
	return object.Op == ir.Param && c.Job.Kernel.Args[object.Aux].Kind == abi.ArgLocal || object.Op != ir.Param && object.Op != ir.Const
}

func isConstant(object *ir.Value) bool {
	return object != nil && object.Op == ir.Const && object.LLVM.IsReadOnly()
}

// objectOf returns the one argument, variable or array that an address leads into, or nil.
func objectOf(address *ir.Value) (object *ir.Value) {
	const mostSources = 8
	sources := []*ir.Value{address.Object()}
	for i := 0; i < len(sources); i++ { // The list grows.
		switch v := sources[i]; {
		case v.Op == llvm.Phi && len(sources) <= mostSources:
			for _, arg := range v.Args {
				if !slices.Contains(sources, arg.Object()) {
					sources = append(sources, arg.Object())
				}
			}
		case object == nil && isObject(v):
			object = v
		default:
			return nil
		}
	}
	return object
}

func isObject(v *ir.Value) bool {
	return v.Op == ir.Param || v.Op == ir.Private || v.Op == llvm.Alloca || v.Op == ir.Query && v.Name == "local_base" ||
		v.Op == ir.Const && v.LLVM.Kind() == llvm.GlobalValue
}
