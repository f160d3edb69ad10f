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
