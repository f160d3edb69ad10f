package emit

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/transform"
	"github.com/heddle-cl/heddle/internal/compiler/simd/vector"
)

// packedSums is how many sums share a short vector, as the components of a force do.
const packedSums = 4

// totals has a variable for each reduction whose order does not matter, in which every lane keeps its own total.
type totals map[*ir.Value]llvm.Value

func (o *oneItem) startTotals(reductions []transform.Reduction) totals {
	all := totals{}
	for _, r := range reductions {
		if combine, ok := r.InAnyOrder(); ok {
			all[r.Phi] = o.Variable(o.Wide(r.Phi.Type))
			o.Store(o.Identity(combine, r.Phi.Type), all[r.Phi])
		}
	}
	return all
}

func (o *oneItem) endTotals(reductions []transform.Reduction, all totals) {
	for _, r := range reductions {
		if combine, ok := r.InAnyOrder(); ok {
			variable := o.scalarVariables[r.Phi]
			o.Store(o.Combine(combine, o.Get(variable), o.Reduce(combine, o.Get(all[r.Phi]))), variable)
		}
	}
}

// reduceAll applies the terms that a vector of trips has left in its slots.
func (o *oneItem) reduceAll(reductions []transform.Reduction, all totals, trips int) {
	var sums []transform.Reduction
	for _, r := range reductions {
		switch combine, inAnyOrder := r.InAnyOrder(); {
		case inAnyOrder:
			for _, link := range r.Links {
				for first := 0; first < trips; first += o.Lanes {
					o.Store(o.Combine(combine, o.Get(all[r.Phi]), o.terms(link, first)), all[r.Phi])
				}
			}
		case len(r.Links) == 1 && (r.Links[0].Op == llvm.FAdd || r.Links[0].Op == llvm.FSub) && r.Phi.Type == o.Context.Float():
			sums = append(sums, r)
		default:
			o.reduce(r, trips)
		}
	}
	for pack := range slices.Chunk(sums, packedSums) {
		if len(pack) == 1 {
			o.reduce(pack[0], trips)
		} else {
			o.sumTogether(pack, trips)
		}
	}
}

// sumTogether makes one addition for each trip, with a sum in each element. That is sound because
// each sum keeps its order, and x - y is x + -y to the bit.
func (o *oneItem) sumTogether(sums []transform.Reduction, trips int) {
	element := sums[0].Phi.Type
	packed := llvm.VectorOf(element, packedSums)
	total := llvm.Zero(packed)
	for i, r := range sums {
		total = o.InsertElement(total, o.Get(o.scalarVariables[r.Phi]), o.Word(int64(i)))
	}
	for first := 0; first < trips; first += o.Lanes {
		var terms [packedSums]llvm.Value
		for i := range terms {
			terms[i] = llvm.Zero(o.Wide(element))
			if i < len(sums) {
				terms[i] = o.terms(sums[i].Links[0], first)
			}
		}
		var stored [packedSums]llvm.Value
		for i, x := range o.transposeBlocks(terms) {
			stored[i] = o.Variable(x.Type())
			o.Store(x, stored[i])
		}
		for lane := range o.Lanes {
			term := o.Load(packed, o.GEP(packed, stored[lane%packedSums], o.Word(int64(lane/packedSums))))
			term.SetVolatile(true) // as in kept
			total = o.Binary(llvm.FAdd, total, term)
		}
	}
	for i, r := range sums {
		o.Store(o.ExtractElement(total, o.Word(int64(i))), o.scalarVariables[r.Phi])
	}
}

// terms returns what a link adds in the vector of trips that starts with the first.
func (o *oneItem) terms(link transform.Link, first int) llvm.Value {
	slot := link.Slots[1-slices.Index(link.Slots, transform.Accumulator)]
	x := o.Load(o.Wide(link.Type), o.column(slot, first)).SetAlignment(1)
	switch link.Op {
	case llvm.FSub:
		return o.FNeg(x)
	case llvm.Sub:
		return o.Binary(llvm.Sub, llvm.Zero(x.Type()), x)
	}
	return x
}

// transposeBlocks transposes each block of four lanes of four vectors, which no processor needs a wide shuffle for.
func (o *oneItem) transposeBlocks(x [packedSums]llvm.Value) [packedSums]llvm.Value {
	halves := func(a, b llvm.Value, pattern [packedSums]int) (low, high llvm.Value) {
		choose := func(from int) []int {
			choices := make([]int, o.Lanes)
			for i := range choices {
				choices[i] = i - i%packedSums + from + pattern[i%packedSums]
			}
			return choices
		}
		return o.Shuffle(a, b, choose(0)), o.Shuffle(a, b, choose(2))
	}
	singles, pairs := [packedSums]int{0, o.Lanes, 1, o.Lanes + 1}, [packedSums]int{0, 1, o.Lanes, o.Lanes + 1}
	low01, high01 := halves(x[0], x[1], singles)
	low23, high23 := halves(x[2], x[3], singles)
	x[0], x[1] = halves(low01, low23, pairs)
	x[2], x[3] = halves(high01, high23, pairs)
	return x
}

// reduce applies a reduction's links trip by trip.
func (o *oneItem) reduce(r transform.Reduction, trips int) {
	sum := o.Get(o.scalarVariables[r.Phi])
	for lane := range trips {
		for _, link := range r.Links {
			args := make([]llvm.Value, len(link.Slots))
			for i, slot := range link.Slots {
				if args[i] = sum; slot != transform.Accumulator {
					args[i] = o.kept(slot, lane)
				}
			}
			sum = o.apply(link.Value, link.Type, args)
		}
	}
	o.Store(sum, o.scalarVariables[r.Phi])
}

// kept reads one lane of a slot. It is volatile since a load costs less than LLVM's shuffles.
func (o *oneItem) kept(slot, lane int) llvm.Value {
	s := o.kernel.Slots[slot]
	t := s.Type
	if vector.IsOddInteger(t) {
		t = o.Context.Int(8 * int(s.Bytes))
	}
	x := o.Load(t, o.GEP(t, o.column(slot, lane), o.Word(int64(lane%o.Lanes)))).SetAlignment(1)
	x.SetVolatile(true)
	return o.Cast(llvm.Trunc, x, s.Type)
}

// column is the address of the vector in which a slot has some lane.
func (o *oneItem) column(slot, lane int) llvm.Value {
	return o.Advance(o.frame.Spare, (int64(lane/o.Lanes)*o.itemBytes+o.kernel.Slots[slot].Offset)*int64(o.Lanes))
}
