package target

import "fmt"

// NVIDIAGeneration is a compute capability that Heddle writes PTX for.
type NVIDIAGeneration struct {
	// Capability is 90 for compute capability 9.0.
	Capability uint32
	// PTXVersion is the first version, of those that Heddle writes, that knows it: 80 for 8.0.
	PTXVersion uint32
}

// NVIDIAGenerations is in rising order. It starts with Volta, the first with the atomics and the
// independent scheduling of threads that the back end needs.
var NVIDIAGenerations = []NVIDIAGeneration{{70, 80}, {75, 80}, {80, 80}, {86, 80}, {89, 80}, {90, 80}, {100, 87}, {120, 87}}

// NVIDIA returns the target for a compute capability and a version of PTX.
func NVIDIA(capability, ptxVersion uint32) Target {
	name := fmt.Sprintf("sm_%d", capability)
	return Target{
		Name: name, Model: SIMT,
		Triple: "nvptx64-nvidia-cuda", CPU: name, Features: fmt.Sprintf("+ptx%d", ptxVersion),
		Overlay:      "nvptx",
		VectorBytes:  16,
		SubGroupSize: 32, SubGroupSizes: 32,
		MaxGroupSize: 1024,
		Capabilities: Capabilities{
			FMA: true, DependentLaunch: capability >= 90, WarpReduce: capability >= 80, WordConversion: capability >= 86,
			PrefetchingLoads: capability >= 80,
		},
		// Constant memory is global memory, and private pointers are generic ones.
		Spaces: AddressSpaces{Private: 0, Global: 1, Constant: 1, Local: 3, Generic: 0},
		// From the PTX ISA 8.0 and CUDA's table of compute capabilities.
		SIMTLimits: SIMTLimits{MaxGrid: [3]uint32{1<<31 - 1, 1<<16 - 1, 1<<16 - 1}, MaxParameterBytes: 4 << 10, MaxStaticLocalBytes: 48 << 10},
		SIMTCosts:  nvidiaCosts,
	}
}

// nvidiaCosts were chosen with the benchmark's kernels and the corpus's tuning half on compute capability 9.0, and serve all others.
var nvidiaCosts = SIMTCosts{
	ShortKernel:  160,
	StencilLoads: 4, LargestStencil: 1500,

	AtomicBoundKernel:   400,
	ItemsPerPrivateWord: 4,
	ItemsPerComputeUnit: 4096, PrivatisedCoarsening: 16,

	RegisterArrayBytes:   512,
	StraightUnrolledSize: 1200, UnrolledSize: 256,
	LargeKernel: 3000,
	// Eight words fill a sector of the cache. Without a constant count, the trips that are left
	// over need a loop of their own.
	ConstantUnroll: 16, StraightUnroll: 8, BranchingUnroll: 4, RemainderUnroll: 4,
	FewThreads: 256, DeepUnroll: 4,
}

// NewestNVIDIA returns the newest target that a GPU runs, in the newest version of PTX that its
// driver reads. The driver translates that for any later GPU. driverVersion is 12080 for CUDA 12.8.
func NewestNVIDIA(capability uint32, driverVersion int) Target {
	newest := NVIDIAGenerations[0]
	ptxVersion := newest.PTXVersion
	if driverVersion >= 12080 {
		ptxVersion = 87
	}
	for _, generation := range NVIDIAGenerations {
		if generation.Capability <= capability && generation.PTXVersion <= ptxVersion {
			newest = generation
		}
	}
	return NVIDIA(newest.Capability, ptxVersion)
}
