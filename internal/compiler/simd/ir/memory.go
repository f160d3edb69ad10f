package ir

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// IsAccess reports whether the value reads or writes memory at the address or offset Args[0].
func (v *Value) IsAccess() bool {
	return v.IsLoadOrStore() || v.Op == llvm.AtomicRMW || v.Op == llvm.CmpXchg || v.Op == LoadPrivate || v.Op == StorePrivate
}

// IsLoadOrStore reports whether the value is one of LLVM's loads or stores.
func (v *Value) IsLoadOrStore() bool { return v.Op == llvm.Load || v.Op == llvm.Store }

// WritesMemory reports whether the value may write through a pointer.
func (v *Value) WritesMemory() bool {
	return v.Op == llvm.Store || v.Op == llvm.AtomicRMW || v.Op == llvm.CmpXchg
}

// IsObservable reports whether another thread may watch an access, which must then be made as written.
func (v *Value) IsObservable() bool { return v.Is(Ordered) && !v.Is(InLocal) }

// AccessType returns the type that an access loads or stores.
func (v *Value) AccessType() llvm.Type {
	if v.Op == llvm.Store || v.Op == StorePrivate {
		return v.Args[1].Type
	}
	return v.Type
}

// Object returns the pointer that an address is an offset from.
func (v *Value) Object() *Value {
	for v.Op == PtrAdd {
		v = v.Args[0]
	}
	return v
}

// AlignedAt returns the alignment at an offset from an aligned address.
func AlignedAt(align int, offset int64) int {
	both := int64(align) | offset
	return int(both & -both)
}
