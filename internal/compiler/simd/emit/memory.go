package emit

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/access"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// memory generates accesses. An idle lane never writes, and reads only from a page that an active
// lane reads, or from a variable that is known to be there.
type memory struct{ *values }

// transfer is loads, or stores, of one size at one address and rising offsets, as one part makes them.
type transfer struct {
	members []*ir.Value
	part    part
	mask    llvm.Value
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

// split cuts the transfer after its first n members.
func (t transfer) split(n int) (head, rest transfer) {
	head, rest = t, t
	head.members, rest.members = t.members[:n], t.members[n:]
	return head, rest
}

// accessGroup generates a group of loads or stores.
func (e memory) accessGroup(group []*ir.Value) {
	var members []*ir.Value
	for _, v := range group {
		if components := e.packed[v]; components == nil {
			members = append(members, v)
		} else if v == components[0] {
			e.movePacked(components)
		}
	}
	if members == nil {
		return
	}
	v := members[0]
	c := e.a.Class(v)
	switch uniform := e.a.Class(v.Args[0]).IsUniform(); {
	case uniform && v.Op == llvm.Load:
		e.define(v, func(p part) llvm.Value { return e.loadUniform(v, e.own(v.Args[0], p), e.activeInRow(c, p)) })
		return
	case uniform:
		e.storeUniform(v)
		return
	}
	t := transfer{members: members, size: e.a.Func.Size(v.AccessType()), element: v.AccessType()}
	for _, member := range members {
		if member.AccessType() != t.element || t.element == e.Ptr {
			t.element = e.Context.Int(8 * int(t.size))
		}
		c.ByRow = c.ByRow || e.a.Class(member).ByRow
	}
	if e.active == nil && e.isTransposed(t) {
		e.moveTransposed(t)
		return
	}
	c.Kind = uniformity.Varying
	for _, p := range e.parts(c) {
		t.part, t.mask = p, e.servedBy(e.active, c, p)
		for i, x := range e.move(t) {
			e.copies[members[i].ID] = append(e.copies[members[i].ID], x)
		}
	}
}

// move makes a transfer in the best way that its address allows. It returns what was loaded.
func (e memory) move(t transfer) []llvm.Value {
	v, c := t.members[0], e.a.Class(t.address())
	if access.MustScalarise(e.a.Func, v) {
		if access.IsRelaxedRow(e.a.Analysis, v) && t.mask.IsNil() {
			return e.moveRelaxedRow(v, t.part)
		}
		return e.moveScalarised(v, t.part, t.mask)
	}
	// One lane is served faster by itself than by a scatter, and any number of lanes are served rightly.
	if t.stores() && len(t.members) == 1 && !c.IsScalar() && e.a.AdmitsOneLane(v.Block) {
		return e.moveScalarised(v, t.part, t.mask)
	}
	if loaded, ok := e.movePermuted(t); ok {
		return loaded
	}
	if loaded := e.lookUp(t); loaded != nil {
		return loaded
	}
	likelyUniform := c.Stride == 0 && !t.stores()
	switch {
	case c.Kind == uniformity.Varying || !likelyUniform && !e.isDense(t, c.Stride):
		return e.moveSparse(t, e.compact)
	case c.Kind == uniformity.Strided:
		return e.moveDense(t, e.first(t.address(), t.part), c.Stride)
	}
	first, holds := e.probe(t.address(), t.part, 0)
	if holds.IsNil() {
		holds = e.Bool(true)
	}
	return e.Choose(e.Freeze(holds), func() (loaded []llvm.Value) {
		if c.Stride != 0 {
			return e.moveDense(t, first, c.Stride)
		}
		for _, member := range t.members {
			loaded = append(loaded, e.Splat(e.loadUniform(member, first, t.mask), e.Lanes))
		}
		return loaded
	}, func() []llvm.Value { return e.moveSparse(t, true) })
}

// moveScalar makes a load, or a store of x, for one lane. The address has the access's offset in it.
func (e memory) moveScalar(v *ir.Value, address, x llvm.Value) llvm.Value {
	if v.Op == llvm.Load {
		x = e.Load(v.Type, address)
	} else {
		x = e.Store(x, address)
	}
	x.SetAlignment(max(v.Align, 1))
	if v.IsObservable() {
		x.SetVolatile(true)
		x.SetOrdering(v.Ordering)
	}
	return x
}

// loadUniform loads one scalar for some lanes. If none is active, the address may be wild.
func (e memory) loadUniform(v *ir.Value, address, mask llvm.Value) llvm.Value {
	address = e.Advance(address, v.Aux)
	if !mask.IsNil() {
		address = e.Select(e.Any(mask), address, e.Sink)
	}
	return e.moveScalar(v, address, llvm.Value{})
}

// storeUniform lets the last active lane win a store to a uniform address.
func (e memory) storeUniform(v *ir.Value) {
	c := e.a.Class(v)
	for _, p := range e.parts(c) {
		address := e.Advance(e.own(v.Args[0], p), v.Aux)
		if c.IsUniform() {
			e.If(e.Any(e.activeInRow(c, p)), func() { e.moveScalar(v, address, e.own(v.Args[1], p)) })
			continue
		}
		mask := e.servedBy(e.active, c, p)
		e.If(e.Any(mask), func() {
			bits := e.IntCast(e.Pack(mask), e.I32, false)
			last := e.Binary(llvm.Xor, e.Intrinsic("llvm.ctlz", bits, e.Bool(true)), e.Like(bits, 31))
			e.moveScalar(v, address, e.ExtractElement(e.vector(v.Args[1], p), last))
		})
	}
}

func (e memory) moveRelaxedRow(v *ir.Value, p part) (loaded []llvm.Value) {
	var instruction llvm.Value
	address := e.Advance(e.first(v.Args[0], p), v.Aux)
	if v.Op == llvm.Load {
		instruction = e.Load(e.Wide(v.Type), address)
		loaded = append(loaded, instruction)
	} else {
		instruction = e.Store(e.vector(v.Args[1], p), address)
	}
	instruction.SetAlignment(1).SetVolatile(true)
	return loaded
}

func (e memory) moveScalarised(v *ir.Value, p part, mask llvm.Value) []llvm.Value {
	loaded := e.EachLane(mask, v.Type, e.operandVectors(v, p), func(args []llvm.Value) llvm.Value {
		return e.moveScalar(v, e.Advance(args[0], v.Aux), args[len(args)-1])
	})
	if loaded.IsNil() {
		return nil
	}
	return []llvm.Value{loaded}
}

// stored returns what a member of a transfer stores, as the transfer's elements.
func (e memory) stored(t transfer, member *ir.Value) llvm.Value {
	return e.Retype(e.vector(member.Args[1], t.part), t.element)
}
