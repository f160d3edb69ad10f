package hip

import (
	"cmp"

	"github.com/heddle-cl/heddle/internal/api/foreign"
	"github.com/heddle-cl/heddle/internal/device"
)

func (f *function) occupancy(x *context, threads int32, sharedBytes uint64) (device.Occupant, error) {
	k, err := f.on(x)
	if err != nil || uint32(threads) > f.mostThreads(x) {
		return device.Occupant{}, err
	}
	return k.Occupancy(x.device, uint64(threads), sharedBytes)
}

func (f *function) attributes(c *call) (hipFuncAttributes, error) {
	x, err := c.current()
	if err != nil {
		return hipFuncAttributes{}, err
	}
	fit, err := f.occupancy(x, 1, 0)
	return hipFuncAttributes{
		sharedSizeBytes: f.description.LocalBytes, localSizeBytes: fit.PrivateBytes, numRegs: int32(fit.Registers),
		maxThreadsPerBlock: int32(f.mostThreads(x)), maxDynamicSharedSizeBytes: int32(f.mostDynamicShared(x)),
		ptxVersion: int32(f.module.Architecture), binaryVersion: int32(f.module.Architecture), preferredShmemCarveout: f.carveout.Load() - 1,
	}, err
}

func hipFuncGetAttributes(c *call, attributes out[hipFuncAttributes], kernel hostKernel) error {
	a, err := kernel.attributes(c)
	attributes.set(a)
	return err
}

//api:only cuFuncGetAttribute
func hipFuncGetAttribute(c *call, value out[int32], attribute hipFunction_attribute, function *function) error {
	a, err := function.attributes(c)
	if err := cmp.Or(checkEnum(attribute, 0, HIP_FUNC_ATTRIBUTE_MAX-1), err); err != nil {
		return err
	}
	return value.give([...]int32{
		a.maxThreadsPerBlock, int32(a.sharedSizeBytes), int32(a.constSizeBytes), int32(a.localSizeBytes), a.numRegs, a.ptxVersion,
		a.binaryVersion, a.cacheModeCA, a.maxDynamicSharedSizeBytes, a.preferredShmemCarveout,
	}[attribute])
}

func hipFuncSetAttribute(c *call, kernel hostKernel, attribute hipFuncAttribute, value int32) error {
	x, err := c.current()
	switch {
	case err != nil:
		return err
	case attribute == hipFuncAttributeMaxDynamicSharedMemorySize && value >= 0 && uint64(value)+kernel.description.LocalBytes <= x.info.LocalBytes:
		kernel.allowedShared.Store(value + 1)
	case attribute == hipFuncAttributePreferredSharedMemoryCarveout && value >= -1 && value <= 100:
		kernel.carveout.Store(value + 1)
	default:
		return invalid("attribute %d cannot be set to %d", attribute, value)
	}
	return nil
}

func cuFuncSetAttribute(c *call, function *function, attribute hipFunction_attribute, value int32) error {
	return hipFuncSetAttribute(c, hostKernel{function}, hipFuncAttribute(attribute), value)
}

// The cache's and the banks' configurations are hints.

func hipFuncSetCacheConfig(_ *call, kernel hostKernel, config hipFuncCache_t) error {
	return checkEnum(config, hipFuncCachePreferNone, hipFuncCachePreferEqual)
}

func cuFuncSetCacheConfig(c *call, function *function, config hipFuncCache_t) error {
	return hipFuncSetCacheConfig(c, hostKernel{function}, config)
}

func hipFuncSetSharedMemConfig(_ *call, kernel hostKernel, config hipSharedMemConfig) error {
	return checkEnum(config, hipSharedMemBankSizeDefault, hipSharedMemBankSizeEightByte)
}

func hipGetFuncBySymbol(_ *call, function out[hipFunction_t], kernel hostKernel) error {
	return function.give(functions.handleOf(kernel.function, &kernel.handle))
}

//api:only
func hipKernelNameRef(c *call, function hipFunction_t) cString {
	return hipKernelNameRefByPtr(c, kernelAddress(function), 0)
}

//api:only
func hipKernelNameRefByPtr(c *call, kernel kernelAddress, stream hipStream_t) cString {
	k, err := kernel.resolve(c)
	if _, streamErr := stream.resolve(c); err != nil || streamErr != nil {
		return 0
	}
	return lasting(k.description.Name)
}

//api:only cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags
func hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(c *call, blocks out[int32], function *function, blockSize int32, sharedBytes size_t, flags uint32) error {
	x, err := c.current()
	if err := cmp.Or(err, checkFlags(flags, hipOccupancyDisableCachingOverride)); err != nil {
		return err
	} else if blockSize <= 0 {
		return invalid("a block cannot have %d threads", blockSize)
	}
	fit, err := function.occupancy(x, blockSize, sharedBytes)
	blocks.set(int32(fit.Groups))
	return err
}

//api:only cuOccupancyMaxActiveBlocksPerMultiprocessor
func hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(c *call, blocks out[int32], function *function, blockSize int32, sharedBytes size_t) error {
	return hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(c, blocks, function, blockSize, sharedBytes, 0)
}

//api:defaults 0
func hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(c *call, blocks out[int32], kernel hostKernel, blockSize int32, sharedBytes size_t, flags uint32) error {
	return hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(c, blocks, kernel.function, blockSize, sharedBytes, flags)
}

func hipOccupancyMaxActiveBlocksPerMultiprocessor(c *call, blocks out[int32], kernel hostKernel, blockSize int32, sharedBytes size_t) error {
	return hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(c, blocks, kernel.function, blockSize, sharedBytes, 0)
}

// cuOccupancyMaxPotentialBlockSize finds the largest block that keeps the most threads resident.
func cuOccupancyMaxPotentialBlockSize(c *call, gridSize, blockSize out[int32], function *function, sharedBytesOf hipOccupancyB2DSize, sharedBytes size_t, limit int32) error {
	x, err := c.current()
	if err != nil {
		return err
	}
	var bestBlocks, bestSize int32
	most := int32(function.mostThreads(x))
	for size := min(most, cmp.Or(max(limit, 0), most)); size > 0; size = (size - 1) &^ (warpSize - 1) {
		if sharedBytesOf != 0 {
			sharedBytes = uint64(foreign.Call(uintptr(sharedBytesOf), uintptr(size)))
		}
		fit, err := function.occupancy(x, size, sharedBytes)
		if err != nil {
			return err
		}
		if blocks := int32(fit.Groups); blocks*size > bestBlocks*bestSize {
			bestBlocks, bestSize = blocks, size
		}
	}
	gridSize.set(bestBlocks * int32(x.info.ComputeUnits))
	return blockSize.give(bestSize)
}

//api:only
func hipModuleOccupancyMaxPotentialBlockSizeWithFlags(c *call, gridSize, blockSize out[int32], function *function, sharedBytes size_t, limit int32, flags uint32) error {
	if err := checkFlags(flags, hipOccupancyDisableCachingOverride); err != nil {
		return err
	}
	return cuOccupancyMaxPotentialBlockSize(c, gridSize, blockSize, function, 0, sharedBytes, limit)
}

//api:only
func hipModuleOccupancyMaxPotentialBlockSize(c *call, gridSize, blockSize out[int32], function *function, sharedBytes size_t, limit int32) error {
	return cuOccupancyMaxPotentialBlockSize(c, gridSize, blockSize, function, 0, sharedBytes, limit)
}

func hipOccupancyMaxPotentialBlockSize(c *call, gridSize, blockSize out[int32], kernel hostKernel, sharedBytes size_t, limit int32) error {
	return cuOccupancyMaxPotentialBlockSize(c, gridSize, blockSize, kernel.function, 0, sharedBytes, limit)
}
