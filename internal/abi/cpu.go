package abi

// CPUEntry is the symbol that a kernel object defines:
//
//	void heddle_entry(const struct launch *, void *scratch, uint64_t first, uint64_t count);
//
// It runs count work-groups, from the one with linear index first (x varies
// fastest). Scratch is the calling thread's own, aligned to ArgBlockAlign, and
// holds CPULaunch.ArgLocalBytes + CPUCode.ScratchBytes +
// CPUCode.ScratchItemBytes for each work-item of a group, counted with the
// group's width rounded up to a multiple of CPUCode.Interleaving in each dimension.
// The argument-sized local memory comes first. The eight bytes before the
// scratch get the index of the running group, for a fault's report.
const CPUEntry = "heddle_entry"

// The word at CopiesStateOffset from the scratch lets private copies (Schedule.Privatise) last over
// several calls. The caller sets CopiesKept for those, and ends with a call that lacks it, which may
// run no group. Code that has such copies sets CopiesFilled. The pool's internal.h has the same bits.
const (
	CopiesStateOffset = -16
	CopiesKept        = 1
	CopiesFilled      = 2
)

// CPULaunch is the launch record that generated code reads. Unused dimensions
// have sizes of 1 and an offset of 0.
type CPULaunch struct {
	GlobalSize   [3]uint64
	GlobalOffset [3]uint64
	// LocalSize is the enqueued size; the last group of a dimension may be smaller.
	LocalSize [3]uint64
	Groups    [3]uint64
	WorkDim   uint64
	// Args is the address of the argument block.
	Args uint64
	// ArgLocalBytes is the size of the argument-sized local memory, a multiple
	// of ArgBlockAlign.
	ArgLocalBytes uint64
	// Printf is the address of the printf buffer, or 0.
	Printf uint64
	// EnqueueTree is the address of the EnqueueTree, for a kernel with UsesEnqueue.
	EnqueueTree uint64
	// ScratchBytes is the size of the whole scratch.
	ScratchBytes uint64
	// Arrivals is the address of a zeroed counter if all groups run at once, or 0.
	Arrivals uint64
	// Origin is where the first group starts, counted from the GlobalOffset. It is zero unless the
	// kernel does not depend on its work-groups, and quick code has run the start of the range.
	Origin [3]uint64
}

// CPUCode is one compiled variant of a kernel.
type CPUCode struct {
	// Object is a position-independent ELF relocatable. It may import C library
	// and compiler support functions (memcpy, fmaf, __truncsfhf2), SLEEF
	// functions, and the program's global variables.
	Object []byte
	// Interleaving is the number of work-items, in each dimension, that the interleaved vectors of one
	// pass through the kernel hold. Groups whose size is a multiple of it run fastest.
	Interleaving [3]uint32
	// Along is the dimension that is vectorised.
	Along uint32
	// Lanes is the number of work-items in a vector; 1 for the scalar lowering.
	Lanes uint32
	// Reason says why there is one lane, if there is.
	Reason           string
	ScratchBytes     uint64
	ScratchItemBytes uint64
	// Yields says that work-items may wait for others, which must then be in the same work-group.
	Yields bool
	// Instructions is set for quick code. It is the kernel's size with every call inlined, on which
	// the time to compile the best code depends.
	Instructions uint32
}

// CPUStackBytes is the stack that generated code may count on. Private memory
// that does not fit there is part of the scratch.
const CPUStackBytes = 8 << 20
