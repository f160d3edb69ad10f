package cl

// The values of cl_bool.
const (
	False = 0 // CL_FALSE
	True  = 1 // CL_TRUE
)

// The values of cl_device_mem_cache_type.
const (
	None           = 0x0 // CL_NONE
	ReadOnlyCache  = 0x1 // CL_READ_ONLY_CACHE
	ReadWriteCache = 0x2 // CL_READ_WRITE_CACHE
)

// The values of cl_device_local_mem_type.
const (
	Local  = 0x1 // CL_LOCAL
	Global = 0x2 // CL_GLOBAL
)

// The values of cl_context_properties.
const (
	ContextPlatform        Enum = 0x1084 // CL_CONTEXT_PLATFORM
	ContextInteropUserSync Enum = 0x1085 // CL_CONTEXT_INTEROP_USER_SYNC
)

// The values of cl_device_partition_property.
const (
	DevicePartitionEqually          Enum = 0x1086 // CL_DEVICE_PARTITION_EQUALLY
	DevicePartitionByCounts         Enum = 0x1087 // CL_DEVICE_PARTITION_BY_COUNTS
	DevicePartitionByAffinityDomain Enum = 0x1088 // CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN
)

// The values of cl_channel_order.
const (
	OrderR         Enum = 0x10B0 // CL_R
	OrderA         Enum = 0x10B1 // CL_A
	OrderRG        Enum = 0x10B2 // CL_RG
	OrderRA        Enum = 0x10B3 // CL_RA
	OrderRGB       Enum = 0x10B4 // CL_RGB
	OrderRGBA      Enum = 0x10B5 // CL_RGBA
	OrderBGRA      Enum = 0x10B6 // CL_BGRA
	OrderARGB      Enum = 0x10B7 // CL_ARGB
	OrderIntensity Enum = 0x10B8 // CL_INTENSITY
	OrderLuminance Enum = 0x10B9 // CL_LUMINANCE
	OrderRx        Enum = 0x10BA // CL_Rx
	OrderRGx       Enum = 0x10BB // CL_RGx
	OrderRGBx      Enum = 0x10BC // CL_RGBx
	OrderDepth     Enum = 0x10BD // CL_DEPTH
	OrderSRGB      Enum = 0x10BF // CL_sRGB
	OrderSRGBx     Enum = 0x10C0 // CL_sRGBx
	OrderSRGBA     Enum = 0x10C1 // CL_sRGBA
	OrderSBGRA     Enum = 0x10C2 // CL_sBGRA
	OrderABGR      Enum = 0x10C3 // CL_ABGR
)

// The values of cl_channel_type.
const (
	SnormInt8        Enum = 0x10D0 // CL_SNORM_INT8
	SnormInt16       Enum = 0x10D1 // CL_SNORM_INT16
	UnormInt8        Enum = 0x10D2 // CL_UNORM_INT8
	UnormInt16       Enum = 0x10D3 // CL_UNORM_INT16
	UnormShort565    Enum = 0x10D4 // CL_UNORM_SHORT_565
	UnormShort555    Enum = 0x10D5 // CL_UNORM_SHORT_555
	UnormInt101010   Enum = 0x10D6 // CL_UNORM_INT_101010
	SignedInt8       Enum = 0x10D7 // CL_SIGNED_INT8
	SignedInt16      Enum = 0x10D8 // CL_SIGNED_INT16
	SignedInt32      Enum = 0x10D9 // CL_SIGNED_INT32
	UnsignedInt8     Enum = 0x10DA // CL_UNSIGNED_INT8
	UnsignedInt16    Enum = 0x10DB // CL_UNSIGNED_INT16
	UnsignedInt32    Enum = 0x10DC // CL_UNSIGNED_INT32
	HalfFloat        Enum = 0x10DD // CL_HALF_FLOAT
	Float            Enum = 0x10DE // CL_FLOAT
	UnormInt101010x2 Enum = 0x10E0 // CL_UNORM_INT_101010_2
)

// The values of cl_mem_object_type.
const (
	MemObjectBuffer        Enum = 0x10F0 // CL_MEM_OBJECT_BUFFER
	MemObjectImage2D       Enum = 0x10F1 // CL_MEM_OBJECT_IMAGE2D
	MemObjectImage3D       Enum = 0x10F2 // CL_MEM_OBJECT_IMAGE3D
	MemObjectImage2DArray  Enum = 0x10F3 // CL_MEM_OBJECT_IMAGE2D_ARRAY
	MemObjectImage1D       Enum = 0x10F4 // CL_MEM_OBJECT_IMAGE1D
	MemObjectImage1DArray  Enum = 0x10F5 // CL_MEM_OBJECT_IMAGE1D_ARRAY
	MemObjectImage1DBuffer Enum = 0x10F6 // CL_MEM_OBJECT_IMAGE1D_BUFFER
	MemObjectPipe          Enum = 0x10F7 // CL_MEM_OBJECT_PIPE
)

// The values of cl_addressing_mode.
const (
	AddressNone           Enum = 0x1130 // CL_ADDRESS_NONE
	AddressClampToEdge    Enum = 0x1131 // CL_ADDRESS_CLAMP_TO_EDGE
	AddressClamp          Enum = 0x1132 // CL_ADDRESS_CLAMP
	AddressRepeat         Enum = 0x1133 // CL_ADDRESS_REPEAT
	AddressMirroredRepeat Enum = 0x1134 // CL_ADDRESS_MIRRORED_REPEAT
)

// The values of cl_filter_mode.
const (
	FilterNearest Enum = 0x1140 // CL_FILTER_NEAREST
	FilterLinear  Enum = 0x1141 // CL_FILTER_LINEAR
)

// The values of cl_program_binary_type.
const (
	ProgramBinaryTypeNone           = 0x0 // CL_PROGRAM_BINARY_TYPE_NONE
	ProgramBinaryTypeCompiledObject = 0x1 // CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT
	ProgramBinaryTypeLibrary        = 0x2 // CL_PROGRAM_BINARY_TYPE_LIBRARY
	ProgramBinaryTypeExecutable     = 0x4 // CL_PROGRAM_BINARY_TYPE_EXECUTABLE
)

// The values of cl_build_status.
const (
	BuildSuccess    = 0  // CL_BUILD_SUCCESS
	BuildNone       = -1 // CL_BUILD_NONE
	BuildError      = -2 // CL_BUILD_ERROR
	BuildInProgress = -3 // CL_BUILD_IN_PROGRESS
)

// The values of cl_kernel_arg_address_qualifier.
const (
	KernelArgAddressGlobal   Enum = 0x119B // CL_KERNEL_ARG_ADDRESS_GLOBAL
	KernelArgAddressLocal    Enum = 0x119C // CL_KERNEL_ARG_ADDRESS_LOCAL
	KernelArgAddressConstant Enum = 0x119D // CL_KERNEL_ARG_ADDRESS_CONSTANT
	KernelArgAddressPrivate  Enum = 0x119E // CL_KERNEL_ARG_ADDRESS_PRIVATE
)

// The values of cl_kernel_arg_access_qualifier.
const (
	KernelArgAccessReadOnly  Enum = 0x11A0 // CL_KERNEL_ARG_ACCESS_READ_ONLY
	KernelArgAccessWriteOnly Enum = 0x11A1 // CL_KERNEL_ARG_ACCESS_WRITE_ONLY
	KernelArgAccessReadWrite Enum = 0x11A2 // CL_KERNEL_ARG_ACCESS_READ_WRITE
	KernelArgAccessNone      Enum = 0x11A3 // CL_KERNEL_ARG_ACCESS_NONE
)

// The values of cl_command_type.
const (
	CommandNDRangeKernel     Enum = 0x11F0 // CL_COMMAND_NDRANGE_KERNEL
	CommandTask              Enum = 0x11F1 // CL_COMMAND_TASK
	CommandNativeKernel      Enum = 0x11F2 // CL_COMMAND_NATIVE_KERNEL
	CommandReadBuffer        Enum = 0x11F3 // CL_COMMAND_READ_BUFFER
	CommandWriteBuffer       Enum = 0x11F4 // CL_COMMAND_WRITE_BUFFER
	CommandCopyBuffer        Enum = 0x11F5 // CL_COMMAND_COPY_BUFFER
	CommandReadImage         Enum = 0x11F6 // CL_COMMAND_READ_IMAGE
	CommandWriteImage        Enum = 0x11F7 // CL_COMMAND_WRITE_IMAGE
	CommandCopyImage         Enum = 0x11F8 // CL_COMMAND_COPY_IMAGE
	CommandCopyImageToBuffer Enum = 0x11F9 // CL_COMMAND_COPY_IMAGE_TO_BUFFER
	CommandCopyBufferToImage Enum = 0x11FA // CL_COMMAND_COPY_BUFFER_TO_IMAGE
	CommandMapBuffer         Enum = 0x11FB // CL_COMMAND_MAP_BUFFER
	CommandMapImage          Enum = 0x11FC // CL_COMMAND_MAP_IMAGE
	CommandUnmapMemObject    Enum = 0x11FD // CL_COMMAND_UNMAP_MEM_OBJECT
	CommandMarker            Enum = 0x11FE // CL_COMMAND_MARKER
	CommandAcquireGLObjects  Enum = 0x11FF // CL_COMMAND_ACQUIRE_GL_OBJECTS
	CommandReleaseGLObjects  Enum = 0x1200 // CL_COMMAND_RELEASE_GL_OBJECTS
	CommandReadBufferRect    Enum = 0x1201 // CL_COMMAND_READ_BUFFER_RECT
	CommandWriteBufferRect   Enum = 0x1202 // CL_COMMAND_WRITE_BUFFER_RECT
	CommandCopyBufferRect    Enum = 0x1203 // CL_COMMAND_COPY_BUFFER_RECT
	CommandUser              Enum = 0x1204 // CL_COMMAND_USER
	CommandBarrier           Enum = 0x1205 // CL_COMMAND_BARRIER
	CommandMigrateMemObjects Enum = 0x1206 // CL_COMMAND_MIGRATE_MEM_OBJECTS
	CommandFillBuffer        Enum = 0x1207 // CL_COMMAND_FILL_BUFFER
	CommandFillImage         Enum = 0x1208 // CL_COMMAND_FILL_IMAGE
	CommandSVMFree           Enum = 0x1209 // CL_COMMAND_SVM_FREE
	CommandSVMMemcpy         Enum = 0x120A // CL_COMMAND_SVM_MEMCPY
	CommandSVMMemFill        Enum = 0x120B // CL_COMMAND_SVM_MEMFILL
	CommandSVMMap            Enum = 0x120C // CL_COMMAND_SVM_MAP
	CommandSVMUnmap          Enum = 0x120D // CL_COMMAND_SVM_UNMAP
	CommandSVMMigrateMem     Enum = 0x120E // CL_COMMAND_SVM_MIGRATE_MEM
)

// The values of cl_buffer_create_type.
const (
	BufferCreateTypeRegion Enum = 0x1220 // CL_BUFFER_CREATE_TYPE_REGION
)

// The values of a command's execution status.
const (
	Complete  = 0x0 // CL_COMPLETE
	Running   = 0x1 // CL_RUNNING
	Submitted = 0x2 // CL_SUBMITTED
	Queued    = 0x3 // CL_QUEUED
)
