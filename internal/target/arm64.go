package target

import "strings"

// ARM64Core is what an arm64 processor has beyond Armv8.0. The zero value runs on all of them.
type ARM64Core struct {
	// Tune is LLVM's name for the core, if it is one of the Neoverse line or its twin.
	Tune string
	// LSE is single instructions for atomic updates, and RCpc the weaker form of load-acquire.
	LSE, RCpc bool
	// Half is arithmetic on halves, and Dot the dot products of bytes.
	Half, Dot bool
	// SVE2 counts only for SVE.
	SVE2 bool
}

// NEONBytes is the width of NEON's registers, and the unit of SVE's.
const NEONBytes = 16

// NEON is Advanced SIMD. Its name is a value of HEDDLE_CPU_WIDTH.
func NEON(core ARM64Core) Target {
	t := arm64Row("neon", NEONBytes, core, "+neon")
	t.SleefSuffix, t.Costs.PairRegisters = "advsimd", true
	return t
}

// SVE has registers of 16, 32 or 64 bytes. Its code is right only at that length.
func SVE(vectorBytes int, core ARM64Core) Target {
	extension := "+sve"
	if core.SVE2 {
		extension = "+sve2"
	}
	t := arm64Row("sve", vectorBytes, core, extension)
	t.Scalable, t.SleefSuffix = true, "sve"
	t.NoFastSelection = vectorBytes > NEONBytes
	t.MaskRegisters, t.MaskedAccessBytes, t.FastMaskedStores = true, 1, true
	t.Gather, t.Scatter, t.FastGather, t.FastScatter = 4|8, 4|8, true, true
	t.Costs.GatherLane = Timing{0.5, 10} // ld1w on V2
	return t
}

func arm64Row(name string, vectorBytes int, core ARM64Core, vectors string) Target {
	features := []string{vectors}
	for _, f := range []struct {
		has  bool
		name string
	}{
		{core.LSE, "+lse"}, {core.RCpc, "+rcpc"}, {core.Half, "+fullfp16"}, {core.Dot, "+dotprod"},
		{!core.LSE, "+fix-cortex-a53-835769"},
	} {
		if f.has {
			features = append(features, f.name)
		}
	}
	return Target{
		Name: name, Model: SIMD,
		// A core's own name would imply features that a virtual machine may hide.
		Triple: "aarch64-unknown-linux-gnu", CPU: "generic", Tune: core.Tune, Features: strings.Join(features, ","),
		VectorBytes: vectorBytes, VectorRegisters: 32,
		SubGroupSize: uint32(vectorBytes / 4), SubGroupSizes: 4 | 8 | 16 | 32 | 64,
		MaxGroupSize: 4096,
		// AtomicElements is missing: the architecture promises it only for some of the loads that LLVM picks from.
		Capabilities: Capabilities{FMA: true, VariablePermute: true, HalfArithmetic: core.Half, DotProduct: core.Dot, SleefPrefix: "finz"},
		Costs:        arm64Costs(core.Tune, vectorBytes),
		Spaces:       flatSpaces,
	}
}

// arm64Costs takes the instructions' figures from LLVM's scheduling models (llvm-mca -mcpu=neoverse-n2, -v1
// and -v2). A core that is not known counts as an N2. No figure was measured on hardware.
func arm64Costs(tune string, vectorBytes int) Costs {
	// The sequences and the caches are as estimated for x86.
	c := x86Costs
	c.Simple = Timing{0.5, 2}            // add
	c.Multiply = Timing{0.5, 4}          // fmla
	c.Divide = Timing{10, 10}            // fdiv
	c.ContiguousAccess = Timing{0.33, 6} // ldr q
	c.Blend = Timing{0.5, 2}             // bsl
	c.StridedAccess = Timing{1, 9}       // half of an ld4
	c.GatherLane = Timing{0.7, 24}       // a load of the index, and ld1 into the lane
	c.ScalarShare = Timing{0.6, 0.7}
	if strings.HasPrefix(tune, "neoverse-v") {
		// They have four pipes of 16 bytes, which V1 pairs for SVE.
		share := float64(vectorBytes) / (4 * NEONBytes)
		c.Simple.Throughput, c.Multiply.Throughput, c.Blend.Throughput = share, share, share
		c.Divide.Throughput = 18 * share
		c.ScalarShare.Throughput = 0.2 / share
	}
	// No instruction has an operand in memory, so constants stay in registers.
	c.ReservedRegisters = 6
	// Larger pages are multiples of this one.
	c.PageBytes = 4096
	return c
}
