package abi

// WarpSize is the number of work-items in a sub-group on a GPU.
const WarpSize = 32

// MaxBlockSize is the most work-items in a work-group on a GPU.
const MaxBlockSize = 1024

// MaxPlainSize leaves room below 2^31 for the threads that pad a range.
const MaxPlainSize = 1<<31 - 1<<16

// PTXBufferAlign is the size of the GPU's widest load.
const PTXBufferAlign = 16

// GPUEntry is the kernel that a module defines. Its parameters are a GPULaunch
// and then the kernel's arguments. Dynamic shared memory holds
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

// GPUCode is one compiled variant of a kernel, or a program's variables.
type GPUCode struct {
	Text []byte
	// ArgOffsets gives, for each of the entry's parameters after the first, its place in the argument block.
	ArgOffsets []uint32
	// Repeat is the number of neighbours in x whose work each block does.
	Repeat uint32
	// Rows is the number of neighbours in y whose work each thread does.
	Rows uint32
	// SharedBytes is the dynamic shared memory that local variables take.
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
