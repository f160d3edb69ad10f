package hip

import (
	"cmp"
	"math/bits"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/round"
)

func (c *call) allocate(ptr out[address], kind memoryKind, size uint64, flags uint32) error {
	ptr.set(0)
	x, err := c.current()
	if err := cmp.Or(err, c.checkSafe()); err != nil || size == 0 {
		return err
	}
	a, err := x.allocate(kind, size, flags)
	if err != nil {
		return err
	}
	return ptr.give(a.address)
}

//api:also cuMemAlloc
func hipMalloc(c *call, ptr out[hipDeviceptr_t], size size_t) error {
	return c.allocate(ptr, deviceMemory, size, 0)
}

//api:only
func hipExtMallocWithFlags(c *call, ptr out[address], size size_t, flags uint32) error {
	switch {
	case flags > hipDeviceMallocUncached || flags == hipMallocSignalMemory && size != 8:
		return invalid("%d bytes cannot have the flags %#x", size, flags)
	case flags == hipDeviceMallocDefault:
		return hipMalloc(c, ptr, size)
	}
	return c.allocate(ptr, pinnedMemory, size, flags) // The host must see each store.
}

//api:only hipHostAlloc cudaHostAlloc cuMemHostAlloc
func hipHostMalloc(c *call, ptr out[address], size size_t, flags uint32) error {
	const coherence = hipHostMallocCoherent | hipHostMallocNonCoherent
	if flags&coherence == coherence {
		return invalid("memory cannot be both coherent and not")
	}
	if err := checkFlags(flags, hipHostMallocPortable|hipHostMallocMapped|hipHostMallocWriteCombined|hipHostMallocNumaUser|coherence); err != nil {
		return err
	}
	return c.allocate(ptr, pinnedMemory, size, flags)
}

//api:also hipMemAllocHost cuMemAllocHost
func hipMallocHost(c *call, ptr out[address], size size_t) error {
	return c.allocate(ptr, pinnedMemory, size, 0)
}

//api:also cuMemAllocManaged
//api:defaults hipMemAttachGlobal
func hipMallocManaged(c *call, ptr out[hipDeviceptr_t], size size_t, flags uint32) error {
	if flags != hipMemAttachGlobal && flags != hipMemAttachHost || size == 0 && c.dialect != dialectCUDA {
		return invalid("%d bytes with the flags %#x cannot be managed", size, flags)
	}
	return c.allocate(ptr, managedMemory, size, flags)
}

// product gives more than any memory if it overflows.
func product(factors ...uint64) uint64 {
	if slices.Contains(factors, 0) {
		return 0
	}
	result := uint64(1)
	for _, factor := range factors {
		over, low := bits.Mul64(result, factor)
		if result = low; over != 0 {
			return 1<<64 - 1
		}
	}
	return result
}

func pitchFor(width uint64) uint64 { return round.Up(min(width, 1<<63), pitchAlignment) }

func hipMallocPitch(c *call, ptr out[address], pitch out[size_t], width, height size_t) error {
	pitch.set(pitchFor(width))
	return c.allocate(ptr, deviceMemory, product(pitchFor(width), height), 0)
}

//api:only cuMemAllocPitch
func hipMemAllocPitch(c *call, ptr out[hipDeviceptr_t], pitch out[size_t], widthInBytes, height size_t, elementBytes uint32) error {
	if elementBytes != 4 && elementBytes != 8 && elementBytes != 16 {
		return invalid("an element has 4, 8 or 16 bytes, not %d", elementBytes)
	}
	return hipMallocPitch(c, ptr, pitch, widthInBytes, height)
}

func hipMalloc3D(c *call, pitched out[hipPitchedPtr], extent hipExtent) error {
	pitched.set(hipPitchedPtr{pitch: pitchFor(extent.width), xsize: extent.width, ysize: extent.height})
	return c.allocate(out[address](pitched), deviceMemory, product(pitchFor(extent.width), extent.height, extent.depth), 0)
}

// startOf returns the allocation that starts at an address, if it is of one of the kinds.
func startOf(p address, kinds ...memoryKind) (*allocation, error) {
	a := allocationAt(p)
	if a == nil || a.address != p || !slices.Contains(kinds, a.kind) || a.borrowed && a.kind != registeredMemory {
		return nil, invalid("%#x is not the start of memory that this call frees", p)
	}
	return a, nil
}

func (c *call) free(p address, kinds ...memoryKind) error {
	if p == 0 {
		return hipInit(c, 0)
	}
	a, err := startOf(p, kinds...)
	if err != nil {
		return err
	}
	return a.freeNow(c)
}

//api:also cuMemFree
func hipFree(c *call, ptr hipDeviceptr_t) error {
	if c.dialect == dialectHIP {
		return c.free(ptr, deviceMemory, managedMemory, pinnedMemory)
	}
	return c.free(ptr, deviceMemory, managedMemory)
}

//api:only hipFreeHost cudaFreeHost cuMemFreeHost
func hipHostFree(c *call, ptr address) error { return c.free(ptr, pinnedMemory) }

//api:also cuMemHostRegister
func hipHostRegister(c *call, ptr address, size size_t, flags uint32) error {
	x, err := c.current()
	allowed := uint32(hipHostRegisterPortable | hipHostRegisterMapped | hipHostRegisterIoMemory | hipHostRegisterReadOnly)
	if err := cmp.Or(err, checkFlags(flags, allowed), c.checkSafe()); err != nil {
		return err
	}
	first := ptr &^ address(unix.Getpagesize()-1)
	if first == 0 || size == 0 || size > 1<<40 || unix.Msync(first.bytes(uint64(ptr-first)+size), unix.MS_ASYNC) != nil {
		return invalid("%d bytes at %#x are not the process's memory", size, ptr)
	}
	if theMachine().core.OverlapsShared(uint64(ptr), size) {
		return fail(hipErrorHostMemoryAlreadyRegistered, "some of the %d bytes at %#x are known already", size, ptr)
	}
	a := x.adopt(registeredMemory, ptr, size)
	a.flags = flags
	if err := a.pinFor(x.pinning()); err != nil {
		a.free()
		return invalid("%v", err)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.allocations[a] = struct{}{}
	return nil
}

//api:also cuMemHostUnregister
func hipHostUnregister(c *call, ptr address) error {
	if ptr == 0 {
		return isNull("ptr")
	}
	a, err := startOf(ptr, registeredMemory)
	if err != nil {
		return fail(hipErrorHostMemoryNotRegistered, "%#x is not the start of registered memory", ptr)
	}
	return a.freeNow(c)
}

func hostAllocation(p address) (*allocation, error) {
	if a := knownAt(p); a != nil && a.onHost() {
		return a, nil
	}
	return nil, invalid("%#x is not in pinned memory", p)
}

//api:also cuMemHostGetDevicePointer
func hipHostGetDevicePointer(_ *call, ptr out[hipDeviceptr_t], host address, flags uint32) error {
	_, err := hostAllocation(host)
	if err := cmp.Or(err, checkFlags(flags, 0)); err != nil {
		return err
	}
	return ptr.give(host)
}

//api:also cuMemHostGetFlags
func hipHostGetFlags(_ *call, flags out[uint32], host address) error {
	a, err := hostAllocation(host)
	if err != nil {
		return err
	}
	return flags.give(a.flags)
}

//api:also cuMemGetInfo
func hipMemGetInfo(c *call, free, total pointer[size_t]) error {
	return c.withCurrent(func(x *context) (err error) {
		left := x.info.GlobalBytes - min(x.allocatedBytes, x.info.GlobalBytes)
		if card, ok := x.device.(device.Card); ok {
			left, err = card.FreeBytes()
		}
		free.set(left)
		total.set(x.info.GlobalBytes)
		return err
	})
}
