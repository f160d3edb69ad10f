package arm64

import (
	"cmp"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
)

// For NEON, LLVM does logic on masks in the narrowest lanes that it has, so each operand is narrowed and each
// result widened again. Here the logic is done on whole registers whose lanes are 0 or -1. An empty
// assembly statement hides where those came from, or LLVM would narrow them after all. It also
// freezes them, which makes it sound to take "x ? y : false" for "x & y".

type maskLogic struct {
	instructions
	*frame.Builder
	// wide holds each mask's whole lanes, and replaced what has taken the place of an extension among those.
	wide, replaced map[llvm.Value]llvm.Value
	// whole holds the integer vectors that are known to have only 0 and -1.
	whole map[llvm.Value]bool
}

func (t instructions) widenMaskLogic(function llvm.Value) {
	l := maskLogic{t, frame.Within(function.Module(), function), map[llvm.Value]llvm.Value{}, map[llvm.Value]llvm.Value{}, map[llvm.Value]bool{}}
	defer l.Close()
	all := function.Instructions()
	// The vectoriser's own wide masks are recognised first, while their sources still show.
	for _, v := range all {
		if l.isRowMask(v) && v.Opcode() == llvm.ICmp && v.IntPredicate() == llvm.SLT && v.Operand(1) == llvm.Zero(l.wideType(l.Context, v)) && l.isWhole(v.Operand(0)) {
			l.wide[v] = v.Operand(0)
		}
	}
	for _, v := range all {
		for i := range v.NumOperands() {
			if mask := v.Operand(i); l.isRowMask(mask) && !mask.IsConstant() && v.Opcode() != llvm.Phi && !isLogic(v) {
				l.use(v, i)
			}
		}
	}
}

func (l maskLogic) isWhole(x llvm.Value) bool {
	seen := map[llvm.Value]bool{x: true}
	for open := []llvm.Value{x}; len(open) > 0; {
		v := open[len(open)-1]
		open = open[:len(open)-1]
		switch op := v.Opcode(); {
		case l.whole[v], v == llvm.Zero(v.Type()), v == llvm.AllOnes(v.Type()), op == llvm.SExt && l.isRowMask(v.Operand(0)):
		case op == llvm.Phi || op == llvm.And || op == llvm.Or || op == llvm.Xor:
			for i := range v.NumOperands() {
				if source := v.Operand(i); !seen[source] {
					seen[source], open = true, append(open, source)
				}
			}
		default:
			return false
		}
	}
	for v := range seen {
		l.whole[v] = true
	}
	return true
}

// widen returns a mask as whole lanes, computed where the mask is.
func (l maskLogic) widen(v llvm.Value) (wide llvm.Value) {
	if known, ok := l.wide[v]; ok {
		return cmp.Or(l.replaced[known], known)
	}
	switch {
	case v.IsConstant():
		return l.constant(v)
	case isLogic(v):
		wide = l.logic(v)
	default:
		behind(l.Builder, v)
		wide = l.hide(l.Cast(llvm.SExt, v, l.wideType(l.Context, v)))
	}
	l.wide[v] = wide
	return wide
}

// constant freezes all but the usual two, since a lane may be poison.
func (l maskLogic) constant(v llvm.Value) llvm.Value {
	wide := l.Cast(llvm.SExt, v, l.wideType(l.Context, v))
	if v == llvm.Zero(v.Type()) || v == llvm.AllOnes(v.Type()) {
		return wide
	}
	return l.hide(wide)
}

func (l maskLogic) hide(x llvm.Value) llvm.Value { return l.Assembly(x.Type(), "", "=w,0", x) }

func (l maskLogic) logic(v llvm.Value) llvm.Value {
	x := make([]llvm.Value, v.NumOperands())
	for i := range x {
		if l.Before(v); l.isRowMask(v.Operand(i)) {
			x[i] = l.widen(v.Operand(i))
		}
	}
	switch l.Before(v); {
	case v.Opcode() != llvm.Select:
		return l.Binary(v.Opcode(), x[0], x[1])
	case x[0].IsNil():
		return l.Select(v.Operand(0), x[1], x[2])
	}
	return l.Binary(llvm.Or, l.Binary(llvm.And, x[0], x[1]), l.Binary(llvm.And, l.Not(x[0]), x[2]))
}

// use has an instruction take one of its operands from the wide mask. A comparison that goes
// straight to its user is left alone, since LLVM does well there.
func (l maskLogic) use(user llvm.Value, operand int) {
	mask := user.Operand(operand)
	_, isWide := l.wide[mask]
	extends := user.Opcode() == llvm.SExt && user.Type() == l.wideType(l.Context, mask)
	if !isWide && !extends && !isLogic(mask) {
		return
	}
	wide := l.widen(mask)
	if extends {
		user.ReplaceWith(wide)
		l.replaced[user] = wide
		return
	}
	l.Before(user)
	user.SetOperand(operand, l.ICmp(llvm.SLT, wide, llvm.Zero(wide.Type())))
	replaceTests(l.Builder, user, func(all bool) llvm.Value {
		lane := l.Intrinsic(map[bool]string{false: "llvm.vector.reduce.umax", true: "llvm.vector.reduce.umin"}[all], wide)
		return l.ICmp(llvm.NE, lane, llvm.Zero(lane.Type()))
	})
}
