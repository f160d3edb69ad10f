package vector

import (
	"math"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// fold is an associative operation: an instruction or an intrinsic.
type fold struct {
	op        llvm.Opcode
	intrinsic string
}

// collectiveFold reads a name such as scan_min_u32.
func collectiveFold(name string) (f fold, scan bool) {
	words := strings.Split(name, "_")
	if len(words) != 3 {
		return f, false
	}
	ops := map[string]llvm.Opcode{"add": llvm.Add, "mul": llvm.Mul, "and": llvm.And, "or": llvm.Or, "xor": llvm.Xor}
	limit := map[byte]string{'i': "llvm.s" + words[1], 'u': "llvm.u" + words[1], 'f': "llvm." + words[1] + "imumnum"}
	if words[2][0] == 'f' {
		ops = map[string]llvm.Opcode{"add": llvm.FAdd, "mul": llvm.FMul}
	}
	if op, ok := ops[words[1]]; ok {
		return fold{op: op}, words[0] == "scan"
	}
	return fold{intrinsic: limit[words[2][0]]}, words[0] == "scan"
}

func (e *emitter) combine(f fold, x, y llvm.Value) llvm.Value {
	if f.intrinsic != "" {
		return e.Intrinsic(f.intrinsic, x, y)
	}
	return e.Binary(f.op, x, y)
}

// identity returns a vector that a fold leaves others alone with.
func (e *emitter) identity(f fold, t llvm.Type) llvm.Value {
	x := llvm.Zero(t)
	switch {
	case f.op == llvm.FAdd:
		x = llvm.ConstFloat(t, math.Copysign(0, -1))
	case f.op == llvm.FMul:
		x = llvm.ConstFloat(t, 1)
	case t.Kind() != llvm.IntegerKind:
		x = llvm.ConstFloat(t, math.NaN())
	case f.op == llvm.Mul:
		x = llvm.ConstInt(t, 1)
	case f.op == llvm.And || f.intrinsic == "llvm.umin":
		x = llvm.AllOnes(t)
	case f.intrinsic == "llvm.smin":
		x = llvm.ConstInt(t, 1<<(t.Bits()-1)-1)
	case f.intrinsic == "llvm.smax":
		x = llvm.ConstInt(t, 1<<(t.Bits()-1))
	}
	return e.Splat(x, e.lanes)
}

// only replaces the values of idle lanes by the fold's identity.
func (e *emitter) only(f fold, x, lanes llvm.Value) llvm.Value {
	return e.Select(e.orAll(lanes), x, e.identity(f, x.Type().Element()))
}

func (e *emitter) reduce(f fold, x llvm.Value) llvm.Value {
	for n := x.Type().Len() / 2; n > 0; n /= 2 {
		x = e.combine(f, e.Slice(x, 0, n), e.Slice(x, n, n))
	}
	return e.ExtractElement(x, e.Word(0))
}

// scan is inclusive.
func (e *emitter) scan(f fold, x llvm.Value) llvm.Value {
	for step := 1; step < e.lanes; step *= 2 {
		x = e.combine(f, e.pick(e.identity(f, x.Type().Element()), x, e.lanes, func(i int) int { return e.lanes + i - step }), x)
	}
	return x
}

// collective generates a sub-group primitive. The bundle is then one vector.
func (e *emitter) collective(v *ir.Value) {
	if v.Type.IsNil() {
		return
	}
	e.define(v, func(p part) llvm.Value {
		x, lanes := e.vector(v.Args[0], p), e.maskOf(e.active, p)
		switch f, scan := collectiveFold(v.Name); {
		case v.Name == "ballot":
			return e.IntCast(e.pack(e.both(lanes, e.ICmp(llvm.NE, x, llvm.Zero(x.Type())))), v.Type, false)
		case v.Name == "shuffle":
			source := e.as(e.a.shape(v), v.Args[1], p)
			return e.permute(e.Freeze(x), e.Binary(llvm.And, e.Freeze(source), e.like(source, int64(e.lanes-1))))
		case scan:
			return e.scan(f, e.only(f, x, lanes))
		default:
			return e.reduce(f, e.only(f, x, lanes))
		}
	})
}

// permute picks 32-bit lanes by an index, or by a vector of them.
func (e *emitter) permute(x, source llvm.Value) llvm.Value {
	switch {
	case source.Type().Kind() != llvm.VectorKind:
		return e.ExtractElement(x, source)
	case e.target.VariablePermute != "":
		return e.Call(e.Module.Intrinsic(e.target.VariablePermute), x, source)
	}
	result := x
	for i := range int64(e.lanes) {
		result = e.InsertElement(result, e.ExtractElement(x, e.ExtractElement(source, e.Word(i))), e.Word(i))
	}
	return result
}
