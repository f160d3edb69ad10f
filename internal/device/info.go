package device

import "github.com/heddle-cl/heddle/internal/build"

// Type is a kind of device. Types combine as a set.
type Type uint8

// The types.
const (
	CPU Type = 1 << iota
	GPU
)

// Info describes a device. It never changes.
type Info struct {
	Type     Type
	Name     string
	Vendor   string
	VendorID uint32
	UUID     [16]byte
	// Language lists the extensions and features that programs can use. Devices
	// that share the pointer share their builds.
	Language *build.Language

	// Parent is nil for a root device.
	Parent Device

	ComputeUnits uint32
	// ReservableUnits bounds the sum of ExecutorOptions.ReservedUnits.
	ReservableUnits uint32
	// ParallelCommands, if above 1, is how many executors an out-of-order queue may use.
	ParallelCommands uint32
	// ClockMHz is a function since a GPU's driver takes a while to answer, and few programs ask.
	ClockMHz func() uint32
	// VectorBytes is the width of a work-item's native vectors; 4 on a GPU.
	VectorBytes  uint32
	MaxGroupSize uint64
	MaxItemSizes [3]uint64
	// PreferredMultiple is the usual best divisor of a work-group's size.
	PreferredMultiple uint64
	// UniformGroups says that a local size must divide the global size, whatever the kernel.
	UniformGroups bool
	// MaxSubGroups is the most sub-groups in a work-group; 0 without sub-groups.
	MaxSubGroups uint32

	// Checked says that kernels look for their own mistakes, and so need an EnqueueTree.
	Checked bool

	// HostMemory says that kernels can use any host address.
	HostMemory      bool
	GlobalBytes     uint64
	MaxAllocBytes   uint64
	CacheBytes      uint64
	CacheLineBytes  uint32
	LocalBytes      uint64
	DedicatedLocal  bool
	ConstantBytes   uint64
	MaxArgBytes     uint64
	PrintfBytes     uint64
	ErrorCorrection bool

	TimerResolutionNanos uint64
}
