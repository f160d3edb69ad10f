package vector

import (
	"cmp"
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/round"
)

// Each vector of work-items has a record for its private arrays. Where every use
// of an array is in sight, the array is interleaved: element i of all lanes is
// one vector in memory. Otherwise each lane has a plain copy.

// family is some arrays and all the pointers that may point into them.
type family struct {
	arrays, accesses []*ir.Value
	escapes          bool
	offset           int64
	unit             int
}

var signedForms = map[llvm.IntPredicate]llvm.IntPredicate{llvm.ULT: llvm.SLT, llvm.ULE: llvm.SLE, llvm.UGT: llvm.SGT, llvm.UGE: llvm.SGE}

// maxInterleavedBytes keeps the offsets of all lanes, in the widest vector, below 2^31.
const maxInterleavedBytes = 1 << 24

func placePrivateArrays(k *kernel) {
	users := k.f.Users()
	families, starts := map[*ir.Value]*family{}, map[*ir.Value]int64{}
	k.f.Each(func(v *ir.Value) {
		if v.Op != llvm.Alloca || families[v] != nil {
			return
		}
		fam := &family{}
		fam.collect(v, users, families)
		fam.chooseUnit(k.f)
		size := int64(0)
		for _, array := range fam.arrays {
			starts[array] = size
			size += round.Up(array.Aux, 8)
		}
		fam.escapes = fam.escapes || size > maxInterleavedBytes
		if !fam.escapes {
			fam.offset = k.reserve(size, 8)
		}
	})
	index := k.f.IntType(32)
	offset := func(pointer *ir.Value) *ir.Value {
		if pointer.Op == ir.Const && pointer.Type != index {
			return k.f.Int(index, 0)
		}
		return pointer
	}
	k.f.Each(func(v *ir.Value) {
		if fam := families[v]; v.Op == llvm.Phi && fam != nil && !fam.escapes {
			v.Type = index
			for i, arg := range v.Args {
				v.Args[i] = offset(arg)
			}
		}
	})
	k.f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch fam := families[v]; {
		case fam == nil:
		case fam.escapes && v.Op == llvm.Alloca:
			size := round.Up(max(v.Aux, 1), int64(v.Align))
			return b.Add(ir.Value{Op: ir.Private, Type: v.Type, Aux: k.reserve(size, int64(v.Align)), Align: int(size)})
		case fam.escapes:
		case v.Op == llvm.Alloca:
			return b.Int(index, starts[v])
		case v.Op == ir.PtrAdd:
			return b.Binary(llvm.Add, offset(v.Args[0]), b.WithInt(llvm.Mul, b.Resize(v.Args[1], 32, llvm.SExt), v.Aux))
		case v.Op == llvm.Select:
			return b.Op(llvm.Select, index, v.Args[0], offset(v.Args[1]), offset(v.Args[2]))
		case v.Op == llvm.ICmp:
			// An offset is negative where a pointer has stepped in front of its array.
			v.Aux = int64(cmp.Or(signedForms[llvm.IntPredicate(v.Aux)], llvm.IntPredicate(v.Aux)))
		case v.Op == llvm.Load || v.Op == llvm.Store:
			return fam.access(b, v)
		}
		return v
	})
}

// collect adds a pointer, with those that it comes from and those made from it.
func (fam *family) collect(v *ir.Value, users [][]*ir.Value, families map[*ir.Value]*family) {
	if families[v] != nil || v.Op == ir.Const && v.LLVM.Kind() == llvm.UndefValue {
		return
	}
	var sources []*ir.Value
	switch v.Op {
	case llvm.Alloca:
		fam.arrays = append(fam.arrays, v)
	case ir.PtrAdd:
		sources = v.Args[:1]
	case llvm.Select:
		sources = v.Args[1:]
	case llvm.Phi:
		sources = v.Args
	default:
		fam.escapes = true
		return
	}
	families[v] = fam
	for _, user := range users[v.ID] {
		switch {
		case user.Op == ir.PtrAdd || user.Op == llvm.Select || user.Op == llvm.Phi:
			sources = append(slices.Clip(sources), user)
		case user.Op == llvm.ICmp && user.Args[0].Op != ir.Const && user.Args[1].Op != ir.Const:
			sources, families[user] = append(slices.Clip(sources), user.Args...), fam
		case user.Op == llvm.Load || user.Op == llvm.Store && user.Args[1] != v:
			fam.accesses, families[user] = append(fam.accesses, user), fam
		default:
			fam.escapes = true
		}
	}
	for _, source := range sources {
		if source.Op == llvm.Load {
			fam.escapes = true
		}
		fam.collect(source, users, families)
	}
}

func accessType(v *ir.Value) llvm.Type {
	if v.Op == llvm.Store || v.Op == ir.StorePrivate {
		return v.Args[1].Type
	}
	return v.Type
}

// chooseUnit takes the commonest size of access that no access straddles.
func (fam *family) chooseUnit(f *ir.Func) {
	var votes [9]int
	for _, v := range fam.accesses {
		t := accessType(v)
		fam.escapes = fam.escapes || f.Width(t) < 8 || !ir.IsPowerOfTwo(int64(f.Width(t)))
		votes[min(f.Size(t), 8)] += 1 << min(2*v.Block.Depth(), 16)
	}
	fam.unit = max(slices.Index(votes[:], slices.Max(votes[:])), 1)
	for _, v := range fam.accesses {
		if int64(v.Align) < f.Size(accessType(v)) {
			fam.unit = min(fam.unit, v.Align)
		}
	}
}

// access rebuilds a load or store from accesses of whole units.
func (fam *family) access(b *ir.Builder, v *ir.Value) *ir.Value {
	t, word := accessType(v), b.IntType(8*fam.unit)
	at := func(extra int) *ir.Value {
		return b.WithInt(llvm.Add, v.Args[0], v.Aux+int64(extra))
	}
	load := func(t llvm.Type, offset *ir.Value) *ir.Value {
		return b.Add(ir.Value{Op: ir.LoadPrivate, Type: t, Args: []*ir.Value{offset}, Aux: fam.offset, Align: fam.unit})
	}
	store := func(offset, value *ir.Value) {
		b.Add(ir.Value{Op: ir.StorePrivate, Args: []*ir.Value{offset, value}, Aux: fam.offset, Align: fam.unit})
	}
	size := int(b.Size(t))
	if size == fam.unit {
		word = t
	}
	if size >= fam.unit {
		if v.Op == llvm.Store {
			for i, piece := range b.Repack(v.Args[1:], word) {
				store(at(i*fam.unit), piece)
			}
			return nil
		}
		pieces := make([]*ir.Value, size/fam.unit)
		for i := range pieces {
			pieces[i] = load(word, at(i*fam.unit))
		}
		return b.Repack(pieces, t)[0]
	}
	offset, narrow := at(0), b.IntType(8*size)
	start := b.WithInt(llvm.And, offset, -int64(fam.unit))
	shift := b.Resize(b.WithInt(llvm.Shl, b.WithInt(llvm.And, offset, int64(fam.unit-1)), 3), word.Bits(), llvm.ZExt)
	whole := b.Op(llvm.Freeze, word, load(word, start))
	if v.Op == llvm.Load {
		return b.Reinterpret(b.Resize(b.Binary(llvm.LShr, whole, shift), narrow.Bits(), llvm.ZExt), t)
	}
	hole := b.WithInt(llvm.Xor, b.Binary(llvm.Shl, b.Int(word, 1<<(8*size)-1), shift), -1)
	piece := b.Resize(b.Op(llvm.Freeze, narrow, b.Reinterpret(v.Args[1], narrow)), word.Bits(), llvm.ZExt)
	store(start, b.Binary(llvm.Or, b.Binary(llvm.And, whole, hole), b.Binary(llvm.Shl, piece, shift)))
	return nil
}
