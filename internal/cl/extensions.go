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

// cl_khr_semaphore.
const (
	PlatformSemaphoreTypesKHR    Enum = 0x2036 // CL_PLATFORM_SEMAPHORE_TYPES_KHR
	SemaphoreContextKHR          Enum = 0x2039 // CL_SEMAPHORE_CONTEXT_KHR
	SemaphoreReferenceCountKHR   Enum = 0x203A // CL_SEMAPHORE_REFERENCE_COUNT_KHR
	SemaphorePropertiesKHR       Enum = 0x203B // CL_SEMAPHORE_PROPERTIES_KHR
	SemaphorePayloadKHR          Enum = 0x203C // CL_SEMAPHORE_PAYLOAD_KHR
	SemaphoreTypeKHR             Enum = 0x203D // CL_SEMAPHORE_TYPE_KHR
	CommandSemaphoreWaitKHR      Enum = 0x2042 // CL_COMMAND_SEMAPHORE_WAIT_KHR
	CommandSemaphoreSignalKHR    Enum = 0x2043 // CL_COMMAND_SEMAPHORE_SIGNAL_KHR
	DeviceSemaphoreTypesKHR      Enum = 0x204C // CL_DEVICE_SEMAPHORE_TYPES_KHR
	SemaphoreDeviceHandleListKHR Enum = 0x2053 // CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR

	InvalidSemaphoreKHR Code = -1142 // CL_INVALID_SEMAPHORE_KHR

	SemaphoreTypeBinary = 1
)

// cl_khr_external_semaphore and cl_khr_external_semaphore_opaque_fd.
const (
	PlatformSemaphoreImportHandleTypesKHR Enum = 0x2037 // CL_PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR
	PlatformSemaphoreExportHandleTypesKHR Enum = 0x2038 // CL_PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR
	SemaphoreExportHandleTypesKHR         Enum = 0x203F // CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR
	DeviceSemaphoreImportHandleTypesKHR   Enum = 0x204D // CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR
	DeviceSemaphoreExportHandleTypesKHR   Enum = 0x204E // CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR
	SemaphoreExportableKHR                Enum = 0x2054 // CL_SEMAPHORE_EXPORTABLE_KHR
	SemaphoreHandleOpaqueFDKHR            Enum = 0x2055 // CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR
)

// cl_khr_command_buffer.
const (
	CommandBufferFlagsKHR                          Enum = 0x1293 // CL_COMMAND_BUFFER_FLAGS_KHR
	CommandBufferQueuesKHR                         Enum = 0x1294 // CL_COMMAND_BUFFER_QUEUES_KHR
	CommandBufferNumQueuesKHR                      Enum = 0x1295 // CL_COMMAND_BUFFER_NUM_QUEUES_KHR
	CommandBufferReferenceCountKHR                 Enum = 0x1296 // CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR
	CommandBufferStateKHR                          Enum = 0x1297 // CL_COMMAND_BUFFER_STATE_KHR
	CommandBufferPropertiesArrayKHR                Enum = 0x1298 // CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR
	CommandBufferContextKHR                        Enum = 0x1299 // CL_COMMAND_BUFFER_CONTEXT_KHR
	DeviceCommandBufferSupportedQueuePropertiesKHR Enum = 0x129A // CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR
	CommandCommandBufferKHR                        Enum = 0x12A8 // CL_COMMAND_COMMAND_BUFFER_KHR
	DeviceCommandBufferCapabilitiesKHR             Enum = 0x12A9 // CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR
	DeviceCommandBufferRequiredQueuePropertiesKHR  Enum = 0x12AA // CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR

	InvalidCommandBufferKHR     Code = -1138 // CL_INVALID_COMMAND_BUFFER_KHR
	InvalidSyncPointWaitListKHR Code = -1139 // CL_INVALID_SYNC_POINT_WAIT_LIST_KHR

	CommandBufferCapabilityKernelPrintf      = 1 << 0
	CommandBufferCapabilityDeviceSideEnqueue = 1 << 1
	CommandBufferCapabilitySimultaneousUse   = 1 << 2

	CommandBufferSimultaneousUse = 1 << 0
	CommandBufferMutable         = 1 << 1

	CommandBufferStateRecording  = 0
	CommandBufferStateExecutable = 1
	CommandBufferStateFinalized  = 2
)

// cl_khr_command_buffer_mutable_dispatch.
const (
	MutableCommandCommandQueueKHR          Enum = 0x12A0 // CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR
	MutableCommandCommandBufferKHR         Enum = 0x12A1 // CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR
	MutableCommandPropertiesArrayKHR       Enum = 0x12A2 // CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR
	MutableDispatchKernelKHR               Enum = 0x12A3 // CL_MUTABLE_DISPATCH_KERNEL_KHR
	MutableDispatchDimensionsKHR           Enum = 0x12A4 // CL_MUTABLE_DISPATCH_DIMENSIONS_KHR
	MutableDispatchGlobalWorkOffsetKHR     Enum = 0x12A5 // CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR
	MutableDispatchGlobalWorkSizeKHR       Enum = 0x12A6 // CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR
	MutableDispatchLocalWorkSizeKHR        Enum = 0x12A7 // CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR
	MutableCommandCommandTypeKHR           Enum = 0x12AD // CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR
	DeviceMutableDispatchCapabilitiesKHR   Enum = 0x12B0 // CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR
	MutableDispatchUpdatableFieldsKHR      Enum = 0x12B1 // CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR
	CommandBufferMutableDispatchAssertsKHR Enum = 0x12B7 // CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR
	MutableDispatchAssertsKHR              Enum = 0x12B8 // CL_MUTABLE_DISPATCH_ASSERTS_KHR

	InvalidMutableCommandKHR Code = -1141 // CL_INVALID_MUTABLE_COMMAND_KHR

	MutableGlobalOffset = 1 << 0
	MutableGlobalSize   = 1 << 1
	MutableLocalSize    = 1 << 2
	MutableArguments    = 1 << 3
	MutableExecInfo     = 1 << 4

	AssertNoAdditionalWorkGroups = 1 << 0

	StructureTypeMutableDispatchConfig = 0
)

// cl_intel_global_variable_access.
const (
	CommandReadGlobalVariableINTEL  Enum = 0x418E // CL_COMMAND_READ_GLOBAL_VARIABLE_INTEL
	CommandWriteGlobalVariableINTEL Enum = 0x418F // CL_COMMAND_WRITE_GLOBAL_VARIABLE_INTEL
)
