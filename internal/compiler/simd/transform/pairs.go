package transform

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// pairRegisters gives each vector two registers, on a target whose registers are narrow and many.
// Unlike interleaving, that also halves the tests of masks and the work of the masked version.
// Any number of lanes is sound unless they have to follow the sub-groups.
func pairRegisters(k *Kernel) {
	if !k.Job.Target.Costs.PairRegisters || k.followsSubGroups() || !k.fits(2*k.Lanes, k.Order[0]) {
		return
	}
	closed := k.Func.WithLiveOuts()
	// A loop that ends by the data would wait for the slowest of twice the lanes.
	one := k.model(closed, k.narrowest(true))
	if slices.ContainsFunc(closed.Loops, func(l *ir.Loop) bool { return one.EndsByData(one.Scopes[l]) }) {
		return
	}
	cycles := func(lanes, across int) float64 {
		return k.model(closed, uniformity.Interleaving{Lanes: lanes, Across: across, Rows: 1, Full: true}).Cycles()
	}
	if cycles(2*k.Lanes, 1) <= min(widerGain*one.Cycles(), cycles(k.Lanes, 2)/widerGain) {
		k.Lanes *= 2
	}
}
