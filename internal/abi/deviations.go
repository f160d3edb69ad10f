package abi

import (
	"fmt"
	"slices"
	"strings"
)

// Deviations is a set of departures from what the compiler's cost model would choose. Timing
// decides which a kernel gets. One that does not apply to a kernel changes nothing.
type Deviations uint32

// The deviations.
const (
	// HalfInterleaving and its kin scale the number of interleaved vectors.
	HalfInterleaving Deviations = 1 << iota
	QuarterInterleaving
	DoubleInterleaving
	// OtherArrangement puts interleaved vectors in rows if they were side by side, and the reverse.
	OtherArrangement
	// OtherDimension has the lanes follow the second best dimension.
	OtherDimension
	// OtherLoopForm runs in vectors the loops that would run lane by lane, and the reverse.
	OtherLoopForm
	// OtherGathers uses the gather instruction where single loads would stand, and the reverse.
	OtherGathers
	// NoGuards keeps bounds tests in the interleaved code, which suits tests that often fail.
	NoGuards
	NoPrefetch
	// MorePrefetch also asks ahead in all loops, and on a CPU for a[index[id]] however short the code around it.
	MorePrefetch
	// CachedStores ignores Schedule.StreamFromBytes.
	CachedStores
	// OneLane is the scalar lowering.
	OneLane
	NoCoarseningInX
	NoCoarseningInY
	NoUnrolling
	// OtherBlock gives a GPU's blocks another shape, if the kernel does not depend on its work-group size.
	OtherBlock
	// HalfOccupancy has a GPU's assembler plan for half the threads that a compute unit can hold.
	HalfOccupancy
	NoPrivatisation
	// LargePrivatisation also copies buffers that only many updates pay for.
	LargePrivatisation
	// Unspecialised is the general variant in place of the specialised one.
	Unspecialised
)

// DeviationNames has the name of each, in the order of their bits.
var DeviationNames = []string{
	"half-interleaving", "quarter-interleaving", "double-interleaving", "other-arrangement", "other-dimension", "other-loop-form",
	"other-gathers", "no-guards", "no-prefetch", "more-prefetch", "cached-stores", "one-lane",
	"no-coarsening-x", "no-coarsening-y", "no-unrolling", "other-block", "half-occupancy",
	"no-privatisation", "large-privatisation", "unspecialised",
}

// Has reports whether any of the given ones is in the set.
func (d Deviations) Has(some Deviations) bool { return d&some != 0 }

func (d Deviations) String() string {
	var names []string
	for i, name := range DeviationNames {
		if d.Has(1 << i) {
			names = append(names, name)
		}
	}
	if names == nil {
		return "model"
	}
	return strings.Join(names, ",")
}

// ParseDeviations reads what String writes.
func ParseDeviations(text string) (d Deviations, err error) {
	if text == "model" {
		return 0, nil
	}
	for name := range strings.SplitSeq(text, ",") {
		bit := slices.Index(DeviationNames, name)
		if bit < 0 {
			return 0, fmt.Errorf("%q is not one of %s", name, strings.Join(DeviationNames, ", "))
		}
		d |= 1 << bit
	}
	return d, nil
}
