package cuda

import (
	"errors"
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/device/gpu"
)

func (c *context) Alloc(size uint64) (uint64, error) {
	var address uint64
	err := c.call(cuMemAlloc, uintptr(unsafe.Pointer(&address)), uintptr(size))
	return address, err
}

func (c *context) Free(address, _ uint64) error { return c.call(cuMemFree, uintptr(address)) }

func (c *context) FreeBytes() (uint64, error) {
	var free, total uint64
	err := c.call(cuMemGetInfo, uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	return free, err
}

func (c *context) EnablePeer(peer gpu.Context) error {
	err := c.call(cuCtxEnablePeerAccess, uintptr(peer.(*context).current.handle), 0)
	if codeOf(err) == peerAlreadyEnabled {
		return nil
	}
	return err
}

// forEveryGPU asks cuMemHostAlloc or cuMemHostRegister for memory that is portable and device-mapped.
const forEveryGPU = 1 | 2

// AllocPinned pins pages of our own where it can. What cuMemHostAlloc returns vanishes when the
// application destroys the context, under every mapped buffer and every transfer.
func (c *context) AllocPinned(size uint64) (uint64, error) {
	if !c.adapter.pinsInPlace {
		var address uint64
		err := c.call(cuMemHostAlloc, uintptr(unsafe.Pointer(&address)), uintptr(size), forEveryGPU)
		return address, err
	}
	pages, err := unix.MmapPtr(-1, 0, nil, uintptr(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return 0, fmt.Errorf("%w: %w", device.ErrOutOfMemory, err)
	}
	address := uint64(uintptr(pages))
	if err := c.Pin(address, size); err != nil {
		return 0, errors.Join(err, unix.MunmapPtr(pages, uintptr(size)))
	}
	return address, nil
}

func (c *context) FreePinned(address, size uint64) error {
	if !c.adapter.pinsInPlace {
		return c.call(cuMemFreeHost, uintptr(address))
	}
	return errors.Join(c.Unpin(address), unix.MunmapPtr(pointerTo(address), uintptr(size)))
}

func (c *context) Pin(address, size uint64) error {
	pages := unsafe.Slice((*byte)(pointerTo(address)), size)
	_ = unix.Madvise(pages, unix.MADV_HUGEPAGE) // only quicker to pin
	// After a fork, copy-on-write could part the process from the pages that the GPU knows.
	if err := unix.Madvise(pages, unix.MADV_DONTFORK); err != nil {
		return fmt.Errorf("%w: %w", device.ErrOutOfMemory, err)
	}
	err := c.call(cuMemHostRegister, uintptr(address), uintptr(size), forEveryGPU)
	if err != nil && !errors.Is(err, gpu.ErrLost) {
		// The driver has several codes for pages that the system will not lock.
		return fmt.Errorf("%w: %w", device.ErrOutOfMemory, err)
	}
	return err
}

func (c *context) PinShared(address, size uint64) error {
	if !c.adapter.pinsInPlace {
		return errors.New("the GPU cannot reach the application's memory at its own address")
	}
	return c.call(cuMemHostRegister, uintptr(address), uintptr(size), forEveryGPU)
}

func (c *context) SetStackBytes(size uint64) error {
	const stackSizeLimit = 0
	return c.call(cuCtxSetLimit, stackSizeLimit, uintptr(size))
}

func (c *context) Unpin(address uint64) error { return c.call(cuMemHostUnregister, uintptr(address)) }

// pointerTo is for addresses outside Go's heap.
func pointerTo(address uint64) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }

// location is a CUmemLocation.
type location struct{ kind, id int32 }

func (a *adapter) location() location {
	const onDevice = 1
	return location{kind: onDevice, id: a.handle}
}

// allocationProperties is a CUmemAllocationProp.
type allocationProperties struct {
	kind, handleTypes int32
	location          location
	_                 [2]uint64
}

func (a *adapter) allocationProperties() *allocationProperties {
	const pinned = 1
	return &allocationProperties{kind: pinned, location: a.location()}
}

func (c *context) RangeGranularity() (uint64, error) {
	var size uint64
	err := c.call(cuMemGetAllocationGranularity, uintptr(unsafe.Pointer(&size)), uintptr(unsafe.Pointer(c.adapter.allocationProperties())), 0)
	return size, err
}

func (c *context) Reserve(size, alignment, hint uint64) (uint64, error) {
	var address uint64
	err := c.call(cuMemAddressReserve, uintptr(unsafe.Pointer(&address)), uintptr(size), uintptr(alignment), uintptr(hint), 0)
	return address, err
}

func (c *context) Unreserve(address, size uint64) error {
	return c.call(cuMemAddressFree, uintptr(address), uintptr(size))
}

// physical is a CUmemGenericAllocationHandle.
type physical struct {
	context *context
	handle  uintptr
}

func (c *context) NewPhysical(size uint64) (device.Physical, error) {
	var handle uintptr
	err := c.call(cuMemCreate, uintptr(unsafe.Pointer(&handle)), uintptr(size), uintptr(unsafe.Pointer(c.adapter.allocationProperties())), 0)
	return physical{c, handle}, err
}

func (p physical) Map(address, size uint64) error {
	return p.context.call(cuMemMap, uintptr(address), uintptr(size), 0, p.handle, 0)
}

func (p physical) Unmap(address, size uint64) error {
	return p.context.call(cuMemUnmap, uintptr(address), uintptr(size))
}

func (p physical) Free() { _ = p.context.call(cuMemRelease, p.handle) } // fails only on a lost GPU

func (c *context) Protect(address, size uint64, access device.Access) error {
	return c.protectFor(c.adapter, address, size, access)
}

func (c *context) protectFor(user *adapter, address, size uint64, access device.Access) error {
	description := &struct { // a CUmemAccessDesc
		location location
		flags    int32
	}{user.location(), int32(access)}
	return c.call(cuMemSetAccess, uintptr(address), uintptr(size), uintptr(unsafe.Pointer(description)), 1)
}

func (c *context) AllocRange(size uint64, peers []gpu.Adapter) (uint64, error) {
	address, err := c.Reserve(size, 0, 0)
	if err != nil {
		return 0, err
	}
	if err := c.mapRange(address, size, peers); err != nil {
		_ = c.FreeRange(address, size) // the first error is the cause
		return 0, err
	}
	return address, nil
}

func (c *context) mapRange(address, size uint64, peers []gpu.Adapter) error {
	memory, err := c.NewPhysical(size)
	if err != nil {
		return err
	}
	err = memory.Map(address, size)
	memory.Free() // the mapping, if any, keeps the memory
	for _, user := range append([]gpu.Adapter{c.adapter}, peers...) {
		if err == nil {
			err = c.protectFor(user.(*adapter), address, size, device.ReadWrite)
		}
	}
	return err
}

func (c *context) FreeRange(address, size uint64) error {
	_ = c.call(cuMemUnmap, uintptr(address), uintptr(size)) // fails only if it was never mapped
	return c.Unreserve(address, size)
}
