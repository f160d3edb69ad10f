package cuda

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/device/gpu"
	"github.com/heddle-cl/heddle/internal/settings"
	"github.com/heddle-cl/heddle/internal/target"
)

// queuesVariable is how the driver is told the number of hardware queues, before it starts.
const queuesVariable = "CUDA_DEVICE_MAX_CONNECTIONS"

// adapter is one GPU.
type adapter struct {
	handle     int32
	properties gpu.Properties
	// pinsInPlace says that kernels see memory that cuMemHostRegister has pinned at its host address.
	pinsInPlace bool
}

// Adapters returns the GPUs that Heddle can use. The error says why there is none, or why some were
// left out. It is called once.
func Adapters() ([]gpu.Adapter, error) {
	if queues := settings.GPUQueues.Get(); queues != 0 {
		if err := os.Setenv(queuesVariable, strconv.Itoa(queues)); err != nil {
			return nil, err
		}
	}
	version, err := start()
	if err != nil {
		return nil, err
	}
	var count int32
	if err := noContext.call(cuDeviceGetCount, uintptr(unsafe.Pointer(&count))); err != nil {
		return nil, err
	}
	var adapters []gpu.Adapter
	var failures error
	for i := range count {
		if a, err := newAdapter(i, version); err != nil {
			failures = errors.Join(failures, fmt.Errorf("GPU %d: %w", i, err))
		} else {
			adapters = append(adapters, a)
		}
	}
	return adapters, failures
}

// attribute is a CUdevice_attribute.
type attribute uintptr

const (
	maxBlockX               attribute = 2
	maxBlockY               attribute = 3
	maxBlockZ               attribute = 4
	maxPitch                attribute = 11
	registersPerBlock       attribute = 12
	clockKHz                attribute = 13
	textureAlignment        attribute = 14
	multiprocessors         attribute = 16
	kernelTimeout           attribute = 17
	integrated              attribute = 18
	eccEnabled              attribute = 32
	pciBus                  attribute = 33
	pciDevice               attribute = 34
	memoryClockKHz          attribute = 36
	memoryBusBits           attribute = 37
	l2Bytes                 attribute = 38
	threadsPerProcessor     attribute = 39
	copyEngines             attribute = 40
	pciDomain               attribute = 50
	texturePitchAlignment   attribute = 51
	maxTextureRows          attribute = 71
	maxTexturePitch         attribute = 72
	capabilityMajor         attribute = 75
	capabilityMinor         attribute = 76
	sharedBytesPerProcessor attribute = 81
	canUseHostPointer       attribute = 91
	maxSharedBytesOptIn     attribute = 97
	blocksPerProcessor      attribute = 106
)

func newAdapter(ordinal int32, driverVersion int) (*adapter, error) {
	const (
		vendorID = 0x10DE
		// maxArgBytes leaves room for the launch record among a kernel's 4 KiB of parameters.
		maxArgBytes = 3840
	)
	a := new(adapter)
	if err := noContext.call(cuDeviceGet, uintptr(unsafe.Pointer(&a.handle)), uintptr(ordinal)); err != nil {
		return nil, err
	}
	var (
		name  [256]byte
		uuid  [16]byte
		total uint64
	)
	err := errors.Join(
		noContext.call(cuDeviceGetName, uintptr(unsafe.Pointer(&name)), uintptr(len(name)), uintptr(a.handle)),
		noContext.call(cuDeviceGetUUID, uintptr(unsafe.Pointer(&uuid)), uintptr(a.handle)),
		noContext.call(cuDeviceTotalMem, uintptr(unsafe.Pointer(&total)), uintptr(a.handle)))
	read := func(which attribute) uint64 {
		var value int32
		err = errors.Join(err, noContext.call(cuDeviceGetAttribute, uintptr(unsafe.Pointer(&value)), uintptr(which), uintptr(a.handle)))
		return uint64(value)
	}
	board := readBoard(read)
	board.MemoryClockKHz = a.readLater(memoryClockKHz, 1)
	capability := 10*board.Major + board.Minor
	a.pinsInPlace = read(canUseHostPointer) != 0
	a.properties = gpu.Properties{
		Info: device.Info{
			Name: cString(name[:]), Vendor: "NVIDIA Corporation", VendorID: vendorID, UUID: uuid,
			ComputeUnits:         uint32(read(multiprocessors)),
			ClockMHz:             a.readLater(clockKHz, 1000),
			MaxItemSizes:         [3]uint64{read(maxBlockX), read(maxBlockY), read(maxBlockZ)},
			GlobalBytes:          total,
			CacheBytes:           read(l2Bytes),
			CacheLineBytes:       128,
			MaxArgBytes:          maxArgBytes,
			ErrorCorrection:      read(eccEnabled) != 0,
			TimerResolutionNanos: 1000,
		},
		Board:     board,
		Target:    target.NewestNVIDIA(capability, driverVersion),
		Assembler: fmt.Sprintf("CUDA %d for sm_%d", driverVersion, capability),

		SharedBytes:        read(maxSharedBytesOptIn),
		DefaultSharedBytes: 48 << 10,
		ResidentThreads:    read(threadsPerProcessor),
		MaxPitch:           read(maxPitch),
		MaxTexturePitch:    read(maxTexturePitch),
		MaxTextureRows:     read(maxTextureRows),
		TextureAlign:       read(textureAlignment),
		TexturePitchAlign:  read(texturePitchAlignment),
	}
	if oldest := target.NVIDIAGenerations[0].Capability; err == nil && capability < oldest {
		err = fmt.Errorf("%s has compute capability %d.%d; %d.%d or later is needed",
			a.properties.Info.Name, board.Major, board.Minor, oldest/10, oldest%10)
	}
	return a, err
}

// readLater asks for an attribute at its first use, in some unit. It gives 0 if the driver does not answer.
func (a *adapter) readLater(which attribute, unit uint32) func() uint32 {
	return sync.OnceValue(func() uint32 {
		var value uint32
		_ = noContext.call(cuDeviceGetAttribute, uintptr(unsafe.Pointer(&value)), uintptr(which), uintptr(a.handle))
		return value / unit
	})
}

func readBoard(readAttribute func(attribute) uint64) device.Board {
	// These are the same on every architecture since Volta.
	const schedulers, banks, usualQueues, mostQueues, preferredGroupSize = 4, 32, 8, 32, 256
	read := func(a attribute) uint32 { return uint32(readAttribute(a)) }
	b := device.Board{
		PCIDomain: read(pciDomain), PCIBus: read(pciBus), PCIDevice: read(pciDevice),
		Major: read(capabilityMajor), Minor: read(capabilityMinor),
		RegistersPerGroup:  read(registersPerBlock),
		SchedulersPerUnit:  schedulers,
		LocalBytesPerUnit:  read(sharedBytesPerProcessor),
		LocalBanks:         banks,
		MemoryBusBits:      read(memoryBusBits),
		ThreadsPerUnit:     read(threadsPerProcessor),
		GroupsPerUnit:      read(blocksPerProcessor),
		CopyEngines:        read(copyEngines),
		HardwareQueues:     usualQueues,
		PreferredGroupSize: preferredGroupSize,
		Integrated:         read(integrated) != 0,
		Watchdog:           read(kernelTimeout) != 0,
	}
	if queues, err := strconv.Atoi(os.Getenv(queuesVariable)); err == nil && queues > 0 {
		b.HardwareQueues = uint32(min(queues, mostQueues))
	}
	text, _ := os.ReadFile(fmt.Sprintf("/sys/bus/pci/devices/%04x:%02x:%02x.0/device", b.PCIDomain, b.PCIBus, b.PCIDevice))
	if id, err := strconv.ParseUint(strings.TrimSpace(string(text)), 0, 16); err == nil {
		b.ProductID = uint32(id)
	}
	return b
}

func cString(buffer []byte) string {
	text, _, _ := bytes.Cut(buffer, []byte{0})
	return string(text)
}

func (a *adapter) Properties() *gpu.Properties { return &a.properties }

func (a *adapter) Reaches(peer gpu.Adapter) bool {
	other, ok := peer.(*adapter)
	if !ok {
		return false
	}
	var can int32
	err := noContext.call(cuDeviceCanAccessPeer, uintptr(unsafe.Pointer(&can)), uintptr(a.handle), uintptr(other.handle))
	return err == nil && can != 0
}
