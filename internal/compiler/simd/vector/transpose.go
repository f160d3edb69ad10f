package vector

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// Shuffles between the order of memory, where a lane has several elements in turn, and a vector for each of those.

// pick returns n elements of two vectors, by their index in both together.
func (e *emitter) pick(x, y llvm.Value, n int, source func(i int) int) llvm.Value {
	choices := make([]int, n)
	for i := range choices {
		choices[i] = source(i)
	}
	return e.Shuffle(x, y, choices)
}

// packs reports whether a lane's elements are best handled as one integer.
func (t transfer) packs(factor int) bool {
	return factor > 1 && t.size < 4 && t.size*int64(factor) <= 4 && ir.IsPowerOfTwo(int64(factor))
}

// column returns one element of each lane, from a vector in which lanes have several in turn.
func (e *emitter) column(all llvm.Value, position int, t transfer) llvm.Value {
	factor, bits := all.Type().Len()/e.lanes, 8*int(t.size)
	switch {
	case factor == 1:
		return all
	case e.permutesWords(t, factor):
		return e.columnOfRegisters(e.registersOf(all, t.size), position, factor)
	case t.packs(factor):
		words := e.Cast(llvm.BitCast, all, e.wide(e.Context.Int(bits*factor)))
		return e.Cast(llvm.Trunc, e.Binary(llvm.LShr, words, e.like(words, int64(bits*position))), e.wide(e.Context.Int(bits)))
	case t.size < 4 && factor*int(t.size)%4 == 0:
		perWord := 4 / int(t.size)
		words := e.Cast(llvm.BitCast, all, llvm.VectorOf(e.I32, factor/perWord*e.lanes))
		words = e.column(words, position/perWord, transfer{size: 4})
		return e.column(e.Cast(llvm.BitCast, words, llvm.VectorOf(t.element, perWord*e.lanes)), position%perWord, t)
	case factor%2 == 0:
		// Halving lets the columns share their shuffles.
		return e.column(e.pick(all, all, all.Type().Len()/2, func(i int) int { return 2*i + position%2 }), position/2, t)
	}
	return e.pick(all, all, e.lanes, func(i int) int { return factor*i + position })
}

// interleave is the inverse of column. Columns that are nil are gaps.
func (e *emitter) interleave(columns []llvm.Value, t transfer) llvm.Value {
	factor, bits := len(columns), 8*int(t.size)
	for i, x := range columns {
		if x.IsNil() {
			columns[i] = llvm.Undef(e.wide(t.element))
		}
	}
	switch {
	case factor == 1:
		return columns[0]
	case e.permutesWords(t, factor):
		return e.interleaveRegisters(e.registersOf(e.Concat(columns), t.size), factor)
	case t.packs(factor):
		var words llvm.Value
		for i, x := range columns {
			x = e.Cast(llvm.ZExt, e.Freeze(e.retype(x, e.Context.Int(bits))), e.wide(e.Context.Int(bits*factor)))
			words = e.either(words, e.Binary(llvm.Shl, x, e.like(x, int64(bits*i))))
		}
		return e.Cast(llvm.BitCast, words, llvm.VectorOf(t.element, factor*e.lanes))
	case factor%2 == 0:
		var halves [2][]llvm.Value
		for i, x := range columns {
			halves[i%2] = append(halves[i%2], x)
		}
		n := factor * e.lanes
		return e.pick(e.interleave(halves[0], t), e.interleave(halves[1], t), n, func(i int) int { return i/2 + i%2*n/2 })
	}
	all := e.Concat(columns)
	return e.pick(all, all, factor*e.lanes, func(i int) int { return i%factor*e.lanes + i/factor })
}

// permutesWords reports whether a transposition is best spelt as AVX-512's permutations of two registers.
func (e *emitter) permutesWords(t transfer, factor int) bool {
	return e.target.TwoSourcePermute && e.lanes == e.target.Lanes() && t.size >= 4 && factor >= 4 && ir.IsPowerOfTwo(int64(factor))
}

// registersOf cuts a vector into registers.
func (e *emitter) registersOf(all llvm.Value, size int64) (registers []llvm.Value) {
	n := registerBytes / int(size)
	for first := 0; first < all.Type().Len(); first += n {
		registers = append(registers, e.Slice(all, first, n))
	}
	return registers
}

// pickRegister is pick for two registers. It hides the indices from LLVM, which would merge the
// steps of a transposition into several times the instructions.
func (e *emitter) pickRegister(x, y llvm.Value, source func(i int) int) llvm.Value {
	words, each := e.wide(e.I32), e.lanes/x.Type().Len()
	indices := e.pick(e.ramp(e.I32, 0, 1), e.ramp(e.I32, int64(e.lanes), 1), e.lanes, func(i int) int { return source(i/each)*each + i%each })
	zero := e.Cast(llvm.Trunc, e.Binary(llvm.LShr, e.Cast(llvm.PtrToInt, e.sink, e.I64), e.Word(63)), e.I32)
	picked := e.Call(e.Module.Intrinsic("llvm.x86.avx512.vpermi2var.d.512"),
		e.Cast(llvm.BitCast, x, words), e.Add(indices, e.Splat(zero, e.lanes)), e.Cast(llvm.BitCast, y, words))
	return e.Cast(llvm.BitCast, picked, x.Type())
}

// columnOfRegisters is column by permutations.
func (e *emitter) columnOfRegisters(registers []llvm.Value, position, factor int) llvm.Value {
	for ; factor > 1; position, factor = position/2, factor/2 {
		half := make([]llvm.Value, len(registers)/2)
		for k := range half {
			half[k] = e.pickRegister(registers[2*k], registers[2*k+1], func(i int) int { return 2*i + position%2 })
		}
		registers = half
	}
	return e.Concat(registers)
}

// interleaveRegisters is interleave by permutations.
func (e *emitter) interleaveRegisters(registers []llvm.Value, factor int) llvm.Value {
	for n := registers[0].Type().Len(); factor > 1; factor /= 2 {
		zipped := make([]llvm.Value, len(registers))
		for k := range zipped {
			zipped[k] = e.pickRegister(registers[k/2], registers[(len(registers)+k)/2], func(i int) int { return k%2*n/2 + i/2 + i%2*n })
		}
		registers = zipped
	}
	return e.Concat(registers)
}
