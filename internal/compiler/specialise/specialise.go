// Package specialise applies the assumptions about a launch (abi.Assumptions) to a kernel's IR, for
// both back ends. The runtime gives a variant only to launches of which all its assumptions are true.
package specialise

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/target"
)

// Arguments puts constants in place of the arguments whose values are known. Params stands for the
// kernel's arguments, in a function that holds all its code and has its variables in registers.
func Arguments(request *abi.Generate, params []llvm.Value) {
	for known := range request.Assumptions.Known.All() {
		switch param, kind := params[known.Arg], request.Kernel.Args[known.Arg].Kind; {
		case param.Type().Kind() != llvm.IntegerKind:
		case kind == abi.ArgValue && request.Target.Model == target.SIMT && becomesFloat(param):
			// A GPU approximates and fuses where LLVM's folding does not, and variants must agree.
		default:
			param.ReplaceWith(llvm.ConstInt(param.Type(), known.Bits))
		}
	}
}

// becomesFloat reports whether an integer, or arithmetic on it, is converted to floating point.
func becomesFloat(integer llvm.Value) bool {
	seen := map[llvm.Value]bool{}
	for pending := []llvm.Value{integer}; len(pending) > 0; pending = pending[1:] {
		for _, user := range pending[0].Users() {
			switch op := user.Opcode(); {
			case op == llvm.SIToFP || op == llvm.UIToFP || op == llvm.BitCast:
				return true
			case op != llvm.GEP && op != llvm.IntToPtr && op != llvm.ICmp && op != llvm.Store && !seen[user]:
				seen[user] = true
				pending = append(pending, user)
			}
		}
	}
	return false
}
