// Package x86 generates what only x86-64's own intrinsics can express. The target's capabilities say
// when the vectoriser may ask for each.
package x86

import (
	"fmt"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/target"
)

// Instructions is the frame.Instructions of x86-64.
type Instructions struct{}

// For returns the instructions, which are the same for every level.
func For(*target.Target) frame.Instructions { return Instructions{} }

// Legalise has nothing to do.
func (Instructions) Legalise(llvm.Module) error { return nil }

const (
	// mantissaForm asks for a mantissa in [1, 2), and NaN for a negative number.
	mantissaForm    = 0b1100
	currentRounding = 4
)

// Configure keeps LLVM from splitting 512-bit vectors, and so from passing them wrongly to SLEEF.
func (Instructions) Configure(function llvm.Value) {
	function.SetOption("min-legal-vector-width", "512")
	function.SetOption("prefer-vector-width", "512")
}

// Permute is vpermd.
func (Instructions) Permute(b *frame.Builder, x, indices llvm.Value) llvm.Value {
	name := "llvm.x86.avx2.permd"
	if x.Type().Len() == 16 {
		name = "llvm.x86.avx512.permvar.si.512"
	}
	return b.Call(b.Module.Intrinsic(name), x, indices)
}

// PermuteTwo is AVX-512's vpermi2d.
func (Instructions) PermuteTwo(b *frame.Builder, x, y, indices llvm.Value) llvm.Value {
	return b.Call(b.Module.Intrinsic("llvm.x86.avx512.vpermi2var.d.512"), x, indices, y)
}

// Math is AVX-512's instruction of the primitive's name.
func (Instructions) Math(b *frame.Builder, name string, args []llvm.Value) llvm.Value {
	instruction, form, _ := strings.Cut(strings.TrimPrefix(name, frame.MathPrefix), "_")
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
	return b.ByRegister(width/bits, args, func(operands []llvm.Value) llvm.Value {
		if instruction == "mask.getmant" {
			operands = append(operands, llvm.ConstInt(b.I32, mantissaForm))
		}
		passThrough, mask := llvm.Poison(params[0]), llvm.AllOnes(params[len(operands)+1])
		operands = append(operands, passThrough, mask)
		if len(operands) < len(params) {
			operands = append(operands, llvm.ConstInt(b.I32, currentRounding))
		}
		return b.Call(intrinsic, operands...)
	})
}
