package spv

// MaxMinorVersion says that SPIR-V 1.0 to this 1.x are accepted.
const MaxMinorVersion = 6

// StandardSet is the extended instruction set of OpenCL's built-in functions.
const StandardSet = "OpenCL.std"

// InstructionSets lists the extended instruction sets that a module may import.
// Any set whose name starts with "NonSemantic." is accepted too.
var InstructionSets = []string{StandardSet, "OpenCL.DebugInfo.100", "DebugInfo", "SPIRV.debug"}

// Support is what a module for one device may declare.
type Support struct {
	Extensions   []string
	Capabilities []Capability
}

// SupportOf returns the support of a device. has reports whether the device offers an OpenCL
// extension or an OpenCL C feature.
func SupportOf(has func(name string) bool) (s Support) {
	for _, row := range requirements {
		if row.needs != "" && !has(row.needs) {
			continue
		}
		if row.extension != "" {
			s.Extensions = append(s.Extensions, row.extension)
		}
		s.Capabilities = append(s.Capabilities, row.capabilities...)
	}
	return s
}

// FullSupport returns all that the translator knows, whatever the device.
func FullSupport() Support { return SupportOf(func(string) bool { return true }) }

type capabilities = []Capability

// requirements follows the OpenCL SPIR-V Environment Specification: a device that has the OpenCL
// extension or feature accepts the SPIR-V extension and capabilities.
var requirements = []struct {
	needs, extension string
	capabilities     capabilities
}{
	{"", "", capabilities{
		CapabilityAddresses, CapabilityLinkage, CapabilityKernel, CapabilityVector16, CapabilityFloat16Buffer,
		CapabilityInt8, CapabilityInt16, CapabilityInt64, CapabilityUniformDecoration,
	}},
	{"", "SPV_KHR_linkonce_odr", nil},
	{"", "SPV_KHR_no_integer_wrap_decoration", nil},
	{"", "SPV_KHR_non_semantic_info", nil},
	{"", "SPV_KHR_relaxed_extended_instruction", nil},
	{"", "SPV_KHR_untyped_pointers", capabilities{CapabilityUntypedPointersKHR}},
	{"", "SPV_KHR_fma", capabilities{CapabilityFMAKHR}},
	{"", "SPV_KHR_float_controls", capabilities{CapabilityDenormPreserve, CapabilitySignedZeroInfNanPreserve, CapabilityRoundingModeRTE}},
	{"", "SPV_EXT_relaxed_printf_string_address_space", nil},
	{"", "SPV_INTEL_arbitrary_precision_integers", capabilities{CapabilityArbitraryPrecisionIntegersALTERA}},
	{"", "SPV_ALTERA_arbitrary_precision_integers", nil},
	{"", "SPV_INTEL_int4", capabilities{CapabilityInt4TypeINTEL}},
	{"", "SPV_INTEL_fp_max_error", capabilities{CapabilityFPMaxErrorINTEL}},
	{"", "SPV_INTEL_usm_storage_classes", capabilities{CapabilityUSMStorageClassesALTERA}},
	{"", "SPV_EXT_arithmetic_fence", capabilities{CapabilityArithmeticFenceEXT}},
	{"", "SPV_INTEL_arithmetic_fence", nil},
	{"", "SPV_INTEL_bfloat16_conversion", capabilities{CapabilityBFloat16ConversionINTEL}},
	{"", "SPV_INTEL_function_pointers", capabilities{CapabilityFunctionPointersINTEL, CapabilityIndirectReferencesINTEL}},
	{"", "SPV_INTEL_global_variable_host_access", capabilities{CapabilityGlobalVariableHostAccessINTEL}},
	{"", "SPV_INTEL_global_variable_decorations", capabilities{CapabilityGlobalVariableDecorationsINTEL}},
	{"", "SPV_INTEL_long_composites", capabilities{CapabilityLongCompositesINTEL}},
	{"", "SPV_INTEL_long_constant_composite", nil},
	{"", "SPV_INTEL_split_barrier", capabilities{CapabilitySplitBarrierINTEL}},

	// These only give hints, which the translator uses or drops.
	{"", "SPV_KHR_float_controls2", capabilities{CapabilityFloatControls2}},
	{"", "SPV_INTEL_fp_fast_math_mode", capabilities{CapabilityFPFastMathModeINTEL}},
	{"", "SPV_INTEL_memory_access_aliasing", capabilities{CapabilityMemoryAccessAliasingINTEL}},
	{"", "SPV_EXT_optnone", capabilities{CapabilityOptNoneEXT}},
	{"", "SPV_INTEL_optnone", nil},
	{"", "SPV_INTEL_debug_module", capabilities{CapabilityDebugInfoModuleINTEL}},
	{"", "SPV_INTEL_cache_controls", capabilities{CapabilityCacheControlsINTEL}},
	{"", "SPV_INTEL_maximum_registers", capabilities{CapabilityRegisterLimitsINTEL}},
	{"", "SPV_INTEL_runtime_aligned", capabilities{CapabilityRuntimeAlignedAttributeALTERA}},
	{"", "SPV_INTEL_unstructured_loop_controls", capabilities{CapabilityUnstructuredLoopControlsINTEL}},
	{"", "SPV_INTEL_loop_fuse", capabilities{CapabilityLoopFuseALTERA}},
	{"", "SPV_INTEL_kernel_attributes", capabilities{
		CapabilityKernelAttributesINTEL, CapabilityFPGAKernelAttributesINTEL, CapabilityFPGAKernelAttributesv2INTEL,
	}},
	{"", "SPV_INTEL_fpga_loop_controls", capabilities{CapabilityFPGALoopControlsALTERA}},
	{"", "SPV_INTEL_fpga_memory_attributes", capabilities{CapabilityFPGAMemoryAttributesALTERA}},
	{"", "SPV_INTEL_fpga_memory_accesses", capabilities{CapabilityFPGAMemoryAccessesALTERA}},
	{"", "SPV_INTEL_fpga_buffer_location", capabilities{CapabilityFPGABufferLocationALTERA}},
	{"", "SPV_INTEL_fpga_argument_interfaces", capabilities{CapabilityFPGAArgumentInterfacesALTERA}},
	{"", "SPV_INTEL_subgroup_buffer_prefetch", capabilities{CapabilitySubgroupBufferPrefetchINTEL}},
	{"", "SPV_INTEL_global_variable_fpga_decorations", capabilities{CapabilityGlobalVariableFPGADecorationsALTERA}},
	{"", "SPV_INTEL_fpga_reg", capabilities{CapabilityFPGARegALTERA}},

	{"cl_khr_fp16", "", capabilities{CapabilityFloat16}},
	{"cl_khr_fp64", "", capabilities{CapabilityFloat64}},
	{"cl_khr_int64_base_atomics", "", capabilities{CapabilityInt64Atomics}},
	{"__opencl_c_generic_address_space", "", capabilities{CapabilityGenericPointer}},
	{"__opencl_c_pipes", "", capabilities{CapabilityPipes}},
	{"__opencl_c_device_enqueue", "", capabilities{CapabilityDeviceEnqueue}},

	{"__opencl_c_images", "", capabilities{
		CapabilityImageBasic, CapabilityLiteralSampler, CapabilitySampled1D, CapabilityImage1D, CapabilitySampledBuffer, CapabilityImageBuffer,
	}},
	{"__opencl_c_read_write_images", "", capabilities{CapabilityImageReadWrite}},
	{"cl_khr_mipmap_image_writes", "", capabilities{CapabilityImageMipmap}},

	// SubgroupDispatch implicitly declares DeviceEnqueue, yet every device with sub-groups must accept it.
	{"__opencl_c_subgroups", "", capabilities{CapabilityGroups, CapabilitySubgroupDispatch}},
	{"cl_khr_subgroup_non_uniform_vote", "", capabilities{CapabilityGroupNonUniform, CapabilityGroupNonUniformVote}},
	{"cl_khr_subgroup_non_uniform_arithmetic", "", capabilities{CapabilityGroupNonUniformArithmetic}},
	{"cl_khr_subgroup_ballot", "", capabilities{CapabilityGroupNonUniformBallot}},
	{"cl_khr_subgroup_shuffle", "", capabilities{CapabilityGroupNonUniformShuffle}},
	// No device lists cl_intel_subgroups, which some clients take for a sign of an Intel GPU.
	{"cl_khr_subgroup_shuffle", "SPV_INTEL_subgroups", capabilities{CapabilitySubgroupShuffleINTEL, CapabilitySubgroupBufferBlockIOINTEL}},
	{"cl_khr_subgroup_shuffle_relative", "", capabilities{CapabilityGroupNonUniformShuffleRelative}},
	{"cl_khr_subgroup_clustered_reduce", "", capabilities{CapabilityGroupNonUniformClustered}},
	{"cl_khr_subgroup_rotate", "SPV_KHR_subgroup_rotate", capabilities{CapabilityGroupNonUniformRotateKHR}},
	{"cl_khr_work_group_uniform_arithmetic", "SPV_KHR_uniform_group_instructions", capabilities{CapabilityGroupUniformArithmeticKHR}},

	{"cl_khr_expect_assume", "SPV_KHR_expect_assume", capabilities{CapabilityExpectAssumeKHR}},
	{"cl_khr_extended_bit_ops", "SPV_KHR_bit_instructions", capabilities{CapabilityBitInstructions}},
	{"cl_khr_kernel_clock", "SPV_KHR_shader_clock", capabilities{CapabilityShaderClockKHR}},
	{"cl_khr_integer_dot_product", "SPV_KHR_integer_dot_product", capabilities{
		CapabilityDotProduct, CapabilityDotProductInputAll, CapabilityDotProductInput4x8Bit, CapabilityDotProductInput4x8BitPacked,
	}},

	{"__opencl_c_ext_fp16_global_atomic_add", "SPV_EXT_shader_atomic_float16_add", capabilities{CapabilityAtomicFloat16AddEXT}},
	{"__opencl_c_ext_fp32_global_atomic_add", "SPV_EXT_shader_atomic_float_add", capabilities{CapabilityAtomicFloat32AddEXT}},
	{"__opencl_c_ext_fp64_global_atomic_add", "", capabilities{CapabilityAtomicFloat64AddEXT}},
	{"__opencl_c_ext_fp16_global_atomic_min_max", "", capabilities{CapabilityAtomicFloat16MinMaxEXT}},
	{"__opencl_c_ext_fp32_global_atomic_min_max", "SPV_EXT_shader_atomic_float_min_max", capabilities{CapabilityAtomicFloat32MinMaxEXT}},
	{"__opencl_c_ext_fp64_global_atomic_min_max", "", capabilities{CapabilityAtomicFloat64MinMaxEXT}},
}
