package cuda

import "unsafe"

// Alloc returns the address of new memory on the GPU.
func (c Context) Alloc(size uint64) (uint64, error) {
	var address uint64
	err := c.call(&cuMemAlloc, uintptr(unsafe.Pointer(&address)), uintptr(size))
	return address, err
}

// Free releases the result of Alloc. It waits for all work on the GPU.
func (c Context) Free(address, _ uint64) error { return c.call(&cuMemFree, uintptr(address)) }

// FreeBytes returns how much of the GPU's memory no process uses.
func (c Context) FreeBytes() (uint64, error) {
	var free, total uint64
	err := c.call(&cuMemGetInfo, uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	return free, err
}

// AllocPinned returns page-locked host memory, which every GPU can reach at the
// same address.
func (c Context) AllocPinned(size uint64) (uint64, error) {
	const portable, deviceMapped = 1, 2
	var address uint64
	err := c.call(&cuMemHostAlloc, uintptr(unsafe.Pointer(&address)), uintptr(size), portable|deviceMapped)
	return address, err
}

// FreePinned releases the result of AllocPinned. It waits for all work on the GPU.
func (c Context) FreePinned(address, _ uint64) error { return c.call(&cuMemFreeHost, uintptr(address)) }

// location is a CUmemLocation.
type location struct{ kind, id int32 }

// allocationProperties is a CUmemAllocationProp.
type allocationProperties struct {
	kind, handleTypes int32
	location          location
	_                 [2]uint64
}

func propertiesOn(d Device) *allocationProperties {
	const pinned, onDevice = 1, 1
	return &allocationProperties{kind: pinned, location: location{kind: onDevice, id: int32(d)}}
}

// Granularity returns what the size of a range must be a multiple of.
func (c Context) Granularity(d Device) (uint64, error) {
	var size uint64
	err := c.call(&cuMemGetAllocationGranularity, uintptr(unsafe.Pointer(&size)),
		uintptr(unsafe.Pointer(propertiesOn(d))), 0)
	return size, err
}

// AllocRange returns GPU memory in an address range that nothing else shares.
// On the host the range is reserved and inaccessible.
func (c Context) AllocRange(d Device, size uint64) (uint64, error) {
	var address uint64
	if err := c.call(&cuMemAddressReserve, uintptr(unsafe.Pointer(&address)), uintptr(size), 0, 0, 0); err != nil {
		return 0, err
	}
	if err := c.back(d, address, size); err != nil {
		_ = c.FreeRange(address, size) // the first error is the cause
		return 0, err
	}
	return address, nil
}

func (c Context) back(d Device, address, size uint64) error {
	properties := propertiesOn(d)
	var handle uintptr
	err := c.call(&cuMemCreate, uintptr(unsafe.Pointer(&handle)), uintptr(size), uintptr(unsafe.Pointer(properties)), 0)
	if err != nil {
		return err
	}
	err = c.call(&cuMemMap, uintptr(address), uintptr(size), 0, handle, 0)
	_ = c.call(&cuMemRelease, handle) // the mapping, if any, keeps the memory
	if err != nil {
		return err
	}
	const readWrite = 3
	access := struct { // a CUmemAccessDesc
		location location
		flags    int32
	}{properties.location, readWrite}
	return c.call(&cuMemSetAccess, uintptr(address), uintptr(size), uintptr(unsafe.Pointer(&access)), 1)
}

// FreeRange releases the result of AllocRange.
func (c Context) FreeRange(address, size uint64) error {
	_ = c.call(&cuMemUnmap, uintptr(address), uintptr(size)) // fails only if it was never mapped
	return c.call(&cuMemAddressFree, uintptr(address), uintptr(size))
}

// End is one end of a copy.
type End struct {
	Address uint64
	Pitch   uint64
	Host    bool
}

// Copy queues a copy of contiguous bytes. At most one end is on the host.
func (c Context) Copy(s Stream, to, from End, size uint64) error {
	f := &cuMemcpyDtoDAsync
	if to.Host {
		f = &cuMemcpyDtoHAsync
	} else if from.Host {
		f = &cuMemcpyHtoDAsync
	}
	return c.call(f, uintptr(to.Address), uintptr(from.Address), uintptr(size), uintptr(s))
}

// rowsEnd is either half of a CUDA_MEMCPY2D.
type rowsEnd struct {
	_, _         uint64 // x and y
	memoryType   uint64
	host, device uint64
	_            uint64 // array
	pitch        uint64
}

func (e End) rows() rowsEnd {
	const host, device = 1, 2
	if e.Host {
		return rowsEnd{memoryType: host, host: e.Address, pitch: e.Pitch}
	}
	return rowsEnd{memoryType: device, device: e.Address, pitch: e.Pitch}
}

// CopyRows queues a copy of rows. Neither pitch may exceed MaxPitch.
func (c Context) CopyRows(s Stream, to, from End, width, rows uint64) error {
	description := struct {
		from, to    rowsEnd
		width, rows uint64
	}{from.rows(), to.rows(), width, rows}
	return c.call(&cuMemcpy2DAsync, uintptr(unsafe.Pointer(&description)), uintptr(s))
}

// FillWords queues a fill of aligned 32-bit words.
func (c Context) FillWords(s Stream, address uint64, word uint32, count uint64) error {
	return c.call(&cuMemsetD32Async, uintptr(address), uintptr(word), uintptr(count), uintptr(s))
}
