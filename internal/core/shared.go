package core

import (
	"fmt"
	"math/bits"
	"sync"
	"unsafe"

	"github.com/tidwall/btree"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
)

// SharedOptions describes memory that has one address on the host and on every
// device of a context.
type SharedOptions struct {
	Size uint64
	// Alignment is a power of two, or 0 for abi.ArgBlockAlign.
	Alignment uint64
	// Coherent lets the host use the memory without mapping it.
	Coherent bool
	// Device, if not nil, is the only device whose kernels are sure to reach the memory.
	Device device.Device
	// Owner becomes the Owner of the memory object.
	Owner any
}

// directory finds memory objects by any address within them.
type directory struct {
	mu      sync.RWMutex
	objects btree.Map[uint64, *Mem] // by first address; holds no references
}

func (d *directory) add(address uint64, m *Mem) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.objects.Set(address, m)
}

// remove reports whether the object was listed at the address.
func (d *directory) remove(address uint64, m *Mem) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	listed, _ := d.objects.Get(address)
	if listed == m {
		d.objects.Delete(address)
	}
	return listed == m
}

func (d *directory) find(address uint64) (found *Mem, offset uint64) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	d.objects.Descend(address, func(start uint64, m *Mem) bool {
		if address-start < m.size {
			found, offset = m, address-start
		}
		return false
	})
	return found, offset
}

func (d *directory) holds(address uint64) bool {
	m, _ := d.find(address)
	return m != nil
}

func (d *directory) all() []*Mem {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.objects.Values()
}

// NewShared allocates shared virtual memory. FreeShared ends it. It does not keep
// the context alive, and is freed with the context at the latest.
func (c *Context) NewShared(options SharedOptions) (*Mem, error) {
	align := max(options.Alignment, abi.ArgBlockAlign)
	padded := options.Size + align - abi.ArgBlockAlign
	if options.Size == 0 || padded < options.Size || options.Alignment&(options.Alignment-1) != 0 {
		return nil, fmt.Errorf("%w: %d bytes aligned to %d", ErrValue, options.Size, options.Alignment)
	}
	s := &storage{context: c, size: options.Size, copies: make([]storageCopy, len(c.domains))}
	memory, err := s.allocateShared(padded, &options)
	if err != nil {
		return nil, err
	}
	address := (memory.Address() + align - 1) &^ (align - 1)
	s.copies[hostDomain].memory = memory
	for i := range s.copies {
		s.copies[i].address.Store(address)
	}
	m := &Mem{Owner: options.Owner, context: c, kind: abi.ArgGlobal, storage: s, size: options.Size, shared: true, coherent: options.Coherent}
	m.refs.Store(1)
	c.directory.add(address, m)
	return m, nil
}

// allocateShared chooses where shared memory lives: on a device if all that need it can reach it
// there, and otherwise on the host.
func (s *storage) allocateShared(size uint64, options *SharedOptions) (device.Memory, error) {
	domains := s.context.domains
	owner := s.context.domainOf(options.Device)
	for home := 1; home < len(domains) && !options.Coherent; home++ {
		mirroring, ok := domains[home].(device.Mirroring)
		if !ok || owner != hostDomain && owner != home {
			continue
		}
		var peers []device.Device
		reachesHome := uint64(1) << home
		for other := 1; other < len(domains); other++ {
			if card, ok := domains[other].(device.Card); ok && other != home && card.Reaches(domains[home]) {
				peers = append(peers, domains[other])
				reachesHome |= 1 << other
			}
		}
		if owner == home || bits.OnesCount64(reachesHome) == len(domains)-1 {
			s.home, s.reachesHome = home, reachesHome
			s.tracked, s.spans = true, []span{{end: s.size}}
			return mirroring.AllocShared(size, peers)
		}
	}
	// What a device with memory of its own allocates on the host, every device reaches.
	return domains[len(domains)-1].AllocHost(size)
}

// Pointer returns the address of shared memory.
func (m *Mem) Pointer() unsafe.Pointer { return pointerTo(m.addressIn(hostDomain)) }

// FindShared returns the shared memory that a pointer is in, and the offset there;
// or nil. It takes no reference.
func (c *Context) FindShared(pointer unsafe.Pointer) (m *Mem, offset uint64) {
	m, offset = c.directory.find(addressOf(pointer))
	if m == nil || !m.shared {
		return nil, 0
	}
	return m, offset
}

// PlaceOf returns the place of a pointer, in shared memory or else in the host's.
func (c *Context) PlaceOf(pointer unsafe.Pointer) Place {
	if m, offset := c.FindShared(pointer); m != nil {
		return Place{Mem: m, Offset: offset}
	}
	return Place{Host: pointer}
}

// DeviceAddress returns the buffer's address on a device, which never changes.
// Kernel.SetPointer takes it.
func (m *Mem) DeviceAddress(d device.Device) (uint64, error) {
	domain, root := m.context.domainOf(d), m.root()
	address, err := m.storage.allocate(domain)
	if err != nil {
		return 0, err
	}
	m.storage.written.Mark(0, m.storage.size) // any kernel may write it from now on
	root.addressed.Store(!root.shared)
	// The application's own memory is not listed, since it may lie within another object.
	if m.storage.copies[domain].memory != nil && !root.shared {
		m.context.directory.add(address, root)
	}
	return address + m.offset, nil
}

// useAllAddressable has a launch use every object that a pointer in memory could lead to.
func useAllAddressable(c *Command) {
	domain := c.queue.domain
	for _, m := range c.queue.context.directory.all() {
		unreachable := domain != hostDomain && m.storage.domainFor(domain) == hostDomain
		if m.storage.tracked && !unreachable {
			// One that was freed just now, or has no room on this device, is not the kernel's.
			_, _ = c.use(use{mem: m, size: m.size, domain: domain, argument: -1, access: reads | writes})
		}
	}
}
