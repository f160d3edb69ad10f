package gpu

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/device"
	driver "github.com/heddle-cl/heddle/internal/device/gpu/cuda"
	"github.com/heddle-cl/heddle/internal/round"
)

// Alloc returns memory on the GPU.
func (d *Device) Alloc(size uint64) (device.Memory, error) {
	if err := d.open(); err != nil {
		return nil, err
	}
	return d.take(d.memory, size)
}

// AllocHost returns pinned host memory, which every GPU can reach at the same address.
func (d *Device) AllocHost(size uint64) (device.Memory, error) {
	if err := d.open(); err != nil {
		return nil, err
	}
	return d.take(d.pinned, size)
}

func (d *Device) take(p *pool, size uint64) (device.Memory, error) {
	b, err := p.take(size)
	if err != nil {
		return nil, fmt.Errorf("allocating %d bytes for %s: %w", size, d.info.Name, d.explain(err))
	}
	return b, nil
}

// AllocShared returns an address that has memory behind it both on the GPU and on the host. The
// two are separate, and copies between them are the caller's to make.
func (d *Device) AllocShared(size uint64) (device.Memory, error) {
	if err := d.open(); err != nil {
		return nil, err
	}
	granule, err := d.context.Granularity(d.handle)
	if err != nil {
		return nil, d.explain(err)
	}
	d.sharedOnce.Do(func() { d.shared = newPool(d.mapShared(granule), d.unmapShared(granule), 64<<20) })
	return d.take(d.shared, size)
}

// mapShared puts host memory in the hole that the driver leaves in the host's address space for
// an allocation on the GPU.
func (d *Device) mapShared(granule uint64) func(uint64) (uint64, error) {
	return func(size uint64) (uint64, error) {
		size = round.Up(size, granule)
		address, err := d.context.AllocRange(d.handle, size)
		if driver.CodeOf(err) == driver.OutOfMemory {
			d.memory.trim()
			address, err = d.context.AllocRange(d.handle, size)
		}
		if err != nil {
			return 0, err
		}
		if err := remap(address, size, unix.PROT_READ|unix.PROT_WRITE); err != nil {
			_ = d.context.FreeRange(address, size) // the first error is the cause
			return 0, fmt.Errorf("%w: %w", device.ErrOutOfMemory, err)
		}
		return address, nil
	}
}

func (d *Device) unmapShared(granule uint64) func(address, size uint64) error {
	return func(address, size uint64) error {
		size = round.Up(size, granule)
		if err := remap(address, size, unix.PROT_NONE); err != nil {
			return err
		}
		return d.context.FreeRange(address, size)
	}
}

func remap(address, size uint64, protection int) error {
	_, err := unix.MmapPtr(-1, 0, pointerTo(address), uintptr(size), protection, unix.MAP_FIXED|unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	return err
}

// pointerTo is for addresses outside Go's heap, or that the core keeps alive.
func pointerTo(address uint64) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }

func hostBytes(address, size uint64) []byte { return unsafe.Slice((*byte)(pointerTo(address)), size) }
