package vector

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// In memory a lane has several elements in turn, as in an array of structures. The code wants a
// vector, or column, for each of those elements. The factor is their number.

// packsInWord reports whether a lane's elements are best handled as one integer.
func packsInWord(size, factor int) bool {
	return factor > 1 && size < 4 && size*factor <= 4 && isPowerOfTwo(factor)
}

// padsToWord reports whether a lane's three bytes are best spread over a word.
func (b *Builder) padsToWord(size, factor int) bool {
	return size == 1 && factor == 3 && b.Lanes%b.Target.Lanes() == 0 && b.Target.VariablePermute && b.Target.VectorBytes > blockBytes
}

// permutesRegisters reports whether a transposition is best made of permutations of two registers.
func (b *Builder) permutesRegisters(size, factor int) bool {
	return b.Target.TwoSourcePermute && b.fillsRegister() && size >= 4 && factor >= 4 && isPowerOfTwo(factor)
}

// Column returns one element of each lane, from a vector in the order of memory.
func (b *Builder) Column(all llvm.Value, position int) llvm.Value {
	element := all.Type().Element()
	factor, size := all.Type().Len()/b.Lanes, int(b.Module.SizeOf(element))
	switch {
	case factor == 1:
		return all
	case b.permutesRegisters(size, factor):
		return b.columnOfRegisters(b.registersOf(all, size), position, factor)
	case b.transposesBlocks(size, factor):
		n := blockBytes / size
		return b.transposeBlocks(b.blockRows(all, position/n*n, n))[position%n]
	case b.padsToWord(size, factor):
		return b.Column(b.spreadTriples(all), position)
	case packsInWord(size, factor):
		words := b.Cast(llvm.BitCast, all, b.Wide(b.Context.Int(8*size*factor)))
		return b.Cast(llvm.Trunc, b.Binary(llvm.LShr, words, b.Like(words, int64(8*size*position))), b.Wide(b.Context.Int(8*size)))
	case size < 4 && factor*size%4 == 0:
		perWord := 4 / size
		words := b.Column(b.Cast(llvm.BitCast, all, llvm.VectorOf(b.I32, factor/perWord*b.Lanes)), position/perWord)
		return b.Column(b.Cast(llvm.BitCast, words, llvm.VectorOf(element, perWord*b.Lanes)), position%perWord)
	case factor%2 == 0:
		// Halving lets the columns share their shuffles.
		return b.Column(b.Pick(all, all, all.Type().Len()/2, func(i int) int { return 2*i + position%2 }), position/2)
	}
	return b.Pick(all, all, b.Lanes, func(i int) int { return factor*i + position })
}

// Zip is the inverse of Column. Columns that are nil are gaps.
func (b *Builder) Zip(columns []llvm.Value, element llvm.Type) llvm.Value {
	factor, size := len(columns), int(b.Module.SizeOf(element))
	for i, x := range columns {
		if x.IsNil() {
			columns[i] = llvm.Undef(b.Wide(element))
		}
	}
	switch {
	case factor == 1:
		return columns[0]
	case b.permutesRegisters(size, factor):
		return b.zipRegisters(b.registersOf(b.Concat(columns), size), factor)
	case b.transposesBlocks(size, factor):
		return b.zipBlocks(columns, blockBytes/size)
	case b.padsToWord(size, factor):
		return b.packTriples(b.Zip(append(columns, llvm.Zero(b.Wide(element))), element))
	case packsInWord(size, factor):
		var words llvm.Value
		for i, x := range columns {
			// Poison in one element must not spread to its neighbours in the word.
			x = b.Cast(llvm.ZExt, b.Freeze(b.Retype(x, b.Context.Int(8*size))), b.Wide(b.Context.Int(8*size*factor)))
			words = b.Accumulate(words, b.Binary(llvm.Shl, x, b.Like(x, int64(8*size*i))))
		}
		return b.Cast(llvm.BitCast, words, llvm.VectorOf(element, factor*b.Lanes))
	case factor%2 == 0:
		var halves [2][]llvm.Value
		for i, x := range columns {
			halves[i%2] = append(halves[i%2], x)
		}
		n := factor * b.Lanes
		return b.Pick(b.Zip(halves[0], element), b.Zip(halves[1], element), n, func(i int) int { return i/2 + i%2*n/2 })
	}
	all := b.Concat(columns)
	return b.Pick(all, all, factor*b.Lanes, func(i int) int { return i%factor*b.Lanes + i/factor })
}

// registersOf cuts a vector into registers.
func (b *Builder) registersOf(all llvm.Value, size int) (registers []llvm.Value) {
	n := b.Target.VectorBytes / size
	for first := 0; first < all.Type().Len(); first += n {
		registers = append(registers, b.Slice(all, first, n))
	}
	return registers
}

// hiddenIndices returns a register of constants that LLVM cannot see. It would merge the steps of a
// transposition into several times the instructions. The top bit of a stack address is the zero that it does not know.
func (b *Builder) hiddenIndices(source func(i int) int) llvm.Value {
	indices := make([]llvm.Value, b.Target.Lanes())
	for i := range indices {
		indices[i] = llvm.ConstInt(b.I32, uint64(source(i)))
	}
	zero := b.Cast(llvm.Trunc, b.Binary(llvm.LShr, b.Cast(llvm.PtrToInt, b.Sink, b.I64), b.Word(63)), b.I32)
	return b.Add(llvm.ConstVector(indices), b.Splat(zero, len(indices)))
}

// pickRegister is Pick for two registers.
func (b *Builder) pickRegister(x, y llvm.Value, source func(i int) int) llvm.Value {
	words, each := b.Wide(b.I32), b.Lanes/x.Type().Len()
	indices := b.hiddenIndices(func(i int) int { return source(i/each)*each + i%each })
	return b.Cast(llvm.BitCast, b.Instructions.PermuteTwo(b.Builder, b.Cast(llvm.BitCast, x, words), b.Cast(llvm.BitCast, y, words), indices), x.Type())
}

func (b *Builder) columnOfRegisters(registers []llvm.Value, position, factor int) llvm.Value {
	for ; factor > 1; position, factor = position/2, factor/2 {
		half := make([]llvm.Value, len(registers)/2)
		for k := range half {
			half[k] = b.pickRegister(registers[2*k], registers[2*k+1], func(i int) int { return 2*i + position%2 })
		}
		registers = half
	}
	return b.Concat(registers)
}

func (b *Builder) zipRegisters(registers []llvm.Value, factor int) llvm.Value {
	for n := registers[0].Type().Len(); factor > 1; factor /= 2 {
		zipped := make([]llvm.Value, len(registers))
		for k := range zipped {
			zipped[k] = b.pickRegister(registers[k/2], registers[(len(registers)+k)/2], func(i int) int { return k%2*n/2 + i/2 + i%2*n })
		}
		registers = zipped
	}
	return b.Concat(registers)
}
