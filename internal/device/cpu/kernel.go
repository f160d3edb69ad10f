package cpu

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/checker/bounds"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/profile"
	"github.com/heddle-cl/heddle/internal/settings"
	"github.com/heddle-cl/heddle/internal/variant"
)

const (
	// recentBits sets the size of kernel.recent.
	recentBits = 4
	// A kernel with more code than largeCodeBytes takes too long to compile twice.
	largeCodeBytes = 128 << 10
	// compileTimePerByte is typical of the best code.
	compileTimePerByte = 6 * time.Microsecond
)

var (
	specialise = sync.OnceValue(settings.CPUSpecialise.Get)
	// background admits one compilation at a time, to leave the cores to kernels. A specialised
	// variant waits about as long as it takes to compile.
	background = variant.NewBackground(1, 100*time.Millisecond)
)

// deviationsFor lists those worth a trial, the likeliest first.
func deviationsFor(k *abi.Kernel, info *device.Info) []abi.Deviations {
	deviations := []abi.Deviations{
		abi.DoubleInterleaving, abi.HalfInterleaving, abi.OtherLoopForm, abi.NoGuards, abi.MorePrefetch, abi.CachedStores, abi.OtherGathers,
		abi.OtherArrangement, abi.QuarterInterleaving, abi.Unspecialised, abi.NoPrefetch, abi.OtherDimension, abi.NoPrivatisation,
	}
	// The copies count as private memory, whose limit a trial must stay well within.
	if 8*uint64(abi.LargePrivatisation.PrivatisedBytes())*uint64(info.ComputeUnits) <= info.MaxAllocBytes {
		deviations = slices.Insert(deviations, 0, abi.LargePrivatisation)
	}
	// Work-items that meet may count on lock step, and such a program must not change its results as it warms up.
	if !k.Uses.Has(abi.UsesCollectives | abi.UsesAtomics) {
		deviations = append(deviations, abi.OneLane)
	}
	if !k.Uses.Has(abi.UsesLoops) {
		deviations = slices.DeleteFunc(deviations, func(d abi.Deviations) bool { return d.Has(abi.OtherLoopForm | abi.OneLane) })
	}
	return deviations
}

// kernel is one entry point of a program.
type kernel struct {
	program     *program
	description *abi.Kernel
	variants    *variant.Cache[code]
	// prover is nil unless bounds alone are checked.
	prover func() *bounds.Prover
	// recent holds final plans by the hash of their request, so that a launch which repeats
	// takes no lock and allocates nothing.
	recent [1 << recentBits]atomic.Pointer[plan]
}

// code is a variant's machine code, ready to run.
type code struct {
	abi.CPUCode // without its Object
	entry       uintptr
	strings     []string // for printf
	savedAs     string   // in profile.VariantFolder
}

func (k *kernel) Limits() device.KernelLimits {
	info := &k.program.device.info
	multiple := max(info.PreferredMultiple, uint64(k.description.SubGroupSize))
	return device.KernelLimits{MaxGroupSize: info.MaxGroupSize, PreferredMultiple: multiple, ConcurrentGroups: uint64(info.ComputeUnits)}
}

func (k *kernel) SubGroupSize([3]uint64) uint64 {
	return cmp.Or(uint64(k.description.SubGroupSize), uint64(k.program.device.request.Target.SubGroupSize))
}

func (k *kernel) SpillBytes() (uint64, error) {
	text, err := k.program.binary.Listing(k.program.device.Request(k.description), protocol.SpillBytes)
	if err != nil {
		return 0, fmt.Errorf("%w: kernel %s: %s", device.ErrResources, k.description.Title(), err.Error())
	}
	return strconv.ParseUint(string(text), 10, 64)
}

func (k *kernel) Prepare(launch *device.Launch) error {
	var asked request
	asked.fill(k.description, launch, &k.program.device.info)
	if k.prover != nil {
		asked.inBounds = k.proveBounds(&asked, launch)
	}
	slot := &k.recent[asked.hash()>>(64-recentBits)]
	p := slot.Load()
	if p == nil || p.request != asked || !p.variant.Accepts(k.description, launch.Args) {
		var err error
		p, err = k.newPlan(asked, launch)
		if err != nil {
			return fmt.Errorf("%w: kernel %s: %s", device.ErrResources, k.description.Title(), err.Error())
		}
		if p.final {
			slot.Store(p)
		}
	}
	launch.Local, launch.Code = p.local, p
	return nil
}

// Compile implements variant.Compiler.
func (k *kernel) Compile(key variant.Key, _ bool) (*variant.Variant[code], error) {
	generated, err := k.program.binary.Generate(k.requestFor(key))
	if err != nil {
		return nil, err
	}
	return k.install(key, &generated)
}

// Cached implements variant.Compiler.
func (k *kernel) Cached(key variant.Key) *variant.Variant[code] {
	generated, found := k.program.binary.Cached(k.requestFor(key))
	if !found {
		return nil
	}
	v, _ := k.install(key, &generated) // Launches go on with the code that they have.
	return v
}

func (k *kernel) requestFor(key variant.Key) *abi.Generate {
	r := k.program.device.Request(k.description)
	key.Scalar = r.Schedule.Scalar
	r.Assumptions, r.Schedule = key.Assumptions, key.Schedule
	return r
}

func (k *kernel) install(key variant.Key, generated *abi.Code) (*variant.Variant[code], error) {
	entry, err := k.program.install(generated.CPU.Object)
	if err != nil {
		return nil, err
	}
	v := &variant.Variant[code]{
		Key:         key,
		Digest:      sha256.Sum256(generated.CPU.Object),
		Code:        code{CPUCode: generated.CPU, entry: entry, strings: generated.Strings},
		OneAtATime:  generated.CPU.Lanes == 1 && key.TypicalSize == abi.SingleItem,
		Large:       len(generated.CPU.Object) > largeCodeBytes,
		Compilation: compileTimePerByte * time.Duration(len(generated.CPU.Object)),
	}
	v.Code.Object = nil
	if profile.VariantFolder != "" {
		v.Code.savedAs, _ = k.program.binary.SaveVariant(profile.VariantFolder, k.requestFor(key)) // Its reader says what is missing.
	}
	for i, size := range generated.CPU.Interleaving {
		v.Code.Interleaving[i] = max(size, 1)
	}
	return v, nil
}
