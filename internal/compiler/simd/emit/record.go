package emit

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/vector"
)

// record generates the accesses to a vector's own memory: its private arrays, and the slots that
// keep its values across barriers. Every lane has room there, so idle ones may read it.
type record struct{ *values }

// recordAlign is all that an access to a record claims.
const recordAlign = 4

// address returns where a part's record has what one work-item has at an offset.
func (e record) address(p part, offset int64) llvm.Value {
	first, rowBytes := e.records(e.a.Interleaving, e.origin)
	row := e.Offset(first, e.Mul(rowBytes, e.Word(int64(p.row))))
	return e.Advance(row, (int64(p.column)*e.itemBytes+offset)*int64(e.Lanes))
}

func (e record) use(v *ir.Value) {
	switch v.Op {
	case ir.Private:
		e.define(v, func(p part) llvm.Value { return e.Spread(e.address(p, v.Aux), 0, int64(v.Align)) })
	case ir.LoadPrivate:
		e.define(v, func(p part) llvm.Value { return e.movePrivate(v, p) })
	case ir.StorePrivate:
		for _, p := range e.allParts() {
			e.movePrivate(v, p)
		}
	case ir.Spill:
		e.spill(v)
	case ir.Reload:
		e.define(v, func(p part) llvm.Value { return e.reload(v, p) })
	}
}

func (e record) movePrivate(v *ir.Value, p part) (loaded llvm.Value) {
	array, mask, t := e.address(p, v.Aux), e.maskOf(e.active, p), v.AccessType()
	if c := e.a.Class(v.Args[0]); c.IsUniform() {
		offset := e.own(v.Args[0], p)
		if row := e.activeInRow(c, p); !row.IsNil() {
			offset = e.Both(e.Any(row), offset)
		}
		address := e.ScaledOffset(array, offset, int64(e.Lanes))
		loaded = e.Load(e.Wide(t), address).SetAlignment(recordAlign)
		if v.Op == ir.StorePrivate {
			x := e.vector(v.Args[1], p)
			if !mask.IsNil() {
				x = e.Select(mask, x, loaded)
			}
			// Volatile keeps LLVM from making it a masked store, which the next load would have to wait for.
			e.Store(x, address).SetAlignment(recordAlign).SetVolatile(!mask.IsNil())
		}
		return loaded
	}
	offsets := e.vector(v.Args[0], p)
	indices := e.Add(e.Mul(offsets, e.Like(offsets, int64(e.Lanes))), e.Ramp(e.I32, 0, int64(v.Align)))
	s := vector.Sparse{At: &vector.Addresses{Base: array, Indices: indices, Unit: 1}, Chunk: t, Compact: e.compact}
	if v.Op == ir.LoadPrivate {
		s.At.Indices = e.Both(mask, indices)
		return e.Gather(s)
	}
	s.Mask = mask
	e.Scatter(s, e.vector(v.Args[1], p))
	return loaded
}

// spill fills the record of every part, since the next region may interleave them differently.
func (e record) spill(v *ir.Value) {
	s, c := e.kernel.Slots[v.Aux], e.kernel.SlotClasses[v.Aux]
	if !c.ByItem {
		e.Store(e.first(v.Args[0], part{}), e.shared[v.Aux])
		return
	}
	for _, p := range e.allParts() {
		x := e.as(c, v.Args[0], p)
		if !c.IsScalar() && vector.IsOddInteger(s.Type) {
			x = e.Cast(llvm.ZExt, x, e.Wide(e.Context.Int(8*int(s.Bytes))))
		}
		e.Store(x, e.address(p, s.Offset)).SetAlignment(recordAlign)
	}
}

func (e record) reload(v *ir.Value, p part) llvm.Value {
	s, c := e.kernel.Slots[v.Aux], e.kernel.SlotClasses[v.Aux]
	if !c.ByItem {
		return e.held[v.Aux]
	}
	t := e.typeOfCopies(v)
	if !c.IsScalar() && vector.IsOddInteger(s.Type) {
		t = e.Wide(e.Context.Int(8 * int(s.Bytes)))
	}
	return e.Cast(llvm.Trunc, e.Load(t, e.address(p, s.Offset)).SetAlignment(recordAlign), e.typeOfCopies(v))
}
