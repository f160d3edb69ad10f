package arm64

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
)

// ignoringNaNs has the forms of fmax and fmin that pass over a signalling NaN too, as x86's do.
var ignoringNaNs = map[string]string{"llvm.maxnum": "llvm.maximumnum", "llvm.minnum": "llvm.minimumnum"}

// keepComparisons stops LLVM from turning "x > 0 ? x : 0" and its kin into fmaxnm, which gives a NaN
// for a signalling one. A frozen operand hides the pattern, and changes no value.
func keepComparisons(function llvm.Value) {
	b := frame.Within(function.Module(), function)
	defer b.Close()
	selects := func(user llvm.Value) bool { return user.Opcode() == llvm.Select }
	for _, v := range function.Instructions() {
		if v.Opcode() != llvm.FCmp || !slices.ContainsFunc(v.Users(), selects) {
			continue
		}
		for i := range 2 {
			if x := v.Operand(i); v.Operand(1-i).IsConstant() && maySignal(x) {
				b.Before(v)
				v.SetOperand(i, b.Freeze(x))
			}
		}
	}
}

// maySignal is false for the results of arithmetic, whose NaNs are quiet.
func maySignal(x llvm.Value) bool {
	if x.Opcode() == llvm.Call {
		return x.Callee().IntrinsicName() != "llvm.fma"
	}
	return !slices.Contains([]llvm.Opcode{llvm.FAdd, llvm.FSub, llvm.FMul, llvm.FDiv, llvm.SIToFP, llvm.UIToFP}, x.Opcode())
}
