package emit

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/access"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/vector"
)

// atomics generates read-modify-write operations, as if the active lanes made them in order.
type atomics struct{ memory }

// atomicReductions says how the operands of each combinable operation are combined.
var atomicReductions = map[llvm.AtomicOp]vector.Reduction{
	llvm.AtomicAdd: {Op: llvm.Add}, llvm.AtomicSub: {Op: llvm.Add},
	llvm.AtomicAnd: {Op: llvm.And}, llvm.AtomicOr: {Op: llvm.Or}, llvm.AtomicXor: {Op: llvm.Xor},
	llvm.AtomicMax: {Intrinsic: "llvm.smax"}, llvm.AtomicMin: {Intrinsic: "llvm.smin"},
	llvm.AtomicUMax: {Intrinsic: "llvm.umax"}, llvm.AtomicUMin: {Intrinsic: "llvm.umin"},
}

func (e atomics) atomic(v *ir.Value) {
	if access.IsCombinable(e.a.Analysis, v) {
		sharing := e.a.Interleaving.Across
		if e.a.AllAgree(v.Args[0]) {
			sharing = e.a.Interleaving.Parts()
		}
		for parts := range slices.Chunk(e.allParts(), sharing) {
			e.copies[v.ID] = append(e.copies[v.ID], e.combined(v, parts)...)
		}
		return
	}
	used := len(e.users[v.ID]) > 0 || slices.ContainsFunc(e.a.Func.Blocks, func(b *ir.Block) bool { return b.Cond == v })
	e.define(v, func(p part) llvm.Value {
		mask := e.maskOf(e.active, p)
		inLoop := func() llvm.Value {
			return e.EachLane(mask, v.Type, e.operandVectors(v, p), func(args []llvm.Value) llvm.Value { return e.update(v, args) })
		}
		if used || e.compact {
			return inLoop()
		}
		e.IfElse(e.Usually(e.All(mask)), func() { e.unrolled(v, p) }, func() { inLoop() })
		return llvm.Undef(e.typeOfCopies(v))
	})
}

// combined makes one update for all the lanes of some parts, and returns what each would have seen.
// To other threads it looks as if the lanes' updates had followed each other without a gap.
func (e atomics) combined(v *ir.Value, parts []part) (seen []llvm.Value) {
	r := atomicReductions[llvm.AtomicOp(v.Aux)]
	var operands []llvm.Value
	var somebody llvm.Value
	total := e.Identity(r, v.Type)
	for i, p := range parts {
		mask := e.maskOf(e.active, p)
		operands = append(operands, e.OrIdentity(r, e.vector(v.Args[1], p), mask))
		somebody, total = e.Accumulate(somebody, e.Explicit(mask)), e.Combine(r, total, operands[i])
	}
	result := e.Variable(v.Type)
	e.Store(llvm.Undef(v.Type), result)
	e.If(e.Any(somebody), func() { e.Store(e.update(v, []llvm.Value{e.own(v.Args[0], parts[0]), e.Reduce(r, total)}), result) })
	old := e.Splat(e.Get(result), e.Lanes)
	for _, x := range operands {
		after := e.updated(v, old, e.Scan(r, x))
		seen = append(seen, e.Pick(old, after, e.Lanes, func(i int) int { return e.Lanes + i - 1 }))
		old = e.SplatLast(after)
	}
	return seen
}

// unrolled makes the operation for every lane, and drops the results.
func (e atomics) unrolled(v *ir.Value, p part) {
	columns := []vector.ByLane{e.LanePointers(vector.Sparse{At: e.addressesOf(v.Args[0], p)})}
	for _, arg := range v.Args[1:] {
		columns = append(columns, e.Elements(e.vector(arg, p), 1))
	}
	for lane := range e.Lanes {
		args := make([]llvm.Value, len(columns))
		for i, column := range columns {
			args[i] = column(lane)
		}
		e.update(v, args)
	}
}

// update makes one lane's operation, and returns the old value. Local memory needs no lock, since one
// thread runs the whole group and switches between work-items only at barriers and yields.
func (e atomics) update(v *ir.Value, args []llvm.Value) llvm.Value {
	op := llvm.AtomicOp(v.Aux)
	reduction, reduces := atomicReductions[op]
	switch {
	case v.Op == llvm.CmpXchg && v.Is(ir.InLocal):
		old := e.Load(v.Type, args[0])
		e.Store(e.Select(e.ICmp(llvm.EQ, old, args[1]), args[2], old), args[0])
		return old
	case v.Op == llvm.CmpXchg:
		return e.ExtractValue(e.CmpXchg(args[0], args[1], args[2]), 0)
	case v.Is(ir.InLocal) && (reduces || op == llvm.AtomicXchg || op == llvm.AtomicFAdd):
		old := e.Load(v.Type, args[0])
		e.Store(e.updated(v, old, args[1]), args[0])
		return old
	case v.Ordering == llvm.Monotonic && (reduction.Intrinsic != "" || op == llvm.AtomicFMin || op == llvm.AtomicFMax):
		return e.relaxedExtreme(v, args[0], args[1])
	}
	return e.AtomicRMW(op, args[0], args[1], v.Ordering)
}

// relaxedExtreme locks only if a minimum or a maximum changes, which soon becomes rare. A relaxed
// operation that would write back what it read orders nothing, and so is as good as a load.
func (e atomics) relaxedExtreme(v *ir.Value, address, operand llvm.Value) llvm.Value {
	old, result := e.Load(v.Type, address).SetAlignment(int(e.a.Func.Size(v.Type))), e.Variable(v.Type)
	old.SetOrdering(llvm.Monotonic)
	e.Store(old, result)
	var mayChange llvm.Value
	switch llvm.AtomicOp(v.Aux) {
	case llvm.AtomicFMin:
		mayChange = e.Not(e.FCmp(llvm.Greater, operand, old))
	case llvm.AtomicFMax:
		mayChange = e.Not(e.FCmp(llvm.Greater, old, operand))
	default:
		mayChange = e.ICmp(llvm.NE, e.updated(v, old, operand), old)
	}
	e.If(mayChange, func() {
		e.Store(e.AtomicRMW(llvm.AtomicOp(v.Aux), address, operand, v.Ordering), result)
	})
	return e.Get(result)
}

// updated returns what an operation writes.
func (e atomics) updated(v *ir.Value, old, operand llvm.Value) llvm.Value {
	switch op := llvm.AtomicOp(v.Aux); op {
	case llvm.AtomicXchg:
		return operand
	case llvm.AtomicSub:
		return e.Binary(llvm.Sub, old, operand)
	case llvm.AtomicFAdd:
		return e.Binary(llvm.FAdd, old, operand)
	default:
		return e.Combine(atomicReductions[op], old, operand)
	}
}
