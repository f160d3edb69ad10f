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
		if isMask(x) || x.Opcode() == llvm.Trunc || x.Opcode() == llvm.Load {
			continue
		}
		bits := x.Type().Element().Bits() * lanes
		if lanes >= 8 && bits == 128 && v.Type().Element().Bits()*lanes > 256 { // LLVM extends each half by itself.
			b.Before(v)
			v.SetOperand(0, b.Assembly(x.Type(), "", "=w,0", x))
		}
		if lanes != 4 && lanes != 8 || bits > 64 {
			continue
		}
		half := llvm.VectorOf(b.Context.Int(64/lanes), lanes)
		if v.Opcode() == llvm.UIToFP || v.Type().Element().Bits()*lanes > 64 {
			b.Before(v)
			v.SetOperand(0, b.Assembly(half, "", "=w,0", b.Cast(llvm.ZExt, x, half)))
		}
	}
}

// hideShuffles works around LLVM in the same way. It merges a shuffle of SVE's registers with the truncation
// of its result, and then cannot select the shuffle of NEON's that it has made.
func (t instructions) hideShuffles(function llvm.Value) {
	b := frame.Within(function.Module(), function)
	defer b.Close()
	for _, v := range function.Instructions() {
		if v.Opcode() != llvm.Trunc || v.Type().Kind() != llvm.VectorKind || isMask(v) || v.Operand(0).Opcode() != llvm.ShuffleVector {
			continue
		}
		x := v.Operand(0)
		bits := x.Type().Element().Bits()
		if lanes := 8 * t.VectorBytes / bits; (bits == 16 || bits == 32 || bits == 64) && x.Type().Len()%lanes == 0 {
			b.Before(v)
			v.SetOperand(0, b.ByRegister(lanes, []llvm.Value{x}, func(part []llvm.Value) llvm.Value {
				whole := t.scalable(b, part[0])
				return t.fixed(b, b.Assembly(whole.Type(), "", "=w,0", whole))
			}))
		}
	}
}
