package gpu

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/tidwall/btree"
	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/device"
)

// pinnedMemory lists the host memory that is pinned. There is one list for the process, since every
// GPU can reach what any of them has pinned.
var pinnedMemory rangeSet

type rangeSet struct {
	mu   sync.RWMutex
	ends btree.Map[uint64, uint64] // by first address
}

func (s *rangeSet) add(address, size uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ends.Set(address, address+size)
}

func (s *rangeSet) remove(address uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ends.Delete(address)
}

// holds reports whether a range lies within one of the set's.
func (s *rangeSet) holds(address, size uint64) (held bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	s.ends.Descend(address, func(_, end uint64) bool {
		held = address < end && size <= end-address
		return false
	})
	return held
}

func (d *Device) allocPinned(size uint64) (uint64, error) {
	address, err := d.context.AllocPinned(size)
	if err == nil {
		pinnedMemory.add(address, size)
	}
	return address, err
}

func (d *Device) freePinned(address, size uint64) error {
	pinnedMemory.remove(address)
	return d.context.FreePinned(address, size)
}

// Register pins the application's memory.
func (d *Device) Register(address, size uint64) error {
	if err := d.open(); err != nil {
		return err
	}
	err := d.context.PinShared(address, size)
	if err == nil {
		pinnedMemory.add(address, size)
	}
	return d.explain(err)
}

// Unregister undoes Register.
func (d *Device) Unregister(address uint64) error {
	pinnedMemory.remove(address)
	return d.explain(d.context.Unpin(address))
}

// AllocHostCopy returns the host's copy of a buffer. It is pinned only if at least half of it is
// needed, or if it is small enough to share a slab. Pinning only makes transfers quicker, so
// ordinary memory serves when there is none to be had.
func (d *Device) AllocHostCopy(size, needed uint64) (device.Memory, error) {
	if err := d.open(); err != nil {
		return nil, err
	}
	wantsPinned := size <= largestBlock || needed >= size/2
	if wantsPinned {
		memory, err := d.take(d.pinned, size)
		if !errors.Is(err, device.ErrOutOfMemory) {
			return memory, err
		}
	}
	bytes, err := unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err != nil {
		return nil, fmt.Errorf("%w: %d bytes on the host: %w", device.ErrOutOfMemory, size, err)
	}
	c := &sparseCopy{device: d, bytes: bytes}
	c.settled.Store(wantsPinned)
	return c, nil
}

// sparseCopy is ordinary memory, of which only the pages in use take room. It is pinned in place once
// large transfers have added up to half its size, by when pinning would have paid for itself.
type sparseCopy struct {
	device *Device
	bytes  []byte
	// used adds up the large transfers, and settled says that pinning has been tried.
	used            atomic.Uint64
	settled, pinned atomic.Bool
}

func (c *sparseCopy) Address() uint64 { return uint64(uintptr(unsafe.Pointer(&c.bytes[0]))) }

// Use ignores small transfers, which are about as quick from ordinary memory.
func (c *sparseCopy) Use(size uint64) {
	total := uint64(len(c.bytes))
	if size <= largestBuffered || c.used.Add(size) < total/2 || c.settled.Swap(true) {
		return
	}
	if c.device.context.Pin(c.Address(), total) == nil {
		pinnedMemory.add(c.Address(), total)
		c.pinned.Store(true)
	}
}

func (c *sparseCopy) Free() {
	if !c.pinned.Load() {
		_ = unix.Munmap(c.bytes) // cannot fail for a whole mapping
		return
	}
	pinnedMemory.remove(c.Address())
	inBackground(func() {
		c.device.context.UnlessExiting(func() {
			_ = c.device.context.Unpin(c.Address()) // fails only on a lost GPU
			_ = unix.Munmap(c.bytes)
		})
	})
}
