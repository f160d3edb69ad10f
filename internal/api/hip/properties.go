package hip

import (
	"fmt"
	"math"

	"github.com/heddle-cl/heddle/internal/device"
)

const (
	warpSize    = 32
	mostThreads = 1024
	// A launch can have usualSharedBytes without asking. CUDA's programs expect to be told of less.
	usualSharedBytes, usualSharedBytesInCUDA = 64 << 10, 48 << 10

	pitchAlignment, texturePitchAlignment = 256, 32
	mostPitch                             = math.MaxInt32

	most1D, most2D, most3D, mostLayered, mostLayers, mostLinear = 1 << 17, 1 << 16, 1 << 14, 1 << 15, 2048, 1 << 28
)

var mostBlocks = dim3{math.MaxInt32, math.MaxUint16, math.MaxUint16}

// board describes the CPU as a card whose compute units each hold one block.
func (x *context) board() *device.Board {
	if card, ok := x.device.(device.Card); ok {
		return card.Board()
	}
	return &device.Board{
		Major: 8, RegistersPerGroup: 64 << 10, LocalBytesPerUnit: uint32(x.info.LocalBytes), ThreadsPerUnit: mostThreads, GroupsPerUnit: 1,
		MemoryBusBits: 128, MemoryClockKHz: func() uint32 { return 1_600_000 }, CopyEngines: 1,
	}
}

func (x *context) mostBlockSize() (threads uint32, sizes dim3) {
	threads = uint32(min(x.info.MaxGroupSize, mostThreads))
	return threads, dim3{threads, threads, min(threads, uint32(x.info.MaxItemSizes[2]))}
}

func (x *context) sharedBytesPerBlock() uint64 { return min(x.info.LocalBytes, usualSharedBytes) }

func (d dim3) list() [3]int32 { return [3]int32{int32(d.x), int32(d.y), int32(d.z)} }

func (x *context) properties(d dialect) *hipDeviceProp_t {
	const allButDynamicParallelism = 1<<16 - 1
	info, b := x.info, x.board()
	threads, sizes := x.mostBlockSize()
	plane, layered, space := [2]int32{most2D, most2D}, [3]int32{mostLayered, mostLayered, mostLayers}, [3]int32{most3D, most3D, most3D}
	lines, cubes := [2]int32{mostLayered, mostLayers}, [2]int32{mostLayered, mostLayers / 6 * 6}
	p := &hipDeviceProp_t{
		uuid: hipUUID{info.UUID}, major: int32(b.Major), minor: int32(b.Minor), arch: allButDynamicParallelism,
		pciDomainID: int32(b.PCIDomain), pciBusID: int32(b.PCIBus), pciDeviceID: int32(b.PCIDevice),
		multiProcessorCount: int32(info.ComputeUnits), clockRate: int32(info.ClockMHz() * 1000), clockInstructionRate: int32(info.ClockMHz() * 1000),
		warpSize: warpSize, maxThreadsPerBlock: int32(threads), maxThreadsDim: sizes.list(), maxGridSize: mostBlocks.list(),
		maxThreadsPerMultiProcessor: int32(b.ThreadsPerUnit), maxBlocksPerMultiProcessor: int32(b.GroupsPerUnit),
		regsPerBlock: int32(b.RegistersPerGroup), regsPerMultiprocessor: int32(b.RegistersPerGroup),
		sharedMemPerBlock: x.sharedBytesPerBlock(), sharedMemPerBlockOptin: info.LocalBytes,
		sharedMemPerMultiprocessor: uint64(b.LocalBytesPerUnit), maxSharedMemoryPerMultiProcessor: uint64(b.LocalBytesPerUnit),
		totalGlobalMem: info.GlobalBytes, totalConstMem: info.ConstantBytes, l2CacheSize: int32(min(info.CacheBytes, math.MaxInt32)),
		memoryClockRate: int32(b.MemoryClockKHz()), memoryBusWidth: int32(b.MemoryBusBits), asyncEngineCount: int32(b.CopyEngines),
		ECCEnabled: truth[int32](info.ErrorCorrection), integrated: truth[int32](b.Integrated), kernelExecTimeoutEnabled: truth[int32](b.Watchdog),
		hostNativeAtomicSupported: truth[int32](info.HostMemory), directManagedMemAccessFromHost: 1, singleToDoublePrecisionPerfRatio: 2,

		memPitch: mostPitch, textureAlignment: pitchAlignment, surfaceAlignment: pitchAlignment, texturePitchAlignment: texturePitchAlignment,
		maxTexture1D: most1D, maxTexture1DMipmap: most1D, maxSurface1D: most1D, maxTexture1DLinear: mostLinear,
		maxTexture2D: plane, maxTexture2DMipmap: plane, maxTexture2DGather: plane, maxSurface2D: plane,
		maxTexture2DLinear: [3]int32{most2D, most2D, mostPitch &^ (texturePitchAlignment - 1)},
		maxTexture3D:       space, maxTexture3DAlt: space, maxSurface3D: space,
		maxTexture1DLayered: lines, maxSurface1DLayered: lines, maxTexture2DLayered: layered, maxSurface2DLayered: layered,
		maxTextureCubemap: mostLayered, maxSurfaceCubemap: mostLayered, maxTextureCubemapLayered: cubes, maxSurfaceCubemapLayered: cubes,

		deviceOverlap: 1, concurrentKernels: 1, cooperativeLaunch: 1, streamPrioritiesSupported: 1, computePreemptionSupported: 1,
		unifiedAddressing: 1, canMapHostMemory: 1, canUseHostPointerForRegisteredMem: 1, hostRegisterSupported: 1, hostRegisterReadOnlySupported: 1,
		managedMemory: 1, concurrentManagedAccess: 1, memoryPoolsSupported: 1, globalL1CacheSupported: 1, localL1CacheSupported: 1,
	}
	if d != dialectHIP {
		p.sharedMemPerBlock = min(p.sharedMemPerBlock, usualSharedBytesInCUDA)
	}
	putText(p.name[:], info.Name)
	putText(p.gcnArchName[:], "heddle-cpu")
	if info.Type == device.GPU {
		putText(p.gcnArchName[:], fmt.Sprintf("sm_%d%d", b.Major, b.Minor))
	}
	return p
}

func hipGetDeviceProperties(c *call, properties out[hipDeviceProp_t], device *context) error {
	return properties.give(*device.properties(c.dialect))
}

//api:also cuDeviceGetAttribute
func hipDeviceGetAttribute(c *call, value out[int32], attribute hipDeviceAttribute_t, device *context) error {
	answer, known := device.attributes[c.dialect]()[attribute]
	if !known {
		return invalid("there is no attribute %d", attribute)
	}
	return value.give(answer)
}

func attributesOf(p *hipDeviceProp_t) map[hipDeviceAttribute_t]int32 {
	bytes := func(size uint64) int32 { return int32(min(size, math.MaxInt32)) }
	return map[hipDeviceAttribute_t]int32{
		hipDeviceAttributeEccEnabled:                               p.ECCEnabled,
		hipDeviceAttributeAccessPolicyMaxWindowSize:                p.accessPolicyMaxWindowSize,
		hipDeviceAttributeAsyncEngineCount:                         p.asyncEngineCount,
		hipDeviceAttributeCanMapHostMemory:                         p.canMapHostMemory,
		hipDeviceAttributeCanUseHostPointerForRegisteredMem:        p.canUseHostPointerForRegisteredMem,
		hipDeviceAttributeClockRate:                                p.clockRate,
		hipDeviceAttributeComputeMode:                              p.computeMode,
		hipDeviceAttributeComputePreemptionSupported:               p.computePreemptionSupported,
		hipDeviceAttributeConcurrentKernels:                        p.concurrentKernels,
		hipDeviceAttributeConcurrentManagedAccess:                  p.concurrentManagedAccess,
		hipDeviceAttributeCooperativeLaunch:                        p.cooperativeLaunch,
		hipDeviceAttributeCooperativeMultiDeviceLaunch:             p.cooperativeMultiDeviceLaunch,
		hipDeviceAttributeDeviceOverlap:                            p.deviceOverlap,
		hipDeviceAttributeDirectManagedMemAccessFromHost:           p.directManagedMemAccessFromHost,
		hipDeviceAttributeGlobalL1CacheSupported:                   p.globalL1CacheSupported,
		hipDeviceAttributeHostNativeAtomicSupported:                p.hostNativeAtomicSupported,
		hipDeviceAttributeIntegrated:                               p.integrated,
		hipDeviceAttributeIsMultiGpuBoard:                          p.isMultiGpuBoard,
		hipDeviceAttributeKernelExecTimeout:                        p.kernelExecTimeoutEnabled,
		hipDeviceAttributeL2CacheSize:                              p.l2CacheSize,
		hipDeviceAttributeLocalL1CacheSupported:                    p.localL1CacheSupported,
		hipDeviceAttributeLuid:                                     0,
		hipDeviceAttributeLuidDeviceNodeMask:                       0,
		hipDeviceAttributeComputeCapabilityMajor:                   p.major,
		hipDeviceAttributeComputeCapabilityMinor:                   p.minor,
		hipDeviceAttributeManagedMemory:                            p.managedMemory,
		hipDeviceAttributeMaxBlocksPerMultiProcessor:               p.maxBlocksPerMultiProcessor,
		hipDeviceAttributeMaxBlockDimX:                             p.maxThreadsDim[0],
		hipDeviceAttributeMaxBlockDimY:                             p.maxThreadsDim[1],
		hipDeviceAttributeMaxBlockDimZ:                             p.maxThreadsDim[2],
		hipDeviceAttributeMaxGridDimX:                              p.maxGridSize[0],
		hipDeviceAttributeMaxGridDimY:                              p.maxGridSize[1],
		hipDeviceAttributeMaxGridDimZ:                              p.maxGridSize[2],
		hipDeviceAttributeMaxSurface1D:                             p.maxSurface1D,
		hipDeviceAttributeMaxSurface1DLayered:                      p.maxSurface1DLayered[0],
		hipDeviceAttributeMaxSurface2D:                             p.maxSurface2D[0],
		hipDeviceAttributeMaxSurface2DLayered:                      p.maxSurface2DLayered[0],
		hipDeviceAttributeMaxSurface3D:                             p.maxSurface3D[0],
		hipDeviceAttributeMaxSurfaceCubemap:                        p.maxSurfaceCubemap,
		hipDeviceAttributeMaxSurfaceCubemapLayered:                 p.maxSurfaceCubemapLayered[0],
		hipDeviceAttributeMaxTexture1DWidth:                        p.maxTexture1D,
		hipDeviceAttributeMaxTexture1DLayered:                      p.maxTexture1DLayered[0],
		hipDeviceAttributeMaxTexture1DLinear:                       p.maxTexture1DLinear,
		hipDeviceAttributeMaxTexture1DMipmap:                       p.maxTexture1DMipmap,
		hipDeviceAttributeMaxTexture2DWidth:                        p.maxTexture2D[0],
		hipDeviceAttributeMaxTexture2DHeight:                       p.maxTexture2D[1],
		hipDeviceAttributeMaxTexture2DGather:                       p.maxTexture2DGather[0],
		hipDeviceAttributeMaxTexture2DLayered:                      p.maxTexture2DLayered[0],
		hipDeviceAttributeMaxTexture2DLinear:                       p.maxTexture2DLinear[0],
		hipDeviceAttributeMaxTexture2DMipmap:                       p.maxTexture2DMipmap[0],
		hipDeviceAttributeMaxTexture3DWidth:                        p.maxTexture3D[0],
		hipDeviceAttributeMaxTexture3DHeight:                       p.maxTexture3D[1],
		hipDeviceAttributeMaxTexture3DDepth:                        p.maxTexture3D[2],
		hipDeviceAttributeMaxTexture3DAlt:                          p.maxTexture3DAlt[0],
		hipDeviceAttributeMaxTextureCubemap:                        p.maxTextureCubemap,
		hipDeviceAttributeMaxTextureCubemapLayered:                 p.maxTextureCubemapLayered[0],
		hipDeviceAttributeMaxThreadsDim:                            p.maxThreadsDim[0],
		hipDeviceAttributeMaxThreadsPerBlock:                       p.maxThreadsPerBlock,
		hipDeviceAttributeMaxThreadsPerMultiProcessor:              p.maxThreadsPerMultiProcessor,
		hipDeviceAttributeMaxPitch:                                 bytes(p.memPitch),
		hipDeviceAttributeMemoryBusWidth:                           p.memoryBusWidth,
		hipDeviceAttributeMemoryClockRate:                          p.memoryClockRate,
		hipDeviceAttributeMultiGpuBoardGroupID:                     p.multiGpuBoardGroupID,
		hipDeviceAttributeMultiprocessorCount:                      p.multiProcessorCount,
		hipDeviceAttributePageableMemoryAccess:                     p.pageableMemoryAccess,
		hipDeviceAttributePageableMemoryAccessUsesHostPageTables:   p.pageableMemoryAccessUsesHostPageTables,
		hipDeviceAttributePciBusId:                                 p.pciBusID,
		hipDeviceAttributePciDeviceId:                              p.pciDeviceID,
		hipDeviceAttributePciDomainID:                              p.pciDomainID,
		hipDeviceAttributePersistingL2CacheMaxSize:                 p.persistingL2CacheMaxSize,
		hipDeviceAttributeMaxRegistersPerBlock:                     p.regsPerBlock,
		hipDeviceAttributeMaxRegistersPerMultiprocessor:            p.regsPerMultiprocessor,
		hipDeviceAttributeReservedSharedMemPerBlock:                bytes(p.reservedSharedMemPerBlock),
		hipDeviceAttributeMaxSharedMemoryPerBlock:                  bytes(p.sharedMemPerBlock),
		hipDeviceAttributeSharedMemPerBlockOptin:                   bytes(p.sharedMemPerBlockOptin),
		hipDeviceAttributeSharedMemPerMultiprocessor:               bytes(p.sharedMemPerMultiprocessor),
		hipDeviceAttributeMaxSharedMemoryPerMultiprocessor:         bytes(p.sharedMemPerMultiprocessor),
		hipDeviceAttributeSingleToDoublePrecisionPerfRatio:         p.singleToDoublePrecisionPerfRatio,
		hipDeviceAttributeStreamPrioritiesSupported:                p.streamPrioritiesSupported,
		hipDeviceAttributeSurfaceAlignment:                         bytes(p.surfaceAlignment),
		hipDeviceAttributeTccDriver:                                p.tccDriver,
		hipDeviceAttributeTextureAlignment:                         bytes(p.textureAlignment),
		hipDeviceAttributeTexturePitchAlignment:                    bytes(p.texturePitchAlignment),
		hipDeviceAttributeTotalConstantMemory:                      bytes(p.totalConstMem),
		hipDeviceAttributeTotalGlobalMem:                           bytes(p.totalGlobalMem),
		hipDeviceAttributeUnifiedAddressing:                        p.unifiedAddressing,
		hipDeviceAttributeWarpSize:                                 p.warpSize,
		hipDeviceAttributeMemoryPoolsSupported:                     p.memoryPoolsSupported,
		hipDeviceAttributeVirtualMemoryManagementSupported:         1,
		hipDeviceAttributeHostRegisterSupported:                    p.hostRegisterSupported,
		hipDeviceAttributeMemoryPoolSupportedHandleTypes:           0,
		hipDeviceAttributeClockInstructionRate:                     p.clockInstructionRate,
		hipDeviceAttributeCooperativeMultiDeviceUnmatchedFunc:      0,
		hipDeviceAttributeCooperativeMultiDeviceUnmatchedGridDim:   0,
		hipDeviceAttributeCooperativeMultiDeviceUnmatchedBlockDim:  0,
		hipDeviceAttributeCooperativeMultiDeviceUnmatchedSharedMem: 0,
		hipDeviceAttributeIsLargeBar:                               p.isLargeBar,
		hipDeviceAttributeAsicRevision:                             p.asicRevision,
		hipDeviceAttributeCanUseStreamWaitValue:                    1,
		hipDeviceAttributeImageSupport:                             1,
		hipDeviceAttributePhysicalMultiProcessorCount:              p.multiProcessorCount,
		hipDeviceAttributeFineGrainSupport:                         1,
		hipDeviceAttributeWallClockRate:                            p.clockRate,
		cudaDevAttrMaxTexture2DLayeredLayers:                       mostLayers,
	}
}
