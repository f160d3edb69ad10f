package cpu

import (
	"cmp"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
)

const recentBits = 4

// kernel holds the variants of one entry point.
type kernel struct {
	program     *program
	description *abi.Kernel
	// recent spares launches that repeat all planning.
	recent [1 << recentBits]atomic.Pointer[plan]

	mu       sync.Mutex
	variants []*variant
	demand   map[wish]*demand
	tunings  map[wish]*tuning
}

// variant is machine code that is ready to run.
type variant struct {
	assumes wish
	abi.CPUCode
	entry     uintptr
	codeBytes int
	habit     habit // guarded by kernel.mu
}

func (k *kernel) Limits() device.KernelLimits {
	info := &k.program.device.info
	multiple := max(info.PreferredMultiple, uint64(k.description.SubGroupSize))
	return device.KernelLimits{MaxGroupSize: info.MaxGroupSize, PreferredMultiple: multiple, ConcurrentGroups: uint64(info.ComputeUnits)}
}

func (k *kernel) SubGroupSize([3]uint64) uint64 {
	return cmp.Or(uint64(k.description.SubGroupSize), uint64(k.program.device.request.Target.SubGroupSize))
}

func (k *kernel) Prepare(launch *device.Launch) error {
	asked := k.requestOf(launch)
	slot := &k.recent[asked.hash()>>(64-recentBits)]
	p := slot.Load()
	if p == nil || p.request != asked || !p.variant.suits(k.description, launch.Args) {
		var err error
		if p, err = k.newPlan(asked, launch); err != nil {
			return fmt.Errorf("%w: kernel %s: %s", device.ErrResources, k.description.Name, err.Error())
		}
		if p.final {
			slot.Store(p)
		}
	}
	launch.Local, launch.Code = p.local, p
	return nil
}

// wish is what tells a kernel's variants apart.
type wish struct {
	abi.Assumptions
	abi.Schedule
}

func (k *kernel) requestFor(w wish) *abi.Generate {
	r := k.program.device.Request(k.description)
	w.Scalar = r.Schedule.Scalar
	r.Assumptions, r.Schedule = w.Assumptions, w.Schedule
	return r
}

func (k *kernel) compile(assumes wish) (*variant, error) {
	code, err := k.program.binary.Generate(k.requestFor(assumes))
	if err != nil {
		return nil, err
	}
	return k.install(assumes, code.CPU)
}

func (k *kernel) install(assumes wish, code abi.CPUCode) (*variant, error) {
	entry, err := k.program.install(code.Object)
	if err != nil {
		return nil, err
	}
	codeBytes := len(code.Object)
	code.Object = nil
	for i, size := range code.Bundle {
		code.Bundle[i] = max(size, 1)
	}
	return &variant{assumes: assumes, CPUCode: code, entry: entry, codeBytes: codeBytes}, nil
}
