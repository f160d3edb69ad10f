package nvptx

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// relaxArithmetic uses the GPU's quick division and square root (2 and 1 ulp) where the front end
// says that OpenCL's usual limits (2.5 and 3 ulp) apply. It also settles which operations fuse, so
// that all variants of a kernel agree.
func (c *compilation) relaxArithmetic() error {
	for _, instruction := range instructions(c.module.Functions()...) {
		op := instruction.Opcode()
		if op != llvm.FDiv && op != llvm.Call {
			continue
		}
		c.Before(instruction)
		switch {
		case op == llvm.Call && instruction.Callee().IntrinsicName() == "llvm.fmuladd":
			fused := c.Call(c.module.Intrinsic("llvm.fma", instruction.Type()), instruction.Args()...)
			replace(instruction, fused.SetFastMath(instruction.FastMath()))
		case !instruction.MayBeInexact() || !instruction.Type().IsSingle():
		case op == llvm.Call:
			replace(instruction, c.perLane("llvm.nvvm.sqrt.approx.f", instruction.Operand(0)))
		case instruction.FastMath()&llvm.ApproxFunc == 0:
			replace(instruction, c.perLane("llvm.nvvm.div.full", instruction.Operand(0), instruction.Operand(1)))
		}
	}
	return nil
}

// perLane applies a scalar intrinsic to scalars or vectors.
func (c *compilation) perLane(name string, args ...llvm.Value) llvm.Value {
	t := args[0].Type()
	if t.Kind() != llvm.VectorKind {
		return c.intrinsic(name, args...)
	}
	result, lanes := llvm.Poison(t), make([]llvm.Value, len(args))
	for lane := range uint64(t.Len()) {
		index := llvm.ConstInt(c.i32, lane)
		for i, arg := range args {
			lanes[i] = c.ExtractElement(arg, index)
		}
		result = c.InsertElement(result, c.intrinsic(name, lanes...), index)
	}
	return result
}
