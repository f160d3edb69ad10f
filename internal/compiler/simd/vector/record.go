package vector

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// recordAlign is all that an access to a record claims.
const recordAlign = 4

// inRecord returns the address in a part's record of what one work-item has at an offset.
func (e *emitter) inRecord(p part, offset int64) llvm.Value {
	first, rowBytes := e.records(e.a.bundle, e.origin)
	row := e.Offset(first, e.Mul(rowBytes, e.Word(int64(p.row))))
	return e.advance(row, (int64(p.column)*e.itemBytes+offset)*int64(e.lanes))
}

// useRecord generates the operations on private arrays and slots.
func (e *emitter) useRecord(v *ir.Value) {
	switch v.Op {
	case ir.Private:
		e.define(v, func(p part) llvm.Value { return e.spread(e.inRecord(p, v.Aux), 0, int64(v.Align)) })
	case ir.LoadPrivate:
		e.define(v, func(p part) llvm.Value { return e.movePrivate(v, p) })
	case ir.StorePrivate:
		for _, p := range e.parts(anything) {
			e.movePrivate(v, p)
		}
	case ir.Spill:
		e.spill(v)
	case ir.Reload:
		e.define(v, func(p part) llvm.Value { return e.reload(v, p) })
	}
}

func (e *emitter) movePrivate(v *ir.Value, p part) (loaded llvm.Value) {
	array, lanes, t := e.inRecord(p, v.Aux), e.maskOf(e.active, p), accessType(v)
	if s := e.a.shape(v.Args[0]); s.uniform() {
		offset := e.own(v.Args[0], p)
		if row := e.rowLanes(s, p); !row.IsNil() {
			offset = e.both(e.any(row), offset)
		}
		address := e.scaledOffset(array, offset, int64(e.lanes))
		loaded = e.Load(e.wide(t), address).SetAlignment(recordAlign)
		if v.Op == ir.StorePrivate {
			x := e.vector(v.Args[1], p)
			if !lanes.IsNil() {
				x = e.Select(lanes, x, loaded)
			}
			// Volatile keeps LLVM from making it a masked store, which the next load would have to wait for.
			e.Store(x, address).SetAlignment(recordAlign).SetVolatile(!lanes.IsNil())
		}
		return loaded
	}
	offsets := e.vector(v.Args[0], p)
	at := &places{base: array, indices: e.Add(e.Mul(offsets, e.like(offsets, int64(e.lanes))), e.ramp(e.I32, 0, int64(v.Align))), unit: 1}
	if v.Op == ir.LoadPrivate {
		if !lanes.IsNil() {
			at.indices = e.both(lanes, at.indices)
		}
		return e.gather(t, at, 0, llvm.Value{}, e.compact)
	}
	e.scatter(e.vector(v.Args[1], p), t, at, 0, lanes, e.compact)
	return loaded
}

// spill fills the record of every part, since the next region may have another bundle.
func (e *emitter) spill(v *ir.Value) {
	s := e.slots[v.Aux]
	if !s.shape.byItem {
		e.Store(e.first(v.Args[0], part{}), e.shared[v.Aux])
		return
	}
	for _, p := range e.parts(anything) {
		x := e.as(s.shape, v.Args[0], p)
		if x.Type() == e.wide(s.t) && isOddInteger(s.t) {
			x = e.Cast(llvm.ZExt, x, e.wide(e.Context.Int(8*int(s.bytes))))
		}
		e.Store(x, e.inRecord(p, s.offset)).SetAlignment(recordAlign)
	}
}

func (e *emitter) reload(v *ir.Value, p part) llvm.Value {
	s := e.slots[v.Aux]
	if !s.shape.byItem {
		return e.held[v.Aux]
	}
	t := e.form(v)
	if !s.shape.scalar() && isOddInteger(s.t) {
		t = e.wide(e.Context.Int(8 * int(s.bytes)))
	}
	return e.Cast(llvm.Trunc, e.Load(t, e.inRecord(p, s.offset)).SetAlignment(recordAlign), e.form(v))
}

// isOddInteger reports whether vectors of a type are awkward in memory.
func isOddInteger(t llvm.Type) bool {
	return t.Kind() == llvm.IntegerKind && (t.Bits() < 8 || !ir.IsPowerOfTwo(int64(t.Bits())))
}
