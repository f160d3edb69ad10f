package emit

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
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

// moveSparse makes a transfer whose addresses have no known pattern.
func (e memory) moveSparse(t transfer, compact bool) []llvm.Value {
	e.prefetchGather(t)
	at := e.addressesOf(t.address(), t.part)
	// What stands behind a failed test is seldom run, except at the edges of a tile.
	if (!compact || t.members[0].Is(ir.InLocal)) && e.mayBeNearby(t, at) {
		return e.loadNearbyOr(t, at, func() []llvm.Value { return e.moveChunks(t, at, compact) })
	}
	return e.moveChunks(t, at, compact)
}

// moveChunks gathers or scatters a transfer. Members that follow each other in memory go together.
func (e memory) moveChunks(t transfer, at *vector.Addresses, compact bool) (loaded []llvm.Value) {
	limit := int64(access.MaxChunkBytes)
	if compact {
		limit = 8
	}
	for len(t.members) > 0 {
		members, elements := e.firstChunk(t, limit)
		var chunk transfer
		chunk, t = t.split(members)
		loaded = append(loaded, e.moveChunk(chunk, elements, at, compact)...)
	}
	return loaded
}

// firstChunk returns how many members go together, and the elements that are moved for them: a power
// of two. A load may read elements between its members, and padding after them.
func (e memory) firstChunk(t transfer, limit int64) (members, elements int) {
	var spare int64
	if !t.stores() && e.isPadded(t.members[0]) {
		spare = abi.PaddingBytes
	}
	members, elements = 1, 1
	for n := 2; int64(n)*t.size <= limit; n *= 2 {
		count := t.window(int64(n) * t.size)
		past := int64(n-1-t.position(t.members[count-1])) * t.size
		isWord := int64(n)*t.size == 4 && e.Target.FastGather // Smaller gathers would each read a word.
		if count == n || !t.stores() && past <= spare && (2*count > n || isWord) {
			members, elements = count, n
		}
	}
	return members, elements
}

// isPadded reports whether a load may read abi.PaddingBytes past its object. The scratch, the stack and
// a program's variables allow that, and a struct among the arguments does not.
func (e memory) isPadded(v *ir.Value) bool {
	job, object := e.kernel.Job, v.Args[0].Object()
	if object.Op == ir.Param {
		return v.Is(ir.InLocal) || job.Assumptions.Padded && !job.Structs[object.Aux]
	}
	return v.Is(ir.InLocal) || job.Assumptions.Padded && !slices.Contains(job.Structs, true)
}

func (e memory) moveChunk(t transfer, n int, at *vector.Addresses, compact bool) (loaded []llvm.Value) {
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
	for _, v := range t.members {
		loaded = append(loaded, e.Retype(e.Column(all, t.position(v)), v.Type))
	}
	return loaded
}
