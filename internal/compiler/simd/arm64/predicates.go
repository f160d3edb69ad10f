package arm64

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/target"
)

// LLVM keeps a mask of fixed length in a vector register, and makes a predicate of it for each use.
// Here comparisons, logic, phis and their users become the same operations on SVE's own types.

type predicates struct {
	instructions
	*frame.Builder
	known map[llvm.Value]llvm.Value
}

func (t instructions) usePredicates(function llvm.Value) {
	p := &predicates{t, frame.Within(function.Module(), function), map[llvm.Value]llvm.Value{}}
	defer p.Close()
	for _, v := range function.Instructions() {
		if v.Opcode() == llvm.Call {
			p.maskedAccess(v)
		}
	}
	for _, v := range function.Instructions() {
		for i := range v.NumOperands() {
			if p.isNative(v.Operand(i)) && !p.isNative(v) {
				p.use(v, i)
			}
		}
	}
}

// fills reports whether a value is a vector of one register.
func (p *predicates) fills(v llvm.Value) bool {
	t := v.Type()
	return t.Kind() == llvm.VectorKind && t.Element().Kind() != llvm.PointerKind && !isMask(v) &&
		slices.Contains([]int{1, 2, 4, 8}, p.VectorBytes/t.Len()) && int(p.Module.SizeOf(t.Element()))*t.Len() == p.VectorBytes &&
		(t.Element().Kind() != llvm.IntegerKind || t.Element().Bits() == 8*p.VectorBytes/t.Len())
}

// isNative reports whether a mask can be computed as a predicate.
func (p *predicates) isNative(v llvm.Value) bool {
	if !p.isRowMask(v) {
		return false
	}
	op := v.Opcode()
	return op == llvm.Phi || isLogic(v) || (op == llvm.ICmp || op == llvm.FCmp) && p.fills(v.Operand(0))
}

// of returns a mask as a predicate, computed where the mask is. It moves the builder.
func (p *predicates) of(v llvm.Value) llvm.Value {
	if known, ok := p.known[v]; ok {
		return known
	}
	t := llvm.ScalableVectorOf(p.I1, v.Type().Len()*target.NEONBytes/p.VectorBytes)
	switch {
	case v == llvm.Zero(v.Type()):
		return llvm.Zero(t)
	case v == llvm.AllOnes(v.Type()):
		return llvm.AllOnes(t)
	case !p.isNative(v):
		behind(p.Builder, v)
		p.known[v] = p.convert(v, t)
	case v.Opcode() == llvm.Phi:
		p.Before(v)
		p.known[v] = p.Phi(t)
		for i := range v.NumOperands() {
			p.known[v].AddIncoming(p.of(v.Operand(i)), v.IncomingBlock(i))
		}
	default:
		p.compute(v)
	}
	return p.known[v]
}

func (p *predicates) convert(mask llvm.Value, t llvm.Type) llvm.Value {
	if scalar := splatOf(mask); !scalar.IsNil() {
		return p.Select(scalar, llvm.AllOnes(t), llvm.Zero(t))
	}
	wide := p.scalable(p.Builder, p.Cast(llvm.SExt, mask, p.wideType(p.Context, mask)))
	return p.ICmp(llvm.NE, wide, llvm.Zero(wide.Type()))
}

// splatOf returns the scalar that a vector has in every lane, or nil.
func splatOf(v llvm.Value) llvm.Value {
	if v.Opcode() != llvm.ShuffleVector || slices.ContainsFunc(v.ShuffleMask(), func(i int) bool { return i != 0 }) {
		return llvm.Value{}
	}
	if first := v.Operand(0); first.Opcode() == llvm.InsertElement && first.Operand(2) == llvm.Zero(first.Operand(2).Type()) {
		return first.Operand(1)
	}
	return llvm.Value{}
}

func (p *predicates) compute(v llvm.Value) {
	x := make([]llvm.Value, v.NumOperands())
	for i := range x {
		if x[i] = v.Operand(i); isMask(x[i]) {
			x[i] = p.of(x[i])
		}
	}
	if _, ok := p.known[v]; ok { // It was reached again through a phi.
		return
	}
	switch p.Before(v); v.Opcode() {
	case llvm.ICmp:
		p.known[v] = p.ICmp(v.IntPredicate(), p.scalable(p.Builder, x[0]), p.scalable(p.Builder, x[1]))
	case llvm.FCmp:
		p.known[v] = p.FCmp(v.FloatPredicate(), p.scalable(p.Builder, x[0]), p.scalable(p.Builder, x[1]))
	case llvm.Select:
		p.known[v] = p.Select(x[0], x[1], x[2])
	default:
		p.known[v] = p.Binary(v.Opcode(), x[0], x[1])
	}
}

// use has an instruction take one of its operands from the predicate.
func (p *predicates) use(user llvm.Value, operand int) {
	mask := user.Operand(operand)
	predicate := p.of(mask)
	p.Before(user)
	if user.Opcode() == llvm.Select && p.fills(user) {
		user.ReplaceWith(p.fixed(p.Builder, p.Select(predicate, p.scalable(p.Builder, user.Operand(1)), p.scalable(p.Builder, user.Operand(2)))))
		return
	}
	wide := p.wideType(p.Context, mask)
	lanes := p.fixed(p.Builder, p.Cast(llvm.SExt, predicate, llvm.ScalableVectorOf(wide.Element(), predicate.Type().Len())))
	if user.Opcode() == llvm.SExt && user.Type() == wide {
		user.ReplaceWith(lanes)
		return
	}
	user.SetOperand(operand, p.ICmp(llvm.SLT, lanes, llvm.Zero(wide)))
	replaceTests(p.Builder, user, func(all bool) llvm.Value {
		return p.Intrinsic(map[bool]string{false: "llvm.vector.reduce.or", true: "llvm.vector.reduce.and"}[all], predicate)
	})
	if user.Opcode() == llvm.BitCast && user.Type().Kind() == llvm.IntegerKind && wide.Len() <= wide.Element().Bits() {
		p.Before(user)
		user.ReplaceWith(p.IntCast(p.pack(lanes), user.Type(), false))
	}
}

// pack gives each lane that is all ones its own bit of a word. LLVM would take the lanes out one by one.
func (p *predicates) pack(lanes llvm.Value) llvm.Value {
	bits := make([]llvm.Value, lanes.Type().Len())
	for i := range bits {
		bits[i] = llvm.ConstInt(lanes.Type().Element(), 1<<i)
	}
	return p.Intrinsic("llvm.vector.reduce.or", p.Binary(llvm.And, lanes, llvm.ConstVector(bits)))
}
