package opencl

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/device"
)

// The queries of AMD and NVIDIA about the hardware. One that has no meaning on a device is refused.

func (d *computeDevice) isCard() bool {
	_, ok := d.core.(device.Card)
	return ok
}

func (d *computeDevice) queryAttribute(name cl.Enum, out reply) error {
	if name == cl.DeviceGlobalFreeMemoryAMD {
		return d.writeFreeMemory(out)
	}
	if card, ok := d.core.(device.Card); ok && boardInfo.find(name) != nil {
		if name == cl.DevicePCIeIDAMD && card.Board().ProductID == 0 {
			return fail(cl.InvalidValue, "the system does not tell the card's PCI id")
		}
		return boardInfo.query(card.Board(), name, out)
	}
	return attributeInfo.query(d, name, out)
}

func (d *computeDevice) lanes() value { return uint32Of(d.info.PreferredMultiple) }

var attributeInfo = deviceTable{
	{cl.DeviceBoardNameAMD, func(d *computeDevice) value { return stringOf(d.info.Name) }},
	{cl.DeviceTopologyAMD, func(*computeDevice) value { return bytesOf([]topology{{}}) }},
	{cl.DeviceProfilingTimerOffsetAMD, func(*computeDevice) value { return uint64Of(time.Now().UnixNano() - device.Now()) }},
	{cl.DeviceSIMDWidthAMD, (*computeDevice).lanes},
	{cl.DeviceWavefrontWidthAMD, (*computeDevice).lanes},
	{cl.DeviceSIMDInstructionWidthAMD, func(*computeDevice) value { return uint32Of(1) }},
	{cl.DeviceLocalMemSizePerComputeUnitAMD, func(d *computeDevice) value { return uint32Of(d.info.LocalBytes) }},
	{cl.DeviceMaxWorkGroupSizeAMD, func(d *computeDevice) value { return uint64Of(d.info.MaxGroupSize) }},
	{cl.DevicePreferredConstantBufferSizeAMD, func(d *computeDevice) value { return uint64Of(d.info.ConstantBytes) }},
	{cl.DeviceNumP2PDevicesAMD, func(d *computeDevice) value { return uint32Of(len(d.peers())) }},
	{cl.DeviceP2PDevicesAMD, func(d *computeDevice) value { return bytesOf(d.peers()) }},
	{cl.DeviceThreadTraceSupportedAMD, func(*computeDevice) value { return boolOf(false) }},
	{cl.DeviceMaxRealTimeComputeQueuesAMD, func(d *computeDevice) value { return uint32Of(d.info.ReservableUnits) }},
	{cl.DeviceMaxRealTimeComputeUnitsAMD, func(d *computeDevice) value { return uint32Of(d.info.ReservableUnits) }},
	{cl.DeviceMaxRealTimeComputeUnitsGranularityAMD, func(d *computeDevice) value { return uint32Of(min(d.info.ReservableUnits, 1)) }},
}

// topology is cl_device_topology_amd. Its kind is 0 for a device that is on no bus.
type topology struct {
	kind           uint32
	_              [17]byte
	bus, device, _ uint8
}

// channelBits is the width of what AMD counts as one channel of memory.
const channelBits = 32

var boardInfo = infoTable[*device.Board]{
	{cl.DeviceTopologyAMD, func(b *device.Board) value {
		return bytesOf([]topology{{kind: cl.TopologyTypePCIe, bus: uint8(b.PCIBus), device: uint8(b.PCIDevice)}})
	}},
	{cl.DevicePCIeIDAMD, func(b *device.Board) value { return uint32Of(b.ProductID) }},
	{cl.DeviceSIMDPerComputeUnitAMD, func(b *device.Board) value { return uint32Of(b.SchedulersPerUnit) }},
	{cl.DeviceGlobalMemChannelsAMD, func(b *device.Board) value { return uint32Of(b.MemoryBusBits / channelBits) }},
	{cl.DeviceLocalMemSizePerComputeUnitAMD, func(b *device.Board) value { return uint32Of(b.LocalBytesPerUnit) }},
	{cl.DeviceLocalMemBanksAMD, func(b *device.Board) value { return uint32Of(b.LocalBanks) }},
	{cl.DeviceAvailableAsyncQueuesAMD, func(b *device.Board) value { return uint32Of(b.HardwareQueues) }},
	{cl.DevicePreferredWorkGroupSizeAMD, func(b *device.Board) value { return uint64Of(b.PreferredGroupSize) }},

	{cl.DevicePCIBusInfoKHR, func(b *device.Board) value { return bytesOf([]uint32{b.PCIDomain, b.PCIBus, b.PCIDevice, 0}) }},

	{cl.DeviceComputeCapabilityMajorNV, func(b *device.Board) value { return uint32Of(b.Major) }},
	{cl.DeviceComputeCapabilityMinorNV, func(b *device.Board) value { return uint32Of(b.Minor) }},
	{cl.DeviceRegistersPerBlockNV, func(b *device.Board) value { return uint32Of(b.RegistersPerGroup) }},
	{cl.DeviceWarpSizeNV, func(*device.Board) value { return uint32Of(abi.WarpSize) }},
	{cl.DeviceGPUOverlapNV, func(b *device.Board) value { return boolOf(b.CopyEngines > 0) }},
	{cl.DeviceKernelExecTimeoutNV, func(b *device.Board) value { return boolOf(b.Watchdog) }},
	{cl.DeviceIntegratedMemoryNV, func(b *device.Board) value { return boolOf(b.Integrated) }},
	{cl.DeviceAsyncEngineCountNV, func(b *device.Board) value { return uint32Of(b.CopyEngines) }},
	{cl.DevicePCIDomainIDNV, func(b *device.Board) value { return uint32Of(b.PCIDomain) }},
	{cl.DevicePCIBusIDNV, func(b *device.Board) value { return uint32Of(b.PCIBus) }},
	// Clients read the function from the low three bits.
	{cl.DevicePCISlotIDNV, func(b *device.Board) value { return uint32Of(b.PCIDevice << 3) }},
}

// writeFreeMemory answers in KiB: all that is free, and the most that one object can have.
// Like AMD's runtime, it gives the first alone to a caller with room for no more.
func (d *computeDevice) writeFreeMemory(out reply) error {
	freeBytes := freeHostBytes
	if card, ok := d.core.(device.Card); ok {
		freeBytes = card.FreeBytes
	}
	free, err := freeBytes()
	if err != nil {
		return err
	}
	sizes := []uint64{min(free, d.info.GlobalBytes) >> 10, min(free, d.info.MaxAllocBytes) >> 10}
	if out.value != nil && out.size == wordSize {
		sizes = sizes[:1]
	}
	return out.write(bytesOf(sizes))
}

func freeHostBytes() (uint64, error) {
	text, err := os.ReadFile("/proc/meminfo")
	if err != nil {
		return 0, err
	}
	var kibibytes uint64
	_, rest, _ := strings.Cut(string(text), "MemAvailable:")
	if _, err := fmt.Sscan(rest, &kibibytes); err != nil {
		return 0, fmt.Errorf("reading MemAvailable in /proc/meminfo: %w", err)
	}
	return kibibytes << 10, nil
}
