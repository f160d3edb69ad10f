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
		var words []llvm.Value
		for first := 0; first < e.Lanes; first += e.Target.Lanes() {
			some := e.Slice(offsets, first, e.Target.Lanes())
			words = append(words, e.LookUp(registers, e.Binary(llvm.LShr, some, e.Like(some, 2))))
		}
		x := e.Slice(e.Concat(words), 0, e.Lanes)
		if t.size < 4 {
			x = e.Binary(llvm.LShr, x, e.Mul(e.Binary(llvm.And, offsets, e.Like(x, 3)), e.Like(x, 8)))
		}
		loaded = append(loaded, e.Retype(e.IntCast(x, e.Wide(e.Context.Int(8*int(t.size))), false), v.Type))
	}
	return loaded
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
