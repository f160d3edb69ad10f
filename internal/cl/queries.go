package cl

// The values of cl_platform_info.
const (
	PlatformProfile               Enum = 0x0900 // CL_PLATFORM_PROFILE
	PlatformVersion               Enum = 0x0901 // CL_PLATFORM_VERSION
	PlatformName                  Enum = 0x0902 // CL_PLATFORM_NAME
	PlatformVendor                Enum = 0x0903 // CL_PLATFORM_VENDOR
	PlatformExtensions            Enum = 0x0904 // CL_PLATFORM_EXTENSIONS
	PlatformHostTimerResolution   Enum = 0x0905 // CL_PLATFORM_HOST_TIMER_RESOLUTION
	PlatformNumericVersion        Enum = 0x0906 // CL_PLATFORM_NUMERIC_VERSION
	PlatformExtensionsWithVersion Enum = 0x0907 // CL_PLATFORM_EXTENSIONS_WITH_VERSION
	PlatformIcdSuffixKHR          Enum = 0x0920 // CL_PLATFORM_ICD_SUFFIX_KHR
)

// The values of cl_device_info.
const (
	DeviceType                                                Enum = 0x1000 // CL_DEVICE_TYPE
	DeviceVendorID                                            Enum = 0x1001 // CL_DEVICE_VENDOR_ID
	DeviceMaxComputeUnits                                     Enum = 0x1002 // CL_DEVICE_MAX_COMPUTE_UNITS
	DeviceMaxWorkItemDimensions                               Enum = 0x1003 // CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS
	DeviceMaxWorkGroupSize                                    Enum = 0x1004 // CL_DEVICE_MAX_WORK_GROUP_SIZE
	DeviceMaxWorkGroupSizes                                   Enum = 0x1005 // CL_DEVICE_MAX_WORK_GROUP_SIZES
	DevicePreferredVectorWidthChar                            Enum = 0x1006 // CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR
	DevicePreferredVectorWidthShort                           Enum = 0x1007 // CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT
	DevicePreferredVectorWidthInt                             Enum = 0x1008 // CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT
	DevicePreferredVectorWidthLong                            Enum = 0x1009 // CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG
	DevicePreferredVectorWidthFloat                           Enum = 0x100A // CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT
	DevicePreferredVectorWidthDouble                          Enum = 0x100B // CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE
	DeviceMaxClockFrequency                                   Enum = 0x100C // CL_DEVICE_MAX_CLOCK_FREQUENCY
	DeviceAddressBits                                         Enum = 0x100D // CL_DEVICE_ADDRESS_BITS
	DeviceMaxReadImageArgs                                    Enum = 0x100E // CL_DEVICE_MAX_READ_IMAGE_ARGS
	DeviceMaxWriteImageArgs                                   Enum = 0x100F // CL_DEVICE_MAX_WRITE_IMAGE_ARGS
	DeviceMaxMemAllocSize                                     Enum = 0x1010 // CL_DEVICE_MAX_MEM_ALLOC_SIZE
	DeviceImage2DMaxWidth                                     Enum = 0x1011 // CL_DEVICE_IMAGE2D_MAX_WIDTH
	DeviceImage2DMaxHeight                                    Enum = 0x1012 // CL_DEVICE_IMAGE2D_MAX_HEIGHT
	DeviceImage3DMaxWidth                                     Enum = 0x1013 // CL_DEVICE_IMAGE3D_MAX_WIDTH
	DeviceImage3DMaxHeight                                    Enum = 0x1014 // CL_DEVICE_IMAGE3D_MAX_HEIGHT
	DeviceImage3DMaxDepth                                     Enum = 0x1015 // CL_DEVICE_IMAGE3D_MAX_DEPTH
	DeviceImageSupport                                        Enum = 0x1016 // CL_DEVICE_IMAGE_SUPPORT
	DeviceMaxParameterSize                                    Enum = 0x1017 // CL_DEVICE_MAX_PARAMETER_SIZE
	DeviceMaxSamplers                                         Enum = 0x1018 // CL_DEVICE_MAX_SAMPLERS
	DeviceMemBaseAddrAlign                                    Enum = 0x1019 // CL_DEVICE_MEM_BASE_ADDR_ALIGN
	DeviceMinDataTypeAlignSize                                Enum = 0x101A // CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE
	DeviceSingleFPConfig                                      Enum = 0x101B // CL_DEVICE_SINGLE_FP_CONFIG
	DeviceGlobalMemCacheType                                  Enum = 0x101C // CL_DEVICE_GLOBAL_MEM_CACHE_TYPE
	DeviceGlobalMemCachelineSize                              Enum = 0x101D // CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE
	DeviceGlobalMemCacheSize                                  Enum = 0x101E // CL_DEVICE_GLOBAL_MEM_CACHE_SIZE
	DeviceGlobalMemSize                                       Enum = 0x101F // CL_DEVICE_GLOBAL_MEM_SIZE
	DeviceMaxConstantBufferSize                               Enum = 0x1020 // CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE
	DeviceMaxConstantArgs                                     Enum = 0x1021 // CL_DEVICE_MAX_CONSTANT_ARGS
	DeviceLocalMemType                                        Enum = 0x1022 // CL_DEVICE_LOCAL_MEM_TYPE
	DeviceLocalMemSize                                        Enum = 0x1023 // CL_DEVICE_LOCAL_MEM_SIZE
	DeviceErrorCorrectionSupport                              Enum = 0x1024 // CL_DEVICE_ERROR_CORRECTION_SUPPORT
	DeviceProfilingTimerResolution                            Enum = 0x1025 // CL_DEVICE_PROFILING_TIMER_RESOLUTION
	DeviceEndianLittle                                        Enum = 0x1026 // CL_DEVICE_ENDIAN_LITTLE
	DeviceAvailable                                           Enum = 0x1027 // CL_DEVICE_AVAILABLE
	DeviceCompilerAvailable                                   Enum = 0x1028 // CL_DEVICE_COMPILER_AVAILABLE
	DeviceExecutionCapabilities                               Enum = 0x1029 // CL_DEVICE_EXECUTION_CAPABILITIES
	DeviceQueueOnHostProperties                               Enum = 0x102A // CL_DEVICE_QUEUE_ON_HOST_PROPERTIES
	DeviceName                                                Enum = 0x102B // CL_DEVICE_NAME
	DeviceVendor                                              Enum = 0x102C // CL_DEVICE_VENDOR
	DriverVersion                                             Enum = 0x102D // CL_DRIVER_VERSION
	DeviceProfile                                             Enum = 0x102E // CL_DEVICE_PROFILE
	DeviceVersion                                             Enum = 0x102F // CL_DEVICE_VERSION
	DeviceExtensions                                          Enum = 0x1030 // CL_DEVICE_EXTENSIONS
	DevicePlatform                                            Enum = 0x1031 // CL_DEVICE_PLATFORM
	DeviceDoubleFPConfig                                      Enum = 0x1032 // CL_DEVICE_DOUBLE_FP_CONFIG
	DeviceHalfFPConfig                                        Enum = 0x1033 // CL_DEVICE_HALF_FP_CONFIG
	DevicePreferredVectorWidthHalf                            Enum = 0x1034 // CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF
	DeviceHostUnifiedMemory                                   Enum = 0x1035 // CL_DEVICE_HOST_UNIFIED_MEMORY
	DeviceNativeVectorWidthChar                               Enum = 0x1036 // CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR
	DeviceNativeVectorWidthShort                              Enum = 0x1037 // CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT
	DeviceNativeVectorWidthInt                                Enum = 0x1038 // CL_DEVICE_NATIVE_VECTOR_WIDTH_INT
	DeviceNativeVectorWidthLong                               Enum = 0x1039 // CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG
	DeviceNativeVectorWidthFloat                              Enum = 0x103A // CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT
	DeviceNativeVectorWidthDouble                             Enum = 0x103B // CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE
	DeviceNativeVectorWidthHalf                               Enum = 0x103C // CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF
	DeviceOpenCLCVersion                                      Enum = 0x103D // CL_DEVICE_OPENCL_C_VERSION
	DeviceLinkerAvailable                                     Enum = 0x103E // CL_DEVICE_LINKER_AVAILABLE
	DeviceBuiltInKernels                                      Enum = 0x103F // CL_DEVICE_BUILT_IN_KERNELS
	DeviceImageMaxBufferSize                                  Enum = 0x1040 // CL_DEVICE_IMAGE_MAX_BUFFER_SIZE
	DeviceImageMaxArraySize                                   Enum = 0x1041 // CL_DEVICE_IMAGE_MAX_ARRAY_SIZE
	DeviceParentDevice                                        Enum = 0x1042 // CL_DEVICE_PARENT_DEVICE
	DevicePartitionMaxSubDevices                              Enum = 0x1043 // CL_DEVICE_PARTITION_MAX_SUB_DEVICES
	DevicePartitionProperties                                 Enum = 0x1044 // CL_DEVICE_PARTITION_PROPERTIES
	DevicePartitionAffinityDomain                             Enum = 0x1045 // CL_DEVICE_PARTITION_AFFINITY_DOMAIN
	DevicePartitionType                                       Enum = 0x1046 // CL_DEVICE_PARTITION_TYPE
	DeviceReferenceCount                                      Enum = 0x1047 // CL_DEVICE_REFERENCE_COUNT
	DevicePreferredInteropUserSync                            Enum = 0x1048 // CL_DEVICE_PREFERRED_INTEROP_USER_SYNC
	DevicePrintfBufferSize                                    Enum = 0x1049 // CL_DEVICE_PRINTF_BUFFER_SIZE
	DeviceImagePitchAlignment                                 Enum = 0x104A // CL_DEVICE_IMAGE_PITCH_ALIGNMENT
	DeviceImageBaseAddressAlignment                           Enum = 0x104B // CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT
	DeviceMaxReadWriteImageArgs                               Enum = 0x104C // CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS
	DeviceMaxGlobalVariableSize                               Enum = 0x104D // CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE
	DeviceQueueOnDeviceProperties                             Enum = 0x104E // CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES
	DeviceQueueOnDevicePreferredSize                          Enum = 0x104F // CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE
	DeviceQueueOnDeviceMaxSize                                Enum = 0x1050 // CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE
	DeviceMaxOnDeviceQueues                                   Enum = 0x1051 // CL_DEVICE_MAX_ON_DEVICE_QUEUES
	DeviceMaxOnDeviceEvents                                   Enum = 0x1052 // CL_DEVICE_MAX_ON_DEVICE_EVENTS
	DeviceSVMCapabilities                                     Enum = 0x1053 // CL_DEVICE_SVM_CAPABILITIES
	DeviceGlobalVariablePreferredTotalSize                    Enum = 0x1054 // CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE
	DeviceMaxPipeArgs                                         Enum = 0x1055 // CL_DEVICE_MAX_PIPE_ARGS
	DevicePipeMaxActiveReservations                           Enum = 0x1056 // CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS
	DevicePipeMaxPacketSize                                   Enum = 0x1057 // CL_DEVICE_PIPE_MAX_PACKET_SIZE
	DevicePreferredPlatformAtomicAlignment                    Enum = 0x1058 // CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
	DevicePreferredGlobalAtomicAlignment                      Enum = 0x1059 // CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT
	DevicePreferredLocalAtomicAlignment                       Enum = 0x105A // CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT
	DeviceILVersion                                           Enum = 0x105B // CL_DEVICE_IL_VERSION
	DeviceMaxNumSubGroups                                     Enum = 0x105C // CL_DEVICE_MAX_NUM_SUB_GROUPS
	DeviceSubGroupIndependentForwardProgress                  Enum = 0x105D // CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS
	DeviceNumericVersion                                      Enum = 0x105E // CL_DEVICE_NUMERIC_VERSION
	DeviceExtensionsWithVersion                               Enum = 0x1060 // CL_DEVICE_EXTENSIONS_WITH_VERSION
	DeviceILsWithVersion                                      Enum = 0x1061 // CL_DEVICE_ILS_WITH_VERSION
	DeviceBuiltInKernelsWithVersion                           Enum = 0x1062 // CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION
	DeviceAtomicMemoryCapabilities                            Enum = 0x1063 // CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES
	DeviceAtomicFenceCapabilities                             Enum = 0x1064 // CL_DEVICE_ATOMIC_FENCE_CAPABILITIES
	DeviceNonUniformWorkGroupSupport                          Enum = 0x1065 // CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT
	DeviceOpenCLCAllVersions                                  Enum = 0x1066 // CL_DEVICE_OPENCL_C_ALL_VERSIONS
	DevicePreferredWorkGroupSizeMultiple                      Enum = 0x1067 // CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE
	DeviceWorkGroupCollectiveFunctionsSupport                 Enum = 0x1068 // CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT
	DeviceGenericAddressSpaceSupport                          Enum = 0x1069 // CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT
	DeviceUUID                                                Enum = 0x106A // CL_DEVICE_UUID
	DriverUUID                                                Enum = 0x106B // CL_DRIVER_UUID
	DeviceLUIDValid                                           Enum = 0x106C // CL_DEVICE_LUID_VALID
	DeviceLUID                                                Enum = 0x106D // CL_DEVICE_LUID
	DeviceNodeMask                                            Enum = 0x106E // CL_DEVICE_NODE_MASK
	DeviceOpenCLCFeatures                                     Enum = 0x106F // CL_DEVICE_OPENCL_C_FEATURES
	DeviceDeviceEnqueueCapabilities                           Enum = 0x1070 // CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES
	DevicePipeSupport                                         Enum = 0x1071 // CL_DEVICE_PIPE_SUPPORT
	DeviceLatestConformanceVersionPassed                      Enum = 0x1072 // CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED
	DeviceIntegerDotProductCapabilities                       Enum = 0x1073 // CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES
	DeviceIntegerDotProductAccelerationProperties8Bit         Enum = 0x1074 // CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT
	DeviceIntegerDotProductAccelerationProperties4x8BitPacked Enum = 0x1075 // CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED
	DeviceSPIRVExtendedInstructionSets                        Enum = 0x12B9 // CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS
	DeviceSPIRVExtensions                                     Enum = 0x12BA // CL_DEVICE_SPIRV_EXTENSIONS
	DeviceSPIRVCapabilities                                   Enum = 0x12BB // CL_DEVICE_SPIRV_CAPABILITIES
)

// The values of cl_context_info.
const (
	ContextReferenceCount Enum = 0x1080 // CL_CONTEXT_REFERENCE_COUNT
	ContextDevices        Enum = 0x1081 // CL_CONTEXT_DEVICES
	ContextProperties     Enum = 0x1082 // CL_CONTEXT_PROPERTIES
	ContextNumDevices     Enum = 0x1083 // CL_CONTEXT_NUM_DEVICES
)

// The values of cl_command_queue_info.
const (
	QueueContext         Enum = 0x1090 // CL_QUEUE_CONTEXT
	QueueDevice          Enum = 0x1091 // CL_QUEUE_DEVICE
	QueueReferenceCount  Enum = 0x1092 // CL_QUEUE_REFERENCE_COUNT
	QueueProperties      Enum = 0x1093 // CL_QUEUE_PROPERTIES
	QueueSize            Enum = 0x1094 // CL_QUEUE_SIZE
	QueueDeviceDefault   Enum = 0x1095 // CL_QUEUE_DEVICE_DEFAULT
	QueuePropertiesArray Enum = 0x1098 // CL_QUEUE_PROPERTIES_ARRAY
)

// The values of cl_mem_info.
const (
	MemType                Enum = 0x1100 // CL_MEM_TYPE
	MemFlags               Enum = 0x1101 // CL_MEM_FLAGS
	MemSize                Enum = 0x1102 // CL_MEM_SIZE
	MemHostPtr             Enum = 0x1103 // CL_MEM_HOST_PTR
	MemMapCount            Enum = 0x1104 // CL_MEM_MAP_COUNT
	MemReferenceCount      Enum = 0x1105 // CL_MEM_REFERENCE_COUNT
	MemContext             Enum = 0x1106 // CL_MEM_CONTEXT
	MemAssociatedMemObject Enum = 0x1107 // CL_MEM_ASSOCIATED_MEMOBJECT
	MemOffset              Enum = 0x1108 // CL_MEM_OFFSET
	MemUsesSVMPointer      Enum = 0x1109 // CL_MEM_USES_SVM_POINTER
	MemProperties          Enum = 0x110A // CL_MEM_PROPERTIES
)

// The values of cl_image_info.
const (
	ImageFormat       Enum = 0x1110 // CL_IMAGE_FORMAT
	ImageElementSize  Enum = 0x1111 // CL_IMAGE_ELEMENT_SIZE
	ImageRowPitch     Enum = 0x1112 // CL_IMAGE_ROW_PITCH
	ImageSlicePitch   Enum = 0x1113 // CL_IMAGE_SLICE_PITCH
	ImageWidth        Enum = 0x1114 // CL_IMAGE_WIDTH
	ImageHeight       Enum = 0x1115 // CL_IMAGE_HEIGHT
	ImageDepth        Enum = 0x1116 // CL_IMAGE_DEPTH
	ImageArraySize    Enum = 0x1117 // CL_IMAGE_ARRAY_SIZE
	ImageBuffer       Enum = 0x1118 // CL_IMAGE_BUFFER
	ImageNumMipLevels Enum = 0x1119 // CL_IMAGE_NUM_MIP_LEVELS
	ImageNumSamples   Enum = 0x111A // CL_IMAGE_NUM_SAMPLES
)

// The values of cl_pipe_info.
const (
	PipePacketSize Enum = 0x1120 // CL_PIPE_PACKET_SIZE
	PipeMaxPackets Enum = 0x1121 // CL_PIPE_MAX_PACKETS
	PipeProperties Enum = 0x1122 // CL_PIPE_PROPERTIES
)

// The values of cl_sampler_info.
const (
	SamplerReferenceCount   Enum = 0x1150 // CL_SAMPLER_REFERENCE_COUNT
	SamplerContext          Enum = 0x1151 // CL_SAMPLER_CONTEXT
	SamplerNormalizedCoords Enum = 0x1152 // CL_SAMPLER_NORMALIZED_COORDS
	SamplerAddressingMode   Enum = 0x1153 // CL_SAMPLER_ADDRESSING_MODE
	SamplerFilterMode       Enum = 0x1154 // CL_SAMPLER_FILTER_MODE
	SamplerMipFilterMode    Enum = 0x1155 // CL_SAMPLER_MIP_FILTER_MODE
	SamplerLodMin           Enum = 0x1156 // CL_SAMPLER_LOD_MIN
	SamplerLodMax           Enum = 0x1157 // CL_SAMPLER_LOD_MAX
	SamplerProperties       Enum = 0x1158 // CL_SAMPLER_PROPERTIES
)

// The values of cl_program_info.
const (
	ProgramReferenceCount          Enum = 0x1160 // CL_PROGRAM_REFERENCE_COUNT
	ProgramContext                 Enum = 0x1161 // CL_PROGRAM_CONTEXT
	ProgramNumDevices              Enum = 0x1162 // CL_PROGRAM_NUM_DEVICES
	ProgramDevices                 Enum = 0x1163 // CL_PROGRAM_DEVICES
	ProgramSource                  Enum = 0x1164 // CL_PROGRAM_SOURCE
	ProgramBinarySizes             Enum = 0x1165 // CL_PROGRAM_BINARY_SIZES
	ProgramBinaries                Enum = 0x1166 // CL_PROGRAM_BINARIES
	ProgramNumKernels              Enum = 0x1167 // CL_PROGRAM_NUM_KERNELS
	ProgramKernelNames             Enum = 0x1168 // CL_PROGRAM_KERNEL_NAMES
	ProgramIL                      Enum = 0x1169 // CL_PROGRAM_IL
	ProgramScopeGlobalCtorsPresent Enum = 0x116A // CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT
	ProgramScopeGlobalDtorsPresent Enum = 0x116B // CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT
)

// The values of cl_program_build_info.
const (
	ProgramBuildStatus                  Enum = 0x1181 // CL_PROGRAM_BUILD_STATUS
	ProgramBuildOptions                 Enum = 0x1182 // CL_PROGRAM_BUILD_OPTIONS
	ProgramBuildLog                     Enum = 0x1183 // CL_PROGRAM_BUILD_LOG
	ProgramBinaryType                   Enum = 0x1184 // CL_PROGRAM_BINARY_TYPE
	ProgramBuildGlobalVariableTotalSize Enum = 0x1185 // CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE
)

// The values of cl_kernel_info.
const (
	KernelFunctionName   Enum = 0x1190 // CL_KERNEL_FUNCTION_NAME
	KernelNumArgs        Enum = 0x1191 // CL_KERNEL_NUM_ARGS
	KernelReferenceCount Enum = 0x1192 // CL_KERNEL_REFERENCE_COUNT
	KernelContext        Enum = 0x1193 // CL_KERNEL_CONTEXT
	KernelProgram        Enum = 0x1194 // CL_KERNEL_PROGRAM
	KernelAttributes     Enum = 0x1195 // CL_KERNEL_ATTRIBUTES
)

// The values of cl_kernel_arg_info.
const (
	KernelArgAddressQualifier Enum = 0x1196 // CL_KERNEL_ARG_ADDRESS_QUALIFIER
	KernelArgAccessQualifier  Enum = 0x1197 // CL_KERNEL_ARG_ACCESS_QUALIFIER
	KernelArgTypeName         Enum = 0x1198 // CL_KERNEL_ARG_TYPE_NAME
	KernelArgTypeQualifier    Enum = 0x1199 // CL_KERNEL_ARG_TYPE_QUALIFIER
	KernelArgName             Enum = 0x119A // CL_KERNEL_ARG_NAME
)

// The values of cl_kernel_work_group_info.
const (
	KernelWorkGroupSize                  Enum = 0x11B0 // CL_KERNEL_WORK_GROUP_SIZE
	KernelCompileWorkGroupSize           Enum = 0x11B1 // CL_KERNEL_COMPILE_WORK_GROUP_SIZE
	KernelLocalMemSize                   Enum = 0x11B2 // CL_KERNEL_LOCAL_MEM_SIZE
	KernelPreferredWorkGroupSizeMultiple Enum = 0x11B3 // CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE
	KernelPrivateMemSize                 Enum = 0x11B4 // CL_KERNEL_PRIVATE_MEM_SIZE
	KernelGlobalWorkSize                 Enum = 0x11B5 // CL_KERNEL_GLOBAL_WORK_SIZE
)

// The values of cl_kernel_sub_group_info.
const (
	KernelMaxSubGroupSizeForNDRange Enum = 0x2033 // CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE
	KernelSubGroupCountForNDRange   Enum = 0x2034 // CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE
	KernelLocalSizeForSubGroupCount Enum = 0x11B8 // CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT
	KernelMaxNumSubGroups           Enum = 0x11B9 // CL_KERNEL_MAX_NUM_SUB_GROUPS
	KernelCompileNumSubGroups       Enum = 0x11BA // CL_KERNEL_COMPILE_NUM_SUB_GROUPS
)

// The values of cl_kernel_exec_info.
const (
	KernelExecInfoSVMPtrs            Enum = 0x11B6 // CL_KERNEL_EXEC_INFO_SVM_PTRS
	KernelExecInfoSVMFineGrainSystem Enum = 0x11B7 // CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM
)

// The values of cl_event_info.
const (
	EventCommandQueue           Enum = 0x11D0 // CL_EVENT_COMMAND_QUEUE
	EventCommandType            Enum = 0x11D1 // CL_EVENT_COMMAND_TYPE
	EventReferenceCount         Enum = 0x11D2 // CL_EVENT_REFERENCE_COUNT
	EventCommandExecutionStatus Enum = 0x11D3 // CL_EVENT_COMMAND_EXECUTION_STATUS
	EventContext                Enum = 0x11D4 // CL_EVENT_CONTEXT
)

// The values of cl_profiling_info.
const (
	ProfilingCommandQueued   Enum = 0x1280 // CL_PROFILING_COMMAND_QUEUED
	ProfilingCommandSubmit   Enum = 0x1281 // CL_PROFILING_COMMAND_SUBMIT
	ProfilingCommandStart    Enum = 0x1282 // CL_PROFILING_COMMAND_START
	ProfilingCommandEnd      Enum = 0x1283 // CL_PROFILING_COMMAND_END
	ProfilingCommandComplete Enum = 0x1284 // CL_PROFILING_COMMAND_COMPLETE
)
