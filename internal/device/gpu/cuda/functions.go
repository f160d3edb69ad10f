package cuda

// The entry points, under the names that the library exports.
var (
	cuInit                   = function{name: "cuInit"}
	cuDriverGetVersion       = function{name: "cuDriverGetVersion"}
	cuGetErrorString         = function{name: "cuGetErrorString"}
	cuDeviceGetCount         = function{name: "cuDeviceGetCount"}
	cuDeviceGet              = function{name: "cuDeviceGet"}
	cuDeviceGetName          = function{name: "cuDeviceGetName"}
	cuDeviceGetUUID          = function{name: "cuDeviceGetUuid_v2"}
	cuDeviceGetAttribute     = function{name: "cuDeviceGetAttribute"}
	cuDeviceTotalMem         = function{name: "cuDeviceTotalMem_v2"}
	cuDeviceCanAccessPeer    = function{name: "cuDeviceCanAccessPeer"}
	cuDevicePrimaryCtxRetain = function{name: "cuDevicePrimaryCtxRetain"}

	cuCtxPushCurrent            = function{name: "cuCtxPushCurrent_v2"}
	cuCtxPopCurrent             = function{name: "cuCtxPopCurrent_v2"}
	cuCtxGetStreamPriorityRange = function{name: "cuCtxGetStreamPriorityRange"}
	cuCtxEnablePeerAccess       = function{name: "cuCtxEnablePeerAccess"}

	cuMemAlloc                    = function{name: "cuMemAlloc_v2"}
	cuMemFree                     = function{name: "cuMemFree_v2"}
	cuMemGetInfo                  = function{name: "cuMemGetInfo_v2"}
	cuMemHostAlloc                = function{name: "cuMemHostAlloc"}
	cuMemFreeHost                 = function{name: "cuMemFreeHost"}
	cuMemAddressReserve           = function{name: "cuMemAddressReserve"}
	cuMemAddressFree              = function{name: "cuMemAddressFree"}
	cuMemCreate                   = function{name: "cuMemCreate"}
	cuMemRelease                  = function{name: "cuMemRelease"}
	cuMemMap                      = function{name: "cuMemMap"}
	cuMemUnmap                    = function{name: "cuMemUnmap"}
	cuMemSetAccess                = function{name: "cuMemSetAccess"}
	cuMemGetAllocationGranularity = function{name: "cuMemGetAllocationGranularity"}

	cuMemcpyHtoDAsync = function{name: "cuMemcpyHtoDAsync_v2"}
	cuMemcpyDtoHAsync = function{name: "cuMemcpyDtoHAsync_v2"}
	cuMemcpyDtoDAsync = function{name: "cuMemcpyDtoDAsync_v2"}
	cuMemcpy2DAsync   = function{name: "cuMemcpy2DAsync_v2"}
	cuMemsetD32Async  = function{name: "cuMemsetD32Async"}

	cuTexObjectCreate  = function{name: "cuTexObjectCreate"}
	cuTexObjectDestroy = function{name: "cuTexObjectDestroy"}

	cuStreamCreateWithPriority = function{name: "cuStreamCreateWithPriority"}
	cuStreamDestroy            = function{name: "cuStreamDestroy_v2"}
	cuStreamWaitEvent          = function{name: "cuStreamWaitEvent"}
	cuEventCreate              = function{name: "cuEventCreate"}
	cuEventDestroy             = function{name: "cuEventDestroy_v2"}
	cuEventRecord              = function{name: "cuEventRecord"}
	cuEventQuery               = function{name: "cuEventQuery"}
	cuEventElapsedTime         = function{name: "cuEventElapsedTime"}

	cuStreamBeginCapture = function{name: "cuStreamBeginCapture_v2"}
	cuStreamEndCapture   = function{name: "cuStreamEndCapture"}
	cuGraphInstantiate   = function{name: "cuGraphInstantiateWithFlags"}
	cuGraphDestroy       = function{name: "cuGraphDestroy"}
	cuGraphLaunch        = function{name: "cuGraphLaunch"}
	cuGraphExecDestroy   = function{name: "cuGraphExecDestroy"}

	cuGraphCreate                  = function{name: "cuGraphCreate"}
	cuGraphAddKernelNode           = function{name: "cuGraphAddKernelNode_v2"}
	cuGraphExecKernelNodeSetParams = function{name: "cuGraphExecKernelNodeSetParams_v2"}

	cuLinkCreate        = function{name: "cuLinkCreate_v2"}
	cuLinkAddData       = function{name: "cuLinkAddData_v2"}
	cuLinkComplete      = function{name: "cuLinkComplete"}
	cuLinkDestroy       = function{name: "cuLinkDestroy"}
	cuModuleLoadData    = function{name: "cuModuleLoadData"}
	cuModuleUnload      = function{name: "cuModuleUnload"}
	cuModuleGetFunction = function{name: "cuModuleGetFunction"}
	cuModuleGetGlobal   = function{name: "cuModuleGetGlobal_v2"}
	cuFuncGetAttribute  = function{name: "cuFuncGetAttribute"}
	cuFuncSetAttribute  = function{name: "cuFuncSetAttribute"}
	cuOccupancy         = function{name: "cuOccupancyMaxActiveBlocksPerMultiprocessor"}
	cuLaunchKernelEx    = function{name: "cuLaunchKernelEx"}
)

func functions() []*function {
	return []*function{
		&cuInit, &cuDriverGetVersion, &cuGetErrorString, &cuDeviceGetCount,
		&cuDeviceGet, &cuDeviceGetName, &cuDeviceGetUUID, &cuDeviceGetAttribute,
		&cuDeviceTotalMem, &cuDeviceCanAccessPeer, &cuDevicePrimaryCtxRetain,
		&cuCtxPushCurrent, &cuCtxPopCurrent, &cuCtxGetStreamPriorityRange, &cuCtxEnablePeerAccess,
		&cuMemAlloc, &cuMemFree, &cuMemHostAlloc, &cuMemFreeHost,
		&cuMemAddressReserve, &cuMemAddressFree, &cuMemCreate, &cuMemRelease,
		&cuMemMap, &cuMemUnmap, &cuMemSetAccess, &cuMemGetAllocationGranularity,
		&cuMemcpyHtoDAsync, &cuMemcpyDtoHAsync, &cuMemcpyDtoDAsync, &cuMemcpy2DAsync,
		&cuMemsetD32Async, &cuMemGetInfo, &cuTexObjectCreate, &cuTexObjectDestroy,
		&cuStreamCreateWithPriority, &cuStreamDestroy, &cuStreamWaitEvent,
		&cuEventCreate, &cuEventDestroy, &cuEventRecord, &cuEventQuery,
		&cuEventElapsedTime,
		&cuStreamBeginCapture, &cuStreamEndCapture, &cuGraphInstantiate, &cuGraphDestroy,
		&cuGraphLaunch, &cuGraphExecDestroy, &cuGraphCreate, &cuGraphAddKernelNode, &cuGraphExecKernelNodeSetParams,
		&cuLinkCreate, &cuLinkAddData, &cuLinkComplete, &cuLinkDestroy,
		&cuModuleLoadData, &cuModuleUnload, &cuModuleGetFunction, &cuModuleGetGlobal,
		&cuFuncGetAttribute, &cuFuncSetAttribute, &cuOccupancy, &cuLaunchKernelEx,
	}
}
