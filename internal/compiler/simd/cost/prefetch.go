package cost

import (
	"maps"
	"math"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/access"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

const (
	// prefetchShare is the most that a gather's prefetches may add to code whose data turns out to be in the cache.
	prefetchShare = 0.125
	// A prefetch along a row is ahead by between these distances, and all together by about prefetchedBytes.
	nearestPrefetch, furthestPrefetch, prefetchedBytes = 384, 1536, 16 << 10
	// A loop that reads so few lines at each leap, or waits for gathers, has too few misses under way by itself.
	narrowLeapLines = 2
)

// PrefetchesRow reports whether an access to consecutive elements asks for those of later work-items. The
// processor follows only a few streams, only within a page, and not through masked loads.
func (m *Model) PrefetchesRow(v *ir.Value, isMasked bool) bool {
	schedule := &m.Job.Schedule
	switch {
	case schedule.Deviations.Has(abi.NoPrefetch) || !schedule.LargeData || !access.IsGlobal(m.Analysis, v) || v.Is(ir.Streaming):
		return false
	case isMasked && v.Op == llvm.Load || schedule.Deviations.Has(abi.MorePrefetch):
		return true
	case v.Block.Loop == nil:
		// A loop over tiles may take the next one of a row. Other loops keep the next group waiting for long.
		return !m.Repeats || schedule.TypicalSize[m.Order[1]] > 1
	}
	isNarrow := m.Class(v.Args[0]).Stride*int64(m.Interleaving.Span()) <= narrowLeapLines*m.costs.CacheLineBytes
	return access.LeapsThroughNewData(m.Analysis, v) && (isNarrow || v.Block.Loop.Holds(m.isGather))
}

func (m *Model) isGather(v *ir.Value) bool {
	return v.Op == llvm.Load && access.IsScattered(m.Analysis, v)
}

// PrefetchBytes is how far those prefetches are ahead. What they bring must stay in the first cache until it is used.
func (m *Model) PrefetchBytes() int64 {
	rows, streams, seen := int64(m.Interleaving.Rows), int64(0), map[*ir.Value]bool{}
	if m.Job.FixedSize() {
		rows = int64(m.Job.Assumptions.LocalSize[m.Order[1]])
	}
	m.Func.Each(func(v *ir.Value) {
		if !v.IsLoadOrStore() || seen[v.Args[0]] || m.Class(v.Args[0]).Stride == 0 || !m.PrefetchesRow(v, m.Partial[v.Block.ID]) {
			return
		}
		count := int64(math.Pow(assumedTrips, float64(min(v.Block.Depth(), 2))))
		if m.Class(v.Args[0]).ByRow {
			count *= rows
		}
		streams, seen[v.Args[0]] = streams+count, true
	})
	return min(max(prefetchedBytes/max(streams, 1), nearestPrefetch), furthestPrefetch) &^ (m.costs.CacheLineBytes - 1)
}

// PrefetchedGathers returns, by address, the gathers whose next elements are worth asking for. In short
// code the processor overlaps the misses of several vectors by itself, and prefetches only cost.
func (m *Model) PrefetchedGathers() map[*ir.Value]*access.Indirection {
	deviations := m.Job.Schedule.Deviations
	if m.Fallback || deviations.Has(abi.NoPrefetch) || !m.Job.Schedule.LargeData {
		return nil
	}
	all, counts := map[*ir.Value]*access.Indirection{}, map[*uniformity.Scope]float64{}
	m.Func.Each(func(v *ir.Value) {
		if found := access.FindIndirection(m.Analysis, v); found != nil && all[v.Args[0]] == nil {
			all[v.Args[0]] = found
			counts[m.Scopes[v.Block.Loop]]++
		}
	})
	items, affords := float64(m.Interleaving.Parts()*m.Interleaving.Lanes), map[*uniformity.Scope]bool{}
	for s, count := range counts {
		affords[s] = count*items*m.costs.PrefetchLane <= prefetchShare*m.scopeCost(s) || deviations.Has(abi.MorePrefetch)
	}
	maps.DeleteFunc(all, func(_ *ir.Value, found *access.Indirection) bool { return !affords[m.Scopes[found.Index.Block.Loop]] })
	return all
}
