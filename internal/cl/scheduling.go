package cl

// cl_intel_concurrent_dispatch.
const (
	KernelExecInfoDispatchTypeINTEL Enum = 0x4257 // CL_KERNEL_EXEC_INFO_DISPATCH_TYPE_INTEL

	DispatchTypeDefault    = 0
	DispatchTypeConcurrent = 1
)

// cl_intel_required_subgroup_size.
const (
	DeviceSubGroupSizesINTEL       Enum = 0x4108 // CL_DEVICE_SUB_GROUP_SIZES_INTEL
	KernelSpillMemSizeINTEL        Enum = 0x4109 // CL_KERNEL_SPILL_MEM_SIZE_INTEL
	KernelCompileSubGroupSizeINTEL Enum = 0x410A // CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL
)

// cl_heddle_real_time_queues, which has AMD's name and value.
const (
	QueueRealTimeComputeUnitsAMD Enum = 0x404F // CL_QUEUE_REAL_TIME_COMPUTE_UNITS_AMD
)

// cl_heddle_signals and cl_heddle_residency.
const (
	CommandWriteSignalHEDDLE  Enum = 0x14844110 // CL_COMMAND_WRITE_SIGNAL_HEDDLE
	CommandWaitSignalHEDDLE   Enum = 0x14844111 // CL_COMMAND_WAIT_SIGNAL_HEDDLE
	CommandMakeResidentHEDDLE Enum = 0x14844112 // CL_COMMAND_MAKE_RESIDENT_HEDDLE
)

// cl_heddle_counters. The counters are in the order of device.Counter.
const (
	QueueCountersHEDDLE          Enum = 0x14844120 // CL_QUEUE_COUNTERS_HEDDLE
	CommandWriteGroupTraceHEDDLE Enum = 0x14844121 // CL_COMMAND_WRITE_GROUP_TRACE_HEDDLE
	ProfilingGroupTraceHEDDLE    Enum = 0x14844122 // CL_PROFILING_GROUP_TRACE_HEDDLE

	ProfilingCyclesHEDDLE       Enum = 0x14844130 // CL_PROFILING_CYCLES_HEDDLE
	ProfilingInstructionsHEDDLE Enum = 0x14844131 // CL_PROFILING_INSTRUCTIONS_HEDDLE
	ProfilingCacheMissesHEDDLE  Enum = 0x14844132 // CL_PROFILING_CACHE_MISSES_HEDDLE
	ProfilingBranchMissesHEDDLE Enum = 0x14844133 // CL_PROFILING_BRANCH_MISSES_HEDDLE
	ProfilingPageFaultsHEDDLE   Enum = 0x14844134 // CL_PROFILING_PAGE_FAULTS_HEDDLE
	ProfilingThreadTimeHEDDLE   Enum = 0x14844135 // CL_PROFILING_THREAD_TIME_HEDDLE
	ProfilingRegistersHEDDLE    Enum = 0x14844136 // CL_PROFILING_REGISTERS_HEDDLE
	ProfilingOccupancyHEDDLE    Enum = 0x14844137 // CL_PROFILING_OCCUPANCY_HEDDLE
)
