package nvptx

import (
	"github.com/heddle-cl/heddle/internal/compiler/gpu"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// relaxArithmetic uses the GPU's quick division and square root where the front end says that
// OpenCL's usual limits of 2.5 and 3 ulp apply. The PTX ISA bounds div.full by 2 ulp and sqrt.approx by
// a relative error of 2^-23, and both keep subnormal numbers. The only calls that the front end marks
// so are those of the built-in sqrt.
//
// The pass also fuses every multiplication and addition that the source lets fuse. The choice would
// otherwise depend on the code around them, and the variants of a kernel must agree.
func (u *Unit) relaxArithmetic() {
	for _, instruction := range u.Instructions() {
		op := instruction.Opcode()
		if op != llvm.FDiv && op != llvm.Call {
			continue
		}
		u.Before(instruction)
		switch {
		case op == llvm.Call && instruction.Callee().IntrinsicName() == "llvm.fmuladd":
			fused := u.Call(u.Module.Intrinsic("llvm.fma", instruction.Type()), instruction.Args()...)
			gpu.Replace(instruction, fused.SetFastMath(instruction.FastMath()))
		case !instruction.MayBeInexact() || !instruction.Type().IsSingle():
		case op == llvm.Call && (len(instruction.Args()) != 1 || instruction.Operand(0).Type() != instruction.Type()):
			// The program's own overload of sqrt, from another of its sources.
		case op == llvm.Call:
			gpu.Replace(instruction, u.perLane("llvm.nvvm.sqrt.approx.f", instruction.Operand(0)))
		case instruction.FastMath()&llvm.ApproxFunc == 0:
			gpu.Replace(instruction, u.perLane("llvm.nvvm.div.full", instruction.Operand(0), instruction.Operand(1)))
		}
	}
}

// perLane applies a scalar intrinsic to scalars or vectors.
func (u *Unit) perLane(name string, args ...llvm.Value) llvm.Value {
	t := args[0].Type()
	if t.Kind() != llvm.VectorKind {
		return u.CallIntrinsic(name, args...)
	}
	result, lanes := llvm.Poison(t), make([]llvm.Value, len(args))
	for lane := range uint64(t.Len()) {
		index := llvm.ConstInt(u.I32, lane)
		for i, arg := range args {
			lanes[i] = u.ExtractElement(arg, index)
		}
		result = u.InsertElement(result, u.CallIntrinsic(name, lanes...), index)
	}
	return result
}
