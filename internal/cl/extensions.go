package cl

// cl_khr_priority_hints and cl_khr_throttle_hints, which share their values.
const (
	QueuePriorityKHR Enum = 0x1096 // CL_QUEUE_PRIORITY_KHR
	QueueThrottleKHR Enum = 0x1097 // CL_QUEUE_THROTTLE_KHR

	HintHigh   = 1 << 0
	HintMedium = 1 << 1
	HintLow    = 1 << 2
)

// cl_khr_integer_dot_product.
const (
	DotProductInput4x8BitPacked = 1 << 0
	DotProductInput4x8Bit       = 1 << 1
)

// cl_khr_kernel_clock.
const (
	DeviceKernelClockCapabilitiesKHR Enum = 0x1076 // CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR

	KernelClockScopeDevice    = 1 << 0
	KernelClockScopeWorkGroup = 1 << 1
	KernelClockScopeSubGroup  = 1 << 2
)

// cl_ext_float_atomics. The bits for local memory are 16 places above those for global memory.
const (
	DeviceSingleFPAtomicCapabilitiesEXT Enum = 0x4231 // CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT
	DeviceDoubleFPAtomicCapabilitiesEXT Enum = 0x4232 // CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT
	DeviceHalfFPAtomicCapabilitiesEXT   Enum = 0x4233 // CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT

	FPAtomicLoadStore = 1 << 0
	FPAtomicAdd       = 1 << 1
	FPAtomicMinMax    = 1 << 2
)

// The one query that each of these extensions adds: cl_ext_cxx_for_opencl,
// cl_khr_extended_versioning and cl_ext_atomic_counters_32.
const (
	DeviceCxxForOpenCLNumericVersionEXT Enum = 0x4230 // CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT
	DeviceOpenCLCNumericVersionKHR      Enum = 0x105F // CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR
	DeviceMaxAtomicCountersEXT          Enum = 0x4032 // CL_DEVICE_MAX_ATOMIC_COUNTERS_EXT
)
