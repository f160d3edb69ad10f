package transform

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/round"
)

const (
	// maxPrivateBytes is the private memory above which a vector's would outgrow the caches.
	maxPrivateBytes = 128 << 10
	// minLanes is the shortest vector.
	minLanes = 4
	// otherDimensionGain is how much less it must cost to vectorise another dimension than the first.
	otherDimensionGain = 0.8
)

// refuseUnsuited leaves a kernel to the scalar lowering where that is faster.
func refuseUnsuited(k *Kernel) error {
	switch {
	case k.SubGroups:
	case k.ItemBytes > maxPrivateBytes:
		return RefusalError("its private arrays are too large to have one for each lane")
	case k.Job.Assumptions.LocalSize == abi.SingleItem:
		return RefusalError("a work-group has one work-item")
	case k.Job.Schedule.TypicalSize == abi.SingleItem && len(k.Func.Loops) > 0:
		return RefusalError("there are too few work-items to fill the vectors of all threads")
	}
	return nil
}

// chooseLanes picks the dimension and the number of the lanes. Any choice is sound unless the lanes
// have to follow the sub-groups.
func chooseLanes(k *Kernel) {
	if k.followsSubGroups() {
		return
	}
	var closed *ir.Func
	if k.Extent[1]*k.Extent[2] > 1 {
		closed = k.Func.WithLiveOuts()
	}
	k.Order, k.Lanes = k.bestLanes(closed, -1)
	if k.Job.Schedule.Deviations.Has(abi.OtherDimension) && closed != nil {
		k.Order, k.Lanes = k.bestLanes(closed, k.Order[0])
	}
}

// bestLanes leaves out one dimension, or with -1 none. Closed is nil if there is no choice.
func (k *Kernel) bestLanes(closed *ir.Func, excluded int) (order [3]int, lanes int) {
	bestOrder, bestLanes, leastCycles := k.Order, k.Lanes, 0.0
	for i, order := range [][3]int{{0, 1, 2}, {1, 0, 2}, {2, 0, 1}} {
		extent := k.Extent[order[0]]
		if i > 0 && extent == 1 || i == excluded {
			continue
		}
		k.Order, k.Lanes = order, k.Job.Target.Lanes()
		for k.Lanes > minLanes && k.Lanes/2 >= extent {
			k.Lanes /= 2
		}
		if closed == nil {
			return k.Order, k.Lanes
		}
		busy := float64(extent) / float64(round.Up(int64(extent), int64(k.Lanes)))
		cycles := k.model(closed, k.narrowest(true)).Cycles() / busy
		if leastCycles == 0 || cycles < otherDimensionGain*leastCycles {
			bestOrder, bestLanes, leastCycles = order, k.Lanes, cycles
		}
	}
	return bestOrder, bestLanes
}
