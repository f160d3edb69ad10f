package specialise

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// scopesPerSpace bounds the metadata. Objects beyond so many share alias scopes.
const scopesPerSpace = 16

// MayBeNoAlias reports whether a function's parameter may get LLVM's noalias, given that its buffer
// overlaps no other. The function holds all of the kernel's code, and summary describes it.
//
// To LLVM, noalias also says that no other thread changes the memory while the function uses it.
// A kernel that never synchronises could only see such a change in a data race. Otherwise the
// buffer must be one that no work-item writes, and that none polls for the host's writes.
func MayBeNoAlias(function llvm.Value, param int, summary analysis.Summary) bool {
	return !summary.Synchronises || analysis.OnlyPlainLoads(function.Params()[param]) ||
		!summary.Polls && function.HasAttribute(llvm.OnParam(param), "readonly")
}

// Aliasing tells LLVM which of a kernel's pointers reach memory of their own. The function has the
// kernel's parameters and all its code, and uses spir64's address spaces.
//
// Where noalias would be unsound, alias scopes say that two accesses touch different objects. Barriers
// and atomic updates get no scope, so they keep their effect on all memory.
func Aliasing(request *abi.Generate, function llvm.Value) {
	summary := analysis.Summarise(function)
	// objects numbers the pointers whose memory no other argument or local variable reaches.
	objects := map[llvm.Value]int{}
	for i, param := range function.Params() {
		kind := request.Kernel.Args[i].Kind
		if kind != abi.ArgGlobal && kind != abi.ArgConstant && kind != abi.ArgLocal {
			continue
		}
		if request.Assumptions.IsSeparate(i) || kind == abi.ArgLocal {
			objects[param] = len(objects)
		}
		if !MayBeNoAlias(function, i, summary) {
			function.RemoveAttribute(llvm.OnParam(i), "noalias") // from restrict
		} else if request.Assumptions.IsSeparate(i) {
			function.AddAttribute(llvm.OnParam(i), "noalias", 0)
		}
	}
	if !summary.Synchronises {
		return
	}
	for _, variable := range function.Module().Globals() {
		if variable.Type().AddressSpace() == llvm.LocalSpace {
			objects[variable] = len(objects)
		}
	}
	setAliasScopes(function, objects)
}

func setAliasScopes(function llvm.Value, objects map[llvm.Value]int) {
	made := map[scopeRange]llvm.AliasScopes{}
	for _, instruction := range function.Instructions() {
		// Inlining has turned restrict into scopes, which claim that barriers leave the memory alone.
		instruction.RemoveMetadata("alias.scope")
		instruction.RemoveMetadata("noalias")
		if op := instruction.Opcode(); op != llvm.Load && op != llvm.Store {
			continue
		}
		reach, known := scopesOf(instruction.Operand(instruction.NumOperands()-1), objects)
		if !known {
			continue
		}
		if _, done := made[reach]; !done {
			made[reach] = function.Module().Context().AliasScopes(reach.first, reach.count, 2*scopesPerSpace)
		}
		instruction.SetAliasScopes(made[reach])
	}
}

// scopeRange is a run of alias scopes. Those of global memory come first, then those of local memory.
type scopeRange struct{ first, count int }

// scopesOf returns the scope of an address's object if that is numbered, and else all of its address space.
func scopesOf(address llvm.Value, objects map[llvm.Value]int) (reach scopeRange, known bool) {
	if object := analysis.UnderlyingObject(address); !object.IsNil() {
		address = object
	}
	switch address.Type().AddressSpace() {
	case llvm.GlobalSpace, llvm.ConstantSpace:
		reach = scopeRange{0, scopesPerSpace}
	case llvm.LocalSpace:
		reach = scopeRange{scopesPerSpace, scopesPerSpace}
	default:
		return reach, false
	}
	if number, numbered := objects[address]; numbered {
		reach = scopeRange{reach.first + number%scopesPerSpace, 1}
	}
	return reach, true
}
