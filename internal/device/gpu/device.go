// Package gpu runs kernels on NVIDIA's GPUs, through the CUDA driver API.
//
// Lock order, outermost first: kernel.mu, program.mu, executor.mu, and then the locks of the
// pools and the clock. No thread holds the locks of two executors.
package gpu

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
	driver "github.com/heddle-cl/heddle/internal/device/gpu/cuda"
	"github.com/heddle-cl/heddle/internal/printf"
	"github.com/heddle-cl/heddle/internal/settings"
	"github.com/heddle-cl/heddle/internal/target"
)

const (
	vendorID = 0x10DE
	// oldestArch is Volta, the first with the atomics and the scheduling that the back end needs.
	oldestArch = 70
	// reservedShared is for the work-group functions and for padding between local variables.
	reservedShared = 2 << 10
	// usualShared is the shared memory that a kernel gets without asking.
	usualShared = 48 << 10
	// maxArgBytes leaves room for the launch record among a kernel's 4 KiB of parameters.
	maxArgBytes = 3840
)

// Device is one GPU.
type Device struct {
	handle      driver.Device
	info        device.Info
	target      target.Target
	sharedBytes int
	board       device.Board
	// residentThreads is the most that one multiprocessor holds.
	residentThreads uint64

	maxPitch, maxTexturePitch       uint64
	textureAlign, texturePitchAlign uint64
	maxTextureRows                  uint64

	// The context is made at first use, since it takes time and some of the GPU's memory.
	openMu  sync.Mutex
	opened  atomic.Bool
	context driver.Context
	// ownStream is for short work outside any queue.
	ownStream driver.Stream

	memory, pinned *pool
	shared         *pool
	sharedOnce     sync.Once
	events         eventPool
	clock          clock
	// loss is set once the context is beyond use.
	loss atomic.Pointer[device.FaultError]
}

// Devices returns the GPUs that Heddle can use. The error says why there is none, or why some
// were left out. It is called once.
func Devices() ([]device.Device, error) {
	if !settings.GPU.Get() {
		return nil, fmt.Errorf("%s is off", settings.GPU.Name)
	}
	if err := applyQueueSetting(); err != nil {
		return nil, err
	}
	version, err := driver.Load()
	if err != nil {
		return nil, err
	}
	handles, err := driver.Devices()
	var devices []device.Device
	for _, handle := range handles {
		if d, failure := newDevice(handle, version); failure != nil {
			err = errors.Join(err, fmt.Errorf("GPU %d: %w", handle, failure))
		} else {
			devices = append(devices, d)
		}
	}
	return devices, err
}

func newDevice(handle driver.Device, driverVersion int) (*Device, error) {
	name, nameErr := handle.Name()
	uuid, uuidErr := handle.UUID()
	total, totalErr := handle.TotalBytes()
	err := errors.Join(nameErr, uuidErr, totalErr)
	read := func(a driver.Attribute) uint64 {
		value, failure := handle.Attribute(a)
		err = errors.Join(err, failure)
		return uint64(value)
	}
	board := readBoard(read)
	arch := 10*board.Major + board.Minor
	d := &Device{
		handle:      handle,
		target:      target.NewestNVIDIA(arch, driverVersion),
		sharedBytes: int(read(driver.MaxSharedBytesOptIn)),
		board:       board,

		residentThreads: read(driver.ThreadsPerProcessor),

		maxPitch: read(driver.MaxPitch), maxTexturePitch: read(driver.MaxTexturePitch),
		maxTextureRows: read(driver.MaxTextureRows),
		textureAlign:   read(driver.TextureAlignment), texturePitchAlign: read(driver.TexturePitchAlignment),
	}
	d.info = device.Info{
		Type: device.GPU, Name: name, Vendor: "NVIDIA Corporation", VendorID: vendorID, UUID: uuid,
		Language:          Language(),
		ComputeUnits:      uint32(read(driver.Multiprocessors)),
		ClockMHz:          uint32(read(driver.ClockKHz) / 1000),
		VectorBytes:       4,
		MaxGroupSize:      abi.MaxBlockSize,
		MaxItemSizes:      [3]uint64{read(driver.MaxBlockX), read(driver.MaxBlockY), read(driver.MaxBlockZ)},
		PreferredMultiple: abi.WarpSize,
		MaxSubGroups:      abi.MaxBlockSize / abi.WarpSize,
		GlobalBytes:       total,
		MaxAllocBytes:     total / 2,
		CacheBytes:        read(driver.L2Bytes),
		CacheLineBytes:    128,
		LocalBytes:        uint64(d.sharedBytes - reservedShared),
		DedicatedLocal:    true,
		ConstantBytes:     1 << 20,
		MaxArgBytes:       maxArgBytes,
		PrintfBytes:       printf.BufferBytes,
		ErrorCorrection:   read(driver.ECCEnabled) != 0,

		TimerResolutionNanos: 1000,
	}
	if err == nil && arch < oldestArch {
		err = fmt.Errorf("%s has compute capability %d.%d; 7.0 or later is needed", name, arch/10, arch%10)
	}
	return d, err
}

// Info describes the GPU.
func (d *Device) Info() *device.Info { return &d.info }

// open readies the GPU for use, unless it has been lost.
func (d *Device) open() error {
	if !d.opened.Load() {
		d.openMu.Lock()
		defer d.openMu.Unlock()
		if !d.opened.Load() {
			context, err := d.handle.Primary()
			if err == nil {
				d.ownStream, err = context.NewStream(0)
			}
			if err != nil {
				return d.explain(err)
			}
			d.context = context
			d.events.context = context
			d.memory = newPool(context.Alloc, context.Free, min(d.info.GlobalBytes/8, uint64(settings.GPUPool.Get())))
			d.pinned = newPool(context.AllocPinned, context.FreePinned, uint64(settings.GPUPinnedPool.Get()))
			d.opened.Store(true)
		}
	}
	return d.lost()
}

// lost returns an error once the GPU is beyond use.
func (d *Device) lost() error {
	if fault := d.loss.Load(); fault != nil {
		return fmt.Errorf("%w: the GPU is lost to this process after %w", device.ErrResources, fault)
	}
	return nil
}

// explain puts a driver's error, or nil, in the core's terms, and notes the loss of the GPU.
func (d *Device) explain(err error) error {
	switch code := driver.CodeOf(err); {
	case code == 0:
		return err
	case code == driver.OutOfMemory:
		return fmt.Errorf("%w: %w", device.ErrOutOfMemory, err)
	case code.Fatal():
		d.loss.CompareAndSwap(nil, &device.FaultError{Cause: fmt.Sprintf("CUDA error %d (%s)", int(code), code)})
		return d.lost()
	}
	return fmt.Errorf("%w: %w", device.ErrResources, err)
}

// inBackground runs f on a goroutine whose panic, if any, does not end the application.
func inBackground(f func()) {
	go func() {
		defer func() { _ = recover() }()
		f()
	}()
}
