package emit

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/access"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
	"github.com/heddle-cl/heddle/internal/compiler/simd/vector"
)

// movePacked generates the loads or stores of components that keep the order of memory.
func (e memory) movePacked(s access.Components) {
	v, element := s[0], s[0].AccessType()
	sparse := func(p part) vector.Sparse {
		return vector.Sparse{At: e.addressesOf(v.Args[0], p), Offset: v.Aux, Chunk: llvm.VectorOf(element, len(s))}
	}
	for _, p := range e.parts(uniformity.Class{Kind: uniformity.Varying, ByRow: e.a.Class(v).ByRow}) {
		var all, address llvm.Value
		if access.IsGapless(e.a.Analysis, s) {
			first := e.first(v.Args[0], p)
			e.prefetchRow(transfer{members: s, part: p}, first, e.a.Class(v.Args[0]).Stride)
			address = e.Advance(first, v.Aux)
		}
		switch {
		case v.Op == llvm.Store && address.IsNil():
			all = e.Concat(e.storedPacked(s, p))
			e.Scatter(sparse(p), all)
			continue
		case v.Op == llvm.Store:
			for k, x := range e.storedPacked(s, p) {
				e.storeWhole(v, x, e.GEP(element, address, e.Word(int64(k*e.Lanes))))
			}
			continue
		case address.IsNil():
			all = e.Gather(sparse(p))
		default:
			all = e.Load(llvm.VectorOf(element, len(s)*e.Lanes), address).SetAlignment(1)
		}
		for k, member := range s {
			e.copies[member.ID] = append(e.copies[member.ID], e.Slice(all, k*e.Lanes, e.Lanes))
		}
	}
}

func (e memory) storedPacked(s access.Components, p part) []llvm.Value {
	vectors := make([]llvm.Value, len(s))
	for k, store := range s {
		vectors[k] = e.packedOperand(store, 1, p)
		if vectors[k].IsNil() {
			vectors[k] = e.vector(store.Args[1], p)
		}
	}
	return vectors
}
