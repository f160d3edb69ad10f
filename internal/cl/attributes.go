package cl

// cl_amd_device_attribute_query, and the limits of cl_heddle_real_time_queues.
const (
	DevicePreferredWorkGroupSizeAMD             Enum = 0x4030 // CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD
	DeviceMaxWorkGroupSizeAMD                   Enum = 0x4031 // CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD
	DevicePreferredConstantBufferSizeAMD        Enum = 0x4033 // CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD
	DevicePCIeIDAMD                             Enum = 0x4034 // CL_DEVICE_PCIE_ID_AMD
	DeviceProfilingTimerOffsetAMD               Enum = 0x4036 // CL_DEVICE_PROFILING_TIMER_OFFSET_AMD
	DeviceTopologyAMD                           Enum = 0x4037 // CL_DEVICE_TOPOLOGY_AMD
	DeviceBoardNameAMD                          Enum = 0x4038 // CL_DEVICE_BOARD_NAME_AMD
	DeviceGlobalFreeMemoryAMD                   Enum = 0x4039 // CL_DEVICE_GLOBAL_FREE_MEMORY_AMD
	DeviceMaxRealTimeComputeUnitsGranularityAMD Enum = 0x403A // CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_GRANULARITY_AMD
	DeviceSIMDPerComputeUnitAMD                 Enum = 0x4040 // CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD
	DeviceSIMDWidthAMD                          Enum = 0x4041 // CL_DEVICE_SIMD_WIDTH_AMD
	DeviceSIMDInstructionWidthAMD               Enum = 0x4042 // CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD
	DeviceWavefrontWidthAMD                     Enum = 0x4043 // CL_DEVICE_WAVEFRONT_WIDTH_AMD
	DeviceGlobalMemChannelsAMD                  Enum = 0x4044 // CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD
	DeviceLocalMemSizePerComputeUnitAMD         Enum = 0x4047 // CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD
	DeviceLocalMemBanksAMD                      Enum = 0x4048 // CL_DEVICE_LOCAL_MEM_BANKS_AMD
	DeviceThreadTraceSupportedAMD               Enum = 0x4049 // CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD
	DeviceAvailableAsyncQueuesAMD               Enum = 0x404C // CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD
	DeviceMaxRealTimeComputeQueuesAMD           Enum = 0x404D // CL_DEVICE_MAX_REAL_TIME_COMPUTE_QUEUES_AMD
	DeviceMaxRealTimeComputeUnitsAMD            Enum = 0x404E // CL_DEVICE_MAX_REAL_TIME_COMPUTE_UNITS_AMD

	TopologyTypePCIe = 1
)

// cl_amd_copy_buffer_p2p.
const (
	DeviceNumP2PDevicesAMD Enum = 0x4088 // CL_DEVICE_NUM_P2P_DEVICES_AMD
	DeviceP2PDevicesAMD    Enum = 0x4089 // CL_DEVICE_P2P_DEVICES_AMD
)

// cl_nv_device_attribute_query and cl_khr_pci_bus_info.
const (
	DeviceComputeCapabilityMajorNV Enum = 0x4000 // CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV
	DeviceComputeCapabilityMinorNV Enum = 0x4001 // CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV
	DeviceRegistersPerBlockNV      Enum = 0x4002 // CL_DEVICE_REGISTERS_PER_BLOCK_NV
	DeviceWarpSizeNV               Enum = 0x4003 // CL_DEVICE_WARP_SIZE_NV
	DeviceGPUOverlapNV             Enum = 0x4004 // CL_DEVICE_GPU_OVERLAP_NV
	DeviceKernelExecTimeoutNV      Enum = 0x4005 // CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV
	DeviceIntegratedMemoryNV       Enum = 0x4006 // CL_DEVICE_INTEGRATED_MEMORY_NV
	DeviceAsyncEngineCountNV       Enum = 0x4007 // CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV
	DevicePCIBusIDNV               Enum = 0x4008 // CL_DEVICE_PCI_BUS_ID_NV
	DevicePCISlotIDNV              Enum = 0x4009 // CL_DEVICE_PCI_SLOT_ID_NV
	DevicePCIDomainIDNV            Enum = 0x400A // CL_DEVICE_PCI_DOMAIN_ID_NV
	DevicePCIBusInfoKHR            Enum = 0x410F // CL_DEVICE_PCI_BUS_INFO_KHR
)
