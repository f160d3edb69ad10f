package target

// Costs is what the vectoriser's cost model knows of a processor. The model only has to rank the
// ways to vectorise one kernel. Figures are in cycles unless their comment says otherwise, and the
// file of each target says where its figures come from.
type Costs struct {
	// Simple is an integer addition, a comparison or a bitwise operation on one vector register.
	Simple Timing
	// Multiply is a multiplication, a floating-point addition or a fused multiply-add.
	Multiply Timing
	// Divide is a division or a square root.
	Divide Timing
	// LibraryCall is a call of one of SLEEF's routines.
	LibraryCall Timing
	// Blend merges two vectors under a mask, where divergent paths meet.
	Blend Timing
	// ScalarShare scales the figures above for an operation on a scalar.
	ScalarShare Timing

	// ContiguousAccess loads one register from consecutive addresses.
	ContiguousAccess Timing
	// StridedAccess loads one register by whole loads and permutations.
	StridedAccess Timing
	// GatherLane loads from a separate address for each lane. Its throughput is for one lane.
	GatherLane Timing
	// PrefetchLane is the cycles that a prefetch for one lane of a gather takes.
	PrefetchLane float64
	// StoreFactor scales the throughput of a store.
	StoreFactor float64
	// AtomicLane is an atomic operation that each lane does by itself. Its throughput is for one lane.
	AtomicLane Timing
	// LockedUpdate is one atomic update of global memory.
	LockedUpdate float64
	// Reduction combines the lanes of a vector.
	Reduction float64

	// Stream is for each run of memory along which an iteration moves, and LaneStream for one that a lane has to itself.
	Stream, LaneStream float64
	// CacheMiss is for a cache line that has to be fetched again.
	CacheMiss float64
	// Spill moves one vector to the stack and back.
	Spill float64
	// Branch is the test of a mask and the jump. Guard is the test that selects a loop's fast version.
	Branch, Guard float64
	// Window is how much work the processor overlaps with what follows.
	Window float64

	// ReservedRegisters counts the vector registers that constants and temporaries take.
	ReservedRegisters int
	// PairRegisters says that a vector of two registers is worth trying.
	PairRegisters bool
	// CacheLineBytes and PageBytes are sizes.
	CacheLineBytes, PageBytes int64
}

// Timing is the cost of an operation.
type Timing struct {
	// Throughput is the cycles that each of many independent operations takes.
	Throughput float64
	// Latency is the cycles until the result is ready.
	Latency float64
}
