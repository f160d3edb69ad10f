package abi

// Checks says which mistakes compiled code looks for. A checked launch needs an EnqueueTree.
type Checks uint8

// The levels, in rising order.
const (
	CheckNothing Checks = iota
	// CheckBounds finds accesses outside an object, and writes that the host has forbidden.
	CheckBounds
	// CheckAll adds uninitialised reads, data races and divergent barriers.
	CheckAll
)

// The sizes of a Check's tables.
const (
	CheckedArgs  = 1024
	CheckReports = 1024
)

// CellBytes is the most memory that the search for races takes for each byte of an object.
const CellBytes = 16

// Check is what a checked launch knows and finds.
type Check struct {
	// Args counts the entries of Objects that are in use.
	Args    uint32
	_       [124]byte
	Objects [CheckedArgs]CheckedArg
	Reports [CheckReports]Report
}

// CheckedArg describes the memory behind a pointer argument.
type CheckedArg struct {
	// Address is the object's start; 0 for local memory. The argument points Before bytes into it.
	// Size is Extent, or 0 once the object has been released.
	Address, Extent, Size, Before uint64
	// Cells is the address of zeroed memory for the search for races, or 0. It is
	// shared by the views of a buffer, of which this one starts at Origin. For
	// local memory it is the distance from the argument to room for CellBytes+1
	// times its size, rounded up to ArgBlockAlign.
	Cells, Origin uint64
	// Written is the address of a byte for each of the object's, which is 0 until that one is written; or 0.
	Written uint64
	// The kernel must not write from DenyFrom up to DenyTo.
	DenyFrom, DenyTo uint64
}

// Mistake is a kind of report.
type Mistake uint32

// The mistakes.
const (
	OutOfBounds Mistake = 1 + iota
	DeniedWrite
	Uninitialised
	RaceWithWrite
	RaceWithRead
	DivergentBarrier
	OutsideImage
)

// Report is the first mistake that was made at one place in a kernel.
type Report struct {
	Mistake Mistake
	Writes  uint32
	// Place is the address of the text "file:line:column", a newline, and the quoted line if that is known.
	Place uint64
	// Object is the index of an argument, or else the address of a text that names a variable.
	Object uint64
	// For an image, the halves of Offset and of Bytes hold what Pixel returns.
	Offset      int64
	Bytes, Size uint64
	GlobalID    [3]uint64
	// OtherGroup and OtherItem are the linear ids of the other side of a race or
	// barrier. Either may be Several.
	OtherGroup, OtherItem uint32
}

// Pixel returns the column, row, and slice or layer of an access to an image, and its mipmap level.
func (r *Report) Pixel() (place [3]int32, level int32) {
	return [3]int32{int32(r.Offset), int32(r.Offset >> 32), int32(r.Bytes)}, int32(r.Bytes >> 32)
}

// Several stands for more than one work-group or work-item.
const Several = 1<<32 - 1
