package vector

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// A sub-group that is wider than a register is a row of several vectors, whose lanes are numbered
// through. These functions move 32-bit values between the lanes of such a row. An index counts modulo
// the row's length, which is a power of two.

// maxPermutedVectors is the longest row in which permuting every vector for every other beats memory.
const maxPermutedVectors = 4

// ShuffleByConstants gives lane i the value of lane source(i).
func (b *Builder) ShuffleByConstants(row []llvm.Value, source func(i int) int) []llvm.Value {
	all, result := b.Concat(row), make([]llvm.Value, len(row))
	for k := range result {
		result[k] = b.Pick(all, all, b.Lanes, func(i int) int { return source(k*b.Lanes+i) & (len(row)*b.Lanes - 1) })
	}
	return result
}

// ShuffleXor gives lane i the value of lane i ^ by, for a scalar.
func (b *Builder) ShuffleXor(row []llvm.Value, by llvm.Value) []llvm.Value {
	row = b.moveVectors(row, by, func(k, distance int) int { return k ^ distance })
	within := b.Binary(llvm.And, by, b.Like(by, int64(b.Lanes-1)))
	for k, x := range row {
		row[k] = b.Butterfly(x, within)
	}
	return row
}

// ShuffleDown gives lane i the value of lane i + by, for a scalar.
func (b *Builder) ShuffleDown(row []llvm.Value, by llvm.Value) []llvm.Value {
	row = b.moveVectors(row, by, func(k, distance int) int { return (k + distance) % len(row) })
	last := int64(b.Lanes - 1)
	sources := b.Spread(b.Binary(llvm.And, by, b.Like(by, last)), 0, 1)
	within, fromNext := b.Binary(llvm.And, sources, b.Like(sources, last)), b.hasBit(sources, b.Lanes)
	rotated := make([]llvm.Value, len(row))
	for k, x := range row {
		rotated[k] = b.Permute(x, within)
	}
	for k := range row {
		row[k] = b.Select(fromNext, rotated[(k+1)%len(row)], rotated[k])
	}
	return row
}

// moveVectors returns a new row, in which whole vectors have moved by each set bit of a number of lanes.
func (b *Builder) moveVectors(row []llvm.Value, by llvm.Value, source func(k, distance int) int) []llvm.Value {
	moved := append([]llvm.Value(nil), row...)
	for distance := 1; distance < len(row); distance *= 2 {
		set, before := b.hasBit(by, distance*b.Lanes), append([]llvm.Value(nil), moved...)
		for k := range moved {
			moved[k] = b.Select(set, before[source(k, distance)], before[k])
		}
	}
	return moved
}

// ShuffleAny gives each lane the value of the lane at its own index. No index may be poison.
func (b *Builder) ShuffleAny(row, indices []llvm.Value) []llvm.Value {
	result := make([]llvm.Value, len(row))
	modulo := func(x llvm.Value, n int) llvm.Value { return b.Binary(llvm.And, x, b.Like(x, int64(n-1))) }
	switch {
	case len(row) > 1 && b.Target.TwoSourcePermute:
		for k := range result {
			result[k] = b.LookUp(row, indices[k])
		}
	case len(row) == 1 || b.Target.VariablePermute && len(row) <= maxPermutedVectors:
		for k := range result {
			choices := make([]llvm.Value, len(row))
			for j, x := range row {
				choices[j] = b.Permute(x, modulo(indices[k], b.Lanes))
			}
			result[k] = b.selectByBits(choices, indices[k], b.Lanes)
		}
	default:
		all := b.Concat(row)
		memory := b.Variable(all.Type())
		b.Store(all, memory)
		for k := range result {
			result[k] = b.Gather(Sparse{At: &Addresses{Base: memory, Indices: modulo(indices[k], len(row)*b.Lanes), Unit: 4}, Chunk: b.I32})
		}
	}
	return result
}
