package cost

import (
	"maps"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/simd/access"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// prefetchShare is the most that prefetches may add to code whose data turns out to be in the cache.
const prefetchShare = 0.125

// PrefetchedGathers returns, by address, the gathers whose next elements are worth asking for. In short
// code the processor overlaps the misses of several vectors by itself, and prefetches only cost.
func (m *Model) PrefetchedGathers() map[*ir.Value]*access.Indirection {
	deviations := m.Job.Schedule.Deviations
	if m.Fallback || deviations.Has(abi.NoPrefetch) {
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
		affords[s] = count*items*m.costs.PrefetchLane <= prefetchShare*m.scopeCost(s) || deviations.Has(abi.PrefetchGathers)
	}
	maps.DeleteFunc(all, func(_ *ir.Value, found *access.Indirection) bool { return !affords[m.Scopes[found.Index.Block.Loop]] })
	return all
}
