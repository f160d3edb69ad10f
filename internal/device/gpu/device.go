// Package gpu is the device for any GPU: memory pools, transfers, streams of commands and the
// choice of code. A vendor's driver serves it through the interfaces of driver.go, from a folder
// below this one.
//
// Lock order, outermost first: kernel.mu, variant.Cache, program.mu, executor.mu, and then the locks of the
// pools and the clock. No thread that holds the lock of one executor waits for another's.
package gpu

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/printf"
	"github.com/heddle-cl/heddle/internal/settings"
	"github.com/heddle-cl/heddle/internal/target"
)

// reservedShared is for the work-group functions and for padding between local variables.
const reservedShared = 2 << 10

// Device is one GPU.
type Device struct {
	adapter    Adapter
	properties *Properties
	info       device.Info
	target     target.Target

	// The context is made at first use, since it takes time and some of the GPU's memory.
	openMu  sync.Mutex
	opened  atomic.Bool
	context Context
	// ownStream is for short work outside any queue.
	ownStream Stream

	memory, pinned *pool
	mirrored       mirroredPools
	events         eventPool
	clock          clock
	descriptors    sync.Map // of *abi.GPUDescriptor, by address
	fetcher        fetcher
	// loss is set once the context is beyond use.
	loss atomic.Pointer[device.FaultError]
}

// New returns the device for a GPU. It does not open the GPU.
func New(adapter Adapter) *Device { return newDevice(adapter, adapter.Properties()) }

// Specimen returns a device that offers the version and extensions that any GPU does. It cannot be opened.
func Specimen() *Device {
	return newDevice(nil, &Properties{Target: target.Target{SubGroupSize: abi.WarpSize}, SharedBytes: reservedShared})
}

func newDevice(adapter Adapter, p *Properties) *Device {
	info := p.Info
	info.Type = device.GPU
	info.Language = Language()
	info.VectorBytes = 4
	info.MaxGroupSize = uint64(p.Target.MaxGroupSize)
	info.PreferredMultiple = uint64(p.Target.SubGroupSize)
	info.MaxSubGroups = p.Target.MaxGroupSize / p.Target.SubGroupSize
	info.MaxAllocBytes = info.GlobalBytes / 2
	info.LocalBytes, info.DedicatedLocal = p.SharedBytes-reservedShared, true
	info.ConstantBytes = 1 << 20
	info.PrintfBytes = printf.BufferBytes
	info.Restrict()
	return &Device{adapter: adapter, properties: p, info: info, target: p.Target}
}

// Info describes the GPU.
func (d *Device) Info() *device.Info { return &d.info }

// open readies the GPU for use, unless it has been lost.
func (d *Device) open() error {
	if !d.opened.Load() {
		if err := d.openOnce(); err != nil {
			return d.explain(err)
		}
	}
	if err := d.lost(); err != nil {
		return err
	}
	return d.explain(d.context.Check())
}

// openOnce may be tried again after a failure: another process may have held the GPU's memory.
func (d *Device) openOnce() (err error) {
	d.openMu.Lock()
	defer d.openMu.Unlock()
	if d.opened.Load() {
		return nil
	}
	if d.context == nil {
		d.context, err = d.adapter.Open()
		if err != nil {
			return err
		}
	}
	d.ownStream, err = d.context.NewStream(device.Low)
	if err != nil {
		return err
	}
	d.events.context = d.context
	d.memory = d.newPool(d.context.Alloc, d.context.Free, min(d.info.GlobalBytes/8, uint64(settings.GPUPool.Get())))
	d.pinned = d.newPool(d.allocPinned, d.freePinned, uint64(settings.GPUPinnedPool.Get()))
	d.opened.Store(true)
	return nil
}

// SetStackBytes sets the stack of each thread, for recursion and calls through pointers.
func (d *Device) SetStackBytes(size uint64) error {
	if err := d.open(); err != nil {
		return err
	}
	return d.explain(d.context.SetStackBytes(size))
}

// lost returns an error once the GPU is known to be beyond use.
func (d *Device) lost() error {
	if fault := d.loss.Load(); fault != nil {
		return fmt.Errorf("%w: %w after %w", device.ErrResources, ErrLost, fault)
	}
	return nil
}

// explain puts an error, or nil, in the core's terms, and notes the loss of the GPU.
func (d *Device) explain(err error) error {
	switch {
	case err == nil || errors.Is(err, device.ErrResources):
		return err
	case errors.Is(err, ErrLost):
		d.loss.CompareAndSwap(nil, &device.FaultError{Cause: err.Error(), BadAccess: errors.Is(err, ErrAccess)})
		return d.lost()
	case errors.Is(err, device.ErrOutOfMemory) || errors.Is(err, device.ErrFence):
		return err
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
