package abi

// WarpSize is the size of sub-groups on every GPU target, for what is asked before there is a device.
const WarpSize = 32

// MaxPlainSize leaves room below 2^31 for the threads that pad a range.
const MaxPlainSize = 1<<31 - 1<<16

// GPUEntry is the kernel that a module defines. Its parameters are a GPULaunch
// and then the kernel's arguments, in the order of GPUCode.ArgOffsets. Dynamic shared memory holds
// GPUCode.SharedBytes and then the argument-sized local memory.
//
// A kernel without UsesGroups ignores the threads beyond its range, so any block
// size suits it.
const GPUEntry = "heddle_entry"

// GPULaunch describes the range that a grid is a part of. A range needs several
// grids when its last groups are smaller, or when it has too many for one.
type GPULaunch struct {
	GlobalSize   [3]uint64
	GlobalOffset [3]uint64
	Groups       [3]uint64
	// FirstGroup is the id of the grid's first block.
	FirstGroup [3]uint64
	// Printf is the address of the printf buffer, or 0.
	Printf uint64
	// Arrivals is the address of a zeroed counter if all groups run at once, or 0.
	Arrivals uint64
	// Signal is 0, or an address in the host's memory to which code that Signals writes Ticket
	// as it ends. The grid must then be one block.
	Signal, Ticket uint64
	// LocalSize is the enqueued size.
	LocalSize [3]uint32
	WorkDim   uint32
}

// GPUDescriptor is the start of an image's descriptor: its first level, and the word that follows.
type GPUDescriptor [48]byte

// MaxGPUDescriptors is the most that a launch brings.
const MaxGPUDescriptors = 8

// GPUDescriptors lists the image arguments whose GPUDescriptor follows the GPULaunch, in the same
// parameter. Kernels read parameters at no cost, where a load would delay every access to a pixel.
func (k *Kernel) GPUDescriptors() (args []int) {
	const room = 3 << 10
	if k.ArgBytes > room {
		return nil
	}
	for i, arg := range k.Args {
		if arg.Kind == ArgImage && len(args) < MaxGPUDescriptors {
			args = append(args, i)
		}
	}
	return args
}

// GPUCode is one compiled variant of a kernel, or a program's variables.
type GPUCode struct {
	Text []byte
	// ArgOffsets gives, for each of the entry's parameters after the first, its place in the argument block.
	ArgOffsets []uint32
	// Coarsening is the factor of thread coarsening: each work-group of the grid does the work of so
	// many neighbouring groups in x, and each thread that of so many neighbouring work-items in y.
	Coarsening [2]uint32
	// SharedBytes is the dynamic shared memory that the code takes for itself.
	SharedBytes uint32
	// Signals says that the code heeds GPULaunch.Signal.
	Signals bool
	// Variables names the program-scope variables that Text defines.
	Variables []string
}

// Variable is a program-scope variable's place in a GPU's memory.
type Variable struct {
	Name    string
	Address uint64
}
