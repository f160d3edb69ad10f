package vector

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// Bytes can be shuffled cheaply only within a block of 16. So RGB pixels move in two steps: words
// across the blocks, and then bytes within each.

// spreadTriples gives every three bytes a word.
func (b *Builder) spreadTriples(all llvm.Value) llvm.Value {
	n, bytes := b.Target.Lanes(), llvm.VectorOf(b.I8, b.Target.VectorBytes)
	// Poison in one byte must not spread to its neighbours in the word.
	words := b.Cast(llvm.BitCast, b.Freeze(all), llvm.VectorOf(b.I32, b.Lanes/4*3))
	var registers []llvm.Value
	for first := 0; first < words.Type().Len(); first += n / 4 * 3 {
		some := b.Pick(words, llvm.Zero(words.Type()), n, func(i int) int { return min(first+i, words.Type().Len()) })
		blocks := b.Cast(llvm.BitCast, b.Instructions.Permute(b.Builder, some, b.hiddenIndices(func(i int) int { return i/4*3 + i%4 })), bytes)
		registers = append(registers, b.Pick(blocks, blocks, bytes.Len(), func(i int) int { return i/blockBytes*blockBytes + i%blockBytes/4*3 + i%4 }))
	}
	return b.Concat(registers)
}

// packTriples is the inverse.
func (b *Builder) packTriples(padded llvm.Value) llvm.Value {
	const usedBytes = blockBytes / 4 * 3
	n := b.Target.Lanes()
	var registers []llvm.Value
	for _, x := range b.registersOf(padded, 1) {
		blocks := b.Pick(x, x, x.Type().Len(), func(i int) int {
			used := min(i%blockBytes, usedBytes-1)
			return i/blockBytes*blockBytes + used/3*4 + used%3
		})
		indices := b.hiddenIndices(func(i int) int { return min(i/3*4+i%3, n-1) })
		registers = append(registers, b.Instructions.Permute(b.Builder, b.Cast(llvm.BitCast, blocks, llvm.VectorOf(b.I32, n)), indices))
	}
	all, used := b.Concat(registers), n/4*3
	words := b.Pick(all, all, b.Lanes/4*3, func(i int) int { return i/used*n + i%used })
	return b.Cast(llvm.BitCast, words, llvm.VectorOf(b.I8, 3*b.Lanes))
}
