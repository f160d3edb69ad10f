package gpu

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/settings"
	"github.com/heddle-cl/heddle/internal/variant"
)

// maxRanges is how many ranges a kernel remembers.
const maxRanges = 64

// background admits several compilations at a time, since a GPU leaves the host's cores idle.
var background = variant.NewBackground(8, 0)

// deviations lists those worth a trial, the likeliest first.
var deviations = []abi.Deviations{
	abi.OtherBlock, abi.Unspecialised, abi.HalfOccupancy, abi.MorePrefetch, abi.NoCoarseningInX, abi.NoCoarseningInY, abi.NoUnrolling,
	abi.NoPrefetch, abi.NoPrivatisation,
}

// kernel is one entry point of a program.
type kernel struct {
	*abi.Kernel
	program   *program
	mode      variant.Mode
	variants  *variant.Cache[*code]
	described []int // its GPUDescriptors

	mu     sync.Mutex
	ranges map[launchKey]*choice
	last   *choice
}

// launchKey is all that a plan depends on, besides the values of arguments.
type launchKey struct {
	device.Range
	images                        abi.ImageTraits
	disjoint, aligned, concurrent bool
}

// choice is the plan that launches with one key get at present. It is guarded by kernel.mu.
type choice struct {
	key    launchKey
	wanted variant.Wanted
	// plan has no code until variant is set.
	plan    *plan
	variant *variant.Variant[*code]
	final   bool
	// block is for the variants that have none of their own.
	block [3]uint64
}

func newKernel(p *program, description *abi.Kernel) *kernel {
	k := &kernel{Kernel: description, program: p, mode: variant.Mode(settings.GPUSpecialise.Get()), ranges: map[launchKey]*choice{}}
	k.described = description.GPUDescriptors()
	k.variants = variant.NewCache(description, k, k.mode, background)
	k.variants.Measure(variant.Tuning{Binary: p.executable, Processor: p.device.info.Name, Deviations: deviations})
	return k
}

// Limits holds for any kernel, since the assembler fits its registers to the group's size. For
// the same reason, a compute unit always holds one group.
func (k *kernel) Limits() device.KernelLimits {
	info := &k.program.device.info
	return device.KernelLimits{MaxGroupSize: info.MaxGroupSize, PreferredMultiple: info.PreferredMultiple, ConcurrentGroups: uint64(info.ComputeUnits)}
}

func (k *kernel) SubGroupSize([3]uint64) uint64 { return uint64(k.program.device.target.SubGroupSize) }

func (k *kernel) SuggestLocalSize(r *device.Range) [3]uint64 {
	if k.RequiredLocalSize[0] != 0 {
		return k.RequiredLocalSize
	}
	d := k.program.device
	return d.dividingBlock(r.Global, k.UniformGroups || d.info.UniformGroups)
}

func (k *kernel) SpillBytes() (uint64, error) {
	general, _, err := k.variants.Choose(&variant.Wanted{}, &device.Launch{})
	if err != nil {
		return 0, err
	}
	bytes, err := k.program.device.context.PrivateBytes(general.Code.function)
	return bytes, k.program.device.explain(err)
}

func (k *kernel) Prepare(l *device.Launch) error {
	for dim, size := range l.Local {
		if l.Concurrent && l.Global[dim]%size != 0 {
			return fmt.Errorf("%w: on a GPU, work-groups that run at once must all have one size", device.ErrResources)
		}
	}
	key := launchKey{Range: l.Range, images: k.ImageTraits(l.Args), disjoint: l.Disjoint, aligned: k.buffersAligned(l.Args), concurrent: l.Concurrent}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.last == nil || k.last.key != key {
		k.last = k.choiceFor(key)
	}
	c := k.last
	if !c.final || !c.variant.Accepts(k.Kernel, l.Args) {
		if err := k.choose(c, l); err != nil {
			return err
		}
	}
	if k.described != nil {
		c.plan = k.withDescriptors(c.plan, l.Args)
	}
	p := c.plan
	if l.Concurrent {
		var err error
		if p, err = k.fitConcurrent(p, l); err != nil {
			return err
		}
	}
	l.Code = p
	return k.allowShared(p.code, uint64(p.sharedBytes)+l.ArgLocalBytes)
}

func (k *kernel) buffersAligned(args []byte) bool {
	var addresses uint64
	for i := range k.Args {
		if arg := &k.Args[i]; arg.Kind == abi.ArgGlobal || arg.Kind == abi.ArgConstant {
			addresses |= binary.LittleEndian.Uint64(args[arg.Offset:])
		}
	}
	return addresses&uint64(k.program.device.target.VectorBytes-1) == 0
}

// choose gives a choice the best variant that is ready for a launch. It needs mu.
func (k *kernel) choose(c *choice, l *device.Launch) error {
	v, final, err := k.variants.Choose(&c.wanted, l)
	if err != nil {
		return err
	}
	if v != c.variant {
		next := *c.plan // Earlier launches still hold the old plan.
		next.code = v.Code
		next.setBlock(cmp.Or(v.Code.block, c.block))
		c.plan = &next
	}
	c.variant, c.final = v, final
	return nil
}

// allowShared needs mu.
func (k *kernel) allowShared(c *code, need uint64) error {
	if need <= c.sharedAllowed {
		return nil
	}
	if need > c.sharedRoom {
		return fmt.Errorf("%w: kernel %s needs %d bytes more local memory than the GPU has", device.ErrResources, k.Name, need-c.sharedRoom)
	}
	d := k.program.device
	err := d.context.AllowSharedBytes(c.function, c.sharedRoom)
	if err == nil {
		c.sharedAllowed = c.sharedRoom
	}
	return d.explain(err)
}

// choiceFor needs mu.
func (k *kernel) choiceFor(key launchKey) *choice {
	c := k.ranges[key]
	if c != nil {
		return c
	}
	c = &choice{key: key, plan: k.newPlan(key)}
	c.block = widened(c.plan.record.LocalSize)
	if k.mode != variant.Off {
		c.wanted = k.bestVariants(key, c.plan)
	}
	if len(k.ranges) >= maxRanges {
		clear(k.ranges)
	}
	k.ranges[key] = c
	return c
}

// takesAnyBlock reports whether nothing in the kernel reaches as far as its work-group.
func (k *kernel) takesAnyBlock() bool {
	return !k.Uses.Has(abi.UsesGroups) && !k.Uses.Has(abi.UsesAtomics)
}

// newPlan returns a plan without code.
func (k *kernel) newPlan(key launchKey) *plan {
	d := k.program.device
	p := &plan{maxGrid: d.target.SIMTLimits.MaxGrid, padded: !k.Uses.Has(abi.UsesGroups), prints: k.Uses.Has(abi.UsesPrintf)}
	block := key.Local
	if p.padded && !key.concurrent {
		block = d.freeBlock(key.Global, key.Local, k.Uses.Has(abi.UsesAtomics))
		if k.takesAnyBlock() && k.Uses.Has(abi.UsesLoops) {
			block = d.spread(key.Global, block)
		}
	} else if block[0] == 0 {
		block = k.SuggestLocalSize(&key.Range)
	}
	p.record = abi.GPULaunch{GlobalSize: key.Global, GlobalOffset: key.Offset, WorkDim: key.Dims}
	p.setBlock(block)
	p.chainable = p.isOneGrid() && !p.prints
	p.brief = d.isOneWave(&p.record) && !k.Uses.Has(abi.UsesLoops)
	return p
}

// bestVariants returns all that code may assume of the launches with a key.
func (k *kernel) bestVariants(key launchKey, p *plan) variant.Wanted {
	d := k.program.device
	var general variant.Key
	general.Disjoint, general.Aligned, general.Images = key.disjoint, key.aligned, key.images
	// A dependent launch saves a fraction of a microsecond, and costs each block a little.
	general.DependentLaunch = d.target.DependentLaunch && d.isOneWave(&p.record)
	for dim, size := range key.Global {
		uneven := !p.padded && size%uint64(p.record.LocalSize[dim]) != 0
		if uneven || key.Offset[dim] != 0 || size > abi.MaxPlainSize || p.record.Groups[dim] > uint64(p.maxGrid[dim]) {
			return variant.Wanted{General: general}
		}
	}
	general.OneGrid, general.LocalSize, general.Dims = true, p.record.LocalSize, key.Dims

	special := general
	for dim, size := range key.Global {
		special.GlobalSize[dim] = uint32(size)
	}
	special.MaxCoarsening, special.ComputeUnits = d.maxCoarsening(&p.record), d.info.ComputeUnits
	return variant.Wanted{General: general, Special: special, MaySpecialise: true}
}
