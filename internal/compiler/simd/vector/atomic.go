package vector

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// atomicFolds holds the atomic operations whose operands can be combined first.
var atomicFolds = map[llvm.AtomicOp]fold{
	llvm.AtomicAdd: {op: llvm.Add}, llvm.AtomicSub: {op: llvm.Add},
	llvm.AtomicAnd: {op: llvm.And}, llvm.AtomicOr: {op: llvm.Or}, llvm.AtomicXor: {op: llvm.Xor},
	llvm.AtomicMax: {intrinsic: "llvm.smax"}, llvm.AtomicMin: {intrinsic: "llvm.smin"},
	llvm.AtomicUMax: {intrinsic: "llvm.umax"}, llvm.AtomicUMin: {intrinsic: "llvm.umin"},
}

// combines reports whether one update can serve a whole row.
func (a *analysis) combines(v *ir.Value) bool {
	_, folds := atomicFolds[llvm.AtomicOp(v.Aux)]
	return folds && v.Op == llvm.AtomicRMW && a.shape(v.Args[0]).uniform()
}

// atomic generates a read-modify-write, as if the active lanes made it in order.
func (e *emitter) atomic(v *ir.Value) {
	if e.a.combines(v) {
		together := e.a.bundle.across
		if e.a.agreed(v.Args[0]) {
			together = e.a.bundle.parts()
		}
		for parts := range slices.Chunk(e.parts(anything), together) {
			e.copies[v.ID] = append(e.copies[v.ID], e.atomicShared(v, parts)...)
		}
		return
	}
	used := len(e.users[v.ID]) > 0 || slices.ContainsFunc(e.a.f.Blocks, func(b *ir.Block) bool { return b.Cond == v })
	e.define(v, func(p part) llvm.Value {
		lanes := e.maskOf(e.active, p)
		if used || e.compact {
			return e.atomicInLoop(v, p, lanes)
		}
		e.IfElse(e.usually(e.all(lanes)), func() { e.atomicUnrolled(v, p) }, func() { e.atomicInLoop(v, p, lanes) })
		return llvm.Undef(e.form(v))
	})
}

func (e *emitter) atomicInLoop(v *ir.Value, p part, lanes llvm.Value) llvm.Value {
	inputs := make([]llvm.Value, len(v.Args))
	for i, arg := range v.Args {
		inputs[i] = e.vector(arg, p)
	}
	return e.eachLane(lanes, v.Type, inputs, func(args []llvm.Value) llvm.Value { return e.update(v, args) })
}

// atomicShared makes one update for all the lanes of some parts, and returns what each would have seen.
func (e *emitter) atomicShared(v *ir.Value, parts []part) (seen []llvm.Value) {
	f := atomicFolds[llvm.AtomicOp(v.Aux)]
	var operands []llvm.Value
	var somebody llvm.Value
	total := e.identity(f, v.Type)
	for i, p := range parts {
		lanes := e.maskOf(e.active, p)
		operands = append(operands, e.only(f, e.vector(v.Args[1], p), lanes))
		somebody, total = e.either(somebody, e.orAll(lanes)), e.combine(f, total, operands[i])
	}
	result := e.Variable(v.Type)
	e.Store(llvm.Undef(v.Type), result)
	e.If(e.any(somebody), func() { e.Store(e.update(v, []llvm.Value{e.own(v.Args[0], parts[0]), e.reduce(f, total)}), result) })
	old := e.Splat(e.Get(result), e.lanes)
	for _, x := range operands {
		after := e.updated(v, old, e.scan(f, x))
		seen = append(seen, e.pick(old, after, e.lanes, func(i int) int { return e.lanes + i - 1 }))
		old = e.pick(after, after, e.lanes, func(int) int { return e.lanes - 1 })
	}
	return seen
}

func (e *emitter) atomicUnrolled(v *ir.Value, p part) {
	columns := []byLane{e.lanePointers(e.placesOf(v.Args[0], p), 0, llvm.Value{})}
	for _, arg := range v.Args[1:] {
		columns = append(columns, e.elements(e.vector(arg, p), 1))
	}
	for lane := range e.lanes {
		args := make([]llvm.Value, len(columns))
		for i, column := range columns {
			args[i] = column(lane)
		}
		e.update(v, args)
	}
}

// update makes one lane's operation, and returns the old value. Local memory needs no lock.
func (e *emitter) update(v *ir.Value, args []llvm.Value) llvm.Value {
	_, folds := atomicFolds[llvm.AtomicOp(v.Aux)]
	switch {
	case v.Op == llvm.CmpXchg && v.Is(ir.InLocal):
		old := e.Load(v.Type, args[0])
		e.Store(e.Select(e.ICmp(llvm.EQ, old, args[1]), args[2], old), args[0])
		return old
	case v.Op == llvm.CmpXchg:
		return e.ExtractValue(e.CmpXchg(args[0], args[1], args[2]), 0)
	case v.Is(ir.InLocal) && (folds || llvm.AtomicOp(v.Aux) == llvm.AtomicXchg || llvm.AtomicOp(v.Aux) == llvm.AtomicFAdd):
		old := e.Load(v.Type, args[0])
		e.Store(e.updated(v, old, args[1]), args[0])
		return old
	case v.Ordering == llvm.Monotonic && atomicFolds[llvm.AtomicOp(v.Aux)].intrinsic != "":
		return e.raiseOrLower(v, args[0], args[1])
	}
	return e.AtomicRMW(llvm.AtomicOp(v.Aux), args[0], args[1], v.Ordering)
}

// raiseOrLower locks only if a minimum or a maximum changes, which soon becomes rare.
func (e *emitter) raiseOrLower(v *ir.Value, address, operand llvm.Value) llvm.Value {
	old, result := e.Load(v.Type, address).SetAlignment(int(e.a.f.Size(v.Type))), e.Variable(v.Type)
	old.SetOrdering(llvm.Monotonic)
	e.Store(old, result)
	e.If(e.ICmp(llvm.NE, e.updated(v, old, operand), old), func() {
		e.Store(e.AtomicRMW(llvm.AtomicOp(v.Aux), address, operand, v.Ordering), result)
	})
	return e.Get(result)
}

func (e *emitter) updated(v *ir.Value, old, operand llvm.Value) llvm.Value {
	switch op := llvm.AtomicOp(v.Aux); op {
	case llvm.AtomicXchg:
		return operand
	case llvm.AtomicSub:
		return e.Binary(llvm.Sub, old, operand)
	case llvm.AtomicFAdd:
		return e.Binary(llvm.FAdd, old, operand)
	default:
		return e.combine(atomicFolds[op], old, operand)
	}
}
