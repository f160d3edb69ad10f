package transform

import (
	"cmp"
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/round"
)

// Each vector of work-items has a record for its private arrays. An array is transposed there, so
// that element i of all lanes is one vector in memory, and pointers into it become offsets. That is
// sound if no pointer escapes: each is only moved, chosen, compared with its kin, loaded from or
// stored to. Otherwise each lane has a plain copy.

// aliasSet is some arrays and all the pointers that may point into them.
type aliasSet struct {
	arrays, accesses []*ir.Value
	escapes          bool
	// offset is the arrays' place in the record, and unit the size of the elements that are transposed.
	offset int64
	unit   int
}

var signedForms = map[llvm.IntPredicate]llvm.IntPredicate{llvm.ULT: llvm.SLT, llvm.ULE: llvm.SLE, llvm.UGT: llvm.SGT, llvm.UGE: llvm.SGE}

// maxTransposedBytes keeps the offsets of all lanes, in the widest vector, below 2^31.
const maxTransposedBytes = 1 << 24

func placePrivateArrays(k *Kernel) {
	users := k.Func.Users()
	sets, starts := map[*ir.Value]*aliasSet{}, map[*ir.Value]int64{}
	k.Func.Each(func(v *ir.Value) {
		if v.Op != llvm.Alloca || sets[v] != nil {
			return
		}
		set := &aliasSet{}
		set.collect(v, users, sets)
		set.chooseUnit(k.Func)
		size := int64(0)
		for _, array := range set.arrays {
			starts[array] = size
			size += round.Up(array.Aux, 8)
		}
		set.escapes = set.escapes || size > maxTransposedBytes
		if !set.escapes {
			set.offset = k.reserve(size, 8)
		}
	})
	index := k.Func.IntType(32)
	offset := func(pointer *ir.Value) *ir.Value {
		if pointer.Op == ir.Const && pointer.Type != index {
			return k.Func.Int(index, 0)
		}
		return pointer
	}
	k.Func.Each(func(v *ir.Value) {
		if set := sets[v]; v.Op == llvm.Phi && set != nil && !set.escapes {
			v.Type = index
			for i, arg := range v.Args {
				v.Args[i] = offset(arg)
			}
		}
	})
	k.Func.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch set := sets[v]; {
		case set == nil:
		case set.escapes && v.Op == llvm.Alloca:
			size := round.Up(max(v.Aux, 1), int64(v.Align))
			return b.Add(ir.Value{Op: ir.Private, Type: v.Type, Aux: k.reserve(size, int64(v.Align)), Align: int(size)})
		case set.escapes:
		case v.Op == llvm.Alloca:
			return b.Int(index, starts[v])
		case v.Op == ir.PtrAdd:
			return b.Binary(llvm.Add, offset(v.Args[0]), b.WithInt(llvm.Mul, b.Resize(v.Args[1], 32, llvm.SExt), v.Aux))
		case v.Op == llvm.Select:
			return b.Op(llvm.Select, index, v.Args[0], offset(v.Args[1]), offset(v.Args[2]))
		case v.Op == llvm.ICmp:
			// An offset is negative where a pointer has stepped in front of its array.
			v.Aux = int64(cmp.Or(signedForms[v.Predicate()], v.Predicate()))
		case v.Op == llvm.Load || v.Op == llvm.Store:
			return set.access(b, v)
		}
		return v
	})
}

// collect adds a pointer, with those that it comes from and those made from it.
func (set *aliasSet) collect(v *ir.Value, users [][]*ir.Value, sets map[*ir.Value]*aliasSet) {
	if sets[v] != nil || v.IsUndef() {
		return
	}
	var sources []*ir.Value
	switch v.Op {
	case llvm.Alloca:
		set.arrays = append(set.arrays, v)
	case ir.PtrAdd:
		sources = v.Args[:1]
	case llvm.Select:
		sources = v.Args[1:]
	case llvm.Phi:
		sources = v.Args
	default:
		set.escapes = true
		return
	}
	sets[v] = set
	for _, user := range users[v.ID] {
		switch {
		case user.Op == ir.PtrAdd || user.Op == llvm.Select || user.Op == llvm.Phi:
			sources = append(slices.Clip(sources), user)
		case user.Op == llvm.ICmp && user.Args[0].Op != ir.Const && user.Args[1].Op != ir.Const:
			sources, sets[user] = append(slices.Clip(sources), user.Args...), set
		case user.Op == llvm.Load || user.Op == llvm.Store && user.Args[1] != v:
			set.accesses, sets[user] = append(set.accesses, user), set
		default:
			set.escapes = true
		}
	}
	for _, source := range sources {
		if source.Op == llvm.Load {
			set.escapes = true
		}
		set.collect(source, users, sets)
	}
}

// chooseUnit takes the commonest size of access that no access straddles.
func (set *aliasSet) chooseUnit(f *ir.Func) {
	var votes [9]int
	for _, v := range set.accesses {
		t := v.AccessType()
		set.escapes = set.escapes || f.Width(t) < 8 || !ir.IsPowerOfTwo(int64(f.Width(t)))
		votes[min(f.Size(t), 8)] += 1 << min(2*v.Block.Depth(), 16)
	}
	set.unit = max(slices.Index(votes[:], slices.Max(votes[:])), 1)
	for _, v := range set.accesses {
		if int64(v.Align) < f.Size(v.AccessType()) {
			set.unit = min(set.unit, v.Align)
		}
	}
}

// access rebuilds a load or store from accesses of whole units.
func (set *aliasSet) access(b *ir.Builder, v *ir.Value) *ir.Value {
	t, word := v.AccessType(), b.IntType(8*set.unit)
	at := func(extra int) *ir.Value {
		return b.WithInt(llvm.Add, v.Args[0], v.Aux+int64(extra))
	}
	load := func(t llvm.Type, offset *ir.Value) *ir.Value {
		return b.Add(ir.Value{Op: ir.LoadPrivate, Type: t, Args: []*ir.Value{offset}, Aux: set.offset, Align: set.unit})
	}
	store := func(offset, value *ir.Value) {
		b.Add(ir.Value{Op: ir.StorePrivate, Args: []*ir.Value{offset, value}, Aux: set.offset, Align: set.unit})
	}
	size := int(b.Size(t))
	if size == set.unit {
		word = t
	}
	if size >= set.unit {
		if v.Op == llvm.Store {
			for i, piece := range b.Repack(v.Args[1:], word) {
				store(at(i*set.unit), piece)
			}
			return nil
		}
		pieces := make([]*ir.Value, size/set.unit)
		for i := range pieces {
			pieces[i] = load(word, at(i*set.unit))
		}
		return b.Repack(pieces, t)[0]
	}
	offset, narrow := at(0), b.IntType(8*size)
	start := b.WithInt(llvm.And, offset, -int64(set.unit))
	shift := b.Resize(b.WithInt(llvm.Shl, b.WithInt(llvm.And, offset, int64(set.unit-1)), 3), word.Bits(), llvm.ZExt)
	whole := b.Op(llvm.Freeze, word, load(word, start))
	if v.Op == llvm.Load {
		return b.Reinterpret(b.Resize(b.Binary(llvm.LShr, whole, shift), narrow.Bits(), llvm.ZExt), t)
	}
	hole := b.WithInt(llvm.Xor, b.Binary(llvm.Shl, b.Int(word, 1<<(8*size)-1), shift), -1)
	piece := b.Resize(b.Op(llvm.Freeze, narrow, b.Reinterpret(v.Args[1], narrow)), word.Bits(), llvm.ZExt)
	store(start, b.Binary(llvm.Or, b.Binary(llvm.And, whole, hole), b.Binary(llvm.Shl, piece, shift)))
	return nil
}
