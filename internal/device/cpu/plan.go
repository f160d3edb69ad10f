package cpu

import (
	"fmt"
	"math/bits"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/device/cpu/pool"
	"github.com/heddle-cl/heddle/internal/profile"
	"github.com/heddle-cl/heddle/internal/round"
	"github.com/heddle-cl/heddle/internal/variant"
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
	// mostTileItems is as large as the largest work-group.
	mostTileItems = 4096
	// A kernel with a buffer of largeBufferBytes is unlikely to find its data in the core's own caches.
	largeBufferBytes = 512 << 10
	// mostItemBytes is more than most work-items write.
	mostItemBytes = 64
	// tileScratchBytes keeps the private memory of a tile in the cache.
	tileScratchBytes = 128 << 10
)

// request is all that a plan depends on, besides the values of arguments.
type request struct {
	global, local           [3]uint64
	argLocalBytes, separate uint64
	smallIDs, smallBuffers  bool
	disjoint, concurrent    bool
	padded, largeData       bool
	images                  abi.ImageTraits
	inBounds                *abi.AccessSet // nil unless bounds alone are checked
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
	variant       *variant.Variant[code]
	uses          abi.Uses
	quick         *quickStart // nil unless the code is quick code that will be replaced
}

func (p *plan) groupCount() uint64 { return p.groups[0] * p.groups[1] * p.groups[2] }

// Describe tells the profile of the code.
func (p *plan) Describe(d *profile.Details) {
	d.Lanes, d.Reason, d.Variant = p.variant.Code.Lanes, p.variant.Code.Reason, p.variant.Code.savedAs
}

// fill works in place, since it is on the path of every launch.
func (r *request) fill(k *abi.Kernel, launch *device.Launch, info *device.Info) {
	smallIDs := true
	for i := range r.global {
		r.global[i], r.local[i] = launch.Global[i], launch.Local[i]
		smallIDs = smallIDs && launch.Offset[i]+launch.Global[i] < abi.SmallLimit // The core has ruled out overflow.
	}
	r.argLocalBytes, r.separate = launch.ArgLocalBytes, launch.Separate
	r.smallIDs, r.smallBuffers = smallIDs, smallIDs && launch.LargestMemory < abi.SmallLimit
	r.disjoint, r.concurrent, r.padded = launch.Disjoint, launch.Concurrent, launch.Padded
	r.largeData = launch.LargestMemory >= min(largeBufferBytes, info.CacheBytes/2)
	r.images = k.ImageTraits(launch.Args)
}

func (k *kernel) newPlan(r request, launch *device.Launch) (*plan, error) {
	uses := k.description.Uses
	p := &plan{request: r, local: k.localSize(&r), uses: uses}
	key := k.bestKey(&r, p.local)
	wanted := variant.Wanted{
		General: key, Special: k.specialKey(&r, key), MaySpecialise: true, FewMayBeLong: uses.Has(abi.UsesLoops),
		MayStartQuickly: k.mayStartQuickly(&r, p.local), HasQuickCode: k.hasQuickCode(&r),
	}
	if tiers() == tiersQuick && wanted.MayStartQuickly {
		key.Quick = true
		wanted = variant.Wanted{General: key}
	}
	var err error
	p.variant, p.final, err = k.variants.Choose(&wanted, launch)
	if err != nil {
		return nil, err
	}
	if upgrade := p.variant.Upgrade; upgrade != nil {
		if wanted.MayStartQuickly {
			if quick := k.quickPlan(*p); quick != nil {
				return quick, nil
			}
		}
		p.variant = upgrade.Await()
	}
	// Another cut of the range is sound, since such a kernel's variants assume no local size, and
	// the CPU treats every scope of an atomic operation or fence as the whole system.
	// Work-items that wait for each other must stay in the groups that the application chose.
	mayWait := p.variant.Code.Yields && r.local[0] != 0
	if !uses.Has(abi.UsesGroups) && !r.concurrent && !mayWait {
		p.local = k.tile(p)
	}
	return p, k.complete(p)
}

// localSize is that of the launch, if the kernel depends on it.
func (k *kernel) localSize(r *request) [3]uint64 {
	if k.description.Uses.Has(abi.UsesGroups) && r.local[0] == 0 {
		return k.SuggestLocalSize(&device.Range{Global: r.global})
	}
	return r.local
}

func (k *kernel) tile(p *plan) [3]uint64 {
	return tile(p.request.global, &p.variant.Code.CPUCode, p.uses.Has(abi.UsesLoops), uint64(k.program.device.info.ComputeUnits))
}

// complete works out what follows from a plan's variant and work-group size.
func (k *kernel) complete(p *plan) error {
	r := &p.request
	for i, size := range p.local {
		p.groups[i] = round.DivideUp(r.global[i], size)
	}
	scratchBytes, err := k.scratchBytes(p)
	items := r.global[0] * r.global[1] * r.global[2]
	p.kernel = pool.Kernel{
		Entry:        p.variant.Code.entry,
		ScratchBytes: r.argLocalBytes + scratchBytes,
		Ordered:      p.uses.Has(abi.UsesAtomics),
		Concurrent:   r.concurrent,
		Bounded:      !p.uses.Has(abi.UsesLoops|abi.UsesPrintf|abi.UsesEnqueue) && !r.concurrent && items <= mostBoundedItems,
	}
	return err
}

// bestKey returns all that code may assume of the launches of a request.
func (k *kernel) bestKey(r *request, local [3]uint64) (key variant.Key) {
	key.Assumptions = abi.Assumptions{
		SmallIDs: r.smallIDs, SmallBuffers: r.smallBuffers, Padded: r.padded, Disjoint: r.disjoint, Separate: r.separate, Images: r.images,
	}
	key.LargeData = r.largeData
	if r.inBounds != nil {
		key.InBounds = *r.inBounds
	}
	switch uses := k.description.Uses; {
	case uses.Has(abi.UsesGroups):
		key.TypicalSize = typicalSize(local)
		if r.global[0]%local[0] == 0 && r.global[1]%local[1] == 0 && r.global[2]%local[2] == 0 {
			key.LocalSize = [3]uint32{uint32(local[0]), uint32(local[1]), uint32(local[2])}
		}
	case uses.Has(abi.UsesLoops):
		key.TypicalSize = typicalSize(shareOf(r.global, uint64(k.program.device.info.ComputeUnits)))
	default:
		key.TypicalSize = typicalSize(r.global)
	}
	return key
}

// specialKey adds what is worth a compilation only if launches repeat.
func (k *kernel) specialKey(r *request, key variant.Key) variant.Key {
	info := &k.program.device.info
	// Programs for CPUs launch a work-item for each core, whose loops step by their number.
	if k.description.Uses.Has(abi.UsesLoops) && shareOf(r.global, uint64(info.ComputeUnits)) == [3]uint64{1, 1, 1} {
		key.GlobalSize = [3]uint32{uint32(r.global[0]), uint32(r.global[1]), uint32(r.global[2])}
	}
	if share := round.DivideUp(k.program.device.nontemporalBytes(), r.global[0]*r.global[1]*r.global[2]); share > 0 && share <= mostItemBytes && r.disjoint {
		key.StreamFromBytes = 1 << bits.Len64(share-1)
	}
	return key
}

// scratchBytes returns what each thread needs for a work-group's private memory and local variables.
func (k *kernel) scratchBytes(p *plan) (uint64, error) {
	info, code := &k.program.device.info, &p.variant.Code
	padded := uint64(1)
	for i, size := range p.local {
		padded *= round.Up(size, uint64(code.Interleaving[i]))
	}
	over, itemBytes := bits.Mul64(padded, code.ScratchItemBytes)
	most := info.MaxAllocBytes / min(uint64(info.ComputeUnits), p.groupCount())
	if over != 0 || itemBytes > most || code.ScratchBytes > most-itemBytes {
		return 0, fmt.Errorf("a work-group's private memory is over the limit of %d MiB for each thread", most>>20)
	}
	return code.ScratchBytes + itemBytes, nil
}

// typicalSize rounds sizes coarsely, so that few variants serve all.
func typicalSize(sizes [3]uint64) (typical [3]uint32) {
	for i, size := range sizes {
		switch {
		case size == 1:
			typical[i] = 1
		case size < 7:
			typical[i] = 4
		case size < 12:
			typical[i] = 8
		case size < 64:
			typical[i] = 16
		default:
			typical[i] = 256
		}
	}
	return typical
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

// tile chooses the work-groups of a kernel that does not depend on their size. Length along the
// vectorised dimension comes first, because it suits the prefetcher.
func tile(global [3]uint64, code *abi.CPUCode, loops bool, threads uint64) (local [3]uint64) {
	items := min(global[0]*global[1]*global[2]/(threads*groupsPerThread), mostTileItems)
	if !loops {
		items = max(items, leastStraightItems)
	}
	if code.ScratchItemBytes > 0 {
		items = min(items, tileScratchBytes/code.ScratchItemBytes)
	}
	steps := max(items/uint64(code.Interleaving[0]*code.Interleaving[1]*code.Interleaving[2]), 1)
	for _, i := range [...][3]int{{0, 1, 2}, {1, 0, 2}, {2, 0, 1}}[min(code.Along, 2)] {
		size, step := global[i], uint64(code.Interleaving[i])
		across := round.DivideUp(size, step)
		taken := round.DivideUp(across, round.DivideUp(across, steps)) // as even as can be
		local[i] = min(taken*step, size)
		steps /= taken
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
