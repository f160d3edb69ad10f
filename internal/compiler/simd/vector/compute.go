package vector

import (
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// compute generates one copy of an operation that does not touch memory.
func (e *emitter) compute(v *ir.Value, p part) llvm.Value {
	s := e.a.shape(v)
	if keepsLowBits(v) && s.kind == varying && e.alike[v] == nil {
		// Narrowing and widening a vector would take shuffles.
		x := e.vector(v.Args[0].Args[0], p)
		return e.Binary(llvm.And, x, e.like(x, 1<<v.Args[0].Bits()-1))
	}
	args := make([]llvm.Value, len(v.Args))
	for i, arg := range v.Args {
		if args[i] = e.rearranged(v, i, p); !args[i].IsNil() {
			continue
		}
		if staysScalar(v, i) && e.a.shape(arg).uniform() {
			args[i] = e.own(arg, p)
		} else {
			args[i] = e.as(s, arg, p)
		}
	}
	if v.Type.IsNil() {
		return e.Call(e.Module.Intrinsic(v.Name))
	}
	x := e.apply(v, e.form(v), args)
	if e.a.agreed(v) || s.scalar() && e.active == nil && (s.uniform() || e.a.neverPoison[v.ID] || !e.a.partlyUsed[v.ID]) {
		return keepPromises(v, x)
	}
	return x
}

func keepsLowBits(v *ir.Value) bool {
	return v.Op == llvm.ZExt && v.Bits() <= 64 && v.Args[0].Op == llvm.Trunc && v.Args[0].Args[0].Type == v.Type
}

// keepPromises helps LLVM to simplify addresses in loops. They must hold for the lane that x stands for.
func keepPromises(v *ir.Value, x llvm.Value) llvm.Value {
	if (v.Op == llvm.Add || v.Op == llvm.Sub || v.Op == llvm.Mul || v.Op == llvm.Shl) && !x.IsConstant() {
		x.SetNoWrap(v.Is(ir.NoSignedWrap), v.Is(ir.NoUnsignedWrap))
	}
	return x
}

// staysScalar reports whether a vector operation takes a uniform argument as a scalar.
func staysScalar(v *ir.Value, arg int) bool {
	switch v.Op {
	case llvm.Select, ir.PtrAdd:
		return arg == 0
	case ir.Intrinsic:
		return ir.Intrinsics[v.Name].Immediate && arg == len(v.Args)-1
	}
	return false
}

// apply generates an operation on scalars or on vectors, with a result of type t.
func (e *emitter) apply(v *ir.Value, t llvm.Type, args []llvm.Value) llvm.Value {
	switch {
	case v.Op == ir.Intrinsic && strings.HasPrefix(v.Name, frame.AVX512Prefix):
		return e.AVX512(v.Name, args)
	case v.Op == ir.Intrinsic:
		return e.intrinsic(v, t, args)
	case v.Op == ir.Sleef:
		return e.Sleef(e.target, v.Name, args)
	case v.Op == ir.PtrAdd:
		return e.scaledOffset(args[0], args[1], v.Aux)
	case v.Op == llvm.ICmp:
		return e.ICmp(llvm.IntPredicate(v.Aux), args[0], args[1])
	case v.Op == llvm.FCmp:
		return e.FCmp(llvm.FloatPredicate(v.Aux), args[0], args[1])
	case v.Op == llvm.Select:
		return e.Select(args[0], args[1], args[2])
	case v.Op == llvm.FNeg:
		return e.FNeg(args[0])
	case v.Op == llvm.Freeze:
		return e.Freeze(args[0])
	case frame.Divides(v.Op):
		return e.divide(v, args[0], args[1])
	case v.Op == llvm.ZExt && v.Is(ir.NonNegative) && e.a.shape(v).scalar() && !e.a.shape(v).uniform():
		// The first lane may be negative and unused, and the others follow from it.
		return e.Cast(llvm.SExt, args[0], t)
	case len(args) == 1:
		return e.Cast(v.Op, args[0], t)
	}
	return e.Binary(v.Op, args[0], args[1])
}

// scaledOffset returns base + scale*index, for scalars or vectors.
func (e *emitter) scaledOffset(base, index llvm.Value, scale int64) llvm.Value {
	if scale < 0 {
		word := e.I64
		if index.Type().Kind() == llvm.VectorKind {
			word = e.wide(word)
		}
		index = e.IntCast(index, word, true)
		index, scale = e.Binary(llvm.Sub, llvm.Zero(word), index), -scale
	}
	return e.GEP(llvm.ArrayOf(e.I8, uint64(scale)), base, index)
}

func (e *emitter) intrinsic(v *ir.Value, t llvm.Type, args []llvm.Value) llvm.Value {
	var overloads []llvm.Type
	for _, i := range ir.Intrinsics[v.Name].Overloads {
		if i < 0 {
			overloads = append(overloads, t)
		} else {
			overloads = append(overloads, args[i].Type())
		}
	}
	x := e.Call(e.Module.Intrinsic(v.Name, overloads...), args...)
	if v.Aux > 0 {
		return e.ExtractValue(x, int(v.Aux-1))
	}
	return x
}
