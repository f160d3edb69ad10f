package vector

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// Both is a conjunction. Where x is false, y may be poison, as it is in idle lanes.
func (b *Builder) Both(x, y llvm.Value) llvm.Value {
	switch {
	case x.IsNil():
		return y
	case y.IsNil():
		return x
	}
	return b.Select(x, y, llvm.Zero(y.Type()))
}

// Accumulate is a bitwise or, onto a sum that is nil while it has no term.
func (b *Builder) Accumulate(sum, term llvm.Value) llvm.Value {
	if sum.IsNil() {
		return term
	}
	return b.Binary(llvm.Or, sum, term)
}

// Explicit returns a mask as a vector, also if it is nil.
func (b *Builder) Explicit(mask llvm.Value) llvm.Value {
	if mask.IsNil() {
		return llvm.AllOnes(b.Wide(b.I1))
	}
	return mask
}

// Pack returns an integer with a bit for each lane.
func (b *Builder) Pack(mask llvm.Value) llvm.Value {
	return b.Cast(llvm.BitCast, b.Explicit(mask), b.Context.Int(b.Lanes))
}

// Any returns whether some lane is in a mask.
func (b *Builder) Any(mask llvm.Value) llvm.Value {
	if mask.IsNil() {
		return b.Bool(true)
	}
	bits := b.Pack(mask)
	return b.ICmp(llvm.NE, bits, llvm.Zero(bits.Type()))
}

// All returns whether every lane is in a mask.
func (b *Builder) All(mask llvm.Value) llvm.Value {
	if mask.IsNil() {
		return b.Bool(true)
	}
	bits := b.Pack(mask)
	return b.ICmp(llvm.EQ, bits, llvm.AllOnes(bits.Type()))
}

// Count returns the number of lanes in some masks.
func (b *Builder) Count(masks []llvm.Value) llvm.Value {
	sum := llvm.Zero(b.I32)
	for _, mask := range masks {
		sum = b.Add(sum, b.Intrinsic("llvm.ctpop", b.IntCast(b.Pack(mask), b.I32, false)))
	}
	return sum
}

// Blend writes to a variable where a scalar condition or a mask holds.
func (b *Builder) Blend(variable, x, where llvm.Value) {
	if !where.IsNil() {
		x = b.Select(where, x, b.Get(variable))
	}
	b.Store(x, variable)
}

// EachLane runs scalar code for the lanes of a mask, in order, on their elements of some vectors.
// It collects the results in a vector, if their type is not nil.
func (b *Builder) EachLane(mask llvm.Value, t llvm.Type, inputs []llvm.Value, body func([]llvm.Value) llvm.Value) (collected llvm.Value) {
	var result llvm.Value
	if !t.IsNil() {
		result = b.Variable(b.Wide(t))
	}
	readers := make([]func(lane llvm.Value) llvm.Value, len(inputs))
	for i, input := range inputs {
		readers[i] = b.LaneReader(input)
	}
	b.forLanes(mask, func(lane llvm.Value) {
		elements := make([]llvm.Value, len(inputs))
		for i, read := range readers {
			elements[i] = read(lane)
		}
		x := body(elements)
		switch {
		case t.IsNil():
		case IsOddInteger(t):
			b.Store(b.InsertElement(b.Get(result), x, lane), result)
		default:
			b.Store(x, b.GEP(t, result, lane))
		}
	})
	if !t.IsNil() {
		collected = b.Get(result)
	}
	return collected
}

func (b *Builder) forLanes(mask llvm.Value, step func(lane llvm.Value)) {
	left := b.Variable(b.I32)
	b.Store(b.IntCast(b.Pack(mask), b.I32, false), left)
	b.If(b.Any(mask), func() {
		b.Repeat(func() llvm.Value {
			bits := b.Get(left)
			step(b.Intrinsic("llvm.cttz", bits, b.Bool(true)))
			bits = b.Binary(llvm.And, bits, b.Advance(bits, -1))
			b.Store(bits, left)
			return b.ICmp(llvm.NE, bits, llvm.Zero(b.I32))
		})
	})
}

// ForLanes loops over the lanes of some masks, which are numbered through all of them.
func (b *Builder) ForLanes(masks []llvm.Value, step func(lane llvm.Value)) {
	if len(masks) == 1 {
		b.forLanes(masks[0], step)
		return
	}
	words, next := b.Variable(llvm.VectorOf(b.I32, len(masks))), b.Variable(b.I32)
	for i, mask := range masks {
		b.Store(b.IntCast(b.Pack(mask), b.I32, false), b.GEP(b.I32, words, b.Word(int64(i))))
	}
	b.Store(llvm.Zero(b.I32), next)
	b.Repeat(func() llvm.Value {
		i := b.Get(next)
		bits := b.IntCast(b.Load(b.I32, b.GEP(b.I32, words, i)), b.Context.Int(b.Lanes), false)
		b.forLanes(b.Cast(llvm.BitCast, bits, b.Wide(b.I1)), func(lane llvm.Value) { step(b.Add(b.Mul(i, b.Like(i, int64(b.Lanes))), lane)) })
		b.Store(b.Advance(i, 1), next)
		return b.ICmp(llvm.NE, i, b.Like(i, int64(len(masks)-1)))
	})
}

// LaneReader stores a vector once, where LLVM would store it anew for each lane that is picked at run time.
func (b *Builder) LaneReader(x llvm.Value) func(lane llvm.Value) llvm.Value {
	t := x.Type().Element()
	if IsOddInteger(t) {
		return func(lane llvm.Value) llvm.Value { return b.ExtractElement(x, lane) }
	}
	memory := b.Variable(x.Type())
	b.Store(x, memory)
	return func(lane llvm.Value) llvm.Value { return b.Load(t, b.GEP(t, memory, lane)) }
}
