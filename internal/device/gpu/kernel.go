package gpu

import (
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/round"
	"github.com/heddle-cl/heddle/internal/settings"
)

const (
	// mostShapes is how many variants a kernel gets before further shapes share the generic one.
	mostShapes = 6
	// mostHabits is how many ranges a kernel remembers.
	mostHabits = 64
)

// kernel chooses and compiles the variants of one entry point.
type kernel struct {
	*abi.Kernel
	program *program
	// specialise is the value of HEDDLE_GPU_SPECIALISE.
	specialise string

	mu      sync.Mutex
	shapes  map[wish]*variant
	habits  map[launchKey]*habit
	last    *habit
	tunings int
}

// launchKey is what a plan depends on, besides the values of arguments.
type launchKey struct {
	device.Range
	disjoint, aligned, concurrent bool
}

func newKernel(p *program, description *abi.Kernel) *kernel {
	return &kernel{
		Kernel: description, program: p, specialise: settings.GPUSpecialise.Get(),
		shapes: map[wish]*variant{}, habits: map[launchKey]*habit{},
	}
}

// Limits holds for any kernel, since the assembler fits its registers to the group's size. For
// the same reason, a multiprocessor always holds one group.
func (k *kernel) Limits() device.KernelLimits {
	return device.KernelLimits{MaxGroupSize: k.program.device.info.MaxGroupSize, PreferredMultiple: abi.WarpSize, ConcurrentGroups: k.processors()}
}

func (k *kernel) SubGroupSize([3]uint64) uint64 { return abi.WarpSize }

func (k *kernel) SuggestLocalSize(r *device.Range) [3]uint64 {
	if k.RequiredLocalSize[0] != 0 {
		return k.RequiredLocalSize
	}
	info := &k.program.device.info
	return dividingBlock(r.Global, k.processors(), info.MaxGroupSize, k.UniformGroups || info.UniformGroups)
}

func (k *kernel) processors() uint64 { return uint64(k.program.device.info.ComputeUnits) }

func (k *kernel) Prepare(l *device.Launch) error {
	for dim, size := range l.Local {
		if l.Concurrent && l.Global[dim]%size != 0 {
			return fmt.Errorf("%w: on a GPU, work-groups that run at once must all have one size", device.ErrResources)
		}
	}
	key := launchKey{Range: l.Range, disjoint: l.Disjoint, aligned: k.buffersAligned(l.Args), concurrent: l.Concurrent}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.last == nil || k.last.key != key {
		h, err := k.habitOf(key)
		if err != nil {
			return err
		}
		k.last = h
	}
	p := k.choose(k.last, l)
	l.Code = p
	return k.allowShared(p.variant, uint64(p.sharedBytes)+l.ArgLocalBytes)
}

// allowShared needs mu.
func (k *kernel) allowShared(v *variant, need uint64) error {
	if need <= v.sharedAllowed {
		return nil
	}
	if need > v.sharedRoom {
		return fmt.Errorf("%w: kernel %s needs %d bytes more local memory than the GPU has", device.ErrResources, k.Name, need-v.sharedRoom)
	}
	d := k.program.device
	err := d.context.AllowSharedBytes(v.function, v.sharedRoom)
	if err == nil {
		v.sharedAllowed = v.sharedRoom
	}
	return d.explain(err)
}

func (k *kernel) buffersAligned(args []byte) bool {
	var addresses uint64
	for i := range k.Args {
		if arg := &k.Args[i]; arg.Kind == abi.ArgGlobal || arg.Kind == abi.ArgConstant {
			addresses |= binary.LittleEndian.Uint64(args[arg.Offset:])
		}
	}
	return addresses%abi.PTXBufferAlign == 0
}

// habitOf needs mu.
func (k *kernel) habitOf(key launchKey) (*habit, error) {
	if h := k.habits[key]; h != nil {
		return h, nil
	}
	p := &plan{padded: !k.Uses.Has(abi.UsesGroups), prints: k.Uses.Has(abi.UsesPrintf)}
	block := key.Local
	if p.padded && !key.concurrent {
		block = freeBlock(key.Global, key.Local, k.processors())
	} else if block[0] == 0 {
		block = k.SuggestLocalSize(&key.Range)
	}
	p.record = recordOf(&key.Range, block)
	small := cappedVolume(p.record.Groups) <= k.processors()
	p.chainable, p.brief = p.isOneGrid() && !p.prints, small && !k.Uses.Has(abi.UsesLoops)
	h := &habit{key: key, usual: p, shape: shapeOf(key, p)}
	// Overlapping saves a fraction of a microsecond, and costs each block a little.
	h.shape.DependentLaunch = k.program.device.target.DependentLaunch && small
	shape := h.shape
	if k.specialise == "off" || k.shapes[shape] == nil && len(k.shapes) >= mostShapes {
		shape = wish{}
	}
	if p.variant = k.shapes[shape]; p.variant == nil {
		code, err := k.program.generate(k.Kernel, shape)
		if err != nil {
			return nil, err
		}
		if p.variant, err = k.program.assemble(k.Kernel, shape, code); err != nil {
			return nil, err
		}
		k.shapes[shape] = p.variant
	}
	if len(k.habits) >= mostHabits {
		clear(k.habits)
	}
	k.habits[key] = h
	return h, nil
}

func recordOf(r *device.Range, block [3]uint64) abi.GPULaunch {
	record := abi.GPULaunch{GlobalSize: r.Global, GlobalOffset: r.Offset, WorkDim: r.Dims}
	for dim, size := range block {
		record.LocalSize[dim], record.Groups[dim] = uint32(size), round.DivideUp(r.Global[dim], size)
	}
	return record
}

// shapeOf returns the most that code may assume about a plan's launches.
func shapeOf(key launchKey, p *plan) wish {
	shape := wish{Assumptions: abi.Assumptions{Disjoint: key.disjoint, Aligned: key.aligned}}
	for dim, size := range key.Global {
		uneven := !p.padded && size%uint64(p.record.LocalSize[dim]) != 0
		if uneven || key.Offset[dim] != 0 || size > abi.MaxPlainSize || p.record.Groups[dim] > maxGrid[dim] {
			return shape
		}
	}
	shape.OneGrid, shape.LocalSize, shape.Dims = true, p.record.LocalSize, key.Dims
	return shape
}
