package emit

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/access"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/vector"
)

const (
	// maxIndexStride keeps the offsets of a strided vector's lanes within 32 bits.
	maxIndexStride = 1 << 24
	// maxNarrowDepth bounds the arithmetic that is repeated in 32 bits.
	maxNarrowDepth = 8
)

// addressesOf looks for 32-bit indices, which halve the work of a gather. That is sound for one index
// of at most 32 bits, and for a few bounded ones whose sum, in units, cannot reach 2^31.
func (e memory) addressesOf(address *ir.Value, p part) *vector.Addresses {
	if c := e.a.Class(address); c.IsScalar() && ir.Abs(c.Stride) < maxIndexStride {
		return &vector.Addresses{Base: e.first(address, p), Indices: e.Ramp(e.I32, 0, c.Stride), Unit: 1}
	}
	var uniform, varying []*ir.Value
	root, unit, bounded := address, int64(8), true
	for ; root.Op == ir.PtrAdd && !e.a.Class(root).IsUniform(); root = root.Args[0] {
		if e.a.Class(root.Args[1]).IsUniform() {
			uniform = append(uniform, root)
			continue
		}
		varying, unit, bounded = append(varying, root), int64(ir.AlignedAt(int(unit), root.Aux)), bounded && root.Is(ir.Bounded)
	}
	direct := len(varying) == 1 && varying[0].Args[1].Bits() <= 32 && varying[0].Aux == unit
	if !e.a.Class(root).IsUniform() || len(varying) == 0 || !direct && (!bounded || int64(len(varying)) > unit) {
		return &vector.Addresses{Base: e.vector(address, p)}
	}
	at := &vector.Addresses{Base: e.own(root, p), Unit: unit}
	for _, term := range uniform {
		at.Base = e.ScaledOffset(at.Base, e.own(term.Args[1], p), term.Aux)
	}
	for i, term := range varying {
		index := e.narrow(term.Args[1], p, maxNarrowDepth)
		index = e.Mul(index, e.Like(index, term.Aux/unit))
		if i > 0 {
			index = e.Add(at.Indices, index)
		}
		at.Indices = index
	}
	return at
}

// narrow returns the low 32 bits of an index, doing its arithmetic at that width.
func (e memory) narrow(v *ir.Value, p part, depth int) llvm.Value {
	c := e.a.Class(v)
	switch {
	case v.Bits() <= 32 || depth == 0:
	case c.IsScalar():
		return e.Spread(e.Cast(llvm.Trunc, e.first(v, p), e.I32), 0, c.Stride)
	case v.Op == llvm.Add || v.Op == llvm.Sub || v.Op == llvm.Mul || v.Op == llvm.And || v.Op == llvm.Or || v.Op == llvm.Xor:
		return e.Binary(v.Op, e.narrow(v.Args[0], p, depth/2), e.narrow(v.Args[1], p, depth/2))
	}
	return e.IntCast(e.vector(v, p), e.Wide(e.I32), true)
}

// moveSparse gathers or scatters a transfer in chunks: members that follow each other in memory go together.
func (e memory) moveSparse(t transfer, compact bool) (loaded []llvm.Value) {
	at := e.addressesOf(t.address(), t.part)
	limit := int64(access.MaxChunkBytes)
	if compact {
		limit = 8
	}
	for len(t.members) > 0 {
		n := 1
		for 2*n <= len(t.members) && t.position(t.members[2*n-1]) == 2*n-1 && int64(2*n)*t.size <= limit {
			n *= 2
		}
		var chunk transfer
		chunk, t = t.split(n)
		loaded = append(loaded, e.moveChunk(chunk, at, compact)...)
	}
	return loaded
}

func (e memory) moveChunk(t transfer, at *vector.Addresses, compact bool) (loaded []llvm.Value) {
	n := len(t.members)
	s, bytes := vector.Sparse{At: at, Offset: t.members[0].Aux, Chunk: t.element, Mask: t.mask, Compact: compact}, int64(n)*t.size
	if bytes > 8 {
		s.Chunk = llvm.VectorOf(t.element, n)
	} else if n > 1 {
		s.Chunk = e.Context.Int(8 * int(bytes))
	}
	if t.stores() {
		columns := make([]llvm.Value, n)
		for i, v := range t.members {
			columns[i] = e.stored(t, v)
		}
		e.Scatter(s, e.Zip(columns, t.element))
		return nil
	}
	var all llvm.Value
	if bytes < 4 && e.UsesGather(s, 4) {
		all = e.GatherFromWords(s, e.kernel.Job.Assumptions.SmallBuffers)
	} else {
		all = e.Gather(s)
	}
	all = e.Cast(llvm.BitCast, all, llvm.VectorOf(t.element, n*e.Lanes))
	for i, v := range t.members {
		loaded = append(loaded, e.Retype(e.Column(all, i), v.Type))
	}
	return loaded
}
