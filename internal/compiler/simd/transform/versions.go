package transform

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/simd/access"
	"github.com/heddle-cl/heddle/internal/compiler/simd/cost"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

const (
	// maxParts bounds the interleaved vectors.
	maxParts = 16
	// maxUnmaskedSize bounds the operations of an unmasked version, for the sake of compile time.
	maxUnmaskedSize = 3000
	// maxUnmaskedTotal does the same for all regions that have loops, and for all that have none.
	maxUnmaskedTotal = 12000
	// assumedWidth is the work-items in a row of the range.
	assumedWidth = 512
	// widerGain is how much less twice the vectors must cost to be chosen.
	widerGain = 0.92
)

// planMaskedVersions gives each region the version that serves any work-group.
func planMaskedVersions(k *Kernel) {
	full := k.Job.FixedSize() && k.Extent[k.Order[0]]%k.NarrowestSpan() == 0
	for _, r := range k.Regions {
		r.Masked = k.model(r.Func.WithLiveOuts(), k.narrowest(full))
		r.Masked.Repeats = r.Barrier != nil && r.Barrier.Block.Loop != nil
		r.Once = !k.Coroutines && k.isSameForAllItems(r.Masked)
	}
}

// isSameForAllItems reports whether one run of a region does all that the group's runs would. Their
// loads and stores are plain and the same, so that repeating them changes nothing without a data race.
func (k *Kernel) isSameForAllItems(m *cost.Model) bool {
	same := true
	m.Func.Each(func(v *ir.Value) {
		spillsEachItem := v.Op == ir.Spill && k.SlotClasses[v.Aux].ByItem
		same = same && !spillsEachItem && v.Op != ir.StorePrivate && !m.Class(v).ByItem
	})
	for _, b := range m.Func.Blocks {
		same = same && (b.Cond == nil || !m.Class(b.Cond).ByItem)
	}
	return same
}

// planUnmaskedVersions adds a version for full vectors, interleaved in the way that costs least.
// Between barriers the work-items may run in any order, so every interleaving is sound.
func planUnmaskedVersions(k *Kernel) {
	if k.Coroutines {
		return
	}
	sizes, totals := make([]int, len(k.Regions)), map[bool]int{}
	for i, r := range k.Regions {
		sizes[i] = codeSize(r.Masked)
		totals[len(r.Func.Loops) > 0] += sizes[i]
	}
	// A specialised variant is compiled while a hot kernel runs, so nobody waits for it.
	budget := 1
	if k.Job.Assumptions.Known != "" {
		budget = 2
	}
	for i, r := range k.Regions {
		mostParts := min(maxParts, budget*maxUnmaskedSize/max(sizes[i], 1), budget*maxUnmaskedTotal/max(totals[len(r.Func.Loops) > 0], 1))
		if r.Once || mostParts == 0 {
			continue
		}
		f := r.Masked.Func
		guarded := assumeBoundsTests(r.Masked.Analysis, r.Func)
		if guarded != nil {
			f = guarded.WithLiveOuts()
		}
		r.Unmasked = k.deviate(k.bestInterleaving(f, mostParts, r.Masked, guarded != nil), f, mostParts)
		r.Unmasked.Repeats = r.Masked.Repeats
		chosen := r.Unmasked.Interleaving
		coversGroup := k.Extent[k.Order[0]]%chosen.Span() == 0 && k.Extent[k.Order[1]]%chosen.Rows == 0
		switch {
		case k.Job.FixedSize() && coversGroup && guarded == nil:
			r.Masked = nil
		case k.Job.FixedSize() && k.Extent[k.Order[0]] < k.NarrowestSpan():
			r.Unmasked = nil
		default:
			r.Masked.Fallback = true
		}
	}
}

// codeSize estimates the instructions for one vector.
func codeSize(m *cost.Model) (size int) {
	m.Func.Each(func(v *ir.Value) {
		size++
		if v.IsAccess() && access.IsScattered(m.Analysis, v) {
			size += m.Interleaving.Lanes
		}
	})
	return size
}

func (k *Kernel) bestInterleaving(f *ir.Func, mostParts int, masked *cost.Model, guarded bool) *cost.Model {
	// Bounds tests in several dimensions usually fail at both ends of each row, and then for all the vectors.
	edgeCycles := 0.0
	if guarded && k.Extent[k.Order[1]] > 1 {
		edgeCycles = 2 * masked.Cycles() / assumedWidth
	}
	cyclesOf := func(m *cost.Model) float64 { return m.Cycles() + edgeCycles*float64(m.Interleaving.Span()) }
	best := k.model(f, k.narrowest(true))
	if k.SubGroups {
		return best
	}
	least := cyclesOf(best)
	for parts := 2; parts <= mostParts; parts *= 2 {
		var winner *cost.Model
		cheapest := least * widerGain
		for rows := 1; rows <= parts; rows *= 2 {
			i := uniformity.Interleaving{Lanes: k.Lanes, Across: parts / rows, Rows: rows, Full: true}
			if i.Across > 1 && !k.fits(i.Span(), k.Order[0]) || rows > 1 && !k.fits(rows, k.Order[1]) {
				continue
			}
			m := k.model(f, i)
			if cycles := cyclesOf(m); cycles < cheapest {
				winner, cheapest = m, cycles
			}
		}
		if winner == nil {
			break
		}
		best, least = winner, cheapest
	}
	return best
}

// deviate changes the model's interleaving as the schedule asks, as far as groups and the code's size allow.
func (k *Kernel) deviate(chosen *cost.Model, f *ir.Func, mostParts int) *cost.Model {
	wanted, i := k.Job.Schedule.Deviations, chosen.Interleaving
	widen := func(inRows bool) bool {
		switch {
		case inRows && k.fits(2*i.Rows, k.Order[1]):
			i.Rows *= 2
		case !inRows && k.fits(2*i.Span(), k.Order[0]):
			i.Across *= 2
		default:
			return false
		}
		return true
	}
	narrow := func() {
		if i.Rows > i.Across {
			i.Rows /= 2
		} else {
			i.Across = max(i.Across/2, 1)
		}
	}
	if wanted.Has(abi.HalfInterleaving) {
		narrow()
	}
	if wanted.Has(abi.QuarterInterleaving) {
		narrow()
		narrow()
	}
	if wanted.Has(abi.DoubleInterleaving) && i.Parts() < maxParts && i.Parts() <= mostParts {
		_ = widen(i.Rows > i.Across) || widen(i.Rows <= i.Across)
	}
	if wanted.Has(abi.OtherArrangement) {
		toRows := i.Rows == 1
		for moves := 0; moves < 2 && toRows && i.Across > 1 && widen(true); moves++ {
			i.Across /= 2
		}
		for !toRows && i.Rows > 1 && widen(false) {
			i.Rows /= 2
		}
	}
	if i == chosen.Interleaving || k.SubGroups {
		return chosen
	}
	return k.model(f, i)
}

// fits reports whether groups are mostly whole runs of n work-items along a dimension.
func (k *Kernel) fits(n, dimension int) bool {
	extent := k.Extent[dimension]
	if k.Job.FixedSize() {
		return extent%n*4 <= extent-extent%n
	}
	return 2*n <= extent
}
