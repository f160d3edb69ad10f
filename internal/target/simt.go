package target

// SIMTLimits holds what a GPU's code must stay within.
type SIMTLimits struct {
	// MaxGrid is the most work-groups that one grid has in each dimension.
	MaxGrid [3]uint32
	// MaxParameterBytes is the room for a kernel's parameters, padding included.
	MaxParameterBytes uint64
	// MaxStaticLocalBytes is the most local memory that code may declare. A launch can ask for more.
	MaxStaticLocalBytes uint64
}

// SIMTCosts holds the sizes at which the GPU back end's optimisations pay. Sizes of code are in
// instructions. The file of each target says where its figures come from.
type SIMTCosts struct {
	// ShortKernel is the largest kernel that takes about as long to start as to run.
	ShortKernel int
	// StencilLoads is the fewest loads for which sharing them between rows is tried, and
	// LargestStencil the largest such kernel.
	StencilLoads, LargestStencil int64

	// AtomicBoundKernel is the largest kernel whose time its atomic updates can decide.
	AtomicBoundKernel int
	// ItemsPerPrivateWord is how many work-items pay for clearing and merging one privatised word.
	ItemsPerPrivateWord uint64
	// ItemsPerComputeUnit keep one compute unit busy. A range that has more is coarsened by up to
	// PrivatisedCoarsening, however small its privatised buffers are.
	ItemsPerComputeUnit, PrivatisedCoarsening uint64

	// RegisterArrayBytes is the size of the largest private array that is better off in registers.
	RegisterArrayBytes uint64
	// StraightUnrolledSize bounds a loop without branches that is unrolled completely.
	// UnrolledSize bounds any other unrolled loop.
	StraightUnrolledSize, UnrolledSize int64
	// LargeKernel is where unrolling stops paying for the time that it takes to compile.
	LargeKernel int64
	// ConstantUnroll and StraightUnroll are the factors for a loop without branches, with a constant
	// trip count and without. BranchingUnroll is for the other loops.
	ConstantUnroll, StraightUnroll, BranchingUnroll int64
	// RemainderUnroll is the factor for the trips that those leave over.
	RemainderUnroll int64
	// With up to FewThreads on a compute unit, each thread must keep many loads in flight. Loops that
	// read global memory are then unrolled DeepUnroll times as far.
	FewThreads uint64
	DeepUnroll int64
}
