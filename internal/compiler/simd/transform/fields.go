package transform

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// separateFields turns a private array of structs, or of vectors, into an array for each field, so that
// a loop over it reads whole vectors. That is sound if the array is only indexed by whole elements and
// then loaded from or stored to, in aligned fields of one size: each field then has one new place.
func separateFields(k *Kernel) {
	users := k.Func.Users()
	k.Func.Each(func(array *ir.Value) {
		if array.Op != llvm.Alloca {
			return
		}
		s := structArray{f: k.Func, users: users}
		if !s.collect(array) || s.elementBytes <= s.fieldBytes || s.fieldBytes == 0 || s.elementBytes%s.fieldBytes != 0 || array.Aux%s.elementBytes != 0 {
			return
		}
		planeBytes := array.Aux / s.elementBytes * s.fieldBytes
		for _, index := range s.indices {
			index.Aux = s.fieldBytes
		}
		for _, v := range s.accesses {
			inElement := (v.Aux%s.elementBytes + s.elementBytes) % s.elementBytes
			v.Aux = inElement/s.fieldBytes*planeBytes + (v.Aux-inElement)/s.elementBytes*s.fieldBytes
			v.Align = min(v.Align, int(s.fieldBytes))
		}
	})
}

// structArray collects the uses of one array.
type structArray struct {
	f                        *ir.Func
	users                    [][]*ir.Value
	indices, accesses        []*ir.Value
	elementBytes, fieldBytes int64
}

// collect reports whether all uses of a pointer into the array are regular.
func (s *structArray) collect(pointer *ir.Value) bool {
	return !slices.ContainsFunc(s.users[pointer.ID], func(user *ir.Value) bool {
		switch {
		case user.Op == ir.PtrAdd:
			s.indices = append(s.indices, user)
			return user.Aux <= 0 || !agree(&s.elementBytes, user.Aux) || !s.collect(user)
		case user.Op == llvm.Load || user.Op == llvm.Store && user.Args[1] != pointer:
			size := s.f.Size(user.AccessType())
			s.accesses = append(s.accesses, user)
			return !ir.IsPowerOfTwo(size) || user.Aux%size != 0 || !agree(&s.fieldBytes, size)
		}
		return true
	})
}

// agree sets a size that is still 0, and reports whether it has that value.
func agree(size *int64, value int64) bool {
	if *size == 0 {
		*size = value
	}
	return *size == value
}
