package emit

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/access"
	"github.com/heddle-cl/heddle/internal/compiler/simd/cost"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// values holds what stands for each value in one version of a region. A value has a copy for each
// row if rows differ. That is the scalar of the row's first lane if the value is strided, and else a
// vector for each column.
type values struct {
	*group
	a *cost.Model
	// origin is the position in the group of the first row's first lane.
	origin [3]llvm.Value
	users  [][]*ir.Value
	// prefetched has the addresses of the gathers that ask ahead.
	prefetched map[*ir.Value]*access.Indirection

	// prefetchBytes is how far along a row the prefetches are ahead.
	prefetchBytes int64
	// nearbyTests counts the gathers that have got one.
	nearbyTests int

	copies [][]llvm.Value
	// variables hold the copies of phis and live-outs. LLVM turns them into phis.
	variables [][]llvm.Value

	// The rest describes the block that is being generated.
	active masks
	packed access.Packed
	// compact prefers short code to fast code.
	compact bool
}

// part is one of the interleaved vectors.
type part struct{ row, column int }

// masks has a mask for each part. It is nil if all lanes are active.
type masks []llvm.Value

// parts lists the copies of a value of some class.
func (e *values) parts(c uniformity.Class) []part {
	list, across := make([]part, e.a.Copies(c)), e.a.Interleaving.Across
	for i := range list {
		list[i] = part{i / across, i % across}
		if c.IsScalar() {
			list[i] = part{row: i}
		}
	}
	return list
}

func (e *values) allParts() []part { return e.parts(uniformity.Unknown) }

// index returns which copy of a value of some class serves a part.
func (e *values) index(c uniformity.Class, p part) int {
	if !c.ByRow {
		p.row = 0
	}
	if c.IsScalar() {
		return p.row
	}
	return p.row*e.a.Interleaving.Across + p.column
}

// define generates each copy of a value.
func (e *values) define(v *ir.Value, copyFor func(part) llvm.Value) {
	for _, p := range e.parts(e.a.Class(v)) {
		e.copies[v.ID] = append(e.copies[v.ID], copyFor(p))
	}
}

// own returns a copy of a value in its own form.
func (e *values) own(v *ir.Value, p part) llvm.Value {
	switch {
	case v.IsLeaf():
		return e.leaf(v, p.row)
	case v.Op == ir.LiveOut:
		return e.Get(e.variables[v.ID][e.index(e.a.Class(v), p)])
	}
	return e.copies[v.ID][e.index(e.a.Class(v), p)]
}

// as returns a copy of a value in the form of another class, which must be true of the value.
func (e *values) as(c uniformity.Class, v *ir.Value, p part) llvm.Value {
	if c.IsScalar() {
		return e.first(v, p)
	}
	return e.vector(v, p)
}

// first returns the value in the first lane of a part.
func (e *values) first(v *ir.Value, p part) llvm.Value {
	c := e.a.Class(v)
	if !c.IsScalar() {
		return e.ExtractElement(e.own(v, p), e.Word(0))
	}
	return e.Advance(e.own(v, p), c.Stride*int64(p.column*e.Lanes))
}

// vector returns the value in all lanes of a part.
func (e *values) vector(v *ir.Value, p part) llvm.Value {
	c := e.a.Class(v)
	if !c.IsScalar() {
		return e.own(v, p)
	}
	return e.Spread(e.own(v, p), c.Stride*int64(p.column*e.Lanes), c.Stride)
}

// operandVectors returns all arguments of an operation as vectors.
func (e *values) operandVectors(v *ir.Value, p part) []llvm.Value {
	vectors := make([]llvm.Value, len(v.Args))
	for i, arg := range v.Args {
		vectors[i] = e.vector(arg, p)
	}
	return vectors
}

// typeOfCopies returns the type of a value's copies.
func (e *values) typeOfCopies(v *ir.Value) llvm.Type {
	if e.a.Class(v).IsScalar() {
		return v.Type
	}
	return e.Wide(v.Type)
}

func (e *values) leaf(v *ir.Value, row int) llvm.Value {
	x := v.LLVM
	switch v.Op {
	case ir.LocalID:
		d := slices.Index(e.kernel.Order[:], int(v.Aux))
		if d != 1 {
			row = 0
		}
		return e.Advance(e.origin[d], int64(row))
	case ir.Query:
		x = e.frame.Query(v.Name)
	case ir.Param:
		x = e.frame.Args[v.Aux]
		if v.Name != "" {
			x = e.ExtractElement(x, e.Word(int64(v.Align)))
		}
	}
	if x.Kind() == llvm.NullPointerValue {
		return llvm.Zero(v.Type)
	}
	return e.Cast(llvm.AddrSpaceCast, x, v.Type)
}

func (e *values) maskOf(m masks, p part) llvm.Value {
	if m == nil {
		return llvm.Value{}
	}
	return m[e.index(uniformity.Unknown, p)]
}

// servedBy returns the lanes of some masks that a copy of a value of some class serves, as one mask.
func (e *values) servedBy(m masks, c uniformity.Class, p part) (served llvm.Value) {
	if m == nil {
		return served
	}
	for i, other := range e.allParts() {
		if e.index(c, other) == e.index(c, p) {
			served = e.Accumulate(served, m[i])
		}
	}
	return served
}

// activeInRow returns the active lanes of a row, or nil if it must have some.
func (e *values) activeInRow(c uniformity.Class, p part) (mask llvm.Value) {
	if c.ByRow && e.a.Interleaving.Rows > 1 {
		mask = e.servedBy(e.active, c, p)
	}
	return mask
}
