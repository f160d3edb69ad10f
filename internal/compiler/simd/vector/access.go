package vector

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// transfer is loads, or stores, of one size at one address and rising offsets,
// as one part of the bundle makes them.
type transfer struct {
	members []*ir.Value
	part    part
	lanes   llvm.Value // nil for all
	size    int64
	// element is the type in which the members are moved.
	element llvm.Type
}

func (t transfer) address() *ir.Value { return t.members[0].Args[0] }

func (t transfer) stores() bool { return t.members[0].Op == llvm.Store }

// position counts the elements from the first member to another.
func (t transfer) position(member *ir.Value) int {
	return int((member.Aux - t.members[0].Aux) / t.size)
}

// take splits off the first n members.
func (t transfer) take(n int) (head, rest transfer) {
	head, rest = t, t
	head.members, rest.members = t.members[:n], t.members[n:]
	return head, rest
}

// access generates a group of loads or stores.
func (e *emitter) access(group []*ir.Value) {
	var members []*ir.Value
	for _, v := range sortedByOffset(group) {
		if s := e.alike[v]; s == nil {
			members = append(members, v)
		} else if v == s[0] {
			e.moveInOrder(s)
		}
	}
	if members == nil {
		return
	}
	v := members[0]
	s := e.a.shape(v)
	switch uniform := e.a.shape(v.Args[0]).uniform(); {
	case uniform && v.Op == llvm.Load:
		e.define(v, func(p part) llvm.Value { return e.loadShared(v, e.own(v.Args[0], p), e.rowLanes(s, p)) })
		return
	case uniform:
		e.storeShared(v)
		return
	}
	t := transfer{members: members, size: e.a.f.Size(accessType(v)), element: accessType(v)}
	for _, member := range members {
		if accessType(member) != t.element || t.element == e.Ptr {
			t.element = e.Context.Int(8 * int(t.size))
		}
		s.byRow = s.byRow || e.a.shape(member).byRow
	}
	s.kind = varying
	for _, p := range e.parts(s) {
		t.part, t.lanes = p, e.lanesOf(s, p)
		for i, x := range e.move(t) {
			e.copies[members[i].ID] = append(e.copies[members[i].ID], x)
		}
	}
}

// rowLanes returns the active lanes of a row, or nil if it must have some.
func (e *emitter) rowLanes(s shape, p part) (lanes llvm.Value) {
	if s.byRow && e.a.bundle.rows > 1 {
		lanes = e.lanesOf(s, p)
	}
	return lanes
}

// move makes a transfer in the best way that its address allows. It returns what was loaded.
func (e *emitter) move(t transfer) []llvm.Value {
	v, s := t.members[0], e.a.shape(t.address())
	if e.a.goesAlone(v) {
		if e.a.isWatchedRow(v) && t.lanes.IsNil() {
			return e.moveWatched(v, t.part)
		}
		return e.moveAlone(v, t.part, t.lanes)
	}
	if loaded, ok := e.movePermuted(t); ok {
		return loaded
	}
	if loaded := e.lookUp(t); loaded != nil {
		return loaded
	}
	switch shared := s.stride == 0 && !t.stores(); {
	case s.kind == varying || !shared && !e.isDense(t, s.stride):
		return e.moveSparse(t, e.compact)
	case s.kind == strided:
		return e.moveDense(t, e.first(t.address(), t.part), s.stride)
	}
	first, holds := e.probe(t.address(), t.part, 0)
	if holds.IsNil() {
		holds = e.Bool(true)
	}
	return e.choose(e.Freeze(holds), func() (loaded []llvm.Value) {
		if s.stride != 0 {
			return e.moveDense(t, first, s.stride)
		}
		for _, member := range t.members {
			loaded = append(loaded, e.Splat(e.loadShared(member, first, t.lanes), e.lanes))
		}
		return loaded
	}, func() []llvm.Value { return e.moveSparse(t, true) })
}

// single makes a load, or a store of x, for one lane. The address has the access's offset in it.
func (e *emitter) single(v *ir.Value, address, x llvm.Value) llvm.Value {
	if v.Op == llvm.Load {
		x = e.Load(v.Type, address)
	} else {
		x = e.Store(x, address)
	}
	x.SetAlignment(max(v.Align, 1))
	if isOrdered(v) {
		x.SetVolatile(true)
		x.SetOrdering(v.Ordering)
	}
	return x
}

// loadShared loads a scalar for some lanes. If none is active, the address may be wild.
func (e *emitter) loadShared(v *ir.Value, address, lanes llvm.Value) llvm.Value {
	if address = e.advance(address, v.Aux); !lanes.IsNil() {
		address = e.Select(e.any(lanes), address, e.sink)
	}
	return e.single(v, address, llvm.Value{})
}

// storeShared lets the last active lane win a store to a uniform address.
func (e *emitter) storeShared(v *ir.Value) {
	s := e.a.shape(v)
	for _, p := range e.parts(s) {
		address := e.advance(e.own(v.Args[0], p), v.Aux)
		if s.uniform() {
			e.If(e.any(e.rowLanes(s, p)), func() { e.single(v, address, e.own(v.Args[1], p)) })
			continue
		}
		lanes := e.lanesOf(s, p)
		e.If(e.any(lanes), func() {
			bits := e.IntCast(e.pack(lanes), e.I32, false)
			last := e.Binary(llvm.Xor, e.Intrinsic("llvm.ctlz", bits, e.Bool(true)), e.like(bits, 31))
			e.single(v, address, e.ExtractElement(e.vector(v.Args[1], p), last))
		})
	}
}

// isWatchedRow reports whether a volatile or relaxed access goes to neighbouring elements.
// x86 tears no aligned element of a vector.
func (a *analysis) isWatchedRow(v *ir.Value) bool {
	s, t := a.shape(v.Args[0]), accessType(v)
	size := a.f.Size(t)
	return (v.Op == llvm.Load || v.Op == llvm.Store) && isOrdered(v) && (v.Ordering == llvm.NotAtomic || v.Ordering == llvm.Monotonic) &&
		s.scalar() && s.stride == size && (size == 4 || size == 8) && a.f.Width(t) == int(8*size)
}

func (e *emitter) moveWatched(v *ir.Value, p part) (loaded []llvm.Value) {
	var access llvm.Value
	if address := e.advance(e.first(v.Args[0], p), v.Aux); v.Op == llvm.Load {
		access = e.Load(e.wide(v.Type), address)
		loaded = append(loaded, access)
	} else {
		access = e.Store(e.vector(v.Args[1], p), address)
	}
	access.SetAlignment(1).SetVolatile(true)
	return loaded
}

func (e *emitter) moveAlone(v *ir.Value, p part, lanes llvm.Value) []llvm.Value {
	inputs := make([]llvm.Value, len(v.Args))
	for i, arg := range v.Args {
		inputs[i] = e.vector(arg, p)
	}
	loaded := e.eachLane(lanes, v.Type, inputs, func(args []llvm.Value) llvm.Value {
		return e.single(v, e.advance(args[0], v.Aux), args[len(args)-1])
	})
	if loaded.IsNil() {
		return nil
	}
	return []llvm.Value{loaded}
}

// retype gives a vector's elements another type of the same size.
func (e *emitter) retype(x llvm.Value, t llvm.Type) llvm.Value {
	op := llvm.BitCast
	if t == e.Ptr {
		op = llvm.IntToPtr
	} else if x.Type().Element() == e.Ptr {
		op = llvm.PtrToInt
	}
	return e.Cast(op, x, llvm.VectorOf(t, x.Type().Len()))
}
