package vector

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// With AVX-512, a load from a small table permutes the whole table, which takes less time than a
// gather. That needs memory that is known to be there: a program-scope or a local variable.

const (
	registerBytes = 64
	// mostLookupBytes is where a gather catches up, and mostCompactBytes where its code is much shorter.
	mostLookupBytes, mostCompactBytes = 1024, 256
)

// span is the part of a variable that a load can reach, in bytes.
type span struct{ start, end int64 }

// lookupSpan reports whether a load with a varying address reads a table of at most so many bytes.
func (a *analysis) lookupSpan(v *ir.Value, most int64) (s span, ok bool) {
	address := v.Args[0]
	if v.Op != llvm.Load || !a.kernel.job.Target.TwoSourcePermute || address.Op != ir.PtrAdd || a.shape(address).kind != varying || a.goesAlone(v) {
		return s, false
	}
	switch root := address.Args[0]; {
	case root.Op == ir.Query && root.Name == "local_base":
		s.end = int64(a.kernel.job.LocalBytes)
	case root.Op == ir.Const && root.LLVM.Kind() == llvm.GlobalValue:
		s.end = int64(a.f.Module.SizeOf(root.LLVM.ValueType()))
	}
	size, scale := a.f.Size(v.Type), address.Aux
	if highest, bounded := highestOf(address.Args[1]); bounded && v.Aux >= 0 && scale > 0 && scale <= most {
		s = span{v.Aux &^ 3, min(s.end, v.Aux+highest*scale+size)}
	}
	return s, s.start < s.end && s.end-s.start <= most && size <= 4 && scale%size == 0 && v.Aux%size == 0
}

// highestOf bounds an index that is plainly small and not negative.
func highestOf(v *ir.Value) (highest int64, bounded bool) {
	const smallBits = 16
	switch v.Op {
	case llvm.ZExt:
		if highest, bounded = highestOf(v.Args[0]); !bounded && v.Args[0].Bits() <= smallBits {
			return 1<<v.Args[0].Bits() - 1, true
		}
		return highest, bounded
	case llvm.And:
		mask, constant := v.Args[1].Int()
		return mask, constant && mask >= 0 && mask < 1<<smallBits
	case llvm.LShr:
		if shift, constant := v.Args[1].Int(); constant && shift > 0 && shift < int64(v.Bits()) && int64(v.Bits())-shift <= smallBits {
			return 1<<(int64(v.Bits())-shift) - 1, true
		}
	}
	return 0, false
}

// lookUp makes a transfer of loads by permutations, or returns nil.
func (e *emitter) lookUp(t transfer) (loaded []llvm.Value) {
	most := int64(mostLookupBytes)
	if e.compact {
		most = mostCompactBytes
	}
	spans := make([]span, len(t.members))
	for i, v := range t.members {
		var ok bool
		if spans[i], ok = e.a.lookupSpan(v, most); !ok {
			return nil
		}
	}
	address := t.address()
	index := e.Freeze(e.narrow(address.Args[1], t.part, maxGuessDepth))
	for i, v := range t.members {
		offsets := e.Add(e.Mul(index, e.like(index, address.Aux)), e.like(index, v.Aux-spans[i].start))
		registers := e.loadRegisters(e.own(address.Args[0], t.part), spans[i])
		var words []llvm.Value
		for first := 0; first < e.lanes; first += registerBytes / 4 {
			some := e.Slice(offsets, first, registerBytes/4)
			words = append(words, e.wordsAt(registers, e.Binary(llvm.LShr, some, e.like(some, 2))))
		}
		x := e.Slice(e.Concat(words), 0, e.lanes)
		if t.size < 4 {
			x = e.Binary(llvm.LShr, x, e.Mul(e.Binary(llvm.And, offsets, e.like(x, 3)), e.like(x, 8)))
		}
		loaded = append(loaded, e.retype(e.IntCast(x, e.wide(e.Context.Int(8*int(t.size))), false), v.Type))
	}
	return loaded
}

// loadRegisters reads nothing beyond the span.
func (e *emitter) loadRegisters(base llvm.Value, s span) (registers []llvm.Value) {
	for at := s.start; at < s.end; at += registerBytes {
		count := int(min(s.end-at, registerBytes))
		bytes := e.Load(llvm.VectorOf(e.I8, count), e.advance(base, at)).SetAlignment(1)
		bytes = e.pick(bytes, llvm.Zero(bytes.Type()), registerBytes, func(i int) int { return min(i, count) })
		registers = append(registers, e.Cast(llvm.BitCast, bytes, llvm.VectorOf(e.I32, registerBytes/4)))
	}
	return registers
}

// wordsAt returns the words of some registers at 16 indices. Each bit above the lowest five halves the choice.
func (e *emitter) wordsAt(registers []llvm.Value, indices llvm.Value) llvm.Value {
	var choices []llvm.Value
	for pair := range slices.Chunk(registers, 2) {
		choices = append(choices, e.Call(e.Module.Intrinsic("llvm.x86.avx512.vpermi2var.d.512"), pair[0], indices, pair[len(pair)-1]))
	}
	for bit := int64(2 * registerBytes / 4); len(choices) > 1; bit *= 2 {
		upper := e.ICmp(llvm.NE, e.Binary(llvm.And, indices, e.like(indices, bit)), e.like(indices, 0))
		var fewer []llvm.Value
		for pair := range slices.Chunk(choices, 2) {
			fewer = append(fewer, e.Select(upper, pair[len(pair)-1], pair[0]))
		}
		choices = fewer
	}
	return choices[0]
}
