package vector

import (
	"cmp"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// places is the addresses of a vector's lanes: a scalar base plus a vector of
// indices in units, or else a vector of pointers as the base.
type places struct {
	base, indices llvm.Value
	unit          int64
	// elements reads the vector's lanes, once they have been needed.
	elements byLane
}

// placesOf looks for 32-bit indices, which halve the work of a gather.
func (e *emitter) placesOf(address *ir.Value, p part) *places {
	if s := e.a.shape(address); s.scalar() && magnitude(s.stride) < 1<<24 {
		return &places{base: e.first(address, p), indices: e.ramp(e.I32, 0, s.stride), unit: 1}
	}
	var shared, own []*ir.Value
	root, unit, bounded := address, int64(8), true
	for ; root.Op == ir.PtrAdd && !e.a.shape(root).uniform(); root = root.Args[0] {
		if e.a.shape(root.Args[1]).uniform() {
			shared = append(shared, root)
			continue
		}
		own, unit, bounded = append(own, root), int64(ir.AlignedAt(int(unit), root.Aux)), bounded && root.Is(ir.Bounded)
	}
	direct := len(own) == 1 && own[0].Args[1].Bits() <= 32 && own[0].Aux == unit
	if !e.a.shape(root).uniform() || len(own) == 0 || !direct && (!bounded || int64(len(own)) > unit) {
		return &places{base: e.vector(address, p)}
	}
	at := &places{base: e.own(root, p), unit: unit}
	for _, term := range shared {
		at.base = e.scaledOffset(at.base, e.own(term.Args[1], p), term.Aux)
	}
	for i, term := range own {
		index := e.narrow(term.Args[1], p, maxGuessDepth)
		if index = e.Mul(index, e.like(index, term.Aux/unit)); i > 0 {
			index = e.Add(at.indices, index)
		}
		at.indices = index
	}
	return at
}

// narrow returns an index as 32 bits, doing its arithmetic at that width.
func (e *emitter) narrow(v *ir.Value, p part, depth int) llvm.Value {
	s := e.a.shape(v)
	switch {
	case v.Bits() <= 32 || depth == 0:
	case s.scalar():
		return e.spread(e.Cast(llvm.Trunc, e.first(v, p), e.I32), 0, s.stride)
	case v.Op == llvm.Add || v.Op == llvm.Sub || v.Op == llvm.Mul || v.Op == llvm.And || v.Op == llvm.Or || v.Op == llvm.Xor:
		return e.Binary(v.Op, e.narrow(v.Args[0], p, depth/2), e.narrow(v.Args[1], p, depth/2))
	}
	return e.IntCast(e.vector(v, p), e.wide(e.I32), true)
}

func (e *emitter) pointers(at *places, offset int64) llvm.Value {
	if at.indices.IsNil() {
		return e.Offset(at.base, e.Word(offset))
	}
	return e.scaledOffset(e.advance(at.base, offset), at.indices, at.unit)
}

// byLane generates the lanes' scalars as they are needed, in rising order. All would not fit the registers.
type byLane func(lane int) llvm.Value

// addressBatch is how many addresses are read before the first is used. Where loads may not pass
// stores, as in many virtual machines, each would else wait for the one before it.
const addressBatch = 8

// lanePointers returns each lane's address. Idle lanes get the sink's.
func (e *emitter) lanePointers(at *places, offset int64, lanes llvm.Value) byLane {
	switch {
	case !lanes.IsNil():
		return e.elements(e.Select(lanes, e.pointers(at, offset), e.Splat(e.sink, e.lanes)), addressBatch)
	case at.elements == nil:
		at.elements = e.elements(cmp.Or(at.indices, at.base), addressBatch)
	}
	if at.indices.IsNil() {
		return func(lane int) llvm.Value { return e.advance(at.elements(lane), offset) }
	}
	base := e.advance(at.base, offset)
	return func(lane int) llvm.Value { return e.scaledOffset(base, at.elements(lane), at.unit) }
}

// elements takes a vector apart through memory, which costs less than extracting each lane.
// The accesses are volatile so that LLVM neither undoes that nor reads ahead.
func (e *emitter) elements(x llvm.Value, batch int) byLane {
	if x.IsConstant() {
		return func(lane int) llvm.Value { return e.ExtractElement(x, e.Word(int64(lane))) }
	}
	memory, t := e.Variable(x.Type()), x.Type().Element()
	e.Store(x, memory).SetVolatile(true)
	read := make([]llvm.Value, e.lanes)
	return func(lane int) llvm.Value {
		for i := lane; lane%batch == 0 && i < min(lane+batch, e.lanes); i++ {
			read[i] = e.Load(t, e.GEP(t, memory, e.Word(int64(i))))
			read[i].SetVolatile(true)
		}
		return read[lane]
	}
}

// hasGather reports whether one instruction can load or store chunks at separate places.
func (e *emitter) hasGather(chunk llvm.Type, stores bool) bool {
	size := e.Module.SizeOf(chunk)
	if stores {
		return e.target.Scatter.Has(size)
	}
	return e.target.Gather.Has(size)
}

// moveSparse makes a transfer in chunks: members that follow each other in memory go together.
func (e *emitter) moveSparse(t transfer, compact bool) (loaded []llvm.Value) {
	at := e.placesOf(t.address(), t.part)
	most := int64(maxChunkBytes)
	if compact {
		most = 8
	}
	for len(t.members) > 0 {
		n := 1
		for 2*n <= len(t.members) && t.position(t.members[2*n-1]) == 2*n-1 && int64(2*n)*t.size <= most {
			n *= 2
		}
		var chunk transfer
		chunk, t = t.take(n)
		loaded = append(loaded, e.moveChunk(chunk, at, compact)...)
	}
	return loaded
}

func (e *emitter) moveChunk(t transfer, at *places, compact bool) (loaded []llvm.Value) {
	n, offset := len(t.members), t.members[0].Aux
	chunk, bytes := t.element, int64(n)*t.size
	if bytes > 8 {
		chunk = llvm.VectorOf(t.element, n)
	} else if n > 1 {
		chunk = e.Context.Int(8 * int(bytes))
	}
	if t.stores() {
		columns := make([]llvm.Value, n)
		for i, v := range t.members {
			columns[i] = e.retype(e.vector(v.Args[1], t.part), t.element)
		}
		e.scatter(e.interleave(columns, t), chunk, at, offset, t.lanes, compact)
		return nil
	}
	gather := e.gather
	if bytes < 4 && e.usesGather(e.I32, at, t.lanes, compact) {
		gather = e.gatherFromWords
	}
	all := e.Cast(llvm.BitCast, gather(chunk, at, offset, t.lanes, compact), llvm.VectorOf(t.element, n*e.lanes))
	for i, v := range t.members {
		loaded = append(loaded, e.retype(e.column(all, i, t), v.Type))
	}
	return loaded
}

func (e *emitter) usesGather(chunk llvm.Type, at *places, lanes llvm.Value, compact bool) bool {
	// Single loads win where their addresses are at hand.
	atHand := lanes.IsNil() && !at.indices.IsNil() && at.indices.IsConstant()
	return e.hasGather(chunk, false) && (compact || !atHand && e.target.FastGather)
}

// gatherFromWords gathers four bytes for each one or two. They stay within the aligned words that hold
// those, and so touch no other page.
func (e *emitter) gatherFromWords(chunk llvm.Type, at *places, offset int64, lanes llvm.Value, compact bool) llvm.Value {
	size := int64(e.Module.SizeOf(chunk))
	lead := func(address llvm.Value) llvm.Value {
		return e.Intrinsic("llvm.umin", e.Binary(llvm.And, address, e.like(address, 3)), e.like(address, 4-size))
	}
	var skipped llvm.Value
	words := &places{unit: 1}
	if at.indices.IsNil() || at.unit > 1 && !e.job.Assumptions.SmallBuffers {
		start := e.pointers(at, offset)
		skipped = lead(e.Cast(llvm.PtrToInt, start, e.wide(e.I32)))
		words.base = e.scaledOffset(start, skipped, -1)
	} else {
		offsets := e.Mul(at.indices, e.like(at.indices, at.unit))
		words.base = e.advance(at.base, offset)
		skipped = lead(e.Add(e.Splat(e.Cast(llvm.PtrToInt, words.base, e.I32), e.lanes), offsets))
		words.indices = e.Binary(llvm.Sub, offsets, skipped)
	}
	all := e.Binary(llvm.LShr, e.gather(e.I32, words, 0, lanes, compact), e.Mul(skipped, e.like(skipped, 8)))
	return e.Cast(llvm.Trunc, all, e.wide(e.Context.Int(8*int(size))))
}

// gather loads a scalar or a short vector for each lane, and returns them all as one vector.
func (e *emitter) gather(chunk llvm.Type, at *places, offset int64, lanes llvm.Value, compact bool) llvm.Value {
	if e.usesGather(chunk, at, lanes, compact) {
		function := e.Module.Intrinsic("llvm.masked.gather", e.wide(chunk), e.wide(e.Ptr))
		return e.Call(function, e.pointers(at, offset), e.orAll(lanes), llvm.Zero(e.wide(chunk)))
	}
	if compact {
		return e.eachLane(lanes, chunk, []llvm.Value{e.pointers(at, offset)}, func(address []llvm.Value) llvm.Value {
			return e.Load(chunk, address[0]).SetAlignment(1)
		})
	}
	chunks, address := make([]llvm.Value, e.lanes), e.lanePointers(at, offset, lanes)
	for i := range chunks {
		chunks[i] = e.Load(chunk, address(i)).SetAlignment(1)
	}
	if chunk.Kind() == llvm.VectorKind {
		return e.Concat(chunks)
	}
	all := llvm.Poison(e.wide(chunk))
	for i, x := range chunks {
		all = e.InsertElement(all, x, e.Word(int64(i)))
	}
	return all
}

// scatter is the inverse of gather.
func (e *emitter) scatter(all llvm.Value, chunk llvm.Type, at *places, offset int64, lanes llvm.Value, compact bool) {
	if chunk.Kind() == llvm.VectorKind {
		address := e.lanePointers(at, offset, lanes)
		for i := range e.lanes {
			e.Store(e.Slice(all, i*chunk.Len(), chunk.Len()), address(i)).SetAlignment(1)
		}
		return
	}
	all = e.Cast(llvm.BitCast, all, e.wide(chunk))
	if e.hasGather(chunk, true) && (compact || e.job.Target.FastScatter) {
		e.Call(e.Module.Intrinsic("llvm.masked.scatter", all.Type(), e.wide(e.Ptr)), all, e.pointers(at, offset), e.orAll(lanes))
		return
	}
	if compact {
		e.eachLane(lanes, llvm.Type{}, []llvm.Value{all, e.pointers(at, offset)}, func(args []llvm.Value) llvm.Value {
			return e.Store(args[0], args[1]).SetAlignment(1)
		})
		return
	}
	address, element := e.lanePointers(at, offset, lanes), e.elements(all, 1)
	for i := range e.lanes {
		e.Store(element(i), address(i)).SetAlignment(1)
	}
}
