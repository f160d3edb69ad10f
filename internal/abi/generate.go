package abi

import (
	"cmp"

	"github.com/heddle-cl/heddle/internal/target"
)

// Generate is a request for one variant of a kernel: its code for a target, under assumptions about
// its launches. docs/variants.md describes which variant a launch gets.
type Generate struct {
	Kernel      Kernel
	Target      target.Target
	Assumptions Assumptions
	Schedule    Schedule
	// Checks says which of its own mistakes the kernel looks for.
	Checks Checks
	// Variables holds the addresses of the program-scope variables, for a SIMT target.
	Variables []Variable
}

// SubGroupSize is the size of the kernel's sub-groups on the target.
func (g *Generate) SubGroupSize() uint32 { return cmp.Or(g.Kernel.SubGroupSize, g.Target.SubGroupSize) }

// Code is the answer to a Generate. The target's model says which of CPU and GPU is filled.
type Code struct {
	CPU CPUCode
	GPU GPUCode
	// Strings holds the string literals that printf records refer to by index.
	Strings []string
}

// PaddingBytes lets a load of three bytes, or of three words, be one of four.
const PaddingBytes = 4

// Assumptions are facts about a launch. Code that is compiled for them may give a wrong result in a
// launch of which one is false. The zero value assumes nothing.
type Assumptions struct {
	// LocalSize, when not zero, is the size of every work-group, the last ones too.
	LocalSize [3]uint32
	// OneGrid says that one grid of a GPU covers the range, that the range has Dims dimensions and
	// no offset, and that its sizes are at most MaxPlainSize. It needs a LocalSize.
	OneGrid bool
	Dims    uint32
	// GlobalSize, when not zero, is the size of the range. On a GPU it needs OneGrid.
	GlobalSize [3]uint32
	// SmallIDs says that every global id is below SmallLimit.
	SmallIDs bool
	// SmallBuffers says that the memory object of every argument is smaller than SmallLimit. It
	// needs SmallIDs. Disjoint says that no two of these objects share a byte. The compiler drops
	// both for a kernel that may reach other memory (compiler/specialise), so a back end may
	// take them to hold for every pointer to global memory.
	SmallBuffers, Disjoint bool
	// Padded says that PaddingBytes can be read past the end of each of these objects. It is dropped like them.
	Padded bool
	// Separate is for launches that are not Disjoint, and is dropped like it. Its bit i says that the
	// object of argument i shares no byte with another.
	Separate uint64
	// Aligned says that every buffer argument is aligned to the target's VectorBytes.
	Aligned bool
	// Images holds the formats of images and the modes of samplers.
	Images ImageTraits
	// Known holds the arguments whose value is known.
	Known KnownArgs
	// InBounds holds the accesses that stay inside their objects, in a kernel with CheckBounds.
	InBounds AccessSet
}

// IsSeparate reports whether an argument's memory object overlaps no other.
func (a *Assumptions) IsSeparate(arg int) bool { return a.Disjoint || a.Separate>>arg&1 != 0 }

// SmallLimit leaves a margin below 2^31 for idle lanes and constant offsets.
const SmallLimit = 1<<31 - 1<<24

// Schedule holds the choices that change a kernel's speed and never its result.
type Schedule struct {
	// Quick asks a SIMD target for the code that takes least time to compile.
	Quick bool
	// Scalar asks a SIMD target for the reference lowering, which runs one work-item at a time.
	Scalar bool
	// TypicalSize is a typical size of a work-group. It guides the choice of the dimension that is
	// vectorised, and promises nothing.
	TypicalSize [3]uint32
	// Privatise holds the buffers whose atomic updates may be collected in a private copy. It needs
	// Disjoint, and on a SIMT target also a GlobalSize and ComputeUnits.
	Privatise    AtomicBuffers
	ComputeUnits uint32
	// LargeData says that the launch may reach more memory than a core's own caches hold, so that prefetches pay.
	LargeData bool
	// StreamFromBytes, unless it is 0, is how much a work-item must write for the launch's results to
	// outgrow the cache. Its stores may then bypass that.
	StreamFromBytes uint32
	// MaxCoarsening limits thread coarsening on a SIMT target: how many neighbouring work-groups in
	// x one group may stand for, and how many neighbouring work-items in y one thread. 0 means 1.
	// The limit in y divides the GlobalSize in y.
	MaxCoarsening [2]uint32
	// DependentLaunch says that the launch may start before the one ahead of it ends, for which the
	// code then waits by itself. It needs the capability of that name.
	DependentLaunch bool
	Deviations      Deviations
}

// SingleItem is the size of a work-group of one work-item. As a TypicalSize, it asks for code that
// runs work-items one at a time, which is slow for any other launch.
var SingleItem = [3]uint32{1, 1, 1}

// AtomicBuffer is a buffer argument and its likely size, on which only speed depends.
type AtomicBuffer struct{ Arg, Bytes uint32 }

// AtomicBuffers holds the first of a launch's buffers that are within that bound. The rest is zero.
type AtomicBuffers [8]AtomicBuffer

// MaxPrivatisedBytes bounds the private copies of a kernel's AtomicBuffers, unless it has LargePrivatisation.
const MaxPrivatisedBytes = 32 << 10

// PrivatisedBytes returns the bound that holds with some deviations.
func (d Deviations) PrivatisedBytes() uint32 {
	if d.Has(LargePrivatisation) {
		return 2 << 20
	}
	return MaxPrivatisedBytes
}
