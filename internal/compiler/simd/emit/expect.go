package emit

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// expect generates an ir.Expect, a test that a checked kernel makes. Where scalars can show that the
// condition holds, its vectors become constants on that path, and so do the masks made of them.
func (e *control) expect(v *ir.Value) {
	condition := v.Args[0]
	c := e.a.Class(condition)
	byLane := func() (copies []llvm.Value) {
		e.recordFailure(v)
		for _, p := range e.parts(c) {
			copies = append(copies, e.own(condition, p))
		}
		return copies
	}
	holds := e.proveByScalars(condition)
	if holds.IsNil() {
		byLane()
		return
	}
	holds = e.Freeze(holds)
	if v.Block.Cond == condition {
		e.expected[v.Block] = holds
	}
	if c.IsScalar() {
		byLane()
		return
	}
	copies := e.Choose(holds, func() []llvm.Value { return slices.Repeat([]llvm.Value{llvm.AllOnes(e.Wide(e.I1))}, e.a.Copies(c)) }, byLane)
	// Only then do the new copies dominate every later use.
	if condition.Block == v.Block {
		e.copies[condition.ID] = copies
	}
}

// emitExpected generates a single short block behind an expected condition twice: the usual copy has
// no mask of its own. It reports whether the child is such a block.
func (e *control) emitExpected(parent, child *uniformity.Node, active masks) bool {
	b := child.Block
	holds, ok := e.expected[parent.Block]
	if !ok || e.compact || parent.Inner != nil || child.Predication != uniformity.ByMask || child.Inner != nil || len(child.Children) > 0 ||
		parent.Block.Succs[0] != b || len(b.Preds) > 1 || len(b.Succs) != 1 || !e.entered[b.Succs[0].ID] || len(b.Values) > maxUnguarded {
		return false
	}
	e.IfElse(e.Usually(holds), func() { e.node(child, active) }, func() {
		for _, v := range b.All() {
			e.copies[v.ID] = nil
		}
		admitted, somebody := e.read(e.predicates[child])
		e.compact = true
		e.If(somebody, func() { e.node(child, admitted) })
		e.compact = false
	})
	return true
}

// proveByScalars returns a test of scalars that implies a condition in all lanes, or nil if there is none.
func (e *control) proveByScalars(v *ir.Value) (holds llvm.Value) {
	if e.a.Class(v).IsScalar() {
		return e.inAllLanes(v, true)
	}
	if v.Op != llvm.ICmp {
		return holds
	}
	x, limit, predicate := e.againstLimit(v, true)
	c := e.a.Class(x)
	switch {
	case !c.HasStride() || !e.a.Class(limit).IsUniform() || !e.wrapsAtMostOnce(x):
		return holds
	case c.IsScalar():
		return e.inAllLanes(v, true)
	case !e.isLinear(x) || predicate == llvm.EQ && c.Stride != 0:
		return holds
	}
	for _, p := range e.parts(e.a.Class(v)) {
		first, linear := e.probe(x, p, 0)
		holds = e.Both(holds, e.Both(linear, e.allCompare(progression{first, c.Stride, e.Lanes, false}, predicate, e.own(limit, p))))
	}
	return holds
}

// recordFailure fills the report for the first active lane whose condition fails, if any does.
func (e *control) recordFailure(v *ir.Value) {
	var failing []llvm.Value
	var anywhere llvm.Value
	parts := e.allParts()
	for i, p := range parts {
		failing = append(failing, e.Both(e.maskOf(e.active, p), e.Not(e.vector(v.Args[0], p))))
		anywhere = e.Accumulate(anywhere, failing[i])
	}
	somebody := e.Any(anywhere)
	if e.a.Class(v.Args[0]).IsScalar() && e.active == nil {
		somebody = e.Not(e.inAllLanes(v.Args[0], true))
	}
	e.IfElse(e.Usually(e.Not(somebody)), func() {}, func() {
		place := e.Word(0)
		for i := len(parts) - 1; i >= 0; i-- {
			lane := e.Intrinsic("llvm.cttz", e.IntCast(e.Pack(failing[i]), e.I64, false), e.Bool(false))
			place = e.Select(e.Any(failing[i]), e.Advance(lane, int64(i*e.Lanes)), place)
		}
		words := make([]llvm.Value, len(v.Args)-1)
		for i := range words {
			words[i] = e.wordAt(v.Args[i+1], place)
		}
		e.Record(words[0], words[1:])
	})
}

// wordAt returns a value in one lane, which is counted through all the parts.
func (e *control) wordAt(v *ir.Value, place llvm.Value) (word llvm.Value) {
	c, width := e.a.Class(v), e.Lanes
	if c.IsScalar() {
		width = e.a.Interleaving.Span()
	}
	lane := e.Binary(llvm.And, place, e.Word(int64(width-1)))
	if !c.ByRow {
		place = e.Binary(llvm.And, place, e.Word(int64(e.a.Interleaving.Span()-1)))
	}
	for i, p := range e.parts(c) {
		x := e.own(v, p)
		if !c.IsScalar() {
			x = e.ExtractElement(x, lane)
		}
		if i > 0 {
			x = e.Select(e.ICmp(llvm.UGE, place, e.Word(int64(i*width))), x, word)
		}
		word = x
	}
	if c.IsScalar() {
		word = e.Add(word, e.Mul(lane, e.Word(c.Stride)))
	}
	return word
}
