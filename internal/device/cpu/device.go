// Package cpu is the device that runs kernels on the host's processors.
package cpu

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/checker"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/device/cpu/memory"
	"github.com/heddle-cl/heddle/internal/device/cpu/pool"
	"github.com/heddle-cl/heddle/internal/printf"
	"github.com/heddle-cl/heddle/internal/ranks"
	"github.com/heddle-cl/heddle/internal/settings"
	"github.com/heddle-cl/heddle/internal/target"
)

const (
	// The least sizes are the specification's.
	leastMemoryBytes, leastLocalBytes, mostLocalBytes = 256 << 20, 32 << 10, 64 << 20
	// mostParallelCommands bounds the streams that one queue adds to each idle worker's search.
	mostParallelCommands = 64
	// vendorID is outside the range of PCI vendors, as Khronos's own are.
	vendorID = 0x1_4844
)

// Device is the processors that the process may use, or some of them.
type Device struct {
	info device.Info
	// request holds what all requests for code have in common.
	request abi.Generate
	system  system
	// processors has an entry for each compute unit, with the units of a NUMA node together.
	processors []int
	pool       *pool.Pool

	mu       sync.Mutex
	reserved []int // the compute units that executors have to themselves
}

// Open returns the device. Its threads start with its first executor.
func Open() (device.Device, error) { return open() }

var open = sync.OnceValues(func() (device.Device, error) {
	d, err := newDevice(system{os.DirFS("/")})
	if err != nil {
		return nil, err
	}
	return d, nil
})

func newDevice(s system) (*Device, error) {
	facts, width := s.processorFacts(), settings.CPUWidth.Get()
	processor := target.Processor{Facts: facts, Vulnerability: s.vulnerability}
	host, err := target.Host(processor, width)
	if err != nil {
		return nil, err
	}
	allowed, err := allowedProcessors()
	if err != nil {
		return nil, err
	}
	allowed = ranks.Cores(allowed)
	var machine unix.Sysinfo_t
	if err := unix.Sysinfo(&machine); err != nil {
		return nil, fmt.Errorf("asking for the size of memory: %w", err)
	}
	quota, memoryBytes := s.limits()
	memoryBytes = min(memoryBytes, machine.Totalram*uint64(machine.Unit))
	if most := uint64(settings.CPUMemory.Get()); most != 0 {
		memoryBytes = min(memoryBytes, max(most, leastMemoryBytes))
	}
	localBytes := min(max(uint64(settings.CPULocalMemory.Get()), leastLocalBytes), mostLocalBytes)
	threads := cmp.Or(settings.CPUThreads.Get(), min(len(allowed), quota))

	d := &Device{request: abi.Generate{Target: host, Checks: checker.Level()}, system: s}
	// The search for races needs the scalar lowering: lanes would not see each other's accesses.
	d.request.Schedule.Scalar = width == "scalar" || d.request.Checks == abi.CheckAll
	var masks [][]int
	d.processors, masks = spread(threads, s.nodes(allowed))
	name := "Heddle CPU"
	if model := processor.Name(); model != "" {
		name += " (" + model + ")"
	}
	identity := sha256.Sum256([]byte(name))
	maxGroupSize := uint64(host.MaxGroupSize)
	d.info = device.Info{
		Type: device.CPU, Name: name, Vendor: "Heddle", VendorID: vendorID, UUID: [16]byte(identity[:]),
		Language:     language(&host),
		ComputeUnits: uint32(threads), ReservableUnits: uint32(threads - 1), ParallelCommands: uint32(min(threads, mostParallelCommands)),
		ClockMHz: sync.OnceValue(func() uint32 { return s.clockMHz(facts) }), VectorBytes: uint32(host.VectorBytes),
		MaxGroupSize: maxGroupSize, MaxItemSizes: [3]uint64{maxGroupSize, maxGroupSize, maxGroupSize},
		PreferredMultiple: uint64(host.Lanes()), MaxSubGroups: host.MaxGroupSize / host.SubGroupSizes.List()[0],
		HostMemory: true, GlobalBytes: memoryBytes, MaxAllocBytes: memoryBytes / 2 &^ (1<<20 - 1),
		CacheBytes:     cmp.Or(uint64(settings.CPUCacheSize.Get()), s.lastCacheBytes(allowed[0])),
		CacheLineBytes: cmp.Or(s.cacheLineBytes(allowed[0]), uint32(host.Costs.CacheLineBytes)),
		LocalBytes:     localBytes, ConstantBytes: 4 << 20, MaxArgBytes: 4096, PrintfBytes: printf.BufferBytes,
		TimerResolutionNanos: 1, Checked: checker.On(),
	}
	d.info.Restrict()
	d.pool = pool.New(pool.Config{Threads: masks, Helpers: true, NontemporalBytes: d.nontemporalBytes()})
	return d, nil
}

// nontemporalBytes is the size from which stores bypass the cache. Below it, the next kernel gains more
// from finding some of them there than the bypass saves.
func (d *Device) nontemporalBytes() uint64 { return d.info.CacheBytes * 3 / 2 }

// allowedProcessors reads the affinity of the process's first thread: the caller's
// own may have been narrowed to one processor.
func allowedProcessors() ([]int, error) {
	const most = 8192
	set := unix.NewCPUSet(most)
	if err := unix.SchedGetaffinityDynamic(os.Getpid(), set); err != nil {
		return nil, fmt.Errorf("asking which processors the process may use: %w", err)
	}
	var allowed []int
	for processor := range most {
		if set.IsSet(processor) {
			allowed = append(allowed, processor)
		}
	}
	return allowed, nil
}

// spread shares threads evenly among processors. Each may run anywhere on its
// NUMA node, so the memory that it touches first stays near it.
func spread(threads int, nodes [][]int) (homes []int, masks [][]int) {
	all := slices.Concat(nodes...)
	for i := range threads {
		home := all[i*len(all)/threads]
		homes, masks = append(homes, home), append(masks, nodes[nodeOf(nodes, home)])
	}
	return homes, masks
}

func nodeOf(nodes [][]int, processor int) int {
	return slices.IndexFunc(nodes, func(members []int) bool { return slices.Contains(members, processor) })
}

// Info describes the device.
func (d *Device) Info() *device.Info { return &d.info }

// Request returns a request for the code of a kernel on this device, with no assumptions.
func (d *Device) Request(kernel *abi.Kernel) *abi.Generate {
	r := d.request
	r.Kernel = *kernel
	return &r
}

// Alloc returns host memory.
func (d *Device) Alloc(size uint64) (device.Memory, error) {
	block, err := memory.Alloc(size)
	if err != nil {
		return nil, err
	}
	return block, nil
}

// AllocHost is Alloc.
func (d *Device) AllocHost(size uint64) (device.Memory, error) { return d.Alloc(size) }
