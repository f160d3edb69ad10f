package cl

// The values of cl_device_type.
const (
	DeviceTypeDefault     DeviceTypeBits = 1 << 0     // CL_DEVICE_TYPE_DEFAULT
	DeviceTypeCPU         DeviceTypeBits = 1 << 1     // CL_DEVICE_TYPE_CPU
	DeviceTypeGPU         DeviceTypeBits = 1 << 2     // CL_DEVICE_TYPE_GPU
	DeviceTypeAccelerator DeviceTypeBits = 1 << 3     // CL_DEVICE_TYPE_ACCELERATOR
	DeviceTypeCustom      DeviceTypeBits = 1 << 4     // CL_DEVICE_TYPE_CUSTOM
	DeviceTypeAll         DeviceTypeBits = 0xFFFFFFFF // CL_DEVICE_TYPE_ALL
)

// The values of cl_device_fp_config.
const (
	FPDenorm                     = 1 << 0 // CL_FP_DENORM
	FPInfNaN                     = 1 << 1 // CL_FP_INF_NAN
	FPRoundToNearest             = 1 << 2 // CL_FP_ROUND_TO_NEAREST
	FPRoundToZero                = 1 << 3 // CL_FP_ROUND_TO_ZERO
	FPRoundToInf                 = 1 << 4 // CL_FP_ROUND_TO_INF
	FPFMA                        = 1 << 5 // CL_FP_FMA
	FPSoftFloat                  = 1 << 6 // CL_FP_SOFT_FLOAT
	FPCorrectlyRoundedDivideSqrt = 1 << 7 // CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
)

// The values of cl_device_exec_capabilities.
const (
	ExecKernel       = 1 << 0 // CL_EXEC_KERNEL
	ExecNativeKernel = 1 << 1 // CL_EXEC_NATIVE_KERNEL
)

// The values of cl_command_queue_properties.
const (
	QueueOutOfOrderExecModeEnable QueueBits = 1 << 0 // CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
	QueueProfilingEnable          QueueBits = 1 << 1 // CL_QUEUE_PROFILING_ENABLE
	QueueOnDevice                 QueueBits = 1 << 2 // CL_QUEUE_ON_DEVICE
	QueueOnDeviceDefault          QueueBits = 1 << 3 // CL_QUEUE_ON_DEVICE_DEFAULT
)

// The values of cl_device_affinity_domain.
const (
	DeviceAffinityDomainNUMA              = 1 << 0 // CL_DEVICE_AFFINITY_DOMAIN_NUMA
	DeviceAffinityDomainL4Cache           = 1 << 1 // CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE
	DeviceAffinityDomainL3Cache           = 1 << 2 // CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE
	DeviceAffinityDomainL2Cache           = 1 << 3 // CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE
	DeviceAffinityDomainL1Cache           = 1 << 4 // CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE
	DeviceAffinityDomainNextPartitionable = 1 << 5 // CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE
)

// The values of cl_device_svm_capabilities.
const (
	DeviceSVMCoarseGrainBuffer = 1 << 0 // CL_DEVICE_SVM_COARSE_GRAIN_BUFFER
	DeviceSVMFineGrainBuffer   = 1 << 1 // CL_DEVICE_SVM_FINE_GRAIN_BUFFER
	DeviceSVMFineGrainSystem   = 1 << 2 // CL_DEVICE_SVM_FINE_GRAIN_SYSTEM
	DeviceSVMAtomics           = 1 << 3 // CL_DEVICE_SVM_ATOMICS
)

// The values of cl_mem_flags.
const (
	MemReadWrite          MemBits = 1 << 0  // CL_MEM_READ_WRITE
	MemWriteOnly          MemBits = 1 << 1  // CL_MEM_WRITE_ONLY
	MemReadOnly           MemBits = 1 << 2  // CL_MEM_READ_ONLY
	MemUseHostPtr         MemBits = 1 << 3  // CL_MEM_USE_HOST_PTR
	MemAllocHostPtr       MemBits = 1 << 4  // CL_MEM_ALLOC_HOST_PTR
	MemCopyHostPtr        MemBits = 1 << 5  // CL_MEM_COPY_HOST_PTR
	MemImmutableEXT       MemBits = 1 << 6  // CL_MEM_IMMUTABLE_EXT
	MemHostWriteOnly      MemBits = 1 << 7  // CL_MEM_HOST_WRITE_ONLY
	MemHostReadOnly       MemBits = 1 << 8  // CL_MEM_HOST_READ_ONLY
	MemHostNoAccess       MemBits = 1 << 9  // CL_MEM_HOST_NO_ACCESS
	MemSVMFineGrainBuffer MemBits = 1 << 10 // CL_MEM_SVM_FINE_GRAIN_BUFFER
	MemSVMAtomics         MemBits = 1 << 11 // CL_MEM_SVM_ATOMICS
	MemKernelReadAndWrite MemBits = 1 << 12 // CL_MEM_KERNEL_READ_AND_WRITE
)

// The values of cl_mem_migration_flags.
const (
	MigrateMemObjectHost             MigrateBits = 1 << 0 // CL_MIGRATE_MEM_OBJECT_HOST
	MigrateMemObjectContentUndefined MigrateBits = 1 << 1 // CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED
)

// The values of cl_map_flags.
const (
	MapRead                  MapBits = 1 << 0 // CL_MAP_READ
	MapWrite                 MapBits = 1 << 1 // CL_MAP_WRITE
	MapWriteInvalidateRegion MapBits = 1 << 2 // CL_MAP_WRITE_INVALIDATE_REGION
)

// The values of cl_kernel_arg_type_qualifier.
const (
	KernelArgTypeNone     = 0      // CL_KERNEL_ARG_TYPE_NONE
	KernelArgTypeConst    = 1 << 0 // CL_KERNEL_ARG_TYPE_CONST
	KernelArgTypeRestrict = 1 << 1 // CL_KERNEL_ARG_TYPE_RESTRICT
	KernelArgTypeVolatile = 1 << 2 // CL_KERNEL_ARG_TYPE_VOLATILE
	KernelArgTypePipe     = 1 << 3 // CL_KERNEL_ARG_TYPE_PIPE
)

// The values of cl_device_atomic_capabilities.
const (
	DeviceAtomicOrderRelaxed    = 1 << 0 // CL_DEVICE_ATOMIC_ORDER_RELAXED
	DeviceAtomicOrderAcqRel     = 1 << 1 // CL_DEVICE_ATOMIC_ORDER_ACQ_REL
	DeviceAtomicOrderSeqCst     = 1 << 2 // CL_DEVICE_ATOMIC_ORDER_SEQ_CST
	DeviceAtomicScopeWorkItem   = 1 << 3 // CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM
	DeviceAtomicScopeWorkGroup  = 1 << 4 // CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP
	DeviceAtomicScopeDevice     = 1 << 5 // CL_DEVICE_ATOMIC_SCOPE_DEVICE
	DeviceAtomicScopeAllDevices = 1 << 6 // CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES
)

// The values of cl_device_device_enqueue_capabilities.
const (
	DeviceQueueSupported          = 1 << 0 // CL_DEVICE_QUEUE_SUPPORTED
	DeviceQueueReplaceableDefault = 1 << 1 // CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT
)
