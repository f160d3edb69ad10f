package frame

import (
	"fmt"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// AVX512Prefix starts the primitives that are single instructions of AVX-512.
const AVX512Prefix = "avx512_"

const (
	// A mantissa lies in [1, 2), and is NaN for a negative number.
	mantissaForm    = 0b1100
	currentRounding = 4
)

// AVX512 generates such a primitive, named as in primitives.h, on scalars or on
// vectors whose length is a power of two.
func (b *Builder) AVX512(name string, args []llvm.Value) llvm.Value {
	instruction, form, _ := strings.Cut(strings.TrimPrefix(name, AVX512Prefix), "_")
	bits, length := 32, 1
	if form == "pd" {
		bits = 64
	}
	if t := args[0].Type(); t.Kind() == llvm.VectorKind {
		length = t.Len()
	}
	width := min(max(length*bits, 128), 512)
	if instruction != "rsqrt14" {
		instruction = "mask." + instruction
	}
	intrinsic := b.Module.Intrinsic(fmt.Sprintf("llvm.x86.avx512.%s.%s.%d", instruction, form, width))
	params := intrinsic.ValueType().Params()
	return b.byRegister(width/bits, args, func(operands []llvm.Value) llvm.Value {
		if instruction == "mask.getmant" {
			operands = append(operands, llvm.ConstInt(b.I32, mantissaForm))
		}
		unmasked, mask := llvm.Poison(params[0]), llvm.AllOnes(params[len(operands)+1])
		if operands = append(operands, unmasked, mask); len(operands) < len(params) {
			operands = append(operands, llvm.ConstInt(b.I32, currentRounding))
		}
		return b.Call(intrinsic, operands...)
	})
}
