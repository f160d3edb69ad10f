package emit

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/cost"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/transform"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
	"github.com/heddle-cl/heddle/internal/compiler/unspecified"
)

// oneItem generates scalar code for a whole work-item, with vector versions of its TripLoops.
// Phis and live-outs are variables, so that either version of a loop can set them.
type oneItem struct {
	oneLane
	starts map[*ir.Block]llvm.Block
	// retries has the loops that go back to their vectors after a wrong guess, by header.
	retries map[*ir.Block]retry
}

type retry struct {
	vectors llvm.Block
	// scalarTrips is a variable that counts those left until then.
	scalarTrips llvm.Value
}

// itemByItem defines the entry point of a kernel that has TripLoops.
func itemByItem(k *transform.Kernel) abi.CPUCode {
	model := cost.New(k.Analyse(k.Func, uniformity.Interleaving{Lanes: 1, Across: 1, Rows: 1, Full: true}).AsScalar(), true)
	k.Job.Entry(func(f *frame.Frame) {
		g, zero := newGroup(k, f), f.Word(0)
		g.For(zero, g.size[2], 1, func(z llvm.Value) {
			g.For(zero, g.size[1], 1, func(y llvm.Value) {
				g.For(zero, g.size[0], 1, func(x llvm.Value) {
					e := &control{values: &values{group: g, a: model, origin: [3]llvm.Value{x, y, z}}}
					o := oneItem{
						oneLane: oneLane{control: e, scalars: map[*ir.Value]llvm.Value{}, scalarVariables: map[*ir.Value]llvm.Value{}},
						starts:  map[*ir.Block]llvm.Block{}, retries: map[*ir.Block]retry{},
					}
					o.run()
				})
			})
		})
	}).Close()
	span := 0
	for _, t := range k.TripLoops {
		span = max(span, t.Body.Interleaving.Span())
	}
	return abi.CPUCode{Interleaving: [3]uint32{1, 1, 1}, Lanes: 1, ScratchBytes: uint64(k.PaddedItemBytes()) * uint64(span)}
}

func (o *oneItem) run() {
	f := o.a.Func
	for _, b := range f.Blocks {
		o.starts[b] = o.Function.AddBlock()
	}
	f.Each(func(v *ir.Value) {
		if v.Op == llvm.Phi || v.Op == ir.LiveOut {
			o.scalarVariables[v] = o.Variable(v.Type)
		}
	})
	end := o.Function.AddBlock()
	o.Br(o.starts[f.Blocks[0]])
	for _, b := range f.Blocks {
		o.AtEnd(o.starts[b])
		for _, v := range b.All() {
			o.frame.Job.Lines.Follow(o.Builder.Builder.Builder, v.At.File, v.At.Line)
			o.scalars[v] = o.operation(v)
		}
		switch {
		case b.Cond != nil:
			o.branch(o.read(b.Cond), func() { o.follow(b, b.Succs[0]) }, func() { o.follow(b, b.Succs[1]) })
		case len(b.Succs) == 1:
			o.follow(b, b.Succs[0])
		default:
			o.Br(end)
		}
	}
	o.AtEnd(end)
}

// branch generates two ways, each of which ends in a jump.
func (o *oneItem) branch(condition llvm.Value, then, otherwise func()) {
	yes, no := o.Function.AddBlock(), o.Function.AddBlock()
	o.CondBr(condition, yes, no)
	o.AtEnd(yes)
	then()
	o.AtEnd(no)
	otherwise()
}

func (o *oneItem) read(v *ir.Value) llvm.Value {
	switch {
	case v.IsLeaf():
		return o.leaf(v, 0)
	case v.Op == ir.LiveOut:
		return o.Get(o.scalarVariables[v])
	}
	return o.scalars[v]
}

func (o *oneItem) operation(v *ir.Value) (x llvm.Value) {
	switch {
	case v.Op == llvm.Phi:
		return o.value(v)
	case v.Op == llvm.Alloca:
		return o.array(v)
	case v.Op == llvm.Fence:
		return o.Fence(v.Ordering)
	case v.Op == ir.Barrier: // The group has one work-item.
		return x
	case v.Op == ir.Intrinsic && v.Type.IsNil():
		return o.Call(o.Module.Intrinsic(v.Name))
	}
	for _, arg := range v.Args {
		o.scalars[arg] = o.read(arg)
	}
	return o.value(v)
}

// array puts a private array on the stack. It has padding of its own, since LLVM takes a load that is
// larger than a variable to read something else.
func (o *oneItem) array(v *ir.Value) llvm.Value {
	array := o.Variable(llvm.ArrayOf(o.I8, uint64(v.Aux)+abi.PaddingBytes)).SetAlignment(max(v.Align, o.Target.VectorBytes))
	unspecified.Fill(o.Module, o.Builder.Builder.Builder, array)
	return array
}

func (o *oneItem) follow(from, to *ir.Block) {
	for _, phi := range to.Phis {
		o.Store(o.read(phi.Args[slices.Index(to.Preds, from)]), o.scalarVariables[phi])
	}
	if r, ok := o.retries[to]; ok && from == to.Loop.Latch {
		left := o.Advance(o.Get(r.scalarTrips), -1)
		o.Store(left, r.scalarTrips)
		o.CondBr(o.ICmp(llvm.EQ, left, o.Word(0)), r.vectors, o.starts[to])
		return
	}
	for _, t := range o.kernel.TripLoops {
		if t.Loop.Header == to && from != t.Loop.Latch {
			o.prepareGuesses(t)
			o.vectorLoop(t)
		}
	}
	o.Br(o.starts[to])
}

// prepareGuesses marks where a loop with steady phis starts again, before its first version.
func (o *oneItem) prepareGuesses(t *transform.TripLoop) {
	if _, done := o.retries[t.Loop.Header]; done || t.Steady == nil {
		return
	}
	r := retry{o.Function.AddBlock(), o.Variable(o.I64)}
	o.retries[t.Loop.Header] = r
	o.Br(r.vectors)
	o.AtEnd(r.vectors)
	o.Store(o.Word(int64(o.Lanes)), r.scalarTrips)
	for _, phi := range t.Steady { // An unset one could seem equal to anything.
		o.Store(o.Freeze(o.Get(o.scalarVariables[phi])), o.scalarVariables[phi])
	}
}

// leavers returns the lanes of a vector of trips, from the first on, in which Stays is false.
func (o *oneItem) leavers(t *transform.TripLoop, first int) llvm.Value {
	words := o.Load(o.Wide(o.I32), o.column(t.Stays, first)).SetAlignment(recordAlign)
	return o.ICmp(llvm.EQ, words, llvm.Zero(words.Type()))
}

// vectorLoop runs whole vectors of trips. It goes past the scalar loop if no trip is left.
func (o *oneItem) vectorLoop(t *transform.TripLoop) {
	rest, zero, span := o.Function.AddBlock(), o.Word(0), int64(t.Body.Interleaving.Span())
	limit := o.read(t.Limit)
	tested := func() llvm.Value { return o.Advance(o.Get(o.scalarVariables[t.Counter]), t.Offset) }
	hasRoom := func() llvm.Value {
		room := o.ICmp(llvm.UGT, o.Binary(llvm.Sub, limit, tested()), o.Like(limit, (span-2)*t.Step))
		// A search may end before it comes to a test that is poison.
		return o.Freeze(o.Binary(llvm.And, o.ICmp(t.Predicate, tested(), limit), room))
	}
	o.Require(hasRoom(), rest)
	totals, unfinished := o.startTotals(t.Reductions), o.Function.AddBlock()
	var again llvm.Value
	o.Repeat(func() llvm.Value {
		for _, input := range t.Inputs {
			if t.Loop.Computes(input.Value) {
				o.held[input.Slot] = o.Get(o.scalarVariables[input.Value])
			} else {
				o.held[input.Slot] = o.read(input.Value)
			}
		}
		o.emit(t.Body, [3]llvm.Value{zero, zero, zero}, llvm.Block{})
		if t.Searches {
			o.stopAtFind(t)
		}
		if t.Steady != nil {
			var changed llvm.Value
			for first := 0; first < int(span); first += o.Lanes {
				changed = o.Accumulate(changed, o.leavers(t, first))
			}
			o.Require(o.Not(o.Any(changed)), unfinished)
		}
		o.reduceAll(t.Reductions, totals, int(span))
		again = o.ICmp(t.Predicate, o.Advance(tested(), (span-1)*t.Step), limit)
		o.skip(t, o.Word(span))
		return o.Both(again, hasRoom())
	})
	o.branch(again, func() { o.Br(unfinished) }, func() {
		o.endTotals(t.Reductions, totals)
		o.leaveVectorLoop(t)
	})
	o.AtEnd(unfinished)
	o.endTotals(t.Reductions, totals)
	o.Br(rest)
	o.AtEnd(rest)
}

// skip moves the inductions on by so many trips.
func (o *oneItem) skip(t *transform.TripLoop, trips llvm.Value) {
	for _, i := range t.Inductions {
		variable, by := o.scalarVariables[i.Phi], o.Mul(trips, o.Word(i.By))
		if x := o.Get(variable); i.Op == ir.PtrAdd {
			o.Store(o.Offset(x, by), variable)
		} else {
			o.Store(o.Binary(i.Op, x, o.IntCast(by, x.Type(), true)), variable)
		}
	}
}

// stopAtFind leaves the first trip that ends a search to the scalar loop.
func (o *oneItem) stopAtFind(t *transform.TripLoop) {
	ends, rest := o.leavers(t, 0), o.Function.AddBlock()
	o.branch(o.Any(ends), func() {
		o.skip(t, o.Intrinsic("llvm.cttz", o.IntCast(o.Pack(ends), o.I64, false), o.Bool(true)))
		o.Br(o.starts[t.Loop.Header])
	}, func() { o.Br(rest) })
	o.AtEnd(rest)
}

// leaveVectorLoop takes the latch's way out with the last trip's values.
func (o *oneItem) leaveVectorLoop(t *transform.TripLoop) {
	last := map[*ir.Value]llvm.Value{}
	for _, result := range t.Results {
		last[result.Value] = o.kept(result.Slot, t.Body.Interleaving.Span()-1)
	}
	for _, r := range t.Reductions {
		last[r.Phi.Args[1]] = o.Get(o.scalarVariables[r.Phi])
	}
	for _, b := range t.Loop.Blocks {
		for _, v := range b.All() {
			o.scalars[v] = last[v] // The scalar loop, which comes next, replaces them.
			if v.Op == ir.LiveOut && !last[v.Args[0]].IsNil() {
				o.Store(last[v.Args[0]], o.scalarVariables[v])
			}
		}
	}
	latch := t.Loop.Latch
	o.follow(latch, latch.Succs[1-slices.Index(latch.Succs, t.Loop.Header)])
}
