// Package device is the interface between the runtime's core and the hardware.
//
// A Device owns memory and programs. An Executor runs one stream of
// commands in order. The core owns the graph of commands, decides when each may be
// submitted, and moves data between devices.
package device

import (
	"errors"
	"time"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build"
)

// A device wraps these, so that the core's callers can tell the kinds apart.
var (
	// ErrOutOfMemory is a failed allocation.
	ErrOutOfMemory = errors.New("out of memory")
	// ErrResources is a launch or queue that needs more than the device has.
	ErrResources = errors.New("out of resources")
	// ErrFence is the outcome of a command that did not run because one of its fences failed.
	ErrFence = errors.New("a command that it waited for failed")
)

// Device is a processor that runs kernels. Its methods are safe for concurrent
// use.
type Device interface {
	Info() *Info
	// Alloc returns memory that kernels can use, aligned to abi.ArgBlockAlign.
	Alloc(size uint64) (Memory, error)
	// AllocHost returns host memory that the device transfers quickly.
	AllocHost(size uint64) (Memory, error)
	// Load makes one instance of a program, with variables of its own. It should
	// be cheap: code is generated when a kernel is first prepared.
	Load(executable *build.Binary) (Program, error)
	NewExecutor(options ExecutorOptions) (Executor, error)
}

// Mirroring is a device with memory of its own that can give it the address of host memory.
type Mirroring interface {
	// AllocShared returns one address that names two copies: on the host and on the device.
	// The peers, which are cards that reach this one, see the device's copy there.
	AllocShared(size uint64, peers []Device) (Memory, error)
}

// Pinning is a device whose AllocHost locks pages in RAM, of which only so many can be had.
type Pinning interface {
	// AllocHostCopy returns host memory that kernels never touch, and of which so many bytes are
	// needed now. The result may be Sparse.
	AllocHostCopy(size, needed uint64) (Memory, error)
}

// Sparse is memory that is made quick to transfer only when enough of it is in use.
type Sparse interface {
	// Use announces that so many bytes will be transferred.
	Use(size uint64)
}

// Registering is a device whose kernels reach the application's memory only once it is pinned.
type Registering interface {
	// Register pins a range for every device of this kind.
	Register(address, size uint64) error
	// Unregister is called when no command uses the range.
	Unregister(address uint64) error
}

// Stacked is a device whose work-items have a stack of a size that must be chosen.
type Stacked interface {
	SetStackBytes(size uint64) error
}

// Divisible is a device whose compute units, numbered from 0, can form sub-devices.
type Divisible interface {
	// Part returns a new sub-device.
	Part(units []int) Device
	// Neighbours groups the units by what they share.
	Neighbours(way Affinity) [][]int
}

// Affinity is something that compute units can share.
type Affinity uint8

// The affinities, coarsest first.
const (
	SameNode Affinity = iota
	SameL4
	SameL3
	SameL2
	SameL1
)

// Memory is one allocation.
type Memory interface {
	Address() uint64
	// Free is called once, when no command uses the memory.
	Free()
}

// Program is an executable on one device.
type Program interface {
	// Kernel returns the kernel at an index of abi.Program.Kernels. It generates
	// no code, and may be called for the same index many times.
	Kernel(index int) Kernel
	// VariableAddress returns where the device has a program-scope variable, by the symbol of
	// an abi.NamedVariable. It may generate code.
	VariableAddress(symbol string) (uint64, error)
	// Close is called once, when no command uses the program.
	Close()
}

// Kernel is an entry point on one device.
type Kernel interface {
	Limits() KernelLimits
	// SuggestLocalSize returns the local size that Prepare would choose.
	SuggestLocalSize(r *Range) [3]uint64
	// SubGroupSize is the size of the largest sub-group in a group of that size.
	SubGroupSize(localSize [3]uint64) uint64
	// SpillBytes generates the code that suits every launch, and measures what does not fit
	// its registers. It is 0 only if nothing is spilled.
	SpillBytes() (uint64, error)
	// Prepare readies a launch for Executor.Submit: it generates code if need be,
	// sets launch.Code, and may rewrite launch.Local. It runs on the enqueuing
	// thread with no lock held. A prepared launch may be submitted many times or
	// never.
	Prepare(launch *Launch) error
}

// Resident is a Kernel of which a compute unit can hold several work-groups at once.
type Resident interface {
	// Occupancy may generate code. A concurrent launch can have Groups on each compute unit.
	Occupancy(items, argLocalBytes uint64) (Occupant, error)
}

// Occupant is how a kernel fits a compute unit.
type Occupant struct {
	Groups uint64
	// Each work-item takes these.
	Registers, PrivateBytes uint64
}

// KernelLimits is what one kernel can do on one device.
type KernelLimits struct {
	MaxGroupSize      uint64
	PreferredMultiple uint64
	// ConcurrentGroups is how many work-groups can wait for each other; 0 if none can.
	ConcurrentGroups uint64
}

// Range is an index space. Unused dimensions have sizes of 1 and an offset of 0.
type Range struct {
	Dims   uint32
	Offset [3]uint64
	Global [3]uint64
	// Local is all zero when the device is to choose.
	Local [3]uint64
}

// ArgumentMemory describes the memory objects among a launch's arguments.
type ArgumentMemory interface {
	// ArgumentBytes returns the size of the argument at an index, or 0 if it is none.
	ArgumentBytes(index int) uint64
}

// Launch is one run of a kernel over a range that is not empty.
type Launch struct {
	Range
	// Args is the argument block, with device addresses in place.
	Args []byte
	// ArgLocalBytes is the size of the argument-sized local memory, a multiple of
	// abi.ArgBlockAlign.
	ArgLocalBytes uint64
	// LargestMemory is the size of the largest object that the arguments reach.
	LargestMemory uint64
	// Padded says that abi.PaddingBytes can be read past the end of each.
	Padded bool
	// Memory answers during Kernel.Prepare.
	Memory ArgumentMemory
	// Disjoint says that no two arguments reach the same memory.
	Disjoint bool
	// Separate, if they do, has a bit for each of the first 64 whose memory no other reaches.
	Separate uint64
	// Concurrent says that all work-groups must run at once.
	Concurrent bool
	// EnqueueTree is the address of an abi.EnqueueTree, for a kernel with UsesEnqueue.
	EnqueueTree uint64
	// Objects describes the memory of each argument, in a checked launch.
	Objects []abi.CheckedArg
	// Repeats says that the launch will be submitted many times, so that it must not try out code.
	Repeats bool
	// Code is the device's own; Kernel.Prepare sets it.
	Code any
	// Timer, if Kernel.Prepare sets it, wants to know how long the launch ran.
	Timer Timer
}

// Timer takes the time of a launch that has succeeded. It must not wait or call the core.
type Timer interface{ Record(took time.Duration) }

// Padded is Memory past whose end a kernel can read abi.PaddingBytes.
type Padded interface{ IsPadded() }
