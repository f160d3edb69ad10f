// Package target describes, as data, the processors that Heddle generates code for.
//
// The compiler asks a Target what the processor can do and what that costs, and never tests for an
// instruction set by name. Each family of processors has its rows in a file of its own. A Target
// travels whole in every request for code, so the disk cache tells apart any two that differ.
package target

// Target is all that generated code depends on besides the kernel and its launch.
type Target struct {
	// Name is what settings and messages call the target.
	Name  string
	Model Model
	// Triple, CPU and Features configure LLVM's code generator.
	Triple, CPU, Features string
	// Tune names the scheduling model, where that is not the CPU's.
	Tune string
	// Overlay names the modules of the built-in library that replace the common ones, if any do.
	Overlay string

	// VectorBytes is the width of a vector register, or of a thread's widest load on a SIMT target.
	VectorBytes int
	// VectorRegisters counts the vector registers of a SIMD target.
	VectorRegisters int
	// SubGroupSize is that of a kernel that requires none of the SubGroupSizes.
	SubGroupSize  uint32
	SubGroupSizes Sizes
	// MaxGroupSize is the most work-items in a work-group.
	MaxGroupSize uint32

	Capabilities
	Costs  Costs
	Spaces AddressSpaces
	// SIMTLimits and SIMTCosts are zero for a SIMD target.
	SIMTLimits SIMTLimits
	SIMTCosts  SIMTCosts
}

// Model is the way in which a processor runs work-items. It selects the back end.
type Model uint8

const (
	// SIMD runs work-items in the lanes of vectors, which the compiler forms.
	SIMD Model = iota + 1
	// SIMT runs each work-item as a thread, and the hardware forms the vectors.
	SIMT
)

// Lanes is the number of 32-bit elements in a vector register.
func (t Target) Lanes() int { return t.VectorBytes / 4 }

// Capabilities says which operations are single instructions. The zero value has none.
type Capabilities struct {
	// FMA is fused multiply-add.
	FMA bool
	// MaskRegisters hold one bit for each lane. Without them a mask is a vector like any other.
	MaskRegisters bool
	// MaskedAccessBytes is the smallest element that loads and stores can move under a mask, or 0.
	MaskedAccessBytes int64
	// FastMaskedStores says that a store under a mask costs about as much as a whole one.
	FastMaskedStores bool
	// Gather and Scatter hold the element sizes, in bytes, that one instruction can load from or
	// store to a separate address for each lane.
	Gather, Scatter Sizes
	// StreamingStores says that a whole aligned vector can be stored past the caches.
	StreamingStores bool
	// NearbyGathers says that a test and a permutation cost much less than a gather. It needs VariablePermute.
	NearbyGathers bool
	// FastGather and FastScatter say that those instructions beat one access for each lane.
	FastGather, FastScatter bool
	// AtomicElements says that a vector's load or store tears none of its aligned elements.
	AtomicElements bool
	// VariablePermute says that one instruction picks a register's 32-bit lanes by a vector of indices.
	VariablePermute bool
	// WholeConstants says that arithmetic can take a whole vector from memory, but not one element for all lanes.
	WholeConstants bool
	// TwoSourcePermute says that one instruction picks any lanes from two registers.
	TwoSourcePermute bool
	// LongConversions says that vectors convert between 64-bit integers and doubles.
	LongConversions bool
	// MathPrimitives says that the back end has the built-in library's primitives for exponents,
	// mantissas, scaling and reciprocal square roots.
	MathPrimitives bool
	// HalfArithmetic says that halves are added, multiplied, fused and converted from doubles as they are.
	HalfArithmetic bool
	// DotProduct says that the back end has the primitives for dot products of four bytes.
	DotProduct bool
	// Scalable says that the instructions do not fix the length of a register.
	Scalable bool
	// NoFastSelection says that LLVM's fast instruction selection takes some of the vectors for scalars.
	NoFastSelection bool
	// SleefPrefix and SleefSuffix complete the names of SLEEF's routines for whole registers.
	SleefPrefix, SleefSuffix string

	// DependentLaunch says that a launch can start before the one ahead of it ends, and wait for
	// that one in its own code (programmatic dependent launch).
	DependentLaunch bool
	// WarpReduce says that one instruction reduces 32-bit integers over a warp.
	WarpReduce bool
	// WordConversion says that a 32-bit integer becomes a float as quickly as two are added.
	WordConversion bool
	// PrefetchingLoads says that a load can ask for the lines around its own.
	PrefetchingLoads bool
}

// HasMaskedAccess reports whether elements of a size can be loaded and stored under a mask.
func (c *Capabilities) HasMaskedAccess(bytes int64) bool {
	return c.MaskedAccessBytes != 0 && bytes >= c.MaskedAccessBytes
}

// AddressSpaces holds the number that the code generator uses for each of OpenCL's address spaces.
type AddressSpaces struct {
	Private, Global, Constant, Local, Generic int
}

// flatSpaces is for a code generator that treats the numbers of spir64 as one space.
var flatSpaces = AddressSpaces{Private: 0, Global: 1, Constant: 2, Local: 3, Generic: 4}

// Sizes is a set of powers of two, written as their bitwise or: 4 | 8.
type Sizes uint32

// Has reports whether a size is in the set.
func (s Sizes) Has(size uint64) bool { return size&(size-1) == 0 && uint64(s)&size != 0 }

// List returns the sizes in rising order.
func (s Sizes) List() (sizes []uint32) {
	for rest := s; rest != 0; rest &= rest - 1 {
		sizes = append(sizes, uint32(rest&-rest))
	}
	return sizes
}
