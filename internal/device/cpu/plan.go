package cpu

import (
	"fmt"
	"math/bits"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/device/cpu/pool"
	"github.com/heddle-cl/heddle/internal/round"
)

const (
	// usualGroupSize bounds the groups that the device chooses.
	usualGroupSize = 256
	// groupsPerThread leaves enough groups to even out their differences.
	groupsPerThread = 16
	// leastStraightItems is the smallest tile that is worth a call, in a kernel without loops.
	leastStraightItems = 256
	// mostBoundedItems keeps a launch short even if a branch that saved its work goes the other way.
	mostBoundedItems = 1 << 15
	mostTileItems    = 4096
	// tileScratchBytes keeps the private memory of a tile in the cache.
	tileScratchBytes = 128 << 10
)

// request is all that a plan depends on.
type request struct {
	global, local               [3]uint64
	argLocalBytes               uint64
	small, disjoint, concurrent bool
	images                      abi.ImageTraits
}

// hash has its best bits at the top.
func (r *request) hash() (sum uint64) {
	for i := range r.global {
		sum = (sum + r.global[i] + r.local[i]<<40) * 0x9e3779b97f4a7c15
	}
	return sum
}

// plan says how to run a launch. It never changes.
type plan struct {
	request       request
	final         bool // no better code will come
	local, groups [3]uint64
	kernel        pool.Kernel
	variant       *variant
	uses          abi.Uses
}

func (p *plan) groupCount() uint64 { return p.groups[0] * p.groups[1] * p.groups[2] }

// Lanes tells the profile how many work-items a vector holds.
func (p *plan) Lanes() uint32 { return p.variant.Lanes }

func (k *kernel) requestOf(launch *device.Launch) request {
	small := launch.LargestMemory < abi.SmallLimit
	for i, size := range launch.Global {
		small = small && launch.Offset[i]+size < abi.SmallLimit
	}
	images := k.description.ImageTraits(launch.Args)
	return request{launch.Global, launch.Local, launch.ArgLocalBytes, small, launch.Disjoint, launch.Concurrent, images}
}

func (k *kernel) newPlan(r request, launch *device.Launch) (*plan, error) {
	d, uses := k.program.device, k.description.Uses
	p := &plan{request: r, local: r.local, uses: uses}
	wanted := wish{abi.Assumptions{SmallIDs: r.small, SmallBuffers: r.small, Disjoint: r.disjoint, Images: r.images}, abi.Schedule{TypicalSize: shapeOf(r.global)}}
	if uses.Has(abi.UsesLoops) {
		wanted.TypicalSize = shapeOf(shareOf(r.global, uint64(d.info.ComputeUnits)))
	}
	if uses.Has(abi.UsesGroups) {
		if p.local[0] == 0 {
			p.local = k.SuggestLocalSize(&device.Range{Global: r.global})
		}
		wanted.TypicalSize = shapeOf(p.local)
		if r.global[0]%p.local[0] == 0 && r.global[1]%p.local[1] == 0 && r.global[2]%p.local[2] == 0 {
			wanted.LocalSize = [3]uint32{uint32(p.local[0]), uint32(p.local[1]), uint32(p.local[2])}
		}
	}
	items := r.global[0] * r.global[1] * r.global[2]
	var err error
	if p.variant, p.final, err = k.codeFor(wanted, launch, items); err != nil {
		return nil, err
	}
	if !uses.Has(abi.UsesGroups) && !r.concurrent {
		p.local = tile(r.global, &p.variant.CPUCode, uses.Has(abi.UsesLoops), uint64(d.info.ComputeUnits))
	}
	padded := uint64(1)
	for i, size := range p.local {
		p.groups[i] = round.DivideUp(r.global[i], size)
		padded *= round.Up(size, uint64(p.variant.Bundle[i]))
	}
	over, itemBytes := bits.Mul64(padded, p.variant.ScratchItemBytes)
	threads := min(uint64(d.info.ComputeUnits), p.groupCount())
	if most := d.info.MaxAllocBytes / threads; over != 0 || itemBytes > most || p.variant.ScratchBytes > most-itemBytes {
		return nil, fmt.Errorf("a work-group's private memory is over the limit of %d MiB for each thread", most>>20)
	}
	p.kernel = pool.Kernel{
		Entry:        p.variant.entry,
		ScratchBytes: r.argLocalBytes + p.variant.ScratchBytes + itemBytes,
		Ordered:      uses.Has(abi.UsesAtomics),
		Concurrent:   r.concurrent,
		Bounded:      !uses.Has(abi.UsesLoops|abi.UsesPrintf|abi.UsesEnqueue) && !r.concurrent && items <= mostBoundedItems,
	}
	return p, nil
}

// shapeOf rounds sizes coarsely, so that few variants serve all.
func shapeOf(sizes [3]uint64) (shape [3]uint32) {
	for i, size := range sizes {
		switch {
		case size == 1:
			shape[i] = 1
		case size < 7:
			shape[i] = 4
		case size < 12:
			shape[i] = 8
		case size < 64:
			shape[i] = 16
		default:
			shape[i] = 256
		}
	}
	return shape
}

// shareOf is the part of a range that vectors may span without leaving a thread idle. A thread
// runs two work-items faster one after the other than in half of the shortest vector.
func shareOf(global [3]uint64, threads uint64) [3]uint64 {
	rows := global[1] * global[2]
	if global[0]*rows <= 2*threads {
		return [3]uint64{1, 1, 1}
	}
	return [3]uint64{round.DivideUp(global[0], round.DivideUp(threads, rows)), global[1], global[2]}
}

// tile cuts up the range of a kernel that cannot tell. Length along the lanes comes first,
// because it suits the prefetcher.
func tile(global [3]uint64, code *abi.CPUCode, loops bool, threads uint64) (local [3]uint64) {
	items := min(global[0]*global[1]*global[2]/(threads*groupsPerThread), mostTileItems)
	if !loops {
		items = max(items, leastStraightItems)
	}
	if code.ScratchItemBytes > 0 {
		items = min(items, tileScratchBytes/code.ScratchItemBytes)
	}
	bundles := max(items/uint64(code.Bundle[0]*code.Bundle[1]*code.Bundle[2]), 1)
	for _, i := range [...][3]int{{0, 1, 2}, {1, 0, 2}, {2, 0, 1}}[min(code.Along, 2)] {
		size, step := global[i], uint64(code.Bundle[i])
		across := round.DivideUp(size, step)
		taken := round.DivideUp(across, round.DivideUp(across, bundles)) // as even as can be
		local[i] = min(taken*step, size)
		bundles /= taken
	}
	return local
}

// SuggestLocalSize fills whole vectors first, and then leaves each thread several groups.
func (k *kernel) SuggestLocalSize(r *device.Range) (local [3]uint64) {
	info := &k.program.device.info
	lanes := k.Limits().PreferredMultiple
	items := r.Global[0] * r.Global[1] * r.Global[2]
	most := min(usualGroupSize, info.MaxGroupSize)
	room := min(max(items/(uint64(info.ComputeUnits)*groupsPerThread), lanes), most)
	for i, size := range r.Global {
		local[i] = bestDivisor(size, room, lanes)
		if i == 0 && local[i] < lanes && size > lanes {
			if wider := bestDivisor(size, most, lanes); wider >= lanes {
				local[i] = wider
			} else if !k.description.UniformGroups && !info.UniformGroups && room >= lanes {
				local[i] = room / lanes * lanes
			}
		}
		room = max(room/local[i], 1)
	}
	return local
}

// bestDivisor returns the divisor of size, up to most, that keeps the largest share
// of vector lanes busy; the largest of equals.
func bestDivisor(size, most, lanes uint64) uint64 {
	best := uint64(1)
	for n := uint64(2); n <= min(most, size); n++ {
		if size%n == 0 && n*round.Up(best, lanes) >= best*round.Up(n, lanes) {
			best = n
		}
	}
	return best
}
