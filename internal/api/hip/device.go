package hip

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/heddle-cl/heddle/internal/device"
)

// These agree with hip/hip_version.h and cuda_runtime_api.h.
const versionOfHIP, versionOfCUDA = 60200000, 12040

//api:only cuInit
func hipInit(c *call, flags uint32) error {
	_, err := c.current()
	return cmp.Or(checkFlags(flags, 0), err)
}

//api:also hipDriverGetVersion cudaDriverGetVersion cuDriverGetVersion
func hipRuntimeGetVersion(c *call, version out[int32]) error {
	if c.dialect == dialectHIP {
		return version.give(versionOfHIP)
	}
	return version.give(versionOfCUDA)
}

//api:also cuDeviceGetCount
func hipGetDeviceCount(c *call, count out[int32]) error {
	count.set(int32(len(theMachine().contexts)))
	_, err := c.current()
	return err
}

func hipGetDevice(c *call, device out[int32]) error {
	_, err := c.current()
	device.set(c.device)
	return err
}

func hipSetDevice(c *call, device *context) error {
	c.device = device.ordinal
	return nil
}

//api:only cuDeviceGet
func hipDeviceGet(_ *call, device out[hipDevice_t], ordinal *context) error {
	return device.give(ordinal.ordinal)
}

//api:also cudaThreadSynchronize hipCtxSynchronize cuCtxSynchronize
func hipDeviceSynchronize(c *call) error {
	x, err := c.current()
	if err != nil {
		return err
	}
	if err := c.checkNoCapture(x); err != nil {
		return err
	}
	return x.synchronise()
}

//api:also cudaThreadExit
func hipDeviceReset(c *call) error {
	x, err := c.current()
	if err == nil {
		x.reset()
	}
	return err
}

func hipSetDeviceFlags(c *call, flags uint32) error {
	x, err := c.current()
	if err != nil {
		return err
	}
	return hipDevicePrimaryCtxSetFlags(c, x, flags)
}

//api:also hipCtxGetFlags cuCtxGetFlags
func hipGetDeviceFlags(c *call, flags out[uint32]) error {
	return c.withCurrent(func(x *context) error {
		if c.dialect == dialectHIP {
			return flags.give(x.flags & hipDeviceScheduleMask)
		}
		return flags.give(x.flags | hipDeviceMapHost)
	})
}

// The cache's and the banks' configurations are hints, which are only kept.

//api:also cuCtxSetCacheConfig
func hipDeviceSetCacheConfig(c *call, config hipFuncCache_t) error {
	if err := checkEnum(config, hipFuncCachePreferNone, hipFuncCachePreferEqual); err != nil {
		return err
	}
	return c.withCurrent(func(x *context) error { x.cacheConfig = config; return nil })
}

//api:also cuCtxGetCacheConfig
func hipDeviceGetCacheConfig(c *call, config out[hipFuncCache_t]) error {
	return c.withCurrent(func(x *context) error { return config.give(x.cacheConfig) })
}

func hipDeviceSetSharedMemConfig(c *call, config hipSharedMemConfig) error {
	if err := checkEnum(config, hipSharedMemBankSizeDefault, hipSharedMemBankSizeEightByte); err != nil {
		return err
	}
	return c.withCurrent(func(x *context) error { x.sharedConfig = config; return nil })
}

func hipDeviceGetSharedMemConfig(c *call, config out[hipSharedMemConfig]) error {
	return c.withCurrent(func(x *context) error { return config.give(cmp.Or(x.sharedConfig, hipSharedMemBankSizeFourByte)) })
}

// cudaCtxResetPersistingL2Cache has nothing to do, since no line of a cache persists.
func cudaCtxResetPersistingL2Cache(c *call) error { return hipInit(c, 0) }

// hipProfilerStart is a hint: `heddle profile` records the whole run.
//
//api:also hipProfilerStop cudaProfilerStop cuProfilerStart cuProfilerStop
func hipProfilerStart(c *call) error { return hipInit(c, 0) }

// limit needs mu.
func (x *context) limit(which hipLimit_t) (uint64, error) {
	if value, set := x.limits[which]; set {
		return value, nil
	}
	switch which {
	case hipLimitStackSize:
		return 1024, nil
	case hipLimitPrintfFifoSize:
		return x.info.PrintfBytes, nil
	case hipLimitMallocHeapSize:
		return 8 << 20, nil
	case cudaLimitMaxL2FetchGranularity:
		return uint64(x.info.CacheLineBytes), nil
	case cudaLimitPersistingL2CacheSize:
		return 0, nil
	}
	return 0, fail(hipErrorUnsupportedLimit, "there is no limit %d", which)
}

//api:also cuCtxGetLimit
func hipDeviceGetLimit(c *call, value out[size_t], limit hipLimit_t) error {
	return c.withCurrent(func(x *context) error {
		now, err := x.limit(limit)
		value.set(now)
		return err
	})
}

// mostStackBytes is CUDA's bound. The CPU's stacks are always larger.
const mostStackBytes = 512 << 10

//api:also cuCtxSetLimit
func hipDeviceSetLimit(c *call, limit hipLimit_t, value size_t) error {
	x, err := c.current()
	if err != nil {
		return err
	}
	stacked, hasStack := x.device.(device.Stacked)
	switch {
	case limit < 0 || limit > cudaLimitPersistingL2CacheSize:
		return invalid("there is no limit %d", limit)
	case limit == hipLimitStackSize && value > mostStackBytes, limit == hipLimitMallocHeapSize && value > x.info.GlobalBytes/2:
		return invalid("%d is more than the device can have", value)
	case limit == hipLimitPrintfFifoSize:
		return nil // Each launch has a buffer of a fixed size, which hipDeviceGetLimit gives.
	case limit == hipLimitStackSize && hasStack:
		err = stacked.SetStackBytes(value)
	}
	if err != nil {
		return err
	}
	err = c.withCurrent(func(x *context) error {
		if _, err := x.limit(limit); err != nil {
			return err
		}
		if x.limits == nil {
			x.limits = map[hipLimit_t]uint64{}
		}
		x.limits[limit] = value
		return nil
	})
	if err == nil && limit == hipLimitMallocHeapSize {
		return x.growHeap()
	}
	return err
}

func (x *context) reaches(peer *context) bool {
	card, ok := x.device.(device.Card)
	return ok && x != peer && card.Reaches(peer.device)
}

//api:also cuDeviceCanAccessPeer
func hipDeviceCanAccessPeer(_ *call, canAccess out[int32], device, peer *context) error {
	return canAccess.give(truth[int32](device.reaches(peer)))
}

func hipDeviceGetP2PAttribute(_ *call, value out[int32], attribute hipDeviceP2PAttr, device, peer *context) error {
	if device == peer {
		return fail(hipErrorInvalidDevice, "a device is not its own peer")
	}
	value.set(truth[int32](attribute == hipDevP2PAttrAccessSupported && device.reaches(peer)))
	return checkEnum(attribute, hipDevP2PAttrPerformanceRank, hipDevP2PAttrHipArrayAccessSupported)
}

func (x *context) connect(peer *context) error {
	if !x.reaches(peer) || !x.device.(device.Card).Connect(peer.device) {
		return fail(hipErrorInvalidDevice, "device %d cannot reach the memory of device %d", x.ordinal, peer.ordinal)
	}
	return nil
}

func hipDeviceEnablePeerAccess(c *call, peer *context, flags uint32) error {
	return c.withCurrent(func(x *context) error {
		if slices.Contains(x.peers, peer) {
			return fail(hipErrorPeerAccessAlreadyEnabled, "device %d is a peer already", peer.ordinal)
		}
		err := cmp.Or(checkFlags(flags, 0), x.connect(peer))
		if err == nil {
			x.peers = append(x.peers, peer)
		}
		return err
	})
}

func hipDeviceDisablePeerAccess(c *call, peer *context) error {
	return c.withCurrent(func(x *context) error {
		if !slices.Contains(x.peers, peer) {
			return fail(hipErrorPeerAccessNotEnabled, "device %d is no peer", peer.ordinal)
		}
		x.peers = without(x.peers, peer)
		return nil
	})
}

func without[T comparable](items []T, item T) []T {
	return slices.DeleteFunc(items, func(other T) bool { return other == item })
}

const busFormat = "%04x:%02x:%02x.0"

func (x *context) busID() string {
	b := x.board()
	return fmt.Sprintf(busFormat, b.PCIDomain, b.PCIBus, b.PCIDevice)
}

//api:also cuDeviceGetPCIBusId
func hipDeviceGetPCIBusId(_ *call, text pointer[char], length int32, device *context) error {
	if text == 0 || length <= 0 {
		return invalid("there is no room for the id")
	}
	putText(text.list(uint64(length)), device.busID())
	if int(length) <= len(device.busID()) {
		return invalid("the id does not fit %d bytes", length)
	}
	return nil
}

//api:also cuDeviceGetByPCIBusId
func hipDeviceGetByPCIBusId(_ *call, device out[int32], id cString) error {
	var domain, bus, slot uint32
	if _, err := fmt.Sscanf(id.text(), "%x:%x:%x", &domain, &bus, &slot); err != nil {
		return invalid("%q is no PCI address", id.text())
	}
	for _, x := range theMachine().contexts {
		if x.busID() == fmt.Sprintf(busFormat, domain, bus, slot) {
			return device.give(x.ordinal)
		}
	}
	return fail(hipErrorInvalidDevice, "no device is at %s", id.text())
}

//api:only cuDeviceGetName
func hipDeviceGetName(_ *call, name pointer[char], length int32, device *context) error {
	if name == 0 || length <= 0 {
		return invalid("there is no room for the name")
	}
	putText(name.list(uint64(length)), device.info.Name)
	return nil
}

//api:only cuDeviceGetUuid
func hipDeviceGetUuid(_ *call, uuid out[hipUUID], device *context) error {
	return uuid.give(hipUUID{device.info.UUID})
}

//api:only cuDeviceTotalMem
func hipDeviceTotalMem(_ *call, bytes out[size_t], device *context) error {
	return bytes.give(device.info.GlobalBytes)
}

//api:only cuDeviceComputeCapability
func hipDeviceComputeCapability(_ *call, major, minor out[int32], device *context) error {
	major.set(int32(device.board().Major))
	return minor.give(int32(device.board().Minor))
}

// hipChooseDevice takes the first device that has what the properties ask for, or else the first of all.
func hipChooseDevice(c *call, device out[int32], wanted in[hipDeviceProp_t]) error {
	w := wanted.target()
	index := slices.IndexFunc(theMachine().contexts, func(x *context) bool {
		p := x.properties(c.dialect)
		return cmp.Or(cmp.Compare(p.major, w.major), cmp.Compare(p.minor, w.minor)) >= 0 && p.totalGlobalMem >= w.totalGlobalMem &&
			p.multiProcessorCount >= w.multiProcessorCount && p.sharedMemPerBlock >= w.sharedMemPerBlock
	})
	device.set(int32(max(index, 0)))
	return hipInit(c, 0)
}
