package vector

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// Pick returns n elements of two vectors, by their constant index in both together.
func (b *Builder) Pick(x, y llvm.Value, n int, source func(i int) int) llvm.Value {
	choices := make([]int, n)
	for i := range choices {
		choices[i] = source(i)
	}
	return b.Shuffle(x, y, choices)
}

// fillsRegister reports whether a vector of 32-bit lanes is exactly one register.
func (b *Builder) fillsRegister() bool { return b.Lanes == b.Target.Lanes() }

// Permute picks a vector's 32-bit lanes by a vector of indices below the number of lanes.
func (b *Builder) Permute(x, indices llvm.Value) llvm.Value {
	if b.Target.VariablePermute && b.fillsRegister() {
		return b.Instructions.Permute(b.Builder, x, indices)
	}
	result := x
	for i := range int64(b.Lanes) {
		result = b.InsertElement(result, b.ExtractElement(x, b.ExtractElement(indices, b.Word(i))), b.Word(i))
	}
	return result
}

// Butterfly gives each lane i the value of lane i ^ by, for a 32-bit scalar below the number of lanes.
func (b *Builder) Butterfly(x, by llvm.Value) llvm.Value {
	if t := x.Type().Element(); b.fillsRegister() && b.Module.SizeOf(t) == 4 {
		return b.Retype(b.Permute(b.Retype(x, b.I32), b.Binary(llvm.Xor, b.Ramp(b.I32, 0, 1), b.Splat(by, b.Lanes))), t)
	}
	for bit := 1; bit < b.Lanes; bit *= 2 {
		x = b.Select(b.hasBit(by, bit), b.Pick(x, x, b.Lanes, func(i int) int { return i ^ bit }), x)
	}
	return x
}

func (b *Builder) hasBit(x llvm.Value, bit int) llvm.Value {
	return b.ICmp(llvm.NE, b.Binary(llvm.And, x, b.Like(x, int64(bit))), b.Like(x, 0))
}

// LookUp returns the 32-bit words of some whole registers at a register's worth of indices. It needs
// the target's VariablePermute.
func (b *Builder) LookUp(registers []llvm.Value, indices llvm.Value) llvm.Value {
	var choices []llvm.Value
	if !b.Target.TwoSourcePermute {
		for _, register := range registers {
			choices = append(choices, b.Instructions.Permute(b.Builder, register, indices))
		}
		return b.selectByBits(choices, indices, b.Target.Lanes())
	}
	for pair := range slices.Chunk(registers, 2) {
		choices = append(choices, b.Instructions.PermuteTwo(b.Builder, pair[0], pair[len(pair)-1], indices))
	}
	return b.selectByBits(choices, indices, 2*b.Target.Lanes())
}

// selectByBits picks one of some vectors for each lane, by the bits of its index from one bit up.
func (b *Builder) selectByBits(choices []llvm.Value, indices llvm.Value, bit int) llvm.Value {
	for ; len(choices) > 1; bit *= 2 {
		upper := b.hasBit(indices, bit)
		var fewer []llvm.Value
		for pair := range slices.Chunk(choices, 2) {
			fewer = append(fewer, b.Select(upper, pair[len(pair)-1], pair[0]))
		}
		choices = fewer
	}
	return choices[0]
}
