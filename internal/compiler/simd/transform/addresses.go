package transform

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// maxBoundedOffset is how far a constant may move an index that stays Bounded.
const maxBoundedOffset = 1 << 21

// splitAddresses gives indices their own width, and moves constants out of them
// and into the accesses, so that neighbouring accesses share one address. Taking a constant out of an
// extended sum is sound where the sum does not wrap, which a flag or the bound on the index says of
// every work-item that uses the address. Each work-item is rewritten by itself, so that is enough.
func splitAddresses(k *Kernel) {
	users := k.Func.Users()
	k.Func.Each(func(v *ir.Value) {
		if k.Job.Assumptions.SmallBuffers && v.Op == ir.PtrAdd && v.Args[0].Op == ir.Param && v.Aux > 0 && isOnlyAccessed(v, users, true) {
			v.Flags |= ir.Bounded
		}
	})
	k.Func.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch v.Op {
		case llvm.Load, llvm.Store:
			base, offset := peelOffset(v.Args[0])
			v.Args[0], v.Aux = base, v.Aux+offset
		case ir.PtrAdd:
			return splitAddress(b, v, k.Job.Assumptions.SmallBuffers && v.Is(ir.InBounds) || v.Is(ir.Bounded))
		}
		return v
	})
}

// isOnlyAccessed reports whether an address serves only loads and stores, close by. One that starts at an argument
// is then near that argument's object. LLVM forgets that when it turns a[i + 1] into (a + i)[1].
func isOnlyAccessed(address *ir.Value, users [][]*ir.Value, mayMove bool) bool {
	return !slices.ContainsFunc(users[address.ID], func(user *ir.Value) bool {
		if user.IsLoadOrStore() {
			return slices.Contains(user.Args[1:], address) || ir.Abs(user.Aux) > maxBoundedOffset
		}
		base, offset := peelOffset(user)
		return !mayMove || base != address || ir.Abs(offset) > maxBoundedOffset || !isOnlyAccessed(user, users, false)
	})
}

func peelOffset(address *ir.Value) (base *ir.Value, offset int64) {
	if address.Op == ir.PtrAdd {
		if n, constant := address.Args[1].Int(); constant {
			return address.Args[0], n * address.Aux
		}
	}
	return address, 0
}

func splitAddress(b *ir.Builder, v *ir.Value, bounded bool) *ir.Value {
	base, offset := peelOffset(v.Args[0])
	index, scale := v.Args[1], v.Aux
	if n, constant := index.Int(); constant {
		return b.PtrAdd(base, b.Int(b.IntType(64), offset+n*scale), 1, 0)
	}
	for index.Op == llvm.Shl && (index.Bits() == 64 && index.Args[0].Op == llvm.SExt || index.Is(ir.NoSignedWrap)) {
		n, constant := index.Args[1].Int()
		if !constant || n < 0 || n > 16 {
			break
		}
		index, scale = index.Args[0], scale<<n
	}
	// A bounded index is below 2^31, so either extension gives the same.
	if (index.Op == llvm.SExt || index.Op == llvm.ZExt && (bounded || index.Is(ir.NonNegative))) && index.Args[0].Bits() == 32 {
		index = index.Args[0]
	}
	var flags ir.Flags
	if bounded {
		flags = ir.Bounded
		if whole := wholeIndex(base, index, scale); whole != nil {
			base, index = base.Args[0], whole
		}
	}
	s := constantSplitter{b: b, mayWrap: bounded && index.Bits() >= 32 || index.Bits() == 64, room: maxBoundedOffset / max(ir.Abs(scale), 1)}
	index, moved := s.split(index, 4)
	return b.PtrAdd(b.PtrAdd(base, index, scale, flags), b.Int(b.IntType(64), offset+moved*scale), 1, 0)
}

// wholeIndex finds i in "tile[i / n][i % n]", given the row's address and the column, or returns nil.
// The two moves are bounded, and add up to i elements.
func wholeIndex(row, column *ir.Value, scale int64) *ir.Value {
	if row.Op != ir.PtrAdd || !row.Is(ir.Bounded) || len(column.Args) != 2 || len(row.Args[1].Args) != 2 || column.Bits() < 32 {
		return nil
	}
	quotient, i := row.Args[1], column.Args[0]
	n, constant := column.Args[1].Int()
	by, byConstant := quotient.Args[1].Int()
	switch ops := [2]ir.Op{quotient.Op, column.Op}; {
	case ops == [2]ir.Op{llvm.LShr, llvm.And} && by > 0 && by < 16 && n == 1<<by-1:
		n++
	case ops != [2]ir.Op{llvm.UDiv, llvm.URem} && ops != [2]ir.Op{llvm.SDiv, llvm.SRem} || n != by:
		return nil
	}
	if !constant || !byConstant || quotient.Args[0] != i || n < 2 || n > 1<<16 || row.Aux != n*scale {
		return nil
	}
	return i
}

// constantSplitter takes the constant terms out of a sum.
type constantSplitter struct {
	b *ir.Builder
	// mayWrap says that the sum is right modulo its size, whatever its terms do.
	mayWrap bool
	room    int64
}

func (s *constantSplitter) split(v *ir.Value, depth int) (rest *ir.Value, constant int64) {
	if (v.Op == llvm.SExt || v.Op == llvm.ZExt) && s.mayWrap && v.Args[0].Op == llvm.Add {
		inner := v.Args[0]
		n, ok := inner.Args[1].Int()
		if v.Op == llvm.SExt || v.Is(ir.NonNegative) && !inner.Is(ir.NoUnsignedWrap) {
			if ok && inner.Is(ir.NoSignedWrap) && ir.Abs(n) <= s.room {
				s.room -= ir.Abs(n)
				return s.b.Resize(inner.Args[0], v.Bits(), llvm.SExt), n
			}
		} else if ok && inner.Is(ir.NoUnsignedWrap) && n >= 0 && n <= s.room {
			s.room -= n
			return s.b.Resize(inner.Args[0], v.Bits(), llvm.ZExt), n
		}
	}
	if v.Op == llvm.Sub && depth > 0 && s.mayWrap {
		return s.splitDifference(v, depth)
	}
	if v.Op != llvm.Add || depth == 0 || !s.mayWrap && !v.Is(ir.NoSignedWrap) {
		return v, 0
	}
	if n, ok := v.Args[1].Int(); ok && n >= -s.room && n <= s.room {
		s.room -= ir.Abs(n)
		rest, constant = s.split(v.Args[0], depth-1)
		return rest, constant + n
	}
	if !s.mayWrap {
		return v, 0
	}
	x, first := s.split(v.Args[0], depth-1)
	y, second := s.split(v.Args[1], depth-1)
	if x == v.Args[0] && y == v.Args[1] {
		return v, 0
	}
	return s.b.Binary(llvm.Add, x, y), first + second
}

// splitDifference serves indices that fall, such as n - 2 - i.
func (s *constantSplitter) splitDifference(v *ir.Value, depth int) (rest *ir.Value, constant int64) {
	x, first := s.split(v.Args[0], depth-1)
	if n, ok := x.Int(); ok && n >= -s.room && n <= s.room {
		s.room -= ir.Abs(n)
		x, first = s.b.Int(v.Type, 0), first+n
	}
	y, second := s.split(v.Args[1], depth-1)
	if x == v.Args[0] && y == v.Args[1] {
		return v, 0
	}
	return s.b.Binary(llvm.Sub, x, y), first - second
}
