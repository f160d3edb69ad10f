package vector

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// A loop whose length depends on the data, and that mostly gathers and
// scatters, gains nothing from lanes and waits for its slowest. Such a loop
// runs as scalar code, for each active lane in turn. So does any loop that
// only a few lanes enter.

const (
	// busyShare is the share of lanes that is taken to be active in such a loop.
	busyShare = 0.5
	// maxScalarCopy bounds the operations of a loop that has scalar code beside its vector code.
	maxScalarCopy = 150
	// scalarMargin is by how much that must be cheaper, as the costs are rough.
	scalarMargin = 1.5
)

// chooseSerialLoops marks the loops that cost less lane by lane.
func (a *analysis) chooseSerialLoops() {
	if a.kernel.subGroups {
		return
	}
	scalar := a.oneLane()
	for _, l := range slices.Backward(a.f.Loops) {
		s := a.scopes[l]
		if !a.endsByData(s) || holds(l, needsVector) {
			continue
		}
		// The end of each lane's loop is a branch that is hard to predict.
		if cost := (scalar.scopeCost(s) + 1) * busyShare * float64(a.bundle.lanes); cost*float64(a.bundle.parts()) < a.scopeCost(s) || retries(l) {
			s.serialCost = cost
		}
	}
}

func (a *analysis) oneLane() *analysis {
	scalar := *a
	scalar.bundle, scalar.shapes = bundle{lanes: 1, across: 1, rows: 1}, slices.Repeat([]shape{{kind: strided}}, len(a.shapes))
	return &scalar
}

// fewLanes returns the most lanes that are better off going through a loop one after the other,
// if the data decide which lanes come to it. The results of a loop that is not divergent may be
// uniform, so no lane's turn may change what the next one gets.
func (a *analysis) fewLanes(s *scope) int {
	l := s.loop
	if a.spare || a.kernel.subGroups || sizeOf(l) > maxScalarCopy || !a.isEnteredByData(l) ||
		holds(l, func(v *ir.Value) bool { return needsVector(v) || v.Is(ir.Ordered) && !s.divergent }) ||
		!s.divergent && (len(a.entry[l.Header.ID].targets()) > 1 || a.rereadsItsWrites(l)) {
		return 0
	}
	return min(int(a.scopeCost(s)/(scalarMargin*a.oneLane().scopeCost(s))), a.bundle.parts()*a.bundle.lanes/4)
}

func (a *analysis) isEnteredByData(l *ir.Loop) bool {
	for b := l.Header.Idom; b != nil && b.Loop == l.Parent && a.partial[b.ID]; b = b.Idom {
		if above := b.Idom; above != nil && len(b.Preds) == 1 && a.own[above.ID].splits && !a.isGuard(above.Cond, above.Succs[0] == b) {
			return true
		}
	}
	return false
}

func sizeOf(l *ir.Loop) (operations int) {
	for _, b := range l.Blocks {
		operations += len(b.Values)
	}
	return operations
}

// endsByData reports whether lanes leave a loop apart for another reason than their ids.
func (a *analysis) endsByData(s *scope) bool {
	return s.divergent && slices.ContainsFunc(s.loop.Blocks, func(b *ir.Block) bool {
		leaves := slices.ContainsFunc(b.Succs, func(to *ir.Block) bool { return !s.loop.Contains(to) })
		return leaves && b.Cond != nil && !a.isGuard(b.Cond, s.loop.Contains(b.Succs[0]))
	})
}

func holds(l *ir.Loop, wanted func(*ir.Value) bool) bool {
	return slices.ContainsFunc(l.Blocks, func(b *ir.Block) bool { return slices.ContainsFunc(b.Values, wanted) })
}

// retries reports whether a loop does little but compare and swap. Of the lanes that aim at one
// word, only one would succeed in each trip.
func retries(l *ir.Loop) bool {
	const mostOperations = 64
	return sizeOf(l) <= mostOperations && holds(l, func(v *ir.Value) bool { return v.Op == llvm.CmpXchg && v.Block.Loop == l })
}

func needsVector(v *ir.Value) bool {
	switch v.Op {
	case ir.Sleef, ir.Collective, ir.Barrier, ir.Private, ir.LoadPrivate, ir.StorePrivate, llvm.Fence:
		return true
	}
	return v.Op == ir.Intrinsic && v.Is(ir.Ordered)
}

// oneLane generates a loop for one lane.
type oneLane struct {
	*emitter
	loop *ir.Loop
	// lane counts through all the parts of the bundle.
	lane    llvm.Value
	scalars map[*ir.Value]llvm.Value
	// variables hold the phis, and the carries that leave the loop.
	variables map[*ir.Value]llvm.Value
}

func (e *emitter) serialLoop(l *ir.Loop, lanes mask) {
	inputs, parts := inputsOf(l), e.parts(anything)
	readers := make([]func(lane llvm.Value) llvm.Value, len(inputs))
	for i, v := range inputs {
		if e.a.agreed(v) {
			shared := e.own(v, part{})
			readers[i] = func(llvm.Value) llvm.Value { return shared }
			continue
		}
		vectors := make([]llvm.Value, len(parts))
		for k, p := range parts {
			vectors[k] = e.vector(v, p)
		}
		readers[i] = e.laneReader(e.Concat(vectors))
	}
	e.forLanesOf(lanes, func(lane llvm.Value) {
		o := oneLane{emitter: e, loop: l, lane: lane, scalars: map[*ir.Value]llvm.Value{}, variables: map[*ir.Value]llvm.Value{}}
		for i, v := range inputs {
			o.scalars[v] = readers[i](lane)
		}
		o.run()
	})
}

// inputsOf lists the values from outside a loop that it uses, or passes on to its exits.
func inputsOf(l *ir.Loop) (inputs []*ir.Value) {
	note := func(v *ir.Value) {
		if v != nil && (v.IsLeaf() || !l.Contains(v.Block)) && !slices.Contains(inputs, v) {
			inputs = append(inputs, v)
		}
	}
	for _, b := range l.Blocks {
		for _, v := range slices.Concat(b.Phis, b.Values) {
			for _, arg := range v.Args {
				note(arg)
			}
		}
		note(b.Cond)
		for _, to := range b.Succs {
			for _, phi := range to.Phis {
				note(phi.Args[slices.Index(to.Preds, b)])
			}
		}
	}
	return inputs
}

func (o *oneLane) run() {
	var carries []*ir.Value
	starts := map[*ir.Block]llvm.Block{}
	for _, b := range o.loop.Blocks {
		starts[b] = o.Function.AddBlock()
		for _, v := range slices.Concat(b.Phis, b.Values) {
			leaves := v.Op == ir.Carry && b.Depth()-int(v.Aux) < o.loop.Depth
			if leaves {
				carries = append(carries, v)
			}
			if leaves || v.Op == llvm.Phi {
				o.variables[v] = o.Variable(v.Type)
				o.Store(llvm.Undef(v.Type), o.variables[v])
			}
		}
	}
	end := o.Function.AddBlock()
	follow := func(from, to *ir.Block) {
		if !o.loop.Contains(to) {
			o.exit(from, to)
			o.Br(end)
			return
		}
		for _, phi := range to.Phis {
			o.Store(o.scalars[phi.Args[slices.Index(to.Preds, from)]], o.variables[phi])
		}
		o.Br(starts[to])
	}
	follow(o.loop.Header.Preds[0], o.loop.Header)
	for _, b := range o.loop.Blocks {
		o.AtEnd(starts[b])
		for _, v := range slices.Concat(b.Phis, b.Values) {
			o.scalars[v] = o.value(v)
		}
		if b.Cond != nil {
			yes, no := o.Function.AddBlock(), o.Function.AddBlock()
			o.CondBr(o.scalars[b.Cond], yes, no)
			o.AtEnd(no)
			follow(b, b.Succs[1])
			o.AtEnd(yes)
		}
		follow(b, b.Succs[0])
	}
	o.AtEnd(end)
	for _, v := range carries {
		o.put(v, o.Get(o.variables[v]))
	}
}

func (o *oneLane) value(v *ir.Value) llvm.Value {
	if v.Op == llvm.Phi {
		return o.Get(o.variables[v])
	}
	args := make([]llvm.Value, len(v.Args))
	for i, arg := range v.Args {
		args[i] = o.scalars[arg]
	}
	switch v.Op {
	case llvm.Load, llvm.Store:
		return o.single(v, o.advance(args[0], v.Aux), args[len(args)-1])
	case llvm.AtomicRMW, llvm.CmpXchg:
		return o.update(v, args)
	case ir.Yield:
		o.coroutine.Yield()
		return llvm.Value{}
	case ir.Expect:
		o.Expect(args)
		return llvm.Value{}
	case ir.Carry:
		if variable, leaves := o.variables[v]; leaves {
			o.Store(args[0], variable)
		}
		return args[0]
	}
	return keepPromises(v, o.apply(v, v.Type, args))
}

// alone returns the mask that has only the lane.
func (o *oneLane) alone() (lanes mask) {
	for i := range o.a.bundle.parts() {
		lanes = append(lanes, o.ICmp(llvm.EQ, o.ramp(o.I32, int64(i*o.lanes), 1), o.Splat(o.lane, o.lanes)))
	}
	return lanes
}

// put gives the lane's element of a phi or a carry its value.
func (o *oneLane) put(v *ir.Value, x llvm.Value) {
	s := o.a.shape(v)
	outer := *o.emitter
	outer.active = o.alone()
	for i, p := range o.parts(s) {
		if where := outer.lanesOf(s, p); s.scalar() {
			o.blend(o.cells[v.ID][i], o.rowStart(x, s.stride), o.any(where))
		} else {
			o.blend(o.cells[v.ID][i], o.Splat(x, o.lanes), where)
		}
	}
}

// rowStart returns the first value of a row in which the lane has x.
func (o *oneLane) rowStart(x llvm.Value, stride int64) llvm.Value {
	if stride == 0 {
		return x
	}
	column := o.IntCast(o.Binary(llvm.And, o.lane, o.like(o.lane, int64(o.a.bundle.span()-1))), o.I64, false)
	distance := o.Mul(column, o.Word(-stride))
	if x.Type() == o.Ptr {
		return o.Offset(x, distance)
	}
	return o.Add(x, o.IntCast(distance, x.Type(), true))
}

// exit takes the lane along an edge out of the loop.
func (o *oneLane) exit(from, to *ir.Block) {
	o.entered[to.ID] = true
	for _, phi := range to.Phis {
		o.put(phi, o.scalars[phi.Args[slices.Index(to.Preds, from)]])
	}
	o.knock(edge{from: from, to: to, lanes: o.alone()})
}
