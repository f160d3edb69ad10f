package vector

import (
	"cmp"
	"regexp"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
)

// Addresses holds an address for each lane: a scalar base plus a vector of 32-bit indices in units,
// or else a vector of pointers as the base.
type Addresses struct {
	Base, Indices llvm.Value
	Unit          int64
	// elements reads the vector's lanes, once they have been needed.
	elements ByLane
}

// Sparse is a gather or a scatter.
type Sparse struct {
	At *Addresses
	// Offset is added to every address.
	Offset int64
	// Chunk is what one lane moves: a scalar or a short vector.
	Chunk llvm.Type
	Mask  llvm.Value
	// Compact prefers short code to fast code.
	Compact bool
}

// ByLane generates the lanes' scalars as they are needed, in rising order. All would not fit the registers.
type ByLane func(lane int) llvm.Value

// addressBatch is how many addresses are read before the first is used. Where loads may not pass
// stores, as in many virtual machines, each would else wait for the one before it.
const addressBatch = 8

func (b *Builder) pointers(s Sparse) llvm.Value {
	if s.At.Indices.IsNil() {
		return b.Offset(s.At.Base, b.Word(s.Offset))
	}
	return b.ScaledOffset(b.Advance(s.At.Base, s.Offset), s.At.Indices, s.At.Unit)
}

// LanePointers returns each lane's address. Idle lanes get the sink's.
func (b *Builder) LanePointers(s Sparse) ByLane {
	at := s.At
	switch {
	case !s.Mask.IsNil():
		return b.Elements(b.Select(s.Mask, b.pointers(s), b.Splat(b.Sink, b.Lanes)), addressBatch)
	case at.elements == nil:
		at.elements = b.Elements(cmp.Or(at.Indices, at.Base), addressBatch)
	}
	if at.Indices.IsNil() {
		return func(lane int) llvm.Value { return b.Advance(at.elements(lane), s.Offset) }
	}
	base := b.Advance(at.Base, s.Offset)
	return func(lane int) llvm.Value { return b.ScaledOffset(base, at.elements(lane), at.Unit) }
}

// Elements takes a vector apart through memory, which costs less than extracting each lane.
// The accesses are volatile so that LLVM neither undoes that nor reads ahead.
func (b *Builder) Elements(x llvm.Value, batch int) ByLane {
	if x.IsConstant() {
		return func(lane int) llvm.Value { return b.ExtractElement(x, b.Word(int64(lane))) }
	}
	memory, t := b.Variable(x.Type()), x.Type().Element()
	b.Store(x, memory).SetVolatile(true)
	read := make([]llvm.Value, b.Lanes)
	return func(lane int) llvm.Value {
		for i := lane; lane%batch == 0 && i < min(lane+batch, b.Lanes); i++ {
			read[i] = b.Load(t, b.GEP(t, memory, b.Word(int64(i))))
			read[i].SetVolatile(true)
		}
		return read[lane]
	}
}

// UsesGather reports whether the target's gather instruction is the way to load chunks of a size.
func (b *Builder) UsesGather(s Sparse, size uint64) bool {
	// Single loads win where their addresses are constant offsets.
	constant := s.Mask.IsNil() && !s.At.Indices.IsNil() && s.At.Indices.IsConstant()
	return b.Target.Gather.Has(size) && (s.Compact || !constant && b.Target.FastGather)
}

// Gather loads a chunk for each lane, and returns them all as one vector.
func (b *Builder) Gather(s Sparse) llvm.Value {
	if b.UsesGather(s, b.Module.SizeOf(s.Chunk)) {
		function := b.Module.Intrinsic("llvm.masked.gather", b.Wide(s.Chunk), b.Wide(b.Ptr))
		return b.Call(function, b.pointers(s), b.Explicit(s.Mask), llvm.Zero(b.Wide(s.Chunk)))
	}
	if s.Compact {
		return b.EachLane(s.Mask, s.Chunk, []llvm.Value{b.pointers(s)}, func(address []llvm.Value) llvm.Value {
			return b.Load(s.Chunk, address[0]).SetAlignment(1)
		})
	}
	chunks, address := make([]llvm.Value, b.Lanes), b.LanePointers(s)
	for i := range chunks {
		chunks[i] = b.Load(s.Chunk, address(i)).SetAlignment(1)
	}
	if s.Chunk.Kind() == llvm.VectorKind {
		return b.Concat(chunks)
	}
	all := llvm.Poison(b.Wide(s.Chunk))
	for i, x := range chunks {
		all = b.InsertElement(all, x, b.Word(int64(i)))
	}
	return all
}

// GatherFromWords gathers four bytes for each chunk of one or two. They stay within the aligned words
// that hold the chunk, and so touch no other page. SmallOffsets says that offsets in bytes fit 32 bits.
func (b *Builder) GatherFromWords(s Sparse, smallOffsets bool) llvm.Value {
	size := int64(b.Module.SizeOf(s.Chunk))
	lead := func(address llvm.Value) llvm.Value {
		return b.Intrinsic("llvm.umin", b.Binary(llvm.And, address, b.Like(address, 3)), b.Like(address, 4-size))
	}
	var skipped llvm.Value
	words := &Addresses{Unit: 1}
	if s.At.Indices.IsNil() || s.At.Unit > 1 && !smallOffsets {
		start := b.pointers(s)
		skipped = lead(b.Cast(llvm.PtrToInt, start, b.Wide(b.I32)))
		words.Base = b.ScaledOffset(start, skipped, -1)
	} else {
		offsets := b.Mul(s.At.Indices, b.Like(s.At.Indices, s.At.Unit))
		words.Base = b.Advance(s.At.Base, s.Offset)
		skipped = lead(b.Add(b.Splat(b.Cast(llvm.PtrToInt, words.Base, b.I32), b.Lanes), offsets))
		words.Indices = b.Binary(llvm.Sub, offsets, skipped)
	}
	whole := b.Gather(Sparse{At: words, Chunk: b.I32, Mask: s.Mask, Compact: s.Compact})
	return b.Cast(llvm.Trunc, b.Binary(llvm.LShr, whole, b.Mul(skipped, b.Like(skipped, 8))), b.Wide(b.Context.Int(8*int(size))))
}

// Scatter is the inverse of Gather. Of lanes with one address, the last wins.
func (b *Builder) Scatter(s Sparse, all llvm.Value) {
	if s.Chunk.Kind() == llvm.VectorKind {
		address, n := b.LanePointers(s), s.Chunk.Len()
		for i := range b.Lanes {
			b.Store(b.Slice(all, i*n, n), address(i)).SetAlignment(1)
		}
		return
	}
	all = b.Cast(llvm.BitCast, all, b.Wide(s.Chunk))
	if b.Target.Scatter.Has(b.Module.SizeOf(s.Chunk)) && (s.Compact || b.Target.FastScatter) {
		b.Call(b.Module.Intrinsic("llvm.masked.scatter", all.Type(), b.Wide(b.Ptr)), all, b.pointers(s), b.Explicit(s.Mask))
		return
	}
	if s.Compact {
		if b.scatterLoops++; b.scatterLoops <= maxScatterLoops {
			b.scatterInLoop(all, b.pointers(s), s.Mask)
		} else {
			b.Call(b.scatterFunction(all.Type()), all, b.pointers(s), b.IntCast(b.Pack(s.Mask), b.I32, false))
		}
		return
	}
	address, element := b.LanePointers(s), b.Elements(all, 1)
	for i := range b.Lanes {
		b.Store(element(i), address(i)).SetAlignment(1)
	}
}

// maxScatterLoops is the most scatters that get a loop of their own. LLVM's time grows with the square of their number.
const maxScatterLoops = 96

func (b *Builder) scatterInLoop(values, addresses, mask llvm.Value) {
	b.EachLane(mask, llvm.Type{}, []llvm.Value{values, addresses}, func(args []llvm.Value) llvm.Value {
		return b.Store(args[0], args[1]).SetAlignment(1)
	})
}

// scatterFunction takes values, their addresses, and a word with a bit for each lane.
func (b *Builder) scatterFunction(values llvm.Type) llvm.Value {
	f := b.Module.Declare("heddle.scatter."+nonWord.ReplaceAllString(values.String(), ""), llvm.FunctionType(b.Context.Void(), values, b.Wide(b.Ptr), b.I32))
	if f.IsDeclaration() {
		f.SetLinkage(llvm.Internal)
		f.AddAttribute(llvm.OnFunction, "noinline", 0)
		f.AddAttribute(llvm.OnFunction, "nounwind", 0)
		inner, args := *b, f.Params()
		inner.Builder = frame.NewBuilder(b.Module, f)
		defer inner.Close()
		inner.scatterInLoop(args[0], args[1], inner.Cast(llvm.BitCast, inner.IntCast(args[2], b.Context.Int(b.Lanes), false), b.Wide(b.I1)))
		inner.RetVoid()
	}
	return f
}

var nonWord = regexp.MustCompile(`\W`)

// MaskedLoad loads consecutive elements, and reads no memory outside the mask.
func (b *Builder) MaskedLoad(t llvm.Type, address, mask llvm.Value) llvm.Value {
	if mask.IsNil() {
		return b.Load(t, address).SetAlignment(1)
	}
	return b.Call(b.Module.Intrinsic("llvm.masked.load", t, b.Ptr), address, mask, llvm.Zero(t))
}

// MaskedStore stores consecutive elements, and writes no memory outside the mask.
func (b *Builder) MaskedStore(x, address, mask llvm.Value) {
	if mask.IsNil() {
		b.Store(x, address).SetAlignment(1)
		return
	}
	b.Call(b.Module.Intrinsic("llvm.masked.store", x.Type(), b.Ptr), x, address, mask)
}
