package vector

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

const (
	maxParts = 16
	// maxFastSize bounds the operations of a region's fast code, for the sake of compile time.
	maxFastSize = 3000
	// maxSpelledOut bounds the gathers and scatters that become an instruction for each lane.
	maxSpelledOut = 32
	// assumedWidth is the work-items in a row of the range.
	assumedWidth = 512
	// widerGain is how much less a larger bundle must cost to be chosen.
	widerGain = 0.92
)

func withCarries(f *ir.Func) *ir.Func {
	f = f.Clone()
	carryOutOfLoops(f)
	return f
}

// planGeneralCode gives each region code for one vector with any mask.
func planGeneralCode(k *kernel) {
	full := k.job.FixedSize() && k.extent[k.order[0]]%k.lanes == 0
	for _, r := range k.regions {
		r.general = k.analyse(withCarries(r.f), bundle{lanes: k.lanes, across: 1, rows: 1, full: full}, false)
		r.once = !k.suspends
		r.general.f.Each(func(v *ir.Value) {
			spills := v.Op == ir.Spill && k.slots[v.Aux].shape.byItem
			r.once = r.once && !spills && v.Op != ir.StorePrivate && !r.general.shape(v).byItem
		})
		for _, b := range r.general.f.Blocks {
			r.once = r.once && (b.Cond == nil || !r.general.shape(b.Cond).byItem)
		}
	}
}

// planFastCode adds code for full bundles, of the size that costs least.
func planFastCode(k *kernel) {
	if k.suspends {
		return
	}
	for _, r := range k.regions {
		size := 0
		r.general.f.Each(func(v *ir.Value) {
			if size++; isAccess(v) && r.general.isScattered(v) {
				size += k.lanes
			}
		})
		if r.once || size > maxFastSize {
			continue
		}
		f := r.general.f
		guarded := assumeGuards(r.general, r.f)
		if guarded != nil {
			f = withCarries(guarded)
		}
		r.fast = k.bestBundle(f, size, r.general, guarded != nil)
		b := r.fast.bundle
		switch whole := k.extent[k.order[0]]%b.span() == 0 && k.extent[k.order[1]]%b.rows == 0; {
		case guarded == nil && whole && k.job.FixedSize():
			r.general = nil
		case k.job.FixedSize() && k.extent[k.order[0]] < b.lanes:
			r.fast = nil
		default:
			r.general.spare = true
		}
	}
}

func (k *kernel) bestBundle(f *ir.Func, size int, general *analysis, guarded bool) *analysis {
	// Guards in several dimensions usually fail at both ends of each row, and for the whole bundle.
	edgeCost := 0.0
	if guarded && k.extent[k.order[1]] > 1 {
		edgeCost = 2 * general.cost() / assumedWidth
	}
	costOf := func(a *analysis) float64 { return a.cost() + edgeCost*float64(a.bundle.span()) }
	best := k.analyse(f, bundle{lanes: k.lanes, across: 1, rows: 1, full: true}, false)
	if k.subGroups {
		return best
	}
	least := costOf(best)
	for parts := 2; parts <= maxParts && parts*size <= maxFastSize; parts *= 2 {
		var winner *analysis
		cheapest := least * widerGain
		for rows := 1; rows <= parts; rows *= 2 {
			b := bundle{lanes: k.lanes, across: parts / rows, rows: rows, full: true}
			if !k.fits(b.span(), k.order[0], b.across == 1) || !k.fits(rows, k.order[1], rows == 1) {
				continue
			}
			a := k.analyse(f, b, false)
			if cost := costOf(a); cost < cheapest {
				winner, cheapest = a, cost
			}
		}
		if winner == nil {
			break
		}
		best, least = winner, cheapest
	}
	return best
}

// fits reports whether groups are mostly whole bundles of n work-items along a dimension.
func (k *kernel) fits(n, dimension int, least bool) bool {
	extent := k.extent[dimension]
	if k.job.FixedSize() {
		return least || extent%n == 0 || extent%n*4 <= extent-extent%n
	}
	return least || 2*n <= extent
}

// roomyDepth returns the least depth of loops at which the code can afford to
// spell out each lane of a gather or scatter.
func (a *analysis) roomyDepth() int {
	const never = 1 << 30
	if a.spare {
		return never
	}
	sparse := make([]int, len(a.f.Loops)+1)
	seen := map[*ir.Value]bool{}
	a.f.Each(func(v *ir.Value) {
		if isAccess(v) && !seen[v.Args[0]] && a.isScattered(v) {
			sparse[v.Block.Depth()] += a.bundle.parts()
			seen[v.Args[0]] = true
		}
	})
	room := maxSpelledOut
	for depth, count := range slices.Backward(sparse) {
		// The innermost loops get their way, as long as that stays within reason.
		if depth > 0 && room == maxSpelledOut && count > room && count <= 8*maxSpelledOut {
			return depth
		}
		if room -= count; room < 0 {
			return depth + 1
		}
	}
	return 0
}
