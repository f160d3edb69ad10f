package ir

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// Comparison describes an integer predicate.
type Comparison struct {
	Name         string
	Signed, Less bool
	// Inverse gives the opposite result, and Swapped the same one with the operands exchanged.
	Inverse, Swapped llvm.IntPredicate
}

// Comparisons describes every integer predicate.
var Comparisons = map[llvm.IntPredicate]Comparison{
	llvm.EQ: {"eq", false, false, llvm.NE, llvm.EQ}, llvm.NE: {"ne", false, false, llvm.EQ, llvm.NE},
	llvm.ULT: {"ult", false, true, llvm.UGE, llvm.UGT}, llvm.ULE: {"ule", false, true, llvm.UGT, llvm.UGE},
	llvm.UGT: {"ugt", false, false, llvm.ULE, llvm.ULT}, llvm.UGE: {"uge", false, false, llvm.ULT, llvm.ULE},
	llvm.SLT: {"slt", true, true, llvm.SGE, llvm.SGT}, llvm.SLE: {"sle", true, true, llvm.SGT, llvm.SGE},
	llvm.SGT: {"sgt", true, false, llvm.SLE, llvm.SLT}, llvm.SGE: {"sge", true, false, llvm.SLT, llvm.SLE},
}

// Clamps gives, for each minimum and maximum, the predicate under which it returns its first operand.
var Clamps = map[string]llvm.IntPredicate{"llvm.smin": llvm.SLE, "llvm.smax": llvm.SGE, "llvm.umin": llvm.ULE, "llvm.umax": llvm.UGE}

// Predicate returns the predicate of an ICmp.
func (v *Value) Predicate() llvm.IntPredicate { return llvm.IntPredicate(v.Aux) }

// Conjuncts finds two bits that both have the wanted value exactly when v has it. The second may
// be poison where the first does not have that value.
func (v *Value) Conjuncts(wanted bool) (x, y *Value, ok bool) {
	switch {
	case v.Op == llvm.And && wanted, v.Op == llvm.Or && !wanted:
		return v.Args[0], v.Args[1], true
	case v.Op == llvm.Select && wanted:
		n, constant := v.Args[2].Int()
		return v.Args[0], v.Args[1], constant && n == 0
	case v.Op == llvm.Select:
		n, constant := v.Args[1].Int()
		return v.Args[0], v.Args[2], constant && n != 0
	}
	return nil, nil, false
}
