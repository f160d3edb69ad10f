package vector

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// expect generates an ir.Expect. Where scalars can show that the condition holds, its
// vectors become constants on that path, and so do the masks that are made of them.
func (e *emitter) expect(v *ir.Value) {
	condition := v.Args[0]
	exact := func() (copies []llvm.Value) {
		e.recordFailure(v)
		for _, p := range e.parts(e.a.shape(condition)) {
			copies = append(copies, e.own(condition, p))
		}
		return copies
	}
	holds := e.surely(condition)
	if holds.IsNil() {
		exact()
		return
	}
	if holds = e.Freeze(holds); v.Block.Cond == condition {
		e.unanimous[v.Block] = holds
	}
	if e.a.shape(condition).scalar() {
		exact()
		return
	}
	copies := e.choose(holds, func() []llvm.Value {
		return slices.Repeat([]llvm.Value{llvm.AllOnes(e.wide(e.I1))}, e.a.copies(e.a.shape(condition)))
	}, exact)
	// Only then do the new copies dominate every later use.
	if condition.Block == v.Block {
		e.copies[condition.ID] = copies
	}
}

// expected generates a lone block behind an expected condition twice: the usual copy has no mask of
// its own. It reports whether the child is such a block.
func (e *emitter) expected(parent, child *node, lanes mask) bool {
	b := child.block
	holds, ok := e.unanimous[parent.block]
	if !ok || e.compact || parent.inner != nil || child.gate != someLanes || child.inner != nil || len(child.children) > 0 ||
		parent.block.Succs[0] != b || len(b.Preds) > 1 || len(b.Succs) != 1 || !e.entered[b.Succs[0].ID] || len(b.Values) > maxUnguarded {
		return false
	}
	e.IfElse(e.usually(holds), func() { e.node(child, lanes) }, func() {
		for _, v := range slices.Concat(b.Phis, b.Values) {
			e.copies[v.ID] = nil
		}
		admitted, somebody := e.waiting(e.doors[child])
		e.compact = true
		e.If(somebody, func() { e.node(child, admitted) })
		e.compact = false
	})
	return true
}

// surely returns a test of scalars that implies a condition in the whole bundle, or nil if there is none.
func (e *emitter) surely(v *ir.Value) (holds llvm.Value) {
	if e.a.shape(v).scalar() {
		return e.always(v, true)
	}
	predicate := llvm.IntPredicate(v.Aux)
	if _, ordered := orderings[predicate]; v.Op != llvm.ICmp || !ordered {
		return holds
	}
	x, limit := v.Args[0], v.Args[1]
	if e.a.shape(x).uniform() {
		x, limit, predicate = limit, x, orderings[predicate].mirror
	}
	s := e.a.shape(x)
	switch {
	case s.kind > likely || !e.a.shape(limit).uniform() || !e.isShort(x) || !s.scalar() && !e.isLinear(x):
		return holds
	case s.scalar():
		return e.always(v, true)
	}
	for _, p := range e.parts(e.a.shape(v)) {
		first, linear := e.probe(x, p, 0)
		holds = e.both(holds, e.both(linear, e.within(run{first, s.stride, e.lanes, false}, predicate, e.own(limit, p))))
	}
	return holds
}

// recordFailure fills the record for the first active lane whose condition fails, if any does.
func (e *emitter) recordFailure(v *ir.Value) {
	var failing []llvm.Value
	var anywhere llvm.Value
	parts := e.parts(anything)
	for i, p := range parts {
		failing = append(failing, e.both(e.maskOf(e.active, p), e.Not(e.vector(v.Args[0], p))))
		anywhere = e.either(anywhere, failing[i])
	}
	somebody := e.any(anywhere)
	if s := e.a.shape(v.Args[0]); s.scalar() && e.active == nil {
		somebody = e.Not(e.always(v.Args[0], true))
	}
	e.IfElse(e.usually(e.Not(somebody)), func() {}, func() {
		place := e.Word(0)
		for i := len(parts) - 1; i >= 0; i-- {
			lane := e.Intrinsic("llvm.cttz", e.IntCast(e.pack(failing[i]), e.I64, false), e.Bool(false))
			place = e.Select(e.any(failing[i]), e.advance(lane, int64(i*e.lanes)), place)
		}
		words := make([]llvm.Value, len(v.Args)-1)
		for i := range words {
			words[i] = e.wordAt(v.Args[i+1], place)
		}
		e.Record(words[0], words[1:])
	})
}

// wordAt returns a value in one lane, which is counted through the whole bundle.
func (e *emitter) wordAt(v *ir.Value, place llvm.Value) (word llvm.Value) {
	s, width := e.a.shape(v), e.lanes
	if s.scalar() {
		width = e.a.bundle.span()
	}
	lane := e.Binary(llvm.And, place, e.Word(int64(width-1)))
	if !s.byRow {
		place = e.Binary(llvm.And, place, e.Word(int64(e.a.bundle.span()-1)))
	}
	for i, p := range e.parts(s) {
		x := e.own(v, p)
		if !s.scalar() {
			x = e.ExtractElement(x, lane)
		}
		if i > 0 {
			x = e.Select(e.ICmp(llvm.UGE, place, e.Word(int64(i*width))), x, word)
		}
		word = x
	}
	if s.scalar() {
		word = e.Add(word, e.Mul(lane, e.Word(s.stride)))
	}
	return word
}
