package simd

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
)

// narrowThroughFloat takes casts from double to half through float, since LLVM would call the C
// library for each lane. Rounding to odd on the way keeps the second rounding from going wrong.
func narrowThroughFloat(job *frame.Job, b llvm.Builder) {
	if job.Target.HalfArithmetic {
		return
	}
	c := job.Module.Context()
	for _, block := range job.Item.Blocks() {
		for _, cast := range block.Instructions() {
			if cast.Opcode() != llvm.FPTrunc {
				continue
			}
			x := cast.Operand(0)
			shaped := func(element llvm.Type) llvm.Type {
				if x.Type().Kind() == llvm.VectorKind {
					return llvm.VectorOf(element, x.Type().Len())
				}
				return element
			}
			if x.Type() != shaped(c.Double()) || cast.Type() != shaped(c.Half()) {
				continue
			}
			b.Before(cast)
			float, word, abs := shaped(c.Float()), shaped(c.Int(32)), job.Module.Intrinsic("llvm.fabs", x.Type())
			nearest := b.Cast(llvm.FPTrunc, x, float)
			back := b.Cast(llvm.FPExt, nearest, x.Type())
			overshot := b.IntCast(b.FCmp(llvm.Greater, b.Call(abs, back), b.Call(abs, x)), word, false)
			inexact := b.IntCast(b.FCmp(llvm.LessOrGreater, back, x), word, false)
			odd := b.Binary(llvm.Or, b.Binary(llvm.Sub, b.Cast(llvm.BitCast, nearest, word), overshot), inexact)
			cast.SetOperand(0, b.Cast(llvm.BitCast, odd, float))
		}
	}
}

// fixContraction settles which operations fuse and drops every other licence to
// change a result, since each variant would use it differently. It precedes inlining, which folds
// llvm.fmuladd on constants as if it were fused.
func fixContraction(job *frame.Job, b llvm.Builder) {
	for _, function := range job.Module.Functions() {
		for _, instruction := range function.Instructions() {
			if instruction.FastMath() != 0 {
				instruction.SetFastMath(0)
			}
		}
	}
	for _, function := range job.Module.Functions() {
		if function.IntrinsicName() != "llvm.fmuladd" {
			continue
		}
		// Without half arithmetic, a fused operation on halves would be a library call for each lane.
		result := function.ValueType().Result()
		isHalf := result.Kind() == llvm.HalfKind || result.Kind() == llvm.VectorKind && result.Element().Kind() == llvm.HalfKind
		if job.Target.FMA && (!isHalf || job.Target.HalfArithmetic) {
			function.ReplaceWith(job.Module.Intrinsic("llvm.fma", result))
			continue
		}
		for _, call := range function.Users() {
			b.Before(call)
			call.ReplaceWith(b.Binary(llvm.FAdd, b.Binary(llvm.FMul, call.Operand(0), call.Operand(1)), call.Operand(2)))
			call.Erase()
		}
	}
}
