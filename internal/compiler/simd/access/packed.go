package access

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// Code such as "out[i] = 2 * in[i]" on float16 treats all components alike, so it does not matter
// which of them a lane holds. Their vectors can then stay packed, in the order of memory, and need
// no shuffles: the vector of component k holds the k-th vector's worth of the elements. That is
// sound in a block without a mask, if every use of a packed value is packed in the same way.

// Components are the scalars that one load, operation or store on a vector type was split into.
type Components []*ir.Value

// Operands returns the components' arguments at an index.
func (s Components) Operands(index int) Components {
	list := make(Components, len(s))
	for k, v := range s {
		list[k] = v.Args[index]
	}
	return list
}

func (s Components) all(test func(*ir.Value) bool) bool {
	return !slices.ContainsFunc(s, func(v *ir.Value) bool { return !test(v) })
}

// Identical reports whether all components are one value.
func (s Components) Identical() bool { return s.all(func(v *ir.Value) bool { return v == s[0] }) }

// Packed gives, for each value that keeps the order of memory, all the components that it is one of.
type Packed map[*ir.Value]Components

// packer searches one block, from its stores backwards.
type packer struct {
	*uniformity.Analysis
	found   Packed
	leaders map[*ir.Value]*ir.Value // of the groups of loads
	// places counts from 1 in the block. Values from elsewhere have 0.
	places map[*ir.Value]int
}

// FindPacked returns the values of a block that can keep the order of memory.
func FindPacked(a *uniformity.Analysis, b *ir.Block, groups Groups, users [][]*ir.Value) Packed {
	var stores []Components
	for _, v := range b.Values {
		if members := groups[v]; v.Op == llvm.Store && len(members) > 1 && isWhole(a, members) {
			stores = append(stores, members)
		}
	}
	if len(stores) == 0 {
		return nil
	}
	p := packer{a, Packed{}, map[*ir.Value]*ir.Value{}, map[*ir.Value]int{}}
	for i, v := range b.Values {
		p.places[v] = i + 1
		for _, member := range groups[v] {
			p.leaders[member] = v
		}
	}
	for _, s := range stores {
		if !p.claim(s) || !p.packOperand(s, 1) {
			return nil
		}
	}
	if !p.isClosed(users) {
		return nil
	}
	return p.found
}

// isWhole reports whether accesses cover, in order, all the memory from one lane's address to the
// next's, or else enough to be worth an instruction for each lane.
func isWhole(a *uniformity.Analysis, s Components) bool {
	address, t := s[0].Args[0], s[0].AccessType()
	size := a.Func.Size(t)
	for k, v := range s {
		if v.Args[0] != address || v.AccessType() != t || v.Aux != s[0].Aux+int64(k)*size {
			return false
		}
	}
	bytes, c := int64(len(s))*size, a.Class(address)
	apart := c.Kind == uniformity.Varying || ir.Abs(c.Stride) > MaxDenseStride
	return t.Kind() != llvm.PointerKind && (IsGapless(a, s) || apart && bytes > 8 && bytes <= MaxChunkBytes && bytes%4 == 0)
}

// IsGapless reports whether the components of one lane's access end where the next lane's start.
func IsGapless(a *uniformity.Analysis, s Components) bool {
	address := a.Class(s[0].Args[0])
	return address.IsScalar() && address.Stride == int64(len(s))*a.Func.Size(s[0].AccessType())
}

// claim records components as packed, unless one is packed with others already.
func (p packer) claim(s Components) bool {
	for _, v := range s {
		if p.found[v] != nil || p.places[v] == 0 || p.Class(v).ByRow != p.Class(s[0]).ByRow {
			return false
		}
		p.found[v] = s
	}
	return true
}

// packOperand reports whether packed components can have one of their operands packed too.
func (p packer) packOperand(users Components, index int) bool {
	s, first := users.Operands(index), users[0]
	switch v := s[0]; {
	case s.Identical() || slices.Equal(p.found[v], s):
		return true
	case s.all(func(x *ir.Value) bool { return p.Class(x).IsUniform() }):
		// Each user then needs all of them, as a vector.
		early := func(x *ir.Value) bool {
			return users.all(func(user *ir.Value) bool { return p.places[x] < p.places[user] })
		}
		return !first.TakesScalar(index) && !frame.Divides(first.Op) && (first.Op == llvm.Store || s.all(early))
	case !s.all(func(x *ir.Value) bool { return p.isSameOperation(x, v) }) || !p.claim(s):
		return false
	case v.Op == llvm.Load:
		return isWhole(p.Analysis, s)
	}
	for i := range s[0].Args {
		if !p.packOperand(s, i) {
			return false
		}
	}
	return true
}

func (p packer) isSameOperation(x, v *ir.Value) bool {
	if x.Op != v.Op || x.Type != v.Type || p.Class(x).Kind != uniformity.Varying {
		return false
	}
	if v.Op == llvm.Load {
		return p.leaders[x] == p.leaders[v]
	}
	return v.IsPure() && v.Type.Kind() != llvm.PointerKind && x.Aux == v.Aux && x.Name == v.Name &&
		slices.EqualFunc(x.Args, v.Args, func(p, q *ir.Value) bool { return p.Type == q.Type })
}

// isClosed reports whether nothing that needs a work-item's own component would see another.
func (p packer) isClosed(users [][]*ir.Value) bool {
	for v, s := range p.found {
		for _, user := range users[v.ID] {
			for i, arg := range user.Args {
				if arg == v && !slices.Equal(p.found[user].Operands(i), s) {
					return false
				}
			}
		}
	}
	return !slices.ContainsFunc(p.Func.Blocks, func(b *ir.Block) bool { return p.found[b.Cond] != nil })
}
