package hip

import (
	"sync"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/device"
)

type memoryKind uint8

const (
	deviceMemory memoryKind = iota
	// The application cannot free these two: a module's variable, and an array, a descriptor, a mapping or the heap.
	variableMemory
	internalMemory
	// The rest is in host memory.
	pinnedMemory
	registeredMemory
	managedMemory
)

// An allocation is memory that the API knows by its address.
type allocation struct {
	context *context
	kind    memoryKind
	address address
	size    uint64
	flags   uint32
	id      uint64
	// capacity is the size of the core's object.
	capacity uint64
	// live is false once it is freed, though a pool or pending work may keep the memory.
	live     atomic.Bool
	released atomic.Bool
	// borrowed says that the bytes are somebody else's.
	borrowed bool
	// syncMemops is 1 if the calls without a stream must wait for their work on this memory.
	syncMemops atomic.Uint32

	pool  *pool        // if it came from one
	graph *graphMemory // if a node of a graph allocates it

	mu       sync.Mutex
	pinnedBy device.Registering // of borrowed host memory
	advice   map[adviceKey]pageValues
}

func (a *allocation) onHost() bool { return a.kind >= pinnedMemory }

// gpu returns the device that alone can reach the memory, or nil if the host can.
func (a *allocation) gpu() *context {
	if a == nil || a.onHost() || a.context.info.HostMemory {
		return nil
	}
	return a.context
}

func (a *allocation) holds(p address, size uint64) bool {
	offset := uint64(p - a.address)
	return offset <= a.size && size <= a.size-offset
}

// allocationAt returns the allocation that an address is in, or nil.
func allocationAt(p address) *allocation {
	shared := theMachine().core
	if shared == nil {
		return nil
	}
	m, offset := shared.FindShared(p.raw())
	if m == nil {
		return nil
	}
	if a := m.Owner.(*allocation); a.live.Load() && offset < a.size {
		return a
	}
	return nil
}

// knownAt is allocationAt for calls that may be a program's first about a managed variable.
func knownAt(p address) *allocation {
	if a := allocationAt(p); a != nil {
		return a
	}
	catchUp()
	return allocationAt(p)
}

func placeOf(p address) core.Place { return theMachine().core.PlaceOf(p.raw()) }

// pinning returns the device that allocates host memory for all: a GPU if there is one.
func (x *context) pinning() *context {
	for _, other := range append([]*context{x}, theMachine().contexts...) {
		if !other.info.HostMemory {
			return other
		}
	}
	return x
}

func (x *context) allocate(kind memoryKind, size uint64, flags uint32) (*allocation, error) {
	a := &allocation{context: x, kind: kind, size: size, capacity: size, flags: flags, id: lastID.Add(1)}
	options := core.FixedOptions{Size: size, Device: x.device, OnHost: a.onHost(), Owner: a}
	if a.onHost() {
		options.Device = x.pinning().device
	}
	x.mu.Lock()
	room := x.info.GlobalBytes - min(x.allocatedBytes, x.info.GlobalBytes)
	x.mu.Unlock()
	if x.info.HostMemory && size > room { // The system would promise memory that it does not have.
		return nil, fail(hipErrorOutOfMemory, "%d bytes are more than the %d that are left", size, room)
	}
	m, err := theMachine().core.NewFixed(options)
	if err != nil {
		return nil, err
	}
	a.address = address(m.Pointer())
	a.live.Store(true)
	x.mu.Lock()
	defer x.mu.Unlock()
	x.allocations[a] = struct{}{}
	if !a.onHost() {
		x.allocatedBytes += size
	}
	return a, nil
}

// adopt makes an allocation of bytes that are somebody else's.
func (x *context) adopt(kind memoryKind, start address, size uint64) *allocation {
	a := &allocation{context: x, kind: kind, address: start, size: size, capacity: size, id: lastID.Add(1), borrowed: true}
	a.live.Store(true)
	if size > 0 {
		theMachine().core.Adopt(uint64(start), core.FixedOptions{Size: size, Device: x.device, OnHost: a.onHost(), Owner: a})
	}
	return a
}

// adoptManaged returns nil without a device.
func adoptManaged(start address, size uint64) *allocation {
	if all := theMachine().contexts; len(all) > 0 {
		return all[0].adopt(managedMemory, start, size)
	}
	return nil
}

// pinFor lets a device's kernels reach borrowed host memory.
func (a *allocation) pinFor(x *context) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	pinning, ok := x.device.(device.Registering)
	if !ok || !a.borrowed || a.pinnedBy != nil || a.size == 0 {
		return nil
	}
	err := pinning.Register(uint64(a.address), a.size)
	if err == nil {
		a.pinnedBy = pinning
	}
	return err
}

// disown keeps a reset of the device from freeing the memory.
func (a *allocation) disown() {
	a.context.mu.Lock()
	defer a.context.mu.Unlock()
	delete(a.context.allocations, a)
}

// free is for memory that no command can reach through a pointer any more.
func (a *allocation) free() {
	a.live.Store(false)
	if a.released.Swap(true) {
		return
	}
	x := a.context
	x.mu.Lock()
	delete(x.allocations, a)
	if !a.onHost() && !a.borrowed {
		x.allocatedBytes -= a.capacity
	}
	x.mu.Unlock()
	if a.capacity > 0 {
		_ = theMachine().core.FreeShared(a.address.raw()) // A variable with two names is listed once.
	}
	if a.pinnedBy != nil {
		_ = a.pinnedBy.Unregister(uint64(a.address)) // fails only on a lost GPU
	}
}

// awaitUsers waits for the devices whose kernels could be using the memory.
func (a *allocation) awaitUsers(c *call) (fault error) {
	for _, x := range theMachine().contexts {
		if x == a.context || x.ordinal == c.device || a.onHost() {
			if err := x.synchronise(); fault == nil {
				fault = err
			}
		}
	}
	return fault
}

// freeNow is what every call does that frees at once. It frees after a fault too, and reports that.
func (a *allocation) freeNow(c *call) error {
	if err := c.checkSafe(); err != nil {
		return err
	}
	fault := a.awaitUsers(c)
	switch {
	case a.graph != nil:
		if !a.graph.drop(nil) {
			return invalid("the graph's memory at %#x is not allocated at present", a.address)
		}
	case !a.live.Swap(false):
		return invalid("%#x has been freed", a.address)
	case a.pool != nil:
		a.pool.put(a, nil, nil)
	default:
		a.free()
	}
	return fault
}
