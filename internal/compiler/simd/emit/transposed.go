package emit

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/access"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
	"github.com/heddle-cl/heddle/internal/compiler/simd/vector"
)

// isTransposed leaves out members that follow each other, which go together as it is.
func (e memory) isTransposed(t transfer) bool {
	if !access.IsTransposed(e.a.Analysis, t.members[0]) {
		return false
	}
	members, _ := e.firstChunk(t, access.MaxChunkBytes)
	return members == 1
}

// moveTransposed moves each lane's elements of all rows at once. The order of the stores is free: those of
// one work-item go to different places, and two work-items that store at one place would race.
func (e memory) moveTransposed(t transfer) {
	i := e.a.Interleaving
	for _, v := range t.members {
		if !t.stores() {
			e.copies[v.ID] = make([]llvm.Value, i.Parts())
		}
		for column := range i.Across {
			s := vector.Sparse{At: e.addressesOf(t.address(), part{column: column}), Offset: v.Aux, Chunk: llvm.VectorOf(t.element, i.Rows)}
			if t.size*int64(i.Rows) == 8 {
				s.Chunk = e.I64
			}
			if t.stores() {
				rows := make([]llvm.Value, i.Rows)
				for row := range rows {
					t.part = part{row, column}
					rows[row] = e.stored(t, v)
				}
				e.Scatter(s, e.Zip(rows, t.element))
				continue
			}
			all := e.Cast(llvm.BitCast, e.Gather(s), llvm.VectorOf(t.element, i.Rows*e.Lanes))
			for row := range i.Rows {
				e.copies[v.ID][e.index(uniformity.Unknown, part{row, column})] = e.Retype(e.Column(all, row), v.Type)
			}
		}
	}
}
