// Package abi is what the compiler and the runtime agree on: how a program's
// kernels are described, how their arguments are laid out, and how generated
// code is asked for and called. It imports neither side.
package abi

import "cmp"

// Program describes a linked executable. It is known at build time, before any
// machine code exists.
type Program struct {
	Kernels []Kernel
	// VariableBytes is the total size of the program-scope variables in the
	// global address space.
	VariableBytes uint64
	// Variables lists the names by which the host can reach them. The first of two equal names counts.
	Variables []NamedVariable
	// HasConstructor says that the last kernel must run, as one work-item, before
	// any other. It is marked as a block, and has no arguments.
	HasConstructor bool
}

// NamedVariable is a program-scope variable as the host sees it.
type NamedVariable struct {
	Name string
	// Symbol is its name in generated code.
	Symbol             string
	Size               uint64
	Readable, Writable bool
}

// FirstBlock counts the kernels that the host can launch.
func (p *Program) FirstBlock() int {
	n := len(p.Kernels)
	for n > 0 && p.Kernels[n-1].Block {
		n--
	}
	return n
}

// Kernel describes one entry point.
type Kernel struct {
	Name string
	// SourceName is the demangled Name of a HIP or CUDA kernel.
	SourceName string
	Args       []Arg
	// ArgBytes is the size of the argument block, which starts on an
	// ArgBlockAlign boundary.
	ArgBytes uint32
	// RequiredLocalSize is zero without a reqd_work_group_size attribute.
	RequiredLocalSize [3]uint64
	// MaxGroupSize is the launch bound of a HIP or CUDA kernel, or zero.
	MaxGroupSize uint32
	// Parameters lists those that the source of a HIP or CUDA kernel declares. Its Args are cut from them.
	Parameters []Parameter
	// LockStep says that the work-items of a sub-group may count on running in lock step.
	LockStep bool
	// SubGroupSize is the size that the kernel requires, or zero for the target's default.
	SubGroupSize uint32
	// SubGroupCount is the number of sub-groups that a work-group must have, or zero for any.
	SubGroupCount uint32
	// Dimensions counts those up to the last in which the kernel may ask for an id.
	Dimensions uint8
	// Attributes is the kernel's attribute list as the source spells it.
	Attributes string
	// LocalBytes is the size of the local variables that the kernel declares.
	LocalBytes uint64
	// PrivateBytes estimates the private memory of one work-item.
	PrivateBytes uint64
	// UniformGroups says that the local size must divide the global size.
	UniformGroups bool
	Uses          Uses
	// Debug says that the kernel was built for a debugger.
	Debug bool
	// Block says that only other kernels launch this one. Blocks follow all other
	// kernels, and take the address of their captures, then local memory.
	Block bool
}

// Title is what messages call the kernel.
func (k *Kernel) Title() string { return cmp.Or(k.SourceName, k.Name) }

// ArgBlockAlign is the alignment of the widest OpenCL C type. Buffers and local
// memory have it too.
const ArgBlockAlign = 128

// Arg describes one kernel argument and its place in the argument block.
type Arg struct {
	Name     string
	TypeName string
	// BaseTypeName is TypeName without typedefs, as the front end spells it.
	BaseTypeName string
	Kind         ArgKind
	Access       Access
	Qualifiers   Qualifiers
	Offset       uint32
	Size         uint32
	// In a HIP or CUDA kernel, the argument is the bytes from ParameterOffset of that Parameter.
	// One of kind ArgLocal is the dynamic shared memory instead.
	Parameter, ParameterOffset uint32
}

// Parameter is a value that the caller of a HIP or CUDA kernel passes.
type Parameter struct{ Size, Align uint32 }

// ArgKind says what an argument's slot in the argument block holds.
type ArgKind uint8

// Every kind but ArgValue takes an 8-byte slot.
const (
	ArgValue    ArgKind = iota // the bytes of a scalar, vector or struct
	ArgGlobal                  // a device address
	ArgConstant                // a device address
	ArgLocal                   // an offset into the group's argument-sized local memory
	ArgImage                   // the device address of an image descriptor
	ArgSampler                 // the bits of a sampler_t literal
	ArgPipe                    // a device address
	ArgQueue                   // a device address
)

// Access is the access qualifier of an image or pipe.
type Access uint8

// The access qualifiers.
const (
	AccessNone Access = iota
	AccessRead
	AccessWrite
	AccessReadWrite
)

// Qualifiers is a set of type qualifiers.
type Qualifiers uint8

// The type qualifiers.
const (
	Const Qualifiers = 1 << iota
	Restrict
	Volatile
)

// Uses is the set of features that a kernel or its callees may use. It may
// claim too much, never too little.
type Uses uint32

const (
	// UsesGroups says that the kernel can tell how its range is cut into
	// work-groups: it has local memory or barriers, or asks for local or group
	// ids or sizes. Without it a device may cut the range as it likes.
	UsesGroups Uses = 1 << iota
	// UsesSubGroups implies UsesGroups.
	UsesSubGroups
	// UsesPrintf says that a launch needs a printf buffer.
	UsesPrintf
	// UsesEnqueue says that a launch needs an EnqueueTree.
	UsesEnqueue
	// UsesAtomics says that the kernel has atomic or volatile accesses, so that one
	// work-group may wait for an earlier one.
	UsesAtomics
	// UsesLoops says that nothing in the code bounds the time of a work-item.
	UsesLoops
	// UsesCollectives says that work-items meet: at barriers, or in the functions of a group or sub-group.
	UsesCollectives
)

// Has reports whether any of the given features is used.
func (u Uses) Has(features Uses) bool { return u&features != 0 }

// MayShareWithHost reports whether the host or another GPU may use the kernel's memory while it runs.
// That holds for the kernels of HIP and CUDA, which are the ones with lock step.
func (k *Kernel) MayShareWithHost() bool { return k.LockStep }
