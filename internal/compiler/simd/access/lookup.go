package access

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// A load from a small table can permute the whole table in registers, which takes less time than a
// gather. That is sound only for memory that is known to be there: a program-scope or local variable.

// MaxLookupBytes is the table at which a gather catches up, and MaxCompactLookupBytes the one at
// which a gather's code is much shorter.
const MaxLookupBytes, MaxCompactLookupBytes = 1024, 256

// Span is the part of a variable that a load can reach, in bytes.
type Span struct{ Start, End int64 }

// LookupSpan reports whether a load with a varying address reads a table of at most so many bytes.
func LookupSpan(a *uniformity.Analysis, v *ir.Value, limit int64) (s Span, ok bool) {
	address := v.Args[0]
	if v.Op != llvm.Load || !a.Job.Target.TwoSourcePermute || address.Op != ir.PtrAdd ||
		a.Class(address).Kind != uniformity.Varying || MustScalarise(a.Func, v) {
		return s, false
	}
	switch root := address.Args[0]; {
	case root.Op == ir.Query && root.Name == "local_base":
		s.End = int64(a.Job.LocalBytes)
	case root.Op == ir.Const && root.LLVM.Kind() == llvm.GlobalValue:
		s.End = int64(a.Func.Module.SizeOf(root.LLVM.ValueType()))
	}
	size, scale := a.Func.Size(v.Type), address.Aux
	if highest, bounded := upperBound(address.Args[1]); bounded && v.Aux >= 0 && scale > 0 && scale <= limit {
		s = Span{v.Aux &^ 3, min(s.End, v.Aux+highest*scale+size)}
	}
	return s, s.Start < s.End && s.End-s.Start <= limit && size <= 4 && scale%size == 0 && v.Aux%size == 0
}

// upperBound bounds an index that is plainly small and not negative.
func upperBound(v *ir.Value) (highest int64, bounded bool) {
	const smallBits = 16
	switch v.Op {
	case llvm.ZExt:
		highest, bounded = upperBound(v.Args[0])
		if !bounded && v.Args[0].Bits() <= smallBits {
			return 1<<v.Args[0].Bits() - 1, true
		}
		return highest, bounded
	case llvm.And:
		mask, constant := v.Args[1].Int()
		return mask, constant && mask >= 0 && mask < 1<<smallBits
	case llvm.LShr:
		shift, constant := v.Args[1].Int()
		if left := int64(v.Bits()) - shift; constant && shift > 0 && left > 0 && left <= smallBits {
			return 1<<left - 1, true
		}
	}
	return 0, false
}
