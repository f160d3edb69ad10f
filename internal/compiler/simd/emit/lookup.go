package emit

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/access"
)

// lookUp makes a transfer of loads from a small table by permutations, or returns nil.
func (e memory) lookUp(t transfer) (loaded []llvm.Value) {
	limit := int64(access.MaxLookupBytes)
	if e.compact {
		limit = access.MaxCompactLookupBytes
	}
	spans := make([]access.Span, len(t.members))
	for i, v := range t.members {
		span, ok := access.LookupSpan(e.a.Analysis, v, limit)
		if !ok {
			return nil
		}
		spans[i] = span
	}
	address := t.address()
	index := e.Freeze(e.narrow(address.Args[1], t.part, maxNarrowDepth))
	for i, v := range t.members {
		offsets := e.Add(e.Mul(index, e.Like(index, address.Aux)), e.Like(index, v.Aux-spans[i].Start))
		registers := e.loadRegisters(e.own(address.Args[0], t.part), spans[i])
		loaded = append(loaded, e.Retype(e.elementsAt(registers, offsets, t.size), v.Type))
	}
	return loaded
}

// elementsAt picks integers of a size from some registers, at offsets in bytes that are multiples of it.
func (e memory) elementsAt(registers []llvm.Value, offsets llvm.Value, size int64) llvm.Value {
	indices, count, wide := e.Binary(llvm.LShr, offsets, e.Like(offsets, 2)), e.Lanes, e.Wide(e.Context.Int(8*int(size)))
	if size > wordBytes {
		count *= 2
		indices = e.Pick(indices, e.Add(indices, e.Like(indices, 1)), count, func(i int) int { return i/2 + i%2*e.Lanes })
	}
	var words []llvm.Value
	for first := 0; first < count; first += e.Target.Lanes() {
		words = append(words, e.LookUp(registers, e.Slice(indices, first, e.Target.Lanes())))
	}
	x := e.Slice(e.Concat(words), 0, count)
	if size >= wordBytes {
		return e.Cast(llvm.BitCast, x, wide)
	}
	return e.Cast(llvm.Trunc, e.Binary(llvm.LShr, x, e.Mul(e.Binary(llvm.And, offsets, e.Like(x, wordBytes-1)), e.Like(x, 8))), wide)
}

// loadRegisters reads nothing beyond the span.
func (e memory) loadRegisters(base llvm.Value, s access.Span) (registers []llvm.Value) {
	width := e.Target.VectorBytes
	for at := s.Start; at < s.End; at += int64(width) {
		count := min(int(s.End-at), width)
		bytes := e.Load(llvm.VectorOf(e.I8, count), e.Advance(base, at)).SetAlignment(1)
		bytes = e.Pick(bytes, llvm.Zero(bytes.Type()), width, func(i int) int { return min(i, count) })
		registers = append(registers, e.Cast(llvm.BitCast, bytes, llvm.VectorOf(e.I32, e.Target.Lanes())))
	}
	return registers
}
