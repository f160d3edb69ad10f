package emit

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// oneLane generates a scalarised loop for one lane. Package cost says when that is sound.
type oneLane struct {
	*control
	loop *ir.Loop
	// lane counts through all the parts.
	lane    llvm.Value
	scalars map[*ir.Value]llvm.Value
	// scalarVariables hold the phis, and the live-outs that leave the loop.
	scalarVariables map[*ir.Value]llvm.Value
}

func (e *control) scalarisedLoop(l *ir.Loop, active masks) {
	inputs, parts := inputsOf(l), e.allParts()
	readers := make([]func(lane llvm.Value) llvm.Value, len(inputs))
	for i, v := range inputs {
		if e.a.AllAgree(v) {
			shared := e.own(v, part{})
			readers[i] = func(llvm.Value) llvm.Value { return shared }
			continue
		}
		vectors := make([]llvm.Value, len(parts))
		for k, p := range parts {
			vectors[k] = e.vector(v, p)
		}
		readers[i] = e.LaneReader(e.Concat(vectors))
	}
	if active == nil {
		active = make(masks, len(parts))
	}
	e.ForLanes(active, func(lane llvm.Value) {
		o := oneLane{control: e, loop: l, lane: lane, scalars: map[*ir.Value]llvm.Value{}, scalarVariables: map[*ir.Value]llvm.Value{}}
		for i, v := range inputs {
			o.scalars[v] = readers[i](lane)
		}
		o.run()
	})
}

// inputsOf lists the values from outside a loop that it uses, or passes on to its exits.
func inputsOf(l *ir.Loop) (inputs []*ir.Value) {
	note := func(v *ir.Value) {
		if v != nil && !l.Computes(v) && !slices.Contains(inputs, v) {
			inputs = append(inputs, v)
		}
	}
	for _, b := range l.Blocks {
		for _, v := range b.All() {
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
	var liveOuts []*ir.Value
	starts := map[*ir.Block]llvm.Block{}
	for _, b := range o.loop.Blocks {
		starts[b] = o.Function.AddBlock()
		for _, v := range b.All() {
			leaves := v.Op == ir.LiveOut && b.Depth()-int(v.Aux) < o.loop.Depth
			if leaves {
				liveOuts = append(liveOuts, v)
			}
			if leaves || v.Op == llvm.Phi {
				o.scalarVariables[v] = o.Variable(v.Type)
				o.Store(llvm.Undef(v.Type), o.scalarVariables[v])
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
			o.Store(o.scalars[phi.Args[slices.Index(to.Preds, from)]], o.scalarVariables[phi])
		}
		o.Br(starts[to])
	}
	follow(o.loop.Header.Preds[0], o.loop.Header)
	for _, b := range o.loop.Blocks {
		o.AtEnd(starts[b])
		for _, v := range b.All() {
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
	for _, v := range liveOuts {
		o.put(v, o.Get(o.scalarVariables[v]))
	}
}

func (o *oneLane) value(v *ir.Value) llvm.Value {
	if v.Op == llvm.Phi {
		return o.Get(o.scalarVariables[v])
	}
	args := make([]llvm.Value, len(v.Args))
	for i, arg := range v.Args {
		args[i] = o.scalars[arg]
	}
	switch v.Op {
	case llvm.Load, llvm.Store:
		return memory{o.values}.moveScalar(v, o.Advance(args[0], v.Aux), args[len(args)-1])
	case llvm.AtomicRMW, llvm.CmpXchg:
		return atomics{memory{o.values}}.update(v, args)
	case ir.Yield:
		o.coroutine.Yield()
		return llvm.Value{}
	case ir.Expect:
		o.Expect(args)
		return llvm.Value{}
	case ir.LiveOut:
		if variable, leaves := o.scalarVariables[v]; leaves {
			o.Store(args[0], variable)
		}
		return args[0]
	}
	x := o.apply(v, v.Type, args)
	// A strided result leaves the loop as one lane's scalar, which then stands for the others.
	if o.a.Class(v).IsScalar() && !o.a.Scopes[o.loop].Divergent && !o.a.FlagsHoldInAllLanes(v) {
		return x
	}
	return keepFlags(v, x)
}

// alone returns the masks that have only this lane.
func (o *oneLane) alone() (lanes masks) {
	for i := range o.a.Interleaving.Parts() {
		lanes = append(lanes, o.ICmp(llvm.EQ, o.Ramp(o.I32, int64(i*o.Lanes), 1), o.Splat(o.lane, o.Lanes)))
	}
	return lanes
}

// put gives the lane's element of a phi or a live-out its value.
func (o *oneLane) put(v *ir.Value, x llvm.Value) {
	c, alone := o.a.Class(v), o.alone()
	for i, p := range o.parts(c) {
		where := o.servedBy(alone, c, p)
		if c.IsScalar() {
			o.Blend(o.variables[v.ID][i], o.rowStart(x, c.Stride), o.Any(where))
		} else {
			o.Blend(o.variables[v.ID][i], o.Splat(x, o.Lanes), where)
		}
	}
}

// rowStart returns the first value of a row in which the lane has x.
func (o *oneLane) rowStart(x llvm.Value, stride int64) llvm.Value {
	if stride == 0 {
		return x
	}
	column := o.IntCast(o.Binary(llvm.And, o.lane, o.Like(o.lane, int64(o.a.Interleaving.Span()-1))), o.I64, false)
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
	o.admit(edge{from: from, to: to, lanes: o.alone()})
}
