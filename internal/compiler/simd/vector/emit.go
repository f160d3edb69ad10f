package vector

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/target"
)

// emitter generates one version of a region, for one bundle. A value has a
// copy for each row if rows differ. Each is the scalar of the row's first lane
// if the value is strided, and else a vector for each column.
type emitter struct {
	*group
	a      *analysis
	origin [3]llvm.Value
	target *target.Target
	// giveUp is where a failed Assume goes.
	giveUp llvm.Block
	// compact prefers short code to fast code, as do all blocks in fewer loops than roomyDepth.
	compact    bool
	roomyDepth int

	copies [][]llvm.Value
	// cells are variables for the copies of phis and carries. LLVM turns them into phis.
	cells   [][]llvm.Value
	doors   map[*node]*door
	entered []bool // by block: an edge into it has been generated
	users   [][]*ir.Value
	// unanimous holds, for some blocks, a scalar that says that all lanes take the first edge.
	unanimous map[*ir.Block]llvm.Value
	together  together
	// active is the lanes that run the block being generated.
	active mask
	// alike holds that block's values that keep the order of memory.
	alike map[*ir.Value]siblings
}

// part is one vector of a bundle.
type part struct{ row, column int }

func (g *group) emit(a *analysis, origin [3]llvm.Value, giveUp llvm.Block) {
	e := &emitter{
		group: g, a: a, origin: origin, target: &g.job.Target, giveUp: giveUp, roomyDepth: a.roomyDepth(),
		copies: make([][]llvm.Value, a.f.NumValues()), cells: make([][]llvm.Value, a.f.NumValues()),
		unanimous: map[*ir.Block]llvm.Value{}, doors: map[*node]*door{}, entered: make([]bool, len(a.f.Blocks)), users: a.f.Users(),
	}
	var present mask
	if !a.bundle.full {
		left := e.Cast(llvm.Trunc, e.Binary(llvm.Sub, g.size[0], origin[0]), e.I32)
		present = mask{e.ICmp(llvm.SLT, e.ramp(e.I32, 0, 1), e.Splat(left, e.lanes))}
	}
	e.node(a.root.nodes[0], present)
}

// parts lists the copies of a value of some shape.
func (e *emitter) parts(s shape) []part {
	list := make([]part, e.a.copies(s))
	for i := range list {
		if list[i].row = i; !s.scalar() {
			list[i] = part{i / e.a.bundle.across, i % e.a.bundle.across}
		}
	}
	return list
}

func (e *emitter) index(s shape, p part) int {
	if !s.byRow {
		p.row = 0
	}
	if s.scalar() {
		return p.row
	}
	return p.row*e.a.bundle.across + p.column
}

// define generates each copy of a value.
func (e *emitter) define(v *ir.Value, copyFor func(part) llvm.Value) {
	for _, p := range e.parts(e.a.shape(v)) {
		e.copies[v.ID] = append(e.copies[v.ID], copyFor(p))
	}
}

// own returns a copy of a value in its own form.
func (e *emitter) own(v *ir.Value, p part) llvm.Value {
	switch {
	case v.IsLeaf():
		return e.leaf(v, p.row)
	case v.Op == ir.Carry:
		return e.Get(e.cells[v.ID][e.index(e.a.shape(v), p)])
	}
	return e.copies[v.ID][e.index(e.a.shape(v), p)]
}

// as returns a copy of a value in the form of a shape that is no better than its own.
func (e *emitter) as(s shape, v *ir.Value, p part) llvm.Value {
	if s.scalar() {
		return e.first(v, p)
	}
	return e.vector(v, p)
}

// first returns the value in the first lane of a vector.
func (e *emitter) first(v *ir.Value, p part) llvm.Value {
	s := e.a.shape(v)
	if !s.scalar() {
		return e.ExtractElement(e.own(v, p), e.Word(0))
	}
	return e.advance(e.own(v, p), s.stride*int64(p.column*e.lanes))
}

// advance adds a constant to an integer or a pointer.
func (e *emitter) advance(x llvm.Value, by int64) llvm.Value {
	switch {
	case by == 0:
		return x
	case x.Type() == e.Ptr:
		return e.Offset(x, e.Word(by))
	}
	return e.Add(x, llvm.ConstInt(x.Type(), uint64(by)))
}

func (e *emitter) vector(v *ir.Value, p part) llvm.Value {
	s := e.a.shape(v)
	if !s.scalar() {
		return e.own(v, p)
	}
	return e.spread(e.own(v, p), s.stride*int64(p.column*e.lanes), s.stride)
}

// spread returns the vector whose lane i is x + start + i*stride.
func (e *emitter) spread(x llvm.Value, start, stride int64) llvm.Value {
	switch {
	case stride == 0:
		return e.Splat(x, e.lanes)
	case x.Type() == e.Ptr:
		return e.Offset(x, e.ramp(e.I64, start, stride))
	}
	return e.Add(e.Splat(x, e.lanes), e.ramp(x.Type(), start, stride))
}

// ramp returns the constant vector whose lane i is start + i*stride.
func (e *emitter) ramp(t llvm.Type, start, stride int64) llvm.Value {
	elements := make([]llvm.Value, e.lanes)
	for i := range elements {
		elements[i] = llvm.ConstInt(t, uint64(start+int64(i)*stride))
	}
	return llvm.ConstVector(elements)
}

// like returns an integer constant of a scalar's or a vector's type.
func (e *emitter) like(x llvm.Value, n int64) llvm.Value {
	if t := x.Type(); t.Kind() == llvm.VectorKind {
		return e.Splat(llvm.ConstInt(t.Element(), uint64(n)), t.Len())
	}
	return llvm.ConstInt(x.Type(), uint64(n))
}

func (e *emitter) wide(t llvm.Type) llvm.Type { return llvm.VectorOf(t, e.lanes) }

// form returns the type of a value's copies.
func (e *emitter) form(v *ir.Value) llvm.Type {
	if e.a.shape(v).scalar() {
		return v.Type
	}
	return e.wide(v.Type)
}

func (e *emitter) leaf(v *ir.Value, row int) llvm.Value {
	x := v.LLVM
	switch v.Op {
	case ir.LocalID:
		d := slices.Index(e.order[:], int(v.Aux))
		if d != 1 {
			row = 0
		}
		return e.advance(e.origin[d], int64(row))
	case ir.Query:
		x = e.Query(v.Name)
	case ir.Param:
		if x = e.Args[v.Aux]; v.Name != "" {
			x = e.ExtractElement(x, e.Word(int64(v.Align)))
		}
	}
	if x.Kind() == llvm.NullPointerValue {
		return llvm.Zero(v.Type)
	}
	return e.Cast(llvm.AddrSpaceCast, x, v.Type)
}

// values generates the operations of a block.
func (e *emitter) values(b *ir.Block) {
	for _, phi := range b.Phis {
		for _, c := range e.cells[phi.ID] {
			e.copies[phi.ID] = append(e.copies[phi.ID], e.Get(c))
		}
	}
	groups := e.a.groupAccesses(b)
	if e.alike = nil; e.active == nil {
		e.alike = e.a.findAlike(b, groups, e.users)
	}
	for _, v := range b.Values {
		switch v.Op {
		case llvm.Load, llvm.Store:
			if members := groups[v]; members != nil {
				e.access(members)
			}
		case ir.Private, ir.LoadPrivate, ir.StorePrivate, ir.Spill, ir.Reload:
			e.useRecord(v)
		case llvm.AtomicRMW, llvm.CmpXchg:
			e.atomic(v)
		case llvm.Fence:
			e.Fence(v.Ordering)
		case ir.Expect:
			e.expect(v)
		case ir.Collective:
			e.collective(v)
		case ir.Barrier, ir.Yield, ir.Next, ir.Assume, ir.Carry:
			e.steer(v)
		default:
			e.define(v, func(p part) llvm.Value { return e.compute(v, p) })
		}
	}
}
