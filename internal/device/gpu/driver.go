package gpu

import (
	"errors"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/target"
)

// This file is all that the package asks of a vendor's driver. Every method may be called on any
// thread, and leaves the application's own use of the driver on that thread as it was.

// ErrLost matches a driver's error after which the process cannot use the GPU again. A failed
// allocation matches device.ErrOutOfMemory. Any other error concerns only the call that returned it.
var ErrLost = errors.New("the GPU is lost to this process")

// ErrAccess matches an ErrLost that a kernel's access to memory has caused.
var ErrAccess = errors.New("invalid memory access")

// Adapter is one GPU, as its driver lists it.
type Adapter interface {
	Properties() *Properties
	// Reaches reports whether this GPU can address the memory of another.
	Reaches(peer Adapter) bool
	// Open takes time and some of the GPU's memory. It is not called again once it has succeeded.
	Open() (Context, error)
}

// Properties describes a GPU. It never changes.
type Properties struct {
	// Info holds what the hardware decides. New fills in the rest.
	Info   device.Info
	Board  device.Board
	Target target.Target
	// Assembler names the version of the driver, and the processor that it assembles for.
	Assembler string

	// SharedBytes is the most shared memory that a block can have, and DefaultSharedBytes what it
	// can have without a call of AllowSharedBytes.
	SharedBytes, DefaultSharedBytes uint64
	// ResidentThreads is the most threads that one compute unit holds.
	ResidentThreads uint64
	// MaxPitch is the longest distance between the rows of a copy.
	MaxPitch uint64

	MaxTexturePitch, MaxTextureRows uint64
	TextureAlign, TexturePitchAlign uint64
}

// Context is an open GPU.
type Context interface {
	Allocator
	Loader
	// Check returns ErrLost if the application has taken the GPU away. It does not wait.
	Check() error
	NewStream(priority device.Level) (Stream, error)
	NewGraph() (Graph, error)
	SetStackBytes(size uint64) error
	// NewEvent returns an event. One that is not timed is cheaper to record.
	NewEvent(timed bool) (Event, error)
	DestroyEvent(Event) error
	// Poll reports whether the work before an event has ended, and spins for up to the given time
	// until it has.
	Poll(e Event, nanoseconds int64) (bool, error)
	// Elapsed returns the nanoseconds between two timed events that have happened. The result may
	// have as few as 24 significant bits.
	Elapsed(from, to Event) (int64, error)
	// UnlessExiting runs calls that the application does not wait for, and keeps the process's exit
	// from taking the driver apart under them. Once exit has begun it does nothing.
	UnlessExiting(calls func())
}

// Allocator manages memory. Free, FreePinned and Unpin may wait for all work on the GPU.
type Allocator interface {
	Alloc(size uint64) (uint64, error)
	Free(address, size uint64) error
	// FreeBytes returns how much of the GPU's memory no process uses.
	FreeBytes() (uint64, error)
	// EnablePeer lets this GPU address what Alloc returns on another.
	EnablePeer(peer Context) error

	// AllocPinned returns page-locked host memory, which every GPU reaches at the same address.
	AllocPinned(size uint64) (uint64, error)
	FreePinned(address, size uint64) error
	// Pin locks pages of the caller's, so that every GPU can copy to and from them.
	Pin(address, size uint64) error
	// PinShared is Pin for a range whose pages the application uses for other things too, and which
	// kernels are to reach at the same address.
	PinShared(address, size uint64) error
	Unpin(address uint64) error

	// AllocRange returns memory that the peers can address too. The same addresses are reserved on
	// the host, where the caller may map pages of its own. size is a multiple of RangeGranularity.
	AllocRange(size uint64, peers []Adapter) (uint64, error)
	FreeRange(address, size uint64) error
	RangeGranularity() (uint64, error)
	// These are the steps of AllocRange, as device.Virtual describes them.
	Reserve(size, alignment, hint uint64) (uint64, error)
	Unreserve(address, size uint64) error
	NewPhysical(size uint64) (device.Physical, error)
	Protect(address, size uint64, access device.Access) error

	// NewTexture returns a texture that filters linearly. Its coordinates count pixels, and zeros
	// lie all around it.
	NewTexture(Pixels) (Texture, error)
	DestroyTexture(Texture) error
}

// Loader manages code.
type Loader interface {
	// Assemble makes machine code of what the compiler generates for Properties.Target.
	Assemble(text []byte) ([]byte, error)
	// Load takes what Assemble has returned, in any process with the same Properties.Assembler.
	Load(machineCode []byte) (Module, error)
	// Unload may wait for all work on the GPU.
	Unload(Module) error
	Function(m Module, name string) (Function, error)
	// LoadFetch returns a kernel whose one parameter is a Fetch. It stays loaded.
	LoadFetch() (Function, error)
	// Variable returns the address of a global variable.
	Variable(m Module, name string) (uint64, error)
	Registers(Function) (uint64, error)
	// PrivateBytes is the memory that a thread needs besides its registers.
	PrivateBytes(Function) (uint64, error)
	StaticSharedBytes(Function) (uint64, error)
	// AllowSharedBytes raises the dynamic shared memory that a launch may ask for.
	AllowSharedBytes(f Function, size uint64) error
	// ResidentBlocks returns how many blocks of a kernel one compute unit holds.
	ResidentBlocks(f Function, threads uint32, sharedBytes uint64) (uint64, error)
}

// Sequence takes work, which runs in the order in which it is added. Host memory must be pinned.
type Sequence interface {
	Launch(Launch) error
	// Copy moves contiguous bytes. At most one end is on the host.
	Copy(to, from End, size uint64) error
	// CopyRows is Copy for several rows. Neither pitch may exceed Properties.MaxPitch.
	CopyRows(to, from End, width, rows uint64) error
	// FillWords fills aligned 32-bit words.
	FillWords(address uint64, word uint32, count uint64) error
}

// Stream is a Sequence whose work starts at once. It never waits for the application's own streams.
type Stream interface {
	Sequence
	// Record moves an event to the present end of the stream.
	Record(Event) error
	// Await makes later work wait for the place that an event marks now.
	Await(Event) error
	// Synchronise waits for all work in the stream.
	Synchronise() error
	// Destroy releases the stream once its work has ended, without waiting.
	Destroy() error
}

// Graph is a Sequence that is built once and run many times. Only one thread at a time may use it.
type Graph interface {
	Sequence
	// Instantiate ends the building.
	Instantiate() error
	// Update replaces the launch at an index with another of the same function. Runs that are
	// already in a stream keep the old one.
	Update(index int, l Launch) error
	// Run adds the work to a stream. Runs of one graph never overlap, even in different streams.
	Run(Stream) error
	// Destroy releases the graph once its runs have ended, without waiting.
	Destroy() error
}

// The driver's handles. None is 0.
type (
	// Event marks a place in a stream.
	Event uintptr
	// Module is code loaded on a GPU.
	Module uintptr
	// Function is a kernel in a module.
	Function uintptr
	// Texture lets kernels read memory through the texture units.
	Texture uint64
)

// Launch is a grid with its parameters. The first is at Header, and the others are at Offsets in
// Args. The driver copies them all.
type Launch struct {
	Grid    *Grid
	Header  unsafe.Pointer
	Args    []byte
	Offsets []uint32
}

// Grid is a kernel and the threads that run it.
type Grid struct {
	Function    Function
	Blocks      [3]uint32
	BlockSize   [3]uint32
	SharedBytes uint32
	Mode        LaunchMode
}

// LaunchMode says how a grid is scheduled.
type LaunchMode uint32

// The modes.
const (
	Ordinary LaunchMode = iota
	// Cooperative has all blocks resident at once.
	Cooperative
	// Dependent is programmatic dependent launch: blocks may start before the previous kernel has
	// ended, and must wait for it in their own code.
	Dependent
)

// Fetch has each thread of one block read a 32-bit word of the GPU's memory. It writes that to pinned
// memory as 64 bits, in one piece, with 1 in the upper half. The host sees all earlier writes first.
type Fetch struct{ To, From uint64 }

// End is one end of a copy.
type End struct {
	Address uint64
	Pitch   uint64
	Host    bool
}

// Pixels describes rows of pixels in a GPU's memory.
type Pixels struct {
	Address              uint64
	Format               ChannelFormat
	Channels             uint32
	Width, Height, Pitch uint64
}

// ChannelFormat is the type of a texture's channels. Integers read as normalised values.
type ChannelFormat uint32

// The formats.
const (
	Unsigned8 ChannelFormat = iota
	Unsigned16
	Signed16
	Half
	Float
)
