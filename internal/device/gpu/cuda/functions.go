package cuda

// function is an entry point of the driver.
type function struct {
	name    string
	address uintptr // 0 in a driver older than since
	since   int
	needs   need
}

// need is what a function asks of the thread that calls it.
type need uint8

const (
	nothing need = iota
	largeStack
	// startsThreads includes largeStack.
	startsThreads
)

// functions lists the entry points below, for start to resolve.
var functions []*function

// bind declares an entry point, under the name that the library exports.
func bind(name string) *function {
	f := &function{name: name}
	functions = append(functions, f)
	return f
}

func (f *function) with(n need) *function {
	f.needs = n
	return f
}

func (f *function) from(version int) *function {
	f.since = version
	return f
}

var (
	cuInit                   = bind("cuInit").with(startsThreads)
	cuDriverGetVersion       = bind("cuDriverGetVersion")
	cuGetErrorString         = bind("cuGetErrorString")
	cuDeviceGetCount         = bind("cuDeviceGetCount")
	cuDeviceGet              = bind("cuDeviceGet")
	cuDeviceGetName          = bind("cuDeviceGetName")
	cuDeviceGetUUID          = bind("cuDeviceGetUuid_v2")
	cuDeviceGetAttribute     = bind("cuDeviceGetAttribute")
	cuDeviceTotalMem         = bind("cuDeviceTotalMem_v2")
	cuDeviceCanAccessPeer    = bind("cuDeviceCanAccessPeer")
	cuDevicePrimaryCtxRetain = bind("cuDevicePrimaryCtxRetain").with(startsThreads)

	cuCtxGetID                        = bind("cuCtxGetId")
	cuCtxPushCurrent                  = bind("cuCtxPushCurrent_v2")
	cuCtxPopCurrent                   = bind("cuCtxPopCurrent_v2")
	cuCtxGetStreamPriorityRange       = bind("cuCtxGetStreamPriorityRange")
	cuCtxSetLimit                     = bind("cuCtxSetLimit").with(largeStack)
	cuCtxEnablePeerAccess             = bind("cuCtxEnablePeerAccess")
	cuThreadExchangeStreamCaptureMode = bind("cuThreadExchangeStreamCaptureMode")

	cuMemAlloc                    = bind("cuMemAlloc_v2")
	cuMemFree                     = bind("cuMemFree_v2")
	cuMemGetInfo                  = bind("cuMemGetInfo_v2")
	cuMemHostAlloc                = bind("cuMemHostAlloc")
	cuMemFreeHost                 = bind("cuMemFreeHost")
	cuMemHostRegister             = bind("cuMemHostRegister_v2")
	cuMemHostUnregister           = bind("cuMemHostUnregister")
	cuMemAddressReserve           = bind("cuMemAddressReserve")
	cuMemAddressFree              = bind("cuMemAddressFree")
	cuMemCreate                   = bind("cuMemCreate")
	cuMemRelease                  = bind("cuMemRelease")
	cuMemMap                      = bind("cuMemMap")
	cuMemUnmap                    = bind("cuMemUnmap")
	cuMemSetAccess                = bind("cuMemSetAccess")
	cuMemGetAllocationGranularity = bind("cuMemGetAllocationGranularity")

	cuMemcpyHtoDAsync = bind("cuMemcpyHtoDAsync_v2")
	cuMemcpyDtoHAsync = bind("cuMemcpyDtoHAsync_v2")
	cuMemcpyDtoDAsync = bind("cuMemcpyDtoDAsync_v2")
	cuMemcpy2DAsync   = bind("cuMemcpy2DAsync_v2")
	cuMemsetD32Async  = bind("cuMemsetD32Async")

	cuTexObjectCreate  = bind("cuTexObjectCreate")
	cuTexObjectDestroy = bind("cuTexObjectDestroy")

	cuStreamCreateWithPriority = bind("cuStreamCreateWithPriority")
	cuStreamDestroy            = bind("cuStreamDestroy_v2")
	cuStreamWaitEvent          = bind("cuStreamWaitEvent")
	cuStreamSynchronize        = bind("cuStreamSynchronize")
	cuEventCreate              = bind("cuEventCreate")
	cuEventDestroy             = bind("cuEventDestroy_v2")
	cuEventRecord              = bind("cuEventRecord")
	cuEventQuery               = bind("cuEventQuery")
	cuEventElapsedTime         = bind("cuEventElapsedTime")

	cuGraphCreate                  = bind("cuGraphCreate")
	cuGraphDestroy                 = bind("cuGraphDestroy")
	cuGraphAddKernelNode           = bind("cuGraphAddKernelNode_v2")
	cuGraphAddMemcpyNode           = bind("cuGraphAddMemcpyNode")
	cuGraphAddMemsetNode           = bind("cuGraphAddMemsetNode")
	cuGraphAddDependencies         = bind("cuGraphAddDependencies_v2").from(12030)
	cuGraphKernelNodeSetAttribute  = bind("cuGraphKernelNodeSetAttribute")
	cuGraphInstantiate             = bind("cuGraphInstantiateWithFlags").with(largeStack)
	cuGraphLaunch                  = bind("cuGraphLaunch")
	cuGraphExecDestroy             = bind("cuGraphExecDestroy")
	cuGraphExecKernelNodeSetParams = bind("cuGraphExecKernelNodeSetParams_v2")

	cuLinkCreate        = bind("cuLinkCreate_v2").with(largeStack)
	cuLinkAddData       = bind("cuLinkAddData_v2").with(largeStack)
	cuLinkComplete      = bind("cuLinkComplete").with(largeStack)
	cuLinkDestroy       = bind("cuLinkDestroy")
	cuModuleLoadData    = bind("cuModuleLoadData").with(largeStack)
	cuModuleUnload      = bind("cuModuleUnload")
	cuModuleGetFunction = bind("cuModuleGetFunction").with(largeStack)
	cuModuleGetGlobal   = bind("cuModuleGetGlobal_v2").with(largeStack)
	cuFuncGetAttribute  = bind("cuFuncGetAttribute")
	cuFuncSetAttribute  = bind("cuFuncSetAttribute")
	cuOccupancy         = bind("cuOccupancyMaxActiveBlocksPerMultiprocessor")
	cuLaunchKernelEx    = bind("cuLaunchKernelEx")
)
