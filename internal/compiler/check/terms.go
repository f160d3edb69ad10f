package check

import (
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// This file translates the values of an abi.Indexing.

const addressBits = 64

var (
	termOps = map[llvm.Opcode]abi.TermOp{
		llvm.Trunc: abi.TermTruncate, llvm.ZExt: abi.TermZeroExtend, llvm.SExt: abi.TermSignExtend,
		llvm.Add: abi.TermAdd, llvm.Sub: abi.TermSubtract, llvm.Mul: abi.TermMultiply,
		llvm.SDiv: abi.TermDivide, llvm.UDiv: abi.TermDivideUnsigned, llvm.SRem: abi.TermRemainder, llvm.URem: abi.TermRemainderUnsigned,
		llvm.Shl: abi.TermShiftLeft, llvm.AShr: abi.TermShiftRight, llvm.LShr: abi.TermShiftRightUnsigned,
		llvm.And: abi.TermAnd, llvm.Or: abi.TermOr, llvm.Xor: abi.TermXor, llvm.Select: abi.TermSelect,
	}
	intrinsicOps = map[string]abi.TermOp{
		"llvm.smin": abi.TermMin, "llvm.umin": abi.TermMinUnsigned, "llvm.smax": abi.TermMax, "llvm.umax": abi.TermMaxUnsigned,
	}
	queryOps = map[string]abi.TermOp{
		"__heddle_global_id": abi.TermGlobalID, "__heddle_global_size": abi.TermGlobalSize, "__heddle_global_offset": abi.TermGlobalOffset,
		"__heddle_local_id": abi.TermLocalID, "__heddle_local_size": abi.TermLocalSize, "__heddle_enqueued_local_size": abi.TermEnqueuedLocalSize,
		"__heddle_group_id": abi.TermGroupID, "__heddle_num_groups": abi.TermGroups,
	}
	comparisons = map[llvm.IntPredicate]struct {
		op               abi.TermOp
		swapped, negated bool
	}{
		llvm.EQ: {abi.TermEqual, false, false}, llvm.NE: {abi.TermEqual, false, true},
		llvm.SLT: {abi.TermLess, false, false}, llvm.SGE: {abi.TermLess, false, true},
		llvm.SGT: {abi.TermLess, true, false}, llvm.SLE: {abi.TermLess, true, true},
		llvm.ULT: {abi.TermLessUnsigned, false, false}, llvm.UGE: {abi.TermLessUnsigned, false, true},
		llvm.UGT: {abi.TermLessUnsigned, true, false}, llvm.ULE: {abi.TermLessUnsigned, true, true},
	}
)

// isCounted reports whether a value is an integer that a term can hold.
func isCounted(v llvm.Value) bool {
	return v.Type().Kind() == llvm.IntegerKind && v.Type().Bits() <= addressBits
}

// unknown returns a new term, which equals no other.
func (x *indexer) unknown(bits uint8) int32 {
	x.Terms = append(x.Terms, abi.Term{Bits: bits})
	return int32(len(x.Terms) - 1)
}

// share gives equal computations one term, so that a test of one bounds them all.
func (x *indexer) share(t abi.Term) int32 {
	if _, ok := x.shared[t]; !ok {
		x.shared[t], x.Terms = int32(len(x.Terms)), append(x.Terms, t)
	}
	return x.shared[t]
}

func (x *indexer) constant(bits uint8, value int64) int32 {
	return x.share(abi.Term{Op: abi.TermConstant, Bits: bits, Value: value})
}

func (x *indexer) apply(op abi.TermOp, bits uint8, operands ...int32) int32 {
	t := abi.Term{Op: op, Bits: bits}
	copy(t.Operands[:], operands)
	return x.share(t)
}

// extend gives an index or a size the width of an address.
func (x *indexer) extend(how abi.TermOp, v llvm.Value) int32 {
	switch {
	case !isCounted(v):
		return x.unknown(addressBits)
	case v.Type().Bits() == addressBits:
		return x.term(v)
	}
	return x.apply(how, addressBits, x.term(v))
}

// term takes a value that isCounted, or a pointer whose roots are all known.
func (x *indexer) term(v llvm.Value) int32 {
	term, ok := x.terms[v]
	if !ok {
		if v.Type().Kind() == llvm.PointerKind {
			term = x.distance(v)
		} else {
			term = x.integer(v, uint8(v.Type().Bits()))
		}
		if v.Kind() != llvm.UndefValue && v.Kind() != llvm.PoisonValue { // Each use of these may differ.
			x.terms[v] = term
		}
	}
	return term
}

func (x *indexer) distance(pointer llvm.Value) int32 {
	switch op := operation(pointer); {
	case op == llvm.Phi:
		x.phis = append(x.phis, pointer)
		return x.unknown(addressBits)
	case op == llvm.Select:
		return x.apply(abi.TermSelect, addressBits, x.term(pointer.Operand(0)), x.term(pointer.Operand(1)), x.term(pointer.Operand(2)))
	case op == llvm.GEP:
		return x.element(pointer)
	case derives(pointer):
		return x.term(pointer.Operand(0))
	}
	return x.constant(addressBits, 0)
}

func (x *indexer) element(gep llvm.Value) int32 {
	sum, t := x.term(gep.Operand(0)), gep.SourceType()
	for i := 1; i < gep.NumOperands(); i++ {
		var step int32
		if index := gep.Operand(i); i > 1 && t.Kind() == llvm.StructKind {
			step, t = x.constant(addressBits, int64(x.m.OffsetOf(t, int(index.Uint())))), t.Field(int(index.Uint()))
		} else {
			if i > 1 {
				t = t.Element()
			}
			step = x.apply(abi.TermMultiply, addressBits, x.extend(abi.TermSignExtend, index), x.constant(addressBits, int64(x.m.SizeOf(t))))
		}
		sum = x.apply(abi.TermAdd, addressBits, sum, step)
	}
	return sum
}

func (x *indexer) integer(v llvm.Value, bits uint8) int32 {
	op := termOps[v.Opcode()]
	switch {
	case v.Kind() == llvm.IntValue:
		return x.constant(bits, v.Int())
	case v.Kind() == llvm.ArgumentValue && x.kernel.Args[x.argIndex(v)].Kind == abi.ArgValue:
		return x.share(abi.Term{Op: abi.TermArgument, Bits: bits, Value: int64(x.argIndex(v))})
	case v.Opcode() == llvm.Phi:
		x.phis = append(x.phis, v)
	case v.Opcode() == llvm.ICmp && isCounted(v.Operand(0)):
		return x.comparison(v)
	case v.Opcode() == llvm.Call:
		if query, dimension, ok := queryOf(v.Callee()); ok {
			return x.share(abi.Term{Op: query, Bits: bits, Value: dimension})
		}
		op = intrinsicOps[v.Callee().IntrinsicName()]
	}
	if op == abi.TermUnknown || !isCounted(v.Operand(0)) {
		return x.unknown(bits)
	}
	t := abi.Term{Op: op, Bits: bits}
	for i := range op.Arity() {
		t.Operands[i] = x.term(v.Operand(i))
	}
	// Intervals lose that both sides of i - (i & mask) have the same i. The steps of an FFT index so.
	if op == abi.TermSubtract {
		if low := x.Terms[t.Operands[1]]; low.Op == abi.TermAnd && low.Operands[0] == t.Operands[0] {
			return x.apply(abi.TermAnd, bits, t.Operands[0], x.apply(abi.TermXor, bits, low.Operands[1], x.constant(bits, -1)))
		}
	}
	if op == abi.TermAdd || op == abi.TermSubtract || op == abi.TermMultiply || op == abi.TermShiftLeft {
		t.NoSignedWrap, t.NoUnsignedWrap = v.NoSignedWrap(), v.NoUnsignedWrap()
	}
	return x.share(t)
}

func queryOf(function llvm.Value) (op abi.TermOp, dimension int64, ok bool) {
	for d, suffix := range [...]string{"_x", "_y", "_z"} {
		if name, found := strings.CutSuffix(function.Name(), suffix); found && function.IsDeclaration() {
			op, ok = queryOps[name]
			return op, int64(d), ok
		}
	}
	return 0, 0, false
}

func (x *indexer) comparison(v llvm.Value) int32 {
	form, left, right := comparisons[v.IntPredicate()], x.term(v.Operand(0)), x.term(v.Operand(1))
	if form.swapped {
		left, right = right, left
	}
	term := x.apply(form.op, 1, left, right)
	if form.negated {
		return x.apply(abi.TermXor, 1, term, x.constant(1, 1))
	}
	return term
}
