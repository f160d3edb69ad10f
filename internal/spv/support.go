package spv

// MaxMinorVersion says that SPIR-V 1.0 to this 1.x are accepted.
const MaxMinorVersion = 6

// StandardSet is the extended instruction set of OpenCL's built-in functions.
const StandardSet = "OpenCL.std"

// InstructionSets lists the extended instruction sets that a module may import.
// Debug information is accepted and dropped.
var InstructionSets = []string{StandardSet, "OpenCL.DebugInfo.100"}

// Extensions lists the extensions that a module may declare.
var Extensions = []string{
	"SPV_EXT_shader_atomic_float16_add",
	"SPV_EXT_shader_atomic_float_add",
	"SPV_EXT_shader_atomic_float_min_max",
	"SPV_KHR_bit_instructions",
	"SPV_KHR_expect_assume",
	"SPV_KHR_integer_dot_product",
	"SPV_KHR_linkonce_odr",
	"SPV_KHR_no_integer_wrap_decoration",
	"SPV_KHR_non_semantic_info",
	"SPV_KHR_shader_clock",
	"SPV_KHR_subgroup_rotate",
	"SPV_KHR_uniform_group_instructions",
}

// Capabilities lists the capabilities that a module may declare.
var Capabilities = []uint32{
	4,    // Addresses
	5,    // Linkage
	6,    // Kernel
	7,    // Vector16
	8,    // Float16Buffer
	9,    // Float16
	10,   // Float64
	11,   // Int64
	12,   // Int64Atomics
	13,   // ImageBasic
	14,   // ImageReadWrite
	15,   // ImageMipmap
	17,   // Pipes
	18,   // Groups
	19,   // DeviceEnqueue
	20,   // LiteralSampler
	22,   // Int16
	38,   // GenericPointer
	39,   // Int8
	43,   // Sampled1D
	44,   // Image1D
	46,   // SampledBuffer
	47,   // ImageBuffer
	58,   // SubgroupDispatch
	61,   // GroupNonUniform
	62,   // GroupNonUniformVote
	63,   // GroupNonUniformArithmetic
	64,   // GroupNonUniformBallot
	65,   // GroupNonUniformShuffle
	66,   // GroupNonUniformShuffleRelative
	67,   // GroupNonUniformClustered
	71,   // UniformDecoration
	5055, // ShaderClockKHR
	5612, // AtomicFloat32MinMaxEXT
	5613, // AtomicFloat64MinMaxEXT
	5616, // AtomicFloat16MinMaxEXT
	5629, // ExpectAssumeKHR
	6016, // DotProductInputAll
	6017, // DotProductInput4x8Bit
	6018, // DotProductInput4x8BitPacked
	6019, // DotProduct
	6025, // BitInstructions
	6026, // GroupNonUniformRotateKHR
	6033, // AtomicFloat32AddEXT
	6034, // AtomicFloat64AddEXT
	6095, // AtomicFloat16AddEXT
	6400, // GroupUniformArithmeticKHR
}
