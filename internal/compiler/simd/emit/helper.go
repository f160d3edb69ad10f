package emit

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/vector"
)

// callHelper calls a helper for one of its results, on scalars or on vectors. LLVM merges the calls
// for its other results with this one.
func (e *values) callHelper(v *ir.Value, t llvm.Type, args []llvm.Value) llvm.Value {
	lanes := 1
	if t.Kind() == llvm.VectorKind {
		lanes = t.Len()
	}
	name := fmt.Sprintf("%s.x%d", v.Name, lanes)
	function := e.Module.Function(name)
	if function.IsNil() {
		function = defineHelper(e.frame.Job, name, e.kernel.Helpers[v.Name], lanes)
	}
	return e.Freeze(e.ExtractValue(e.Call(function, args...), int(v.Aux)))
}

// defineHelper generates a helper for so many lanes. Its operations get no flags, as idle lanes compute too.
func defineHelper(job *frame.Job, name string, h *ir.HelperBody, lanes int) llvm.Value {
	widen := func(t llvm.Type) llvm.Type {
		if lanes == 1 {
			return t
		}
		return llvm.VectorOf(t, lanes)
	}
	typesOf := func(list []*ir.Value) (types []llvm.Type) {
		for _, v := range list {
			types = append(types, widen(v.Type))
		}
		return types
	}
	results := job.Module.Context().Struct(typesOf(h.Results)...)
	function := job.Module.AddFunction(name, llvm.FunctionType(results, typesOf(h.Params)...))
	job.ConfigureHelper(function)
	b := frame.NewBuilder(job.Module, function)
	defer b.Close()
	e := &values{group: &group{Builder: &vector.Builder{Builder: b, Target: &job.Target, Lanes: lanes}}}

	made := map[*ir.Value]llvm.Value{}
	for i, param := range function.Params() {
		made[h.Params[i]] = param
	}
	get := func(v *ir.Value, scalar bool) llvm.Value {
		switch {
		case v.Op != ir.Const:
			return made[v]
		case scalar || lanes == 1:
			return v.LLVM
		}
		return b.Splat(v.LLVM, lanes)
	}
	for _, v := range h.Values {
		args := make([]llvm.Value, len(v.Args))
		for i, arg := range v.Args {
			args[i] = get(arg, v.TakesScalar(i))
		}
		made[v] = e.apply(v, widen(v.Type), args)
	}
	all := llvm.Poison(results)
	for i, v := range h.Results {
		all = b.InsertValue(all, get(v, false), i)
	}
	b.Ret(all)
	return function
}
