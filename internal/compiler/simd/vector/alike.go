package vector

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// Code such as "out[i] = 2 * in[i]" on float16 treats all components alike, so it does not matter
// which of them a lane holds. Their vectors then keep the order of memory, and need no shuffles:
// the copy of component k holds the k-th vector's worth of the elements.

// siblings are the components of one load, operation or store.
type siblings []*ir.Value

// operands returns the siblings' arguments at an index.
func (s siblings) operands(index int) siblings {
	list := make(siblings, len(s))
	for k, v := range s {
		list[k] = v.Args[index]
	}
	return list
}

func (s siblings) all(test func(*ir.Value) bool) bool {
	return !slices.ContainsFunc(s, func(v *ir.Value) bool { return !test(v) })
}

func (s siblings) identical() bool { return s.all(func(v *ir.Value) bool { return v == s[0] }) }

// alikeFinder searches one block, from its stores backwards.
type alikeFinder struct {
	*analysis
	found   map[*ir.Value]siblings
	leaders map[*ir.Value]*ir.Value // of the groups of loads
	// places counts from 1 in the block. Values from elsewhere have 0.
	places map[*ir.Value]int
}

// findAlike returns the siblings of each value of a block that can keep the order of memory.
func (a *analysis) findAlike(b *ir.Block, groups map[*ir.Value][]*ir.Value, users [][]*ir.Value) map[*ir.Value]siblings {
	var stores []siblings
	for _, v := range b.Values {
		if members := groups[v]; v.Op == llvm.Store && len(members) > 1 && a.isWhole(sortedByOffset(members)) {
			stores = append(stores, members)
		}
	}
	if len(stores) == 0 {
		return nil
	}
	f := alikeFinder{a, map[*ir.Value]siblings{}, map[*ir.Value]*ir.Value{}, map[*ir.Value]int{}}
	for i, v := range b.Values {
		f.places[v] = i + 1
		for _, member := range groups[v] {
			f.leaders[member] = v
		}
	}
	for _, s := range stores {
		if !f.claim(s) || !f.serves(s, 1) {
			return nil
		}
	}
	if !f.isClosed(users) {
		return nil
	}
	return f.found
}

// isWhole reports whether accesses cover, in order, all the memory from one lane's address to the
// next's, or else enough to be worth an instruction for each lane.
func (a *analysis) isWhole(s siblings) bool {
	address, t := s[0].Args[0], accessType(s[0])
	size := a.f.Size(t)
	for k, v := range s {
		if v.Args[0] != address || accessType(v) != t || v.Aux != s[0].Aux+int64(k)*size {
			return false
		}
	}
	bytes, apart := int64(len(s))*size, a.shape(address).kind == varying || magnitude(a.shape(address).stride) > maxDenseStride
	return t.Kind() != llvm.PointerKind && (a.isGapless(s) || apart && bytes > 8 && bytes <= maxChunkBytes && bytes%4 == 0)
}

func (a *analysis) isGapless(s siblings) bool {
	address := a.shape(s[0].Args[0])
	return address.scalar() && address.stride == int64(len(s))*a.f.Size(accessType(s[0]))
}

// claim records siblings, unless one has others already.
func (f alikeFinder) claim(s siblings) bool {
	for _, v := range s {
		if f.found[v] != nil || f.places[v] == 0 || f.shape(v).byRow != f.shape(s[0]).byRow {
			return false
		}
		f.found[v] = s
	}
	return true
}

// serves reports whether some siblings can have an operand in the order of memory.
func (f alikeFinder) serves(users siblings, index int) bool {
	s, first := users.operands(index), users[0]
	switch v := s[0]; {
	case s.identical() || slices.Equal(f.found[v], s):
		return true
	case s.all(func(x *ir.Value) bool { return f.shape(x).uniform() }):
		// Each user then needs all of them, as a vector.
		early := func(x *ir.Value) bool {
			return users.all(func(user *ir.Value) bool { return f.places[x] < f.places[user] })
		}
		return !staysScalar(first, index) && !frame.Divides(first.Op) && (first.Op == llvm.Store || s.all(early))
	case !s.all(func(x *ir.Value) bool { return f.resembles(x, v) }) || !f.claim(s):
		return false
	case v.Op == llvm.Load:
		return f.isWhole(s)
	}
	for i := range s[0].Args {
		if !f.serves(s, i) {
			return false
		}
	}
	return true
}

func (f alikeFinder) resembles(x, v *ir.Value) bool {
	if x.Op != v.Op || x.Type != v.Type || f.shape(x).kind != varying {
		return false
	}
	if v.Op == llvm.Load {
		return f.leaders[x] == f.leaders[v]
	}
	return v.IsPure() && v.Type.Kind() != llvm.PointerKind && x.Aux == v.Aux && x.Name == v.Name &&
		slices.EqualFunc(x.Args, v.Args, func(p, q *ir.Value) bool { return p.Type == q.Type })
}

// isClosed reports whether nothing that needs a work-item's own component would see another.
func (f alikeFinder) isClosed(users [][]*ir.Value) bool {
	for v, s := range f.found {
		for _, user := range users[v.ID] {
			for i, arg := range user.Args {
				if arg == v && !slices.Equal(f.found[user].operands(i), s) {
					return false
				}
			}
		}
	}
	return !slices.ContainsFunc(f.f.Blocks, func(b *ir.Block) bool { return f.found[b.Cond] != nil })
}

// rearranged returns an operand of a value that has siblings, or nil if its usual copy serves.
func (e *emitter) rearranged(v *ir.Value, index int, p part) llvm.Value {
	users, arg := e.alike[v], v.Args[index]
	if users == nil || e.alike[arg] != nil {
		return llvm.Value{}
	}
	s, start := users.operands(index), slices.Index(users, v)*e.lanes
	if !s.identical() {
		components := llvm.Poison(llvm.VectorOf(arg.Type, len(s)))
		for k, x := range s {
			components = e.InsertElement(components, e.own(x, p), e.Word(int64(k)))
		}
		return e.pick(components, components, e.lanes, func(i int) int { return (start + i) % len(s) })
	}
	if e.a.shape(arg).uniform() {
		return llvm.Value{}
	}
	x := e.vector(arg, p)
	return e.pick(x, x, e.lanes, func(i int) int { return (start + i) / len(s) })
}

// moveInOrder generates the loads or stores that are siblings.
func (e *emitter) moveInOrder(s siblings) {
	v, element := s[0], accessType(s[0])
	chunk := llvm.VectorOf(element, len(s))
	for _, p := range e.parts(shape{kind: varying, byRow: e.a.shape(v).byRow}) {
		var all, address llvm.Value
		if e.a.isGapless(s) {
			first := e.first(v.Args[0], p)
			e.prefetch(transfer{members: s, part: p}, first, e.a.shape(v.Args[0]).stride)
			address = e.advance(first, v.Aux)
		}
		switch {
		case v.Op == llvm.Store && address.IsNil():
			e.scatter(e.Concat(e.storedInOrder(s, p)), chunk, e.placesOf(v.Args[0], p), v.Aux, llvm.Value{}, false)
			continue
		case v.Op == llvm.Store:
			for k, x := range e.storedInOrder(s, p) {
				e.Store(x, e.GEP(element, address, e.Word(int64(k*e.lanes)))).SetAlignment(1)
			}
			continue
		case address.IsNil():
			all = e.gather(chunk, e.placesOf(v.Args[0], p), v.Aux, llvm.Value{}, false)
		default:
			all = e.Load(llvm.VectorOf(element, len(s)*e.lanes), address).SetAlignment(1)
		}
		for k, member := range s {
			e.copies[member.ID] = append(e.copies[member.ID], e.Slice(all, k*e.lanes, e.lanes))
		}
	}
}

func (e *emitter) storedInOrder(s siblings, p part) []llvm.Value {
	vectors := make([]llvm.Value, len(s))
	for k, store := range s {
		if vectors[k] = e.rearranged(store, 1, p); vectors[k].IsNil() {
			vectors[k] = e.vector(store.Args[1], p)
		}
	}
	return vectors
}
