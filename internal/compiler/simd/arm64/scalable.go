package arm64

import (
	"regexp"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/target"
)

// scalable gives a vector that fills a register the type that SVE's intrinsics and calls take. No instruction results.
func (t instructions) scalable(b *frame.Builder, x llvm.Value) llvm.Value {
	to := llvm.ScalableVectorOf(x.Type().Element(), x.Type().Len()*target.NEONBytes/t.VectorBytes)
	return b.Call(b.Module.Intrinsic("llvm.vector.insert", to, x.Type()), llvm.Poison(to), x, b.Word(0))
}

// fixed is the inverse of scalable.
func (t instructions) fixed(b *frame.Builder, x llvm.Value) llvm.Value {
	to := llvm.VectorOf(x.Type().Element(), x.Type().Len()*t.VectorBytes/target.NEONBytes)
	return b.Call(b.Module.Intrinsic("llvm.vector.extract", to, x.Type()), x, b.Word(0))
}

var sleefLanes = regexp.MustCompile(`\d+(_[^_]+)$`)

// sleefCall calls the routine that takes any length, which has an x where the others have their lanes.
func (t instructions) sleefCall(name string) replacement {
	return func(b *frame.Builder, args []llvm.Value) llvm.Value {
		types := make([]llvm.Type, len(args))
		for i := range args {
			args[i] = t.scalable(b, args[i])
			types[i] = args[i].Type()
		}
		routine := b.Module.Declare(sleefLanes.ReplaceAllString(name, "x$1"), llvm.FunctionType(types[0], types...))
		frame.Pure(routine)
		return t.fixed(b, b.Call(routine, args...))
	}
}

// hidePacking works around LLVM, which cannot select the extension of half a NEON register if it sees that
// SVE has packed it. An empty instruction hides where it came from. A truncation folds away before that.
func hidePacking(function llvm.Value) {
	b := frame.Within(function.Module(), function)
	defer b.Close()
	for _, v := range function.Instructions() {
		if v.Opcode() != llvm.ZExt && v.Opcode() != llvm.UIToFP || v.Type().Kind() != llvm.VectorKind {
			continue
		}
		x, lanes := v.Operand(0), v.Type().Len()
		if lanes != 4 && lanes != 8 || isMask(x) || x.Type().Element().Bits()*lanes > 64 || x.Opcode() == llvm.Trunc || x.Opcode() == llvm.Load {
			continue
		}
		half := llvm.VectorOf(b.Context.Int(64/lanes), lanes)
		if v.Opcode() == llvm.UIToFP || v.Type().Element().Bits()*lanes > 64 {
			b.Before(v)
			v.SetOperand(0, b.Assembly(half, "", "=w,0", b.Cast(llvm.ZExt, x, half)))
		}
	}
}
