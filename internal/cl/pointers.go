package cl

// cl_intel_unified_shared_memory.
const (
	DeviceHostMemCapabilitiesINTEL               Enum = 0x4190 // CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL
	DeviceDeviceMemCapabilitiesINTEL             Enum = 0x4191 // CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL
	DeviceSingleDeviceSharedMemCapabilitiesINTEL Enum = 0x4192 // CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL
	DeviceCrossDeviceSharedMemCapabilitiesINTEL  Enum = 0x4193 // CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL
	DeviceSharedSystemMemCapabilitiesINTEL       Enum = 0x4194 // CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL
	MemAllocFlagsINTEL                           Enum = 0x4195 // CL_MEM_ALLOC_FLAGS_INTEL
	MemTypeUnknownINTEL                          Enum = 0x4196 // CL_MEM_TYPE_UNKNOWN_INTEL
	MemTypeHostINTEL                             Enum = 0x4197 // CL_MEM_TYPE_HOST_INTEL
	MemTypeDeviceINTEL                           Enum = 0x4198 // CL_MEM_TYPE_DEVICE_INTEL
	MemTypeSharedINTEL                           Enum = 0x4199 // CL_MEM_TYPE_SHARED_INTEL
	MemAllocTypeINTEL                            Enum = 0x419A // CL_MEM_ALLOC_TYPE_INTEL
	MemAllocBasePtrINTEL                         Enum = 0x419B // CL_MEM_ALLOC_BASE_PTR_INTEL
	MemAllocSizeINTEL                            Enum = 0x419C // CL_MEM_ALLOC_SIZE_INTEL
	MemAllocDeviceINTEL                          Enum = 0x419D // CL_MEM_ALLOC_DEVICE_INTEL
	KernelExecInfoIndirectHostAccessINTEL        Enum = 0x4200 // CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL
	KernelExecInfoIndirectDeviceAccessINTEL      Enum = 0x4201 // CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL
	KernelExecInfoIndirectSharedAccessINTEL      Enum = 0x4202 // CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL
	KernelExecInfoUSMPtrsINTEL                   Enum = 0x4203 // CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL
	CommandMemFillINTEL                          Enum = 0x4204 // CL_COMMAND_MEMFILL_INTEL
	CommandMemcpyINTEL                           Enum = 0x4205 // CL_COMMAND_MEMCPY_INTEL
	CommandMigrateMemINTEL                       Enum = 0x4206 // CL_COMMAND_MIGRATEMEM_INTEL
	CommandMemAdviseINTEL                        Enum = 0x4207 // CL_COMMAND_MEMADVISE_INTEL

	USMAccess                 = 1 << 0
	USMAtomicAccess           = 1 << 1
	USMConcurrentAccess       = 1 << 2
	USMConcurrentAtomicAccess = 1 << 3

	AllocWriteCombined          = 1 << 0
	AllocInitialPlacementDevice = 1 << 1
	AllocInitialPlacementHost   = 1 << 2
)

// cl_ext_buffer_device_address.
const (
	MemDevicePrivateAddressEXT  Enum = 0x5000 // CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT
	MemDeviceAddressEXT         Enum = 0x5001 // CL_MEM_DEVICE_ADDRESS_EXT
	KernelExecInfoDevicePtrsEXT Enum = 0x5002 // CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT
)

// cl_heddle_pointer_info.
const (
	MemTypeSVMHEDDLE       Enum = 0x14844100 // CL_MEM_TYPE_SVM_HEDDLE
	MemAllocUserDataHEDDLE Enum = 0x14844101 // CL_MEM_ALLOC_USER_DATA_HEDDLE
)
