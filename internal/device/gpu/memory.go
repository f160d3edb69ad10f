package gpu

import (
	"fmt"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/device"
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

// pointerTo is for addresses outside Go's heap, or that the core keeps alive.
func pointerTo(address uint64) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }

func hostBytes(address, size uint64) []byte { return unsafe.Slice((*byte)(pointerTo(address)), size) }
