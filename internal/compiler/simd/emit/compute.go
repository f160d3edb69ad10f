package emit

import (
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// compute generates one copy of an operation that does not touch memory. Idle lanes compute too, so
// vectors get no flags, and divisions a divisor that cannot trap.
func (e *values) compute(v *ir.Value, p part) llvm.Value {
	c := e.a.Class(v)
	if keepsLowBits(v) && c.Kind == uniformity.Varying && e.packed[v] == nil {
		// Narrowing and widening a vector would take shuffles.
		x := e.vector(v.Args[0].Args[0], p)
		return e.Binary(llvm.And, x, e.Like(x, 1<<v.Args[0].Bits()-1))
	}
	args := make([]llvm.Value, len(v.Args))
	for i, arg := range v.Args {
		args[i] = e.packedOperand(v, i, p)
		switch {
		case !args[i].IsNil():
		case v.TakesScalar(i) && e.a.Class(arg).IsUniform():
			args[i] = e.own(arg, p)
		default:
			args[i] = e.as(c, arg, p)
		}
	}
	if v.Type.IsNil() {
		return e.Call(e.Module.Intrinsic(v.Name))
	}
	x := e.apply(v, e.typeOfCopies(v), args)
	if e.a.AllAgree(v) || c.IsScalar() && e.active == nil && e.a.FlagsHoldInAllLanes(v) {
		return keepFlags(v, x)
	}
	return x
}

func keepsLowBits(v *ir.Value) bool {
	return v.Op == llvm.ZExt && v.Bits() <= 64 && v.Args[0].Op == llvm.Trunc && v.Args[0].Args[0].Type == v.Type
}

// keepFlags helps LLVM to simplify addresses in loops. If x stands for other lanes too, it may be
// poison only where they all are.
func keepFlags(v *ir.Value, x llvm.Value) llvm.Value {
	if (v.Op == llvm.Add || v.Op == llvm.Sub || v.Op == llvm.Mul || v.Op == llvm.Shl) && !x.IsConstant() {
		x.SetNoWrap(v.Is(ir.NoSignedWrap), v.Is(ir.NoUnsignedWrap))
	}
	return x
}

// packedOperand returns an operand of a packed value in the order of memory, or nil if its usual copy serves.
func (e *values) packedOperand(v *ir.Value, index int, p part) llvm.Value {
	users, arg := e.packed[v], v.Args[index]
	if users == nil || e.packed[arg] != nil {
		return llvm.Value{}
	}
	operands, start := users.Operands(index), slices.Index(users, v)*e.Lanes
	if !operands.Identical() {
		components := llvm.Poison(llvm.VectorOf(arg.Type, len(operands)))
		for k, x := range operands {
			components = e.InsertElement(components, e.own(x, p), e.Word(int64(k)))
		}
		return e.Pick(components, components, e.Lanes, func(i int) int { return (start + i) % len(operands) })
	}
	if e.a.Class(arg).IsUniform() {
		return llvm.Value{}
	}
	x := e.vector(arg, p)
	return e.Pick(x, x, e.Lanes, func(i int) int { return (start + i) / len(operands) })
}

// apply generates an operation on scalars or on vectors, with a result of type t.
func (e *values) apply(v *ir.Value, t llvm.Type, args []llvm.Value) llvm.Value {
	switch {
	case v.Op == ir.Intrinsic && strings.HasPrefix(v.Name, frame.MathPrefix):
		return e.Instructions.Math(e.frame.Builder, v.Name, args)
	case v.Op == ir.Intrinsic:
		return e.callIntrinsic(v, t, args)
	case v.Op == ir.Sleef:
		return e.Sleef(e.Target, v.Name, args)
	case v.Op == ir.Helper:
		return e.callHelper(v, t, args)
	case v.Op == ir.PtrAdd:
		return e.ScaledOffset(args[0], args[1], v.Aux)
	case v.Op == llvm.ICmp:
		return e.ICmp(v.Predicate(), args[0], args[1])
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
	case v.Op == llvm.ZExt && v.Is(ir.NonNegative) && e.a.Class(v).IsScalar() && !e.a.Class(v).IsUniform():
		// The first lane may be negative and unused, and the others follow from it.
		return e.Cast(llvm.SExt, args[0], t)
	case len(args) == 1:
		return e.Cast(v.Op, args[0], t)
	}
	return e.Binary(v.Op, args[0], args[1])
}

// divide leaves scalars to the processor, and constant divisors to LLVM, which multiplies instead.
func (e *values) divide(v *ir.Value, x, y llvm.Value) llvm.Value {
	n, constant := v.Args[1].Int()
	switch {
	case y.Type().Kind() != llvm.VectorKind:
	case v.Bits() == 64 && e.Target.LongConversions && !ir.IsPowerOfTwo(n):
		return e.DivideLongs(v.Op, x, y)
	case v.Bits() <= 32 && !constant:
		return e.DivideInts(v.Op, x, y, e.a.Class(v.Args[1]).IsUniform())
	}
	return e.Binary(v.Op, x, e.SafeDivisor(v.Op, x, y))
}

func (e *values) callIntrinsic(v *ir.Value, t llvm.Type, args []llvm.Value) llvm.Value {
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
