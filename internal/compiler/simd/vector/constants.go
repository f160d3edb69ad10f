package vector

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/target"
)

// PoolConstants has floating-point arithmetic read its constant vectors whole from memory, as an
// operand. LLVM would keep one element, and spend an instruction on spreading it for each use once the
// registers have run out, as they do in any math function. It comes last, since LLVM's passes would undo it.
func PoolConstants(m llvm.Module, t *target.Target) {
	if !t.WholeConstants {
		return
	}
	b, pool := m.Context().NewBuilder(), map[llvm.Value]llvm.Value{}
	defer b.Dispose()
	for _, function := range m.Functions() {
		for _, v := range function.Instructions() {
			for i := range constantOperands(v) {
				x := v.Operand(i)
				if !x.IsConstant() || x.Kind() == llvm.UndefValue || x == llvm.Zero(x.Type()) || x.Type().Kind() != llvm.VectorKind {
					continue
				}
				if pool[x].IsNil() {
					pool[x] = m.AddGlobal("", x.Type(), 0).SetAlignment(t.VectorBytes)
					pool[x].SetInitializer(x)
					pool[x].SetReadOnly()
					pool[x].SetLinkage(llvm.Private)
				}
				b.Before(v)
				load := b.Load(x.Type(), pool[x]).SetAlignment(t.VectorBytes)
				load.MarkInvariant()
				v.SetOperand(i, load)
			}
		}
	}
}

// constantOperands counts the operands that may be pooled: those of which LLVM makes no other use.
func constantOperands(v llvm.Value) int {
	switch v.Opcode() {
	case llvm.FAdd, llvm.FSub, llvm.FMul:
		return 2
	case llvm.Call:
		if v.Callee().IntrinsicName() == "llvm.fma" {
			return 3
		}
	}
	return 0
}
