// Graphs and stream capture.

typedef struct ihipGraph /* CUgraph_st */ *hipGraph_t;
typedef struct hipGraphNode /* CUgraphNode_st */ *hipGraphNode_t;
typedef struct hipGraphExec /* CUgraphExec_st */ *hipGraphExec_t;
typedef struct hipUserObject /* CUuserObject_st */ *hipUserObject_t;

enum hipGraphNodeType {
    hipGraphNodeTypeKernel, hipGraphNodeTypeMemcpy, hipGraphNodeTypeMemset, hipGraphNodeTypeHost, hipGraphNodeTypeGraph, hipGraphNodeTypeEmpty,
    hipGraphNodeTypeWaitEvent, hipGraphNodeTypeEventRecord, hipGraphNodeTypeExtSemaphoreSignal, hipGraphNodeTypeExtSemaphoreWait,
    hipGraphNodeTypeMemAlloc, hipGraphNodeTypeMemFree, hipGraphNodeTypeMemcpyFromSymbol /* -cuda */, hipGraphNodeTypeMemcpyToSymbol /* -cuda */,
    hipGraphNodeTypeCount,
};
struct hipKernelNodeParams /* cudaKernelNodeParams cudaKernelNodeParamsV2 */ {
    void *func; dim3 gridDim, blockDim; unsigned sharedMemBytes; void **kernelParams, **extra;
};
struct hipMemsetParams /* HIP_MEMSET_NODE_PARAMS */ { void *dst; size_t pitch; unsigned value, elementSize; size_t width, height; };
struct hipHostNodeParams { hipHostFn_t fn; void *userData; };
struct hipMemAllocNodeParams { hipMemPoolProps poolProps; const hipMemAccessDesc *accessDescs; size_t accessDescCount, bytesize; void *dptr; };
struct hipMemcpyNodeParams { int flags, reserved[3]; hipMemcpy3DParms copyParams; };
struct hipChildGraphNodeParams { hipGraph_t graph; };
struct hipEventWaitNodeParams { hipEvent_t event; };
struct hipEventRecordNodeParams { hipEvent_t event; };
struct hipMemFreeNodeParams { void *dptr; };
union hipAnyNodeParams {
    long long reserved[29];
    hipKernelNodeParams kernel;
    hipMemcpyNodeParams memcpy;
    hipMemsetParams memset;
    hipHostNodeParams host;
    hipChildGraphNodeParams graph;
    hipEventWaitNodeParams eventWait;
    hipEventRecordNodeParams eventRecord;
    hipMemAllocNodeParams alloc;
    hipMemFreeNodeParams free;
};
struct hipGraphNodeParams { hipGraphNodeType type; int reserved0[3]; hipAnyNodeParams anonymous; long long reserved2; };

enum hipGraphExecUpdateResult {
    hipGraphExecUpdateSuccess, hipGraphExecUpdateError, hipGraphExecUpdateErrorTopologyChanged, hipGraphExecUpdateErrorNodeTypeChanged,
    hipGraphExecUpdateErrorFunctionChanged, hipGraphExecUpdateErrorParametersChanged, hipGraphExecUpdateErrorNotSupported,
    hipGraphExecUpdateErrorUnsupportedFunctionChange,
};
struct hipGraphExecUpdateResultInfo { hipGraphExecUpdateResult result; hipGraphNode_t errorNode, errorFromNode; };
enum hipGraphInstantiateFlags {
    hipGraphInstantiateFlagAutoFreeOnLaunch = 1, hipGraphInstantiateFlagUpload = 2, hipGraphInstantiateFlagUseNodePriority = 8,
};
enum hipGraphInstantiateResult {
    hipGraphInstantiateSuccess, hipGraphInstantiateError, hipGraphInstantiateInvalidStructure, hipGraphInstantiateNodeOperationNotSupported,
    hipGraphInstantiateMultipleDevicesNotSupported,
};
struct hipGraphInstantiateParams { unsigned long long flags; hipStream_t uploadStream; hipGraphNode_t errNode_out; hipGraphInstantiateResult result_out; };
enum hipGraphMemAttributeType {
    hipGraphMemAttrUsedMemCurrent, hipGraphMemAttrUsedMemHigh, hipGraphMemAttrReservedMemCurrent, hipGraphMemAttrReservedMemHigh,
};
enum hipGraphDebugDotFlags {
    hipGraphDebugDotFlagsVerbose = 0x1, hipGraphDebugDotFlagsKernelNodeParams = 0x4, hipGraphDebugDotFlagsMemcpyNodeParams = 0x8,
    hipGraphDebugDotFlagsMemsetNodeParams = 0x10, hipGraphDebugDotFlagsHostNodeParams = 0x20, hipGraphDebugDotFlagsEventNodeParams = 0x40,
    hipGraphDebugDotFlagsExtSemasSignalNodeParams = 0x80, hipGraphDebugDotFlagsExtSemasWaitNodeParams = 0x100,
    hipGraphDebugDotFlagsKernelNodeAttributes = 0x200, hipGraphDebugDotFlagsHandles = 0x400,
};
enum hipUserObjectFlags { hipUserObjectNoDestructorSync = 1 };
enum hipUserObjectRetainFlags { hipGraphUserObjectMove = 1 };

enum hipStreamCaptureMode { hipStreamCaptureModeGlobal, hipStreamCaptureModeThreadLocal, hipStreamCaptureModeRelaxed };
enum hipStreamCaptureStatus { hipStreamCaptureStatusNone, hipStreamCaptureStatusActive, hipStreamCaptureStatusInvalidated };
enum hipStreamUpdateCaptureDependenciesFlags { hipStreamAddCaptureDependencies, hipStreamSetCaptureDependencies };
