package vector

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// mask has a vector of bits for each part of a bundle. It is nil if all lanes
// are active, and so is each vector taken from it.
type mask []llvm.Value

// blend writes to a variable where a condition, which may be nil, holds.
func (e *emitter) blend(cell, x, where llvm.Value) {
	if !where.IsNil() {
		x = e.Select(where, x, e.Get(cell))
	}
	e.Store(x, cell)
}

func (e *emitter) maskOf(m mask, p part) llvm.Value {
	if m == nil {
		return llvm.Value{}
	}
	return m[e.index(anything, p)]
}

// lanesOf returns the active lanes that a copy of a value of some shape serves.
func (e *emitter) lanesOf(s shape, p part) (served llvm.Value) {
	if e.active == nil {
		return served
	}
	for i, other := range e.parts(anything) {
		if e.index(s, other) == e.index(s, p) {
			served = e.either(served, e.active[i])
		}
	}
	return served
}

// both is a conjunction in which nil is true. Where x is false, y may be poison.
func (e *emitter) both(x, y llvm.Value) llvm.Value {
	switch {
	case x.IsNil():
		return y
	case y.IsNil():
		return x
	}
	return e.Select(x, y, llvm.Zero(y.Type()))
}

// either is a disjunction whose first term may be nil, for none.
func (e *emitter) either(x, y llvm.Value) llvm.Value {
	if x.IsNil() {
		return y
	}
	return e.Binary(llvm.Or, x, y)
}

// orAll returns a vector of bits that is not nil.
func (e *emitter) orAll(lanes llvm.Value) llvm.Value {
	if lanes.IsNil() {
		return llvm.AllOnes(e.wide(e.I1))
	}
	return lanes
}

// pack returns an integer with a bit for each lane.
func (e *emitter) pack(lanes llvm.Value) llvm.Value {
	if lanes.IsNil() {
		return llvm.AllOnes(e.Context.Int(e.lanes))
	}
	return e.Cast(llvm.BitCast, lanes, e.Context.Int(e.lanes))
}

func (e *emitter) any(lanes llvm.Value) llvm.Value {
	if lanes.IsNil() {
		return e.Bool(true)
	}
	bits := e.pack(lanes)
	return e.ICmp(llvm.NE, bits, llvm.Zero(bits.Type()))
}

func (e *emitter) all(lanes llvm.Value) llvm.Value {
	if lanes.IsNil() {
		return e.Bool(true)
	}
	bits := e.pack(lanes)
	return e.ICmp(llvm.EQ, bits, llvm.AllOnes(bits.Type()))
}

func (e *emitter) count(lanes mask) llvm.Value {
	sum := llvm.Zero(e.I32)
	for _, part := range lanes {
		sum = e.Add(sum, e.Intrinsic("llvm.ctpop", e.IntCast(e.pack(part), e.I32, false)))
	}
	return sum
}

// choose generates two ways to compute some values. The first is the usual one.
func (e *emitter) choose(condition llvm.Value, usual, otherwise func() []llvm.Value) []llvm.Value {
	var results []llvm.Value
	keep := func(way func() []llvm.Value) func() {
		return func() {
			for i, x := range way() {
				if i == len(results) {
					results = append(results, e.Variable(x.Type()))
				}
				e.Store(x, results[i])
			}
		}
	}
	e.IfElse(e.usually(condition), keep(usual), keep(otherwise))
	for i, variable := range results {
		results[i] = e.Get(variable)
	}
	return results
}

// eachLane runs scalar code for the active lanes, in order, on their elements
// of some vectors. It gathers the results, if their type is not nil.
func (e *emitter) eachLane(lanes llvm.Value, t llvm.Type, inputs []llvm.Value, body func([]llvm.Value) llvm.Value) (gathered llvm.Value) {
	var result llvm.Value
	if !t.IsNil() {
		result = e.Variable(e.wide(t))
	}
	readers := make([]func(lane llvm.Value) llvm.Value, len(inputs))
	for i, input := range inputs {
		readers[i] = e.laneReader(input)
	}
	e.forLanes(lanes, func(lane llvm.Value) {
		elements := make([]llvm.Value, len(inputs))
		for i, read := range readers {
			elements[i] = read(lane)
		}
		switch x := body(elements); {
		case t.IsNil():
		case isOddInteger(t):
			e.Store(e.InsertElement(e.Get(result), x, lane), result)
		default:
			e.Store(x, e.GEP(t, result, lane))
		}
	})
	if !t.IsNil() {
		gathered = e.Get(result)
	}
	return gathered
}

// forLanes loops over the numbers of the active lanes.
func (e *emitter) forLanes(lanes llvm.Value, step func(lane llvm.Value)) {
	left := e.Variable(e.I32)
	e.Store(e.IntCast(e.pack(lanes), e.I32, false), left)
	e.If(e.any(lanes), func() {
		e.Repeat(func() llvm.Value {
			bits := e.Get(left)
			step(e.Intrinsic("llvm.cttz", bits, e.Bool(true)))
			bits = e.Binary(llvm.And, bits, e.advance(bits, -1))
			e.Store(bits, left)
			return e.ICmp(llvm.NE, bits, llvm.Zero(e.I32))
		})
	})
}

// forLanesOf loops over the active lanes of a bundle, numbered through all its parts.
func (e *emitter) forLanesOf(lanes mask, step func(lane llvm.Value)) {
	parts := e.parts(anything)
	if len(parts) == 1 {
		e.forLanes(e.maskOf(lanes, parts[0]), step)
		return
	}
	words, next := e.Variable(llvm.VectorOf(e.I32, len(parts))), e.Variable(e.I32)
	for i, p := range parts {
		e.Store(e.IntCast(e.pack(e.maskOf(lanes, p)), e.I32, false), e.GEP(e.I32, words, e.Word(int64(i))))
	}
	e.Store(llvm.Zero(e.I32), next)
	e.Repeat(func() llvm.Value {
		i := e.Get(next)
		bits := e.IntCast(e.Load(e.I32, e.GEP(e.I32, words, i)), e.Context.Int(e.lanes), false)
		e.forLanes(e.Cast(llvm.BitCast, bits, e.wide(e.I1)), func(lane llvm.Value) { step(e.Add(e.Mul(i, e.like(i, int64(e.lanes))), lane)) })
		e.Store(e.advance(i, 1), next)
		return e.ICmp(llvm.NE, i, e.like(i, int64(len(parts)-1)))
	})
}

// laneReader stores a vector once, where LLVM would store it anew for each lane that is picked at run time.
func (e *emitter) laneReader(x llvm.Value) func(lane llvm.Value) llvm.Value {
	t := x.Type().Element()
	if isOddInteger(t) {
		return func(lane llvm.Value) llvm.Value { return e.ExtractElement(x, lane) }
	}
	memory := e.Variable(x.Type())
	e.Store(x, memory)
	return func(lane llvm.Value) llvm.Value { return e.Load(t, e.GEP(t, memory, lane)) }
}
