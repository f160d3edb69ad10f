package access

import (
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// IsTransposed reports whether an access such as tile[x][y] has each lane's elements of all the
// interleaved rows side by side in memory, so that one access for each lane can move them all.
// That needs every lane of every row to be active.
func IsTransposed(a *uniformity.Analysis, v *ir.Value) bool {
	rows := int64(a.Interleaving.Rows)
	if rows == 1 || !v.IsLoadOrStore() || a.Partial[v.Block.ID] || !a.Class(v.Args[0]).ByRow || MustScalarise(a.Func, v) || !IsScattered(a, v) {
		return false
	}
	size := a.Func.Size(v.AccessType())
	if size < 4 || rows*size > MaxChunkBytes {
		return false
	}
	down := a.DownRows().Class(v.Args[0])
	return down.Kind == uniformity.Strided && down.Stride == size
}
