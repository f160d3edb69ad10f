package target

// The rows of x86-64 are the levels 2 to 4 of its psABI. Their names are values of HEDDLE_CPU_WIDTH.

// SSE4 is x86-64-v2.
func SSE4() Target {
	t := x86Level("sse4", "x86-64-v2", 16, 16)
	t.SleefPrefix, t.SleefSuffix = "cinz", "sse4"
	t.AtomicElements = true
	return t
}

// AVX2 is x86-64-v3.
func AVX2() Target {
	t := x86Level("avx2", "x86-64-v3", 32, 16)
	t.Capabilities = Capabilities{
		FMA:               true,
		MaskedAccessBytes: 4,
		Gather:            4 | 8,
		FastGather:        true,
		VariablePermute:   true,
		NearbyGathers:     true,
		StreamingStores:   true,
		AtomicElements:    true,
		WholeConstants:    true,
		SleefPrefix:       "finz",
		SleefSuffix:       "avx2",
	}
	return t
}

// AVX512 is x86-64-v4.
func AVX512() Target {
	t := x86Level("avx512", "x86-64-v4", 64, 32)
	t.Capabilities = Capabilities{
		FMA:               true,
		MaskRegisters:     true,
		MaskedAccessBytes: 1,
		FastMaskedStores:  true,
		Gather:            4 | 8,
		Scatter:           4 | 8,
		FastGather:        true,
		VariablePermute:   true,
		NearbyGathers:     true,
		StreamingStores:   true,
		AtomicElements:    true,
		TwoSourcePermute:  true,
		LongConversions:   true,
		MathPrimitives:    true,
		SleefPrefix:       "finz",
		SleefSuffix:       "avx512f",
	}
	t.Costs.ReservedRegisters = 4
	return t
}

func x86Level(name, level string, vectorBytes, registers int) Target {
	lanes := uint32(vectorBytes / 4)
	return Target{
		Name: name, Model: SIMD,
		Triple: "x86_64-unknown-linux-gnu", CPU: level,
		// The vectoriser decides where a gather pays, so LLVM must keep those that it sees.
		Features:    "+fast-gather",
		VectorBytes: vectorBytes, VectorRegisters: registers,
		SubGroupSize: lanes, SubGroupSizes: 4 | 8 | 16 | 32 | 64,
		MaxGroupSize: 4096,
		Costs:        x86Costs,
		Spaces:       flatSpaces,
	}
}

// x86Costs describes a core with two vector pipes of each kind.
var x86Costs = Costs{
	// From LLVM's scheduling model of Skylake (llvm-mca -mcpu=skylake), for 256-bit operands.
	// The latencies are rounded up by half a cycle to three cycles.
	Simple:           Timing{0.3, 1.5}, // vpaddd
	Multiply:         Timing{0.5, 4.5}, // vfmadd231ps
	Divide:           Timing{5, 14},    // vdivps
	ContiguousAccess: Timing{0.5, 8},   // vmovups

	// Estimates of sequences of instructions, and of the caches. They were not measured alone:
	// what supports them is the code that they choose for the benchmark's kernels.
	LibraryCall:       Timing{20, 20},
	Blend:             Timing{0.3, 1},
	ScalarShare:       Timing{0.6, 0.7},
	StridedAccess:     Timing{2, 12},
	GatherLane:        Timing{1.2, 60},
	PrefetchLane:      0.7,
	StoreFactor:       2,
	AtomicLane:        Timing{2, 20},
	LockedUpdate:      20,
	Reduction:         3,
	Stream:            1.5,
	LaneStream:        0.2,
	CacheMiss:         20,
	Spill:             1,
	Branch:            0.5,
	Guard:             3,
	Window:            40,
	ReservedRegisters: 3,

	// The same on every x86-64 processor.
	CacheLineBytes: 64,
	PageBytes:      4096,
}
