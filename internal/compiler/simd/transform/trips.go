package transform

import (
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass"
	"github.com/heddle-cl/heddle/internal/compiler/simd/cost"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// Where work-items run one at a time, the lanes can hold the trips of a loop: its body becomes a region
// whose work-items are trips. A vector loop stands before the scalar one, which runs what is left.
// That is sound if no trip touches what another of its vector writes, and all that one trip hands
// to the next is an induction or a reduction. Reductions keep their order, and so their roundings.

// TripPasses takes a new Kernel to one with TripLoops, or ends with a RefusalError.
var TripPasses = pass.Register(pass.Pipeline[*Kernel]{
	Name: "trips",
	Passes: []pass.Pass[*Kernel]{
		{Name: "refuse", Run: refuseUnsuitedToTrips},
		{Name: "extensions", Run: pass.Infallible(restoreExtensions), Optional: true},
		{Name: "counters", Run: pass.Infallible(narrowCounters), After: []string{"extensions"}, Optional: true},
		{Name: "addresses", Run: pass.Infallible(splitAddresses), After: []string{"counters"}, Optional: true},
		{Name: "flatten", Run: pass.Infallible(flattenBranches), After: []string{"addresses"}, Optional: true},
		{Name: "fields", Run: pass.Infallible(separateFields), After: []string{"addresses"}, Optional: true},
		{Name: "loops", Run: planTripLoops, After: []string{"refuse", "fields"}},
	},
	Cleanup: func(k *Kernel) {
		if k.TripLoops == nil {
			k.Func.Simplify()
		}
	},
	Verify: (*Kernel).verify,
	Text:   (*Kernel).text,
})

const (
	// maxTripSize bounds the operations of a loop that gets a vector version, and maxTripsTotal those of all.
	maxTripSize, maxTripsTotal = 600, 3000
	// maxTripsCode bounds the instructions of all those versions, in which inner loops may have been unrolled.
	maxTripsCode = 12000
	// tripGain is by how much that version must be cheaper, as the costs are rough.
	tripGain = 1.5
	// maxTripVectors bounds the vectors of trips that run together.
	maxTripVectors = 4
	// A loop of up to maxBriefTripSize operations spends much of its time on counting.
	maxBriefTripSize = 16
	// widestScalarised is the most components of a vector type that are no great loss as scalars.
	widestScalarised = 4
)

// TripLoop is a loop with a vector version. One that has several lists the widest first.
type TripLoop struct {
	Loop *ir.Loop
	Count
	Body *cost.Model
	// Inputs are what the body reloads: values from before the loop, and inductions at the first lane's trip.
	Inputs     []Kept
	Inductions []Induction
	Reductions []Reduction
	// Results are the other values that are used after the loop. The last lane has them.
	Results []Kept
	// Searches says that the loop has another way out than its count. The slot Stays then says which
	// lanes do not take it, and the scalar loop goes on from the first that does.
	Searches bool
	Stays    int
	// Steady are phis that few trips change. A vector takes them to stay as they are, and Stays says in which
	// lanes they did. Unless that is all, the vector counts for nothing, and the scalar loop runs those trips.
	Steady []*ir.Value
	// skipped are the sides of branches that such a vector takes no lane to enter.
	skipped []*ir.Block
	// span is the trips that run together.
	span int
}

func (t *TripLoop) codeSize() int { return codeSize(t.Body) * t.Body.Interleaving.Parts() }

// Kept is a value of the loop's function, and the slot through which the body gets or gives it.
type Kept struct {
	Value *ir.Value
	Slot  int
}

func refuseUnsuitedToTrips(k *Kernel) error {
	alone, suited, arrayBytes := k.Job.Assumptions.LocalSize == abi.SingleItem, true, int64(0)
	k.Func.Each(func(v *ir.Value) {
		meets := v.Op == ir.Barrier || isPoll(v)
		suited = suited && (alone || !meets) && v.Element < widestScalarised && v.Op != ir.Collective && v.Op != ir.Expect
		if v.Op == llvm.Alloca {
			arrayBytes += v.Aux
		}
	})
	if !suited || arrayBytes > maxPrivateBytes {
		return RefusalError("its work-items meet, or have wide vectors or large arrays")
	}
	return nil
}

// planTripLoops leaves a kernel to LLVM if all the loops that gain are plain, since it vectorises those.
func planTripLoops(k *Kernel) error {
	k.Func = k.Func.WithLiveOuts()
	k.Func.Each(func(v *ir.Value) {
		if v.IsLoadOrStore() && v.Args[0].Object().Op == llvm.Alloca {
			v.Flags |= ir.InLocal
		}
	})
	users, room, codeRoom, needed := k.Func.Users(), maxTripsTotal, maxTripsCode, false
	// innerGains holds how much faster the vectors of its inner loops make a loop.
	innerGains := map[*ir.Loop]float64{}
	// The deepest loops come first, as they run most.
	loops := slices.Clone(k.Func.Loops)
	slices.SortStableFunc(loops, func(x, y *ir.Loop) int { return y.Depth - x.Depth })
	for _, l := range loops {
		if l.Size() > min(maxTripSize, room) {
			continue
		}
		t := k.planTripLoop(l, 1, users)
		if t == nil || t.codeSize() > codeRoom {
			continue
		}
		gain := k.gain(t)
		if gain <= tripGain*max(innerGains[l], 1) {
			continue
		}
		for outer := l.Parent; outer != nil; outer = outer.Parent {
			innerGains[outer] = max(innerGains[outer], gain)
		}
		versions := k.widen(t, room, codeRoom-t.codeSize(), users)
		for _, version := range versions {
			codeRoom -= version.codeSize()
		}
		k.TripLoops, room = append(k.TripLoops, versions...), room-len(versions)*l.Size()
		needed = needed || len(l.Blocks) > 1 || t.Searches || len(t.Reductions)+len(t.Steady) > 0 || t.defeatsLLVM()
	}
	if !needed {
		return RefusalError("no loop gains from vectors that LLVM would not give it")
	}
	return nil
}

// defeatsLLVM reports whether the loop has an operation that LLVM would make one lane at a time.
func (t *TripLoop) defeatsLLVM() (found bool) {
	t.Body.Func.Each(func(v *ir.Value) {
		leavesGaps := v.Op == llvm.Store && ir.Abs(t.Body.Class(v.Args[0]).Stride) > t.Body.Func.Size(v.AccessType())
		found = found || leavesGaps || v.Op == ir.Sleef || strings.HasPrefix(v.Name, frame.MathPrefix) || frame.Divides(v.Op) && v.Args[1].Op != ir.Const
	})
	return found
}

// widen returns a loop's versions. Several vectors hide each other's latency, but must not leave more
// to the scalar loop, so the version for one vector follows unless the count is a multiple.
func (k *Kernel) widen(narrow *TripLoop, room, codeRoom int, users [][]*ir.Value) []*TripLoop {
	best, l := narrow, narrow.Loop
	trips, known := narrow.trips()
	isBrief := l.Size() <= maxBriefTripSize && !slices.ContainsFunc(narrow.Reductions, func(r Reduction) bool {
		_, inAnyOrder := r.InAnyOrder()
		return !inAnyOrder
	})
	fills := func(span int) bool { return known && trips%int64(span) == 0 }
	for vectors := 2; vectors <= maxTripVectors && vectors*l.Size() <= room && !narrow.Searches; vectors *= 2 {
		if !l.HasInner() && !isBrief && (vectors > 2 || !fills(vectors*k.Lanes)) {
			break
		}
		wider := k.planTripLoop(l, vectors, users)
		if wider == nil || wider.codeSize() > codeRoom ||
			wider.Body.Cycles() < widerGain*best.Body.Cycles() == k.Job.Schedule.Deviations.Has(abi.HalfInterleaving) {
			break
		}
		best = wider
	}
	if best == narrow || fills(best.span) {
		return []*TripLoop{best}
	}
	return []*TripLoop{best, narrow}
}

// planTripLoop returns nil if the loop's trips cannot run together.
func (k *Kernel) planTripLoop(l *ir.Loop, vectors int, users [][]*ir.Value) *TripLoop {
	keepsOrder := func(v *ir.Value) bool {
		return v.Is(ir.Ordered) || v.HasEffect() && v.Op != llvm.Store || v.Op == llvm.Alloca
	}
	t := &TripLoop{Loop: l, span: vectors * k.Lanes}
	if l.Latch.Loop != l || l.Holds(keepsOrder) || !t.findCount() {
		return nil
	}
	chained, ok := t.findRecurrences(users)
	if !ok || t.Searches && len(t.Reductions) > 0 || t.Steady != nil && !t.maySpeculate() {
		return nil
	}
	body := k.newTripBody(t, chained)
	if !body.build(users) || !body.isIndependent(k.AnalyseTrips(body.Func, t.span)) {
		return nil
	}
	// Each trip is now a work-item, whose own loops may walk rows.
	inner := *k
	inner.Func = body.Func
	unrollRowWalks(&inner)
	t.Body = k.model(body.WithLiveOuts(), uniformity.Interleaving{Lanes: k.Lanes, Across: vectors, Rows: 1, Full: true})
	return t
}

// maySpeculate reports whether trips that run with wrong values of the steady phis do no harm. They
// must write nothing, and read only what they would read anyway. So they skip branches that do either.
func (t *TripLoop) maySpeculate() bool {
	l := t.Loop
	isGuess := func(v *ir.Value) bool {
		return v.Op == llvm.Phi && (v.Block != l.Header || slices.Contains(t.Steady, v))
	}
	for _, b := range l.Blocks {
		accesses := slices.ContainsFunc(b.Values, (*ir.Value).IsLoadOrStore)
		from := b.Preds[0]
		switch {
		case !accesses:
		case b.Dominates(l.Latch):
			if slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.HasEffect() || v.Op == llvm.Load && l.DependsOn(v.Args[0], isGuess) }) {
				return false
			}
		case len(b.Preds) == 1 && from.Dominates(l.Latch) && !slices.ContainsFunc(t.skipped, func(other *ir.Block) bool { return other.Preds[0] == from }):
			t.skipped = append(t.skipped, b)
		default:
			return false
		}
	}
	return !t.Searches && !l.HasInner()
}

// goesOn lists the conditions under which a block stays in its loop, each with its wanted value.
func goesOn(b *ir.Block) (conditions []*ir.Value, wanted bool) {
	wanted = b.Loop.Contains(b.Succs[0])
	if x, y, ok := b.Cond.Conjuncts(wanted); ok {
		return []*ir.Value{x, y}, wanted
	}
	return []*ir.Value{b.Cond}, wanted
}

// findCount looks in the latch. A search must have no branch or store, so that trips past its end do no harm.
func (t *TripLoop) findCount() (found bool) {
	l := t.Loop
	if !l.IsExiting(l.Latch) {
		return false
	}
	conditions, wanted := goesOn(l.Latch)
	for _, condition := range conditions {
		if !found {
			t.Count, found = countOf(l, condition, wanted)
		}
	}
	branches := false
	for _, b := range l.Blocks {
		t.Searches = t.Searches || l.IsExiting(b) && (b != l.Latch || len(conditions) > 1)
		branches = branches || b.Cond != nil && !l.IsExiting(b)
	}
	if trips, known := t.trips(); !found || known && trips < int64(t.span) {
		return false
	}
	return !t.Searches || !branches && !l.HasInner() && !l.Holds((*ir.Value).HasEffect)
}

// gain is how much faster one trip gets.
func (k *Kernel) gain(t *TripLoop) float64 {
	costs := &k.Job.Target.Costs
	var serial, chain, links float64
	for _, r := range t.Reductions {
		if _, ok := r.InAnyOrder(); ok {
			links += float64(len(r.Links)) * costs.Simple.Throughput
			continue
		}
		step := costs.Simple
		if r.Phi.Bits() == 0 {
			step = costs.Multiply
		}
		serial += float64(len(r.Links)) * (step.Throughput + costs.ContiguousAccess.Throughput)
		chain = max(chain, float64(len(r.Links))*step.Latency*costs.ScalarShare.Latency)
	}
	return max(t.Body.ScalarCycles()+serial+links, chain) / max(t.Body.Cycles()+serial, chain)
}
