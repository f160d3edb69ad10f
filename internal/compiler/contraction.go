package compiler

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// contractMultiplyAdds joins a product and its one sum into llvm.fmuladd, where both allow that. Clang does
// so itself, but SYCL's compilers leave it to the device. It precedes specialisation, so all variants agree.
func contractMultiplyAdds(f llvm.Value) {
	b := f.Module().Context().NewBuilder()
	defer b.Dispose()
	for _, sum := range f.Instructions() { // A product precedes its sum, so none is met after it is erased.
		subtracts := sum.Opcode() == llvm.FSub
		if !subtracts && sum.Opcode() != llvm.FAdd || sum.FastMath()&llvm.AllowContract == 0 {
			continue
		}
		for side := range 2 {
			product, other := sum.Operand(side), sum.Operand(1-side)
			if product.Opcode() != llvm.FMul || product.FastMath()&llvm.AllowContract == 0 || product.Block() != sum.Block() || len(product.Users()) != 1 {
				continue
			}
			b.Before(sum)
			factor := product.Operand(0)
			if subtracts && side == 0 {
				other = b.FNeg(other)
			} else if subtracts {
				factor = b.FNeg(factor)
			}
			sum.ReplaceWith(b.Call(f.Module().Intrinsic("llvm.fmuladd", sum.Type()), factor, product.Operand(1), other))
			sum.Erase()
			product.Erase()
			break
		}
	}
}
