package opencl

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/image"
	"github.com/heddle-cl/heddle/internal/spv"
)

// baseAlignment is that of every buffer and sub-buffer, in bytes.
const baseAlignment = abi.ArgBlockAlign

type deviceTable = infoTable[*computeDevice]

// deviceInfo holds each group of queries, with the extension that a device needs to answer it.
var deviceInfo = []struct {
	extension string
	table     *deviceTable
}{
	{"", &identityInfo},
	{"", &executionInfo},
	{"", &storageInfo},
	{"", &arithmeticInfo},
	{"", &languageInfo},
	{"", &imageLimitInfo},
	{"", &partitionInfo},
	{"", &pipeLimitInfo},
	{"", &deviceQueueLimitInfo},
	{"cl_khr_semaphore", &semaphoreLimitInfo},
	{"cl_khr_command_buffer", &commandBufferLimitInfo},
	{"cl_intel_unified_shared_memory", &usmInfo},
	{"cl_intel_required_subgroup_size", &subGroupSizeInfo},
	{"cl_khr_kernel_clock", &kernelClockInfo},
	{"cl_ext_float_atomics", &floatAtomicInfo},
	{"cl_ext_atomic_counters_32", &atomicCounterInfo},
	{"cl_ext_cxx_for_opencl", &cxxInfo},
}

func clGetDeviceInfo(device deviceID, paramName cl.Enum, paramValue reply) error {
	d, err := device.get()
	if err != nil {
		return err
	}
	for _, group := range deviceInfo {
		if get := group.table.find(paramName); get != nil && (group.extension == "" || d.has(group.extension)) {
			return paramValue.write(get(d))
		}
	}
	return d.queryAttribute(paramName, paramValue)
}

var identityInfo = deviceTable{
	{cl.DeviceType, func(d *computeDevice) value { return uint64Of(d.typeBits()) }},
	{cl.DeviceName, func(d *computeDevice) value { return stringOf(d.info.Name) }},
	{cl.DeviceVendor, func(d *computeDevice) value { return stringOf(d.info.Vendor) }},
	{cl.DeviceVendorID, func(d *computeDevice) value { return uint32Of(d.info.VendorID) }},
	{cl.DevicePlatform, func(*computeDevice) value { return uint64Of(platform.handle) }},
	{cl.DeviceProfile, func(*computeDevice) value { return stringOf("FULL_PROFILE") }},
	{cl.DeviceVersion, func(d *computeDevice) value { return stringOf(d.version().text()) }},
	{cl.DeviceNumericVersion, func(d *computeDevice) value { return uint32Of(d.version().numeric()) }},
	{cl.DriverVersion, func(*computeDevice) value { return stringOf(driverVersion()) }},
	{cl.DeviceExtensions, func(d *computeDevice) value { return namesOf(d.extensions, " ") }},
	{cl.DeviceExtensionsWithVersion, func(d *computeDevice) value { return versionsOf(d.extensions) }},
	{cl.DeviceUUID, func(d *computeDevice) value { return d.info.UUID[:] }},
	{cl.DriverUUID, func(*computeDevice) value { return driverUUID() }},
	{cl.DeviceLUIDValid, func(*computeDevice) value { return boolOf(false) }},
	{cl.DeviceLUID, func(*computeDevice) value { return uint64Of(0) }},
	{cl.DeviceNodeMask, func(*computeDevice) value { return uint32Of(0) }},
	{cl.DeviceAvailable, func(*computeDevice) value { return boolOf(true) }},
	// The form is prescribed; this date says that no certification has been passed.
	{cl.DeviceLatestConformanceVersionPassed, func(*computeDevice) value { return stringOf("v0000-01-01-00") }},
}

var executionInfo = deviceTable{
	{cl.DeviceMaxComputeUnits, func(d *computeDevice) value { return uint32Of(d.info.ComputeUnits) }},
	{cl.DeviceMaxClockFrequency, func(d *computeDevice) value { return uint32Of(d.info.ClockMHz()) }},
	{cl.DeviceMaxWorkItemDimensions, func(*computeDevice) value { return uint32Of(3) }},
	{cl.DeviceMaxWorkGroupSize, func(d *computeDevice) value { return uint64Of(d.info.MaxGroupSize) }},
	{cl.DeviceMaxWorkGroupSizes, func(d *computeDevice) value { return bytesOf(d.info.MaxItemSizes[:]) }},
	{cl.DevicePreferredWorkGroupSizeMultiple, func(d *computeDevice) value { return uint64Of(d.info.PreferredMultiple) }},
	{cl.DeviceNonUniformWorkGroupSupport, func(d *computeDevice) value { return boolOf(!d.info.UniformGroups) }},
	{cl.DeviceMaxNumSubGroups, func(d *computeDevice) value {
		return uint32Of(when(d.has("__opencl_c_subgroups"), d.info.MaxSubGroups))
	}},
	{cl.DeviceSubGroupIndependentForwardProgress, func(d *computeDevice) value { return boolOf(d.has("cl_khr_subgroups")) }},
	{cl.DeviceExecutionCapabilities, func(d *computeDevice) value {
		return uint64Of(cl.ExecKernel | when(d.info.HostMemory, cl.ExecNativeKernel))
	}},
	{cl.DeviceQueueOnHostProperties, func(*computeDevice) value { return uint64Of(hostQueueBits) }},
	{cl.DeviceProfilingTimerResolution, func(d *computeDevice) value { return uint64Of(d.info.TimerResolutionNanos) }},
	{cl.DevicePreferredInteropUserSync, func(*computeDevice) value { return boolOf(true) }},
	{cl.DeviceMaxParameterSize, func(d *computeDevice) value { return uint64Of(d.info.MaxArgBytes) }},
	{cl.DevicePrintfBufferSize, func(d *computeDevice) value { return uint64Of(d.info.PrintfBytes) }},
	{cl.DeviceBuiltInKernels, func(*computeDevice) value { return namesOf(builtInKernels(), ";") }},
	{cl.DeviceBuiltInKernelsWithVersion, func(*computeDevice) value { return versionsOf(builtInKernels()) }},
}

func (d *computeDevice) maxVariableBytes() uint64 {
	return when(d.has("__opencl_c_program_scope_global_variables"), uint64(16<<20))
}

var storageInfo = deviceTable{
	{cl.DeviceAddressBits, func(*computeDevice) value { return uint32Of(64) }},
	{cl.DeviceEndianLittle, func(*computeDevice) value { return boolOf(true) }},
	{cl.DeviceGlobalMemSize, func(d *computeDevice) value { return uint64Of(d.info.GlobalBytes) }},
	{cl.DeviceMaxMemAllocSize, func(d *computeDevice) value { return uint64Of(d.info.MaxAllocBytes) }},
	{cl.DeviceMemBaseAddrAlign, func(*computeDevice) value { return uint32Of(8 * baseAlignment) }},
	{cl.DeviceMinDataTypeAlignSize, func(*computeDevice) value { return uint32Of(baseAlignment) }},
	{cl.DeviceGlobalMemCacheType, func(*computeDevice) value { return uint32Of(cl.ReadWriteCache) }},
	{cl.DeviceGlobalMemCacheSize, func(d *computeDevice) value { return uint64Of(d.info.CacheBytes) }},
	{cl.DeviceGlobalMemCachelineSize, func(d *computeDevice) value { return uint32Of(d.info.CacheLineBytes) }},
	{cl.DeviceMaxConstantBufferSize, func(d *computeDevice) value { return uint64Of(d.info.ConstantBytes) }},
	{cl.DeviceMaxConstantArgs, func(*computeDevice) value { return uint32Of(64) }},
	{cl.DeviceLocalMemSize, func(d *computeDevice) value { return uint64Of(d.info.LocalBytes) }},
	{cl.DeviceLocalMemType, func(d *computeDevice) value {
		if d.info.DedicatedLocal {
			return uint32Of(cl.Local)
		}
		return uint32Of(cl.Global)
	}},
	{cl.DeviceErrorCorrectionSupport, func(d *computeDevice) value { return boolOf(d.info.ErrorCorrection) }},
	{cl.DeviceHostUnifiedMemory, func(d *computeDevice) value { return boolOf(d.info.HostMemory) }},
	{cl.DeviceSVMCapabilities, func(d *computeDevice) value { return uint64Of(d.svmCapabilities()) }},
	{cl.DeviceMaxGlobalVariableSize, func(d *computeDevice) value { return uint64Of(d.maxVariableBytes()) }},
	{cl.DeviceGlobalVariablePreferredTotalSize, func(d *computeDevice) value { return uint64Of(d.maxVariableBytes()) }},
	// Zero asks for no more than the natural alignment.
	{cl.DevicePreferredPlatformAtomicAlignment, func(*computeDevice) value { return uint32Of(0) }},
	{cl.DevicePreferredGlobalAtomicAlignment, func(*computeDevice) value { return uint32Of(0) }},
	{cl.DevicePreferredLocalAtomicAlignment, func(*computeDevice) value { return uint32Of(0) }},
	{cl.DeviceAtomicMemoryCapabilities, func(d *computeDevice) value { return uint64Of(d.atomicCapabilities()) }},
	{cl.DeviceAtomicFenceCapabilities, func(d *computeDevice) value {
		return uint64Of(d.atomicCapabilities() | cl.DeviceAtomicOrderAcqRel | cl.DeviceAtomicScopeWorkItem)
	}},
}

func (d *computeDevice) atomicCapabilities() int {
	return cl.DeviceAtomicOrderRelaxed | cl.DeviceAtomicScopeWorkGroup |
		when(d.has("__opencl_c_atomic_order_acq_rel"), cl.DeviceAtomicOrderAcqRel) |
		when(d.has("__opencl_c_atomic_order_seq_cst"), cl.DeviceAtomicOrderSeqCst) |
		when(d.has("__opencl_c_atomic_scope_device"), cl.DeviceAtomicScopeDevice) |
		when(d.has("__opencl_c_atomic_scope_all_devices"), cl.DeviceAtomicScopeAllDevices)
}

// nativeWidth is the number of elements of that size in a native vector, up to OpenCL C's 16.
func (d *computeDevice) nativeWidth(bytes uint32, supported bool) value {
	return uint32Of(when(supported, min(max(d.info.VectorBytes/bytes, 1), 16)))
}

// Every device prefers scalar code, since the compiler vectorises across work-items.
func preferredWidth(supported bool) value { return uint32Of(when(supported, 1)) }

const ieee = cl.FPDenorm | cl.FPInfNaN | cl.FPRoundToNearest | cl.FPFMA

var arithmeticInfo = deviceTable{
	{cl.DevicePreferredVectorWidthChar, func(*computeDevice) value { return preferredWidth(true) }},
	{cl.DevicePreferredVectorWidthShort, func(*computeDevice) value { return preferredWidth(true) }},
	{cl.DevicePreferredVectorWidthInt, func(*computeDevice) value { return preferredWidth(true) }},
	{cl.DevicePreferredVectorWidthLong, func(*computeDevice) value { return preferredWidth(true) }},
	{cl.DevicePreferredVectorWidthFloat, func(*computeDevice) value { return preferredWidth(true) }},
	{cl.DevicePreferredVectorWidthDouble, func(d *computeDevice) value { return preferredWidth(d.hasDoubles()) }},
	{cl.DevicePreferredVectorWidthHalf, func(d *computeDevice) value { return preferredWidth(d.hasHalves()) }},
	{cl.DeviceNativeVectorWidthChar, func(d *computeDevice) value { return d.nativeWidth(1, true) }},
	{cl.DeviceNativeVectorWidthShort, func(d *computeDevice) value { return d.nativeWidth(2, true) }},
	{cl.DeviceNativeVectorWidthInt, func(d *computeDevice) value { return d.nativeWidth(4, true) }},
	{cl.DeviceNativeVectorWidthLong, func(d *computeDevice) value { return d.nativeWidth(8, true) }},
	{cl.DeviceNativeVectorWidthFloat, func(d *computeDevice) value { return d.nativeWidth(4, true) }},
	{cl.DeviceNativeVectorWidthDouble, func(d *computeDevice) value { return d.nativeWidth(8, d.hasDoubles()) }},
	{cl.DeviceNativeVectorWidthHalf, func(d *computeDevice) value { return d.nativeWidth(2, d.hasHalves()) }},
	{cl.DeviceSingleFPConfig, func(*computeDevice) value {
		return uint64Of(ieee | cl.FPRoundToZero | cl.FPRoundToInf | cl.FPCorrectlyRoundedDivideSqrt)
	}},
	{cl.DeviceDoubleFPConfig, func(d *computeDevice) value {
		return uint64Of(when(d.hasDoubles(), ieee|cl.FPRoundToZero|cl.FPRoundToInf))
	}},
	{cl.DeviceHalfFPConfig, func(d *computeDevice) value { return uint64Of(when(d.hasHalves(), ieee)) }},
	{cl.DeviceIntegerDotProductCapabilities, func(d *computeDevice) value {
		return uint64Of(when(d.has("__opencl_c_integer_dot_product_input_4x8bit"), cl.DotProductInput4x8Bit) |
			when(d.has("__opencl_c_integer_dot_product_input_4x8bit_packed"), cl.DotProductInput4x8BitPacked))
	}},
	// The six flags say "accelerated". None is set, since a dot product is no faster than its sum written out.
	{cl.DeviceIntegerDotProductAccelerationProperties8Bit, func(*computeDevice) value { return bytesOf(make([]boolean, 6)) }},
	{cl.DeviceIntegerDotProductAccelerationProperties4x8BitPacked, func(*computeDevice) value { return bytesOf(make([]boolean, 6)) }},
}

func hasCompiler(*computeDevice) value {
	_, err := build.Compiler()
	return boolOf(err == nil)
}

func (d *computeDevice) languageVersions() []versioned {
	var versions []versioned
	for _, v := range []apiVersion{100, 110, 120, 200, 300, 310} {
		if v <= d.version() && (v != 200 || d.hasLanguage20()) {
			versions = append(versions, versioned{"OpenCL C", v.numeric()})
		}
	}
	return versions
}

// hasLanguage20 reports whether the device has all that OpenCL C 2.0 takes for granted.
func (d *computeDevice) hasLanguage20() bool {
	for _, feature := range []string{
		"3d_image_writes", "atomic_order_acq_rel", "atomic_order_seq_cst", "atomic_scope_device", "atomic_scope_all_devices",
		"device_enqueue", "generic_address_space", "images", "pipes", "program_scope_global_variables",
		"read_write_images", "work_group_collective_functions",
	} {
		if !d.has("__opencl_c_" + feature) {
			return false
		}
	}
	return true
}

// compatibleLanguage is the newest OpenCL C that accepts all programs of the older ones.
func (d *computeDevice) compatibleLanguage() apiVersion {
	if d.hasLanguage20() {
		return d.version()
	}
	return 120
}

func (d *computeDevice) features() []versioned {
	var features []versioned
	for _, name := range d.info.Language.Features {
		features = append(features, versioned{name, cl.Version(3, 0, 0)})
	}
	return features
}

func (d *computeDevice) intermediateLanguages() (versions []versioned, text string) {
	for minor := range when(d.hasIL(), uint32(spv.MaxMinorVersion+1)) {
		versions = append(versions, versioned{"SPIR-V", cl.Version(1, minor, 0)})
		text += fmt.Sprintf("%sSPIR-V_1.%d", when(minor > 0, " "), minor)
	}
	return versions, text
}

func (d *computeDevice) spirvSupport() spv.Support { return when(d.hasIL(), spv.SupportOf(d.has)) }

var languageInfo = deviceTable{
	{cl.DeviceCompilerAvailable, hasCompiler},
	{cl.DeviceLinkerAvailable, hasCompiler},
	{cl.DeviceOpenCLCVersion, func(d *computeDevice) value {
		v := d.compatibleLanguage()
		return stringOf(fmt.Sprintf("OpenCL C %d.%d Heddle", v/100, v/10%10))
	}},
	{cl.DeviceOpenCLCNumericVersionKHR, func(d *computeDevice) value { return uint32Of(d.compatibleLanguage().numeric()) }},
	{cl.DeviceOpenCLCAllVersions, func(d *computeDevice) value { return versionsOf(d.languageVersions()) }},
	{cl.DeviceOpenCLCFeatures, func(d *computeDevice) value { return versionsOf(d.features()) }},
	{cl.DeviceGenericAddressSpaceSupport, func(d *computeDevice) value { return boolOf(d.has("__opencl_c_generic_address_space")) }},
	{cl.DeviceWorkGroupCollectiveFunctionsSupport, func(d *computeDevice) value {
		return boolOf(d.has("__opencl_c_work_group_collective_functions"))
	}},
	{cl.DeviceILVersion, func(d *computeDevice) value {
		_, text := d.intermediateLanguages()
		return stringOf(text)
	}},
	{cl.DeviceILsWithVersion, func(d *computeDevice) value {
		versions, _ := d.intermediateLanguages()
		return versionsOf(versions)
	}},
	{cl.DeviceSPIRVExtendedInstructionSets, func(d *computeDevice) value { return lastingStrings(when(d.hasIL(), spv.InstructionSets)) }},
	{cl.DeviceSPIRVExtensions, func(d *computeDevice) value { return lastingStrings(d.spirvSupport().Extensions) }},
	{cl.DeviceSPIRVCapabilities, func(d *computeDevice) value { return bytesOf(d.spirvSupport().Capabilities) }},
}

var imageLimitInfo = deviceTable{
	{cl.DeviceImageSupport, func(d *computeDevice) value { return boolOf(d.hasImages()) }},
	{cl.DeviceMaxReadImageArgs, func(d *computeDevice) value { return uint32Of(when(d.hasImages(), 128)) }},
	{cl.DeviceMaxWriteImageArgs, func(d *computeDevice) value { return uint32Of(when(d.hasImages(), 128)) }},
	{cl.DeviceMaxReadWriteImageArgs, func(d *computeDevice) value {
		return uint32Of(when(d.has("__opencl_c_read_write_images"), 128))
	}},
	{cl.DeviceMaxSamplers, func(d *computeDevice) value { return uint32Of(when(d.hasImages(), 32)) }},
	{cl.DeviceImage2DMaxWidth, func(d *computeDevice) value { return uint64Of(when(d.hasImages(), image.MaxSize2D)) }},
	{cl.DeviceImage2DMaxHeight, func(d *computeDevice) value { return uint64Of(when(d.hasImages(), image.MaxSize2D)) }},
	{cl.DeviceImage3DMaxWidth, func(d *computeDevice) value { return uint64Of(when(d.hasImages(), image.MaxSize3D)) }},
	{cl.DeviceImage3DMaxHeight, func(d *computeDevice) value { return uint64Of(when(d.hasImages(), image.MaxSize3D)) }},
	{cl.DeviceImage3DMaxDepth, func(d *computeDevice) value { return uint64Of(when(d.hasImages(), image.MaxSize3D)) }},
	{cl.DeviceImageMaxBufferSize, func(d *computeDevice) value { return uint64Of(when(d.hasImages(), image.MaxBufferPixels)) }},
	{cl.DeviceImageMaxArraySize, func(d *computeDevice) value { return uint64Of(when(d.hasImages(), image.MaxLayers)) }},
	{cl.DeviceImagePitchAlignment, func(d *computeDevice) value { return uint32Of(when(d.has("cl_khr_image2d_from_buffer"), 1)) }},
	{cl.DeviceImageBaseAddressAlignment, func(d *computeDevice) value { return uint32Of(when(d.has("cl_khr_image2d_from_buffer"), 1)) }},
}

var subGroupSizeInfo = deviceTable{
	{cl.DeviceSubGroupSizesINTEL, func(d *computeDevice) value {
		var sizes []uint64
		for _, size := range d.info.Language.SubGroupSizes {
			sizes = append(sizes, uint64(size))
		}
		return bytesOf(sizes)
	}},
}

var kernelClockInfo = deviceTable{
	{cl.DeviceKernelClockCapabilitiesKHR, func(d *computeDevice) value {
		return uint64Of(when(d.has("__opencl_c_kernel_clock_scope_device"), cl.KernelClockScopeDevice) |
			when(d.has("__opencl_c_kernel_clock_scope_work_group"), cl.KernelClockScopeWorkGroup) |
			when(d.has("__opencl_c_kernel_clock_scope_sub_group"), cl.KernelClockScopeSubGroup))
	}},
}

func (d *computeDevice) floatAtomics(precision string) value {
	capabilities := 0
	for space, shift := range map[string]int{"global": 0, "local": 16} {
		for operation, bit := range map[string]int{"load_store": cl.FPAtomicLoadStore, "add": cl.FPAtomicAdd, "min_max": cl.FPAtomicMinMax} {
			capabilities |= when(d.has("__opencl_c_ext_"+precision+"_"+space+"_atomic_"+operation), bit<<shift)
		}
	}
	return uint64Of(capabilities)
}

// An atomic counter is an ordinary pointer argument, so only the size of the arguments limits their number.
var atomicCounterInfo = deviceTable{
	{cl.DeviceMaxAtomicCountersEXT, func(d *computeDevice) value { return uint32Of(d.info.MaxArgBytes / 8) }},
}

var floatAtomicInfo = deviceTable{
	{cl.DeviceHalfFPAtomicCapabilitiesEXT, func(d *computeDevice) value { return d.floatAtomics("fp16") }},
	{cl.DeviceSingleFPAtomicCapabilitiesEXT, func(d *computeDevice) value { return d.floatAtomics("fp32") }},
	{cl.DeviceDoubleFPAtomicCapabilitiesEXT, func(d *computeDevice) value { return d.floatAtomics("fp64") }},
}

var cxxInfo = deviceTable{
	{cl.DeviceCxxForOpenCLNumericVersionEXT, func(*computeDevice) value { return uint32Of(cl.Version(1, 0, 0)) }},
}
