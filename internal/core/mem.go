package core

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/checker"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/image"
)

// promptFreeBytes is the size from which memory that commands still use is freed
// as soon as they end. Smaller objects wait for the queue's next poll of its
// executor, which saves waking a thread.
const promptFreeBytes = 16 << 20

// Mem is a memory object: a buffer, or a view of a part of one.
type Mem struct {
	Owner any

	context      *Context
	parent       *Mem
	storage      *storage
	offset, size uint64      // within storage
	kind         abi.ArgKind // of the kernel arguments that take it; ArgGlobal for a buffer
	readOnly     bool
	shared       bool          // it is shared virtual memory, and holds no reference to the context
	coherent     bool          // it is shared, and the host may use it while a kernel runs
	adopted      bool          // it is fixed memory that belongs to somebody else
	layout       *image.Layout // of an image
	addressed    atomic.Bool   // DeviceAddress has given out its address
	refs         atomic.Int64
	destructors  destructors
	freePending  bool // counted in scheduler.pendingFrees; guarded by scheduler.mu

	mu          sync.Mutex
	mappings    []mapping
	descriptors []device.Memory // of an image, by domain, made on demand
}

// BufferOptions describes a buffer.
type BufferOptions struct {
	Size uint64
	// ReadOnly says that kernels do not write the buffer.
	ReadOnly bool
	// Use, if not nil, is host memory that serves as the buffer's storage.
	Use unsafe.Pointer
	// Copy, if not nil, is the initial content.
	Copy unsafe.Pointer
	// HostAccess says that the buffer will be mapped.
	HostAccess bool
}

// NewBuffer makes a buffer.
func (c *Context) NewBuffer(options BufferOptions) (*Mem, error) {
	return c.newBuffer(options, device.Copy{Extent: Linear(options.Size)})
}

// newBuffer takes the extent and pitches of the initial content, without addresses.
func (c *Context) newBuffer(options BufferOptions, content device.Copy) (*Mem, error) {
	if options.Size == 0 {
		return nil, fmt.Errorf("%w: a buffer cannot be empty", ErrValue)
	}
	if shared, offset := c.FindShared(options.Use); shared != nil && options.Size <= shared.size-offset {
		// A view, so that both names lead to the same copies. Shared memory does not hold the context.
		c.Retain()
		return shared.NewSubBuffer(offset, options.Size, options.ReadOnly)
	}
	s, err := newStorage(c, options, content)
	if err != nil {
		return nil, err
	}
	c.Retain()
	m := &Mem{context: c, kind: abi.ArgGlobal, storage: s, size: options.Size, readOnly: options.ReadOnly}
	m.refs.Store(1)
	return m, nil
}

// NewSubBuffer makes a view of a part of the buffer.
func (m *Mem) NewSubBuffer(offset, size uint64, readOnly bool) (*Mem, error) {
	if size == 0 {
		return nil, fmt.Errorf("%w: a sub-buffer cannot be empty", ErrValue)
	}
	if err := m.checkRange(offset, size); err != nil {
		return nil, err
	}
	m.Retain()
	view := &Mem{context: m.context, kind: abi.ArgGlobal, parent: m, storage: m.storage, offset: m.offset + offset, size: size, readOnly: readOnly}
	view.refs.Store(1)
	return view, nil
}

// Context returns the object's context.
func (m *Mem) Context() *Context { return m.context }

// Size returns the object's size in bytes.
func (m *Mem) Size() uint64 { return m.size }

// Parent returns the object that this is a view of, or nil.
func (m *Mem) Parent() *Mem {
	if m.parent != nil && m.parent.shared {
		return nil
	}
	return m.parent
}

// Offset returns where the object starts within its parent.
func (m *Mem) Offset() uint64 {
	if m.Parent() == nil {
		return 0
	}
	return m.offset - m.parent.offset
}

func (m *Mem) root() *Mem {
	for m.parent != nil {
		m = m.parent
	}
	return m
}

// OnDestroy registers a function to run when the last reference is gone. The
// functions run in the reverse of their order of registration.
func (m *Mem) OnDestroy(f func()) { m.destructors.add(f) }

// Retain adds a reference.
func (m *Mem) Retain() { m.refs.Add(1) }

// Release drops a reference. The object lives on while commands use it.
func (m *Mem) Release() {
	if m.addressed.Load() {
		m.context.scheduler.keepForUsers(m)
	}
	if m.refs.Load() > 1 && (m.size >= promptFreeBytes || m.hasDestructors()) {
		m.context.scheduler.freePromptly(m)
	}
	m.release()
}

func (m *Mem) hasDestructors() bool {
	return m.destructors.any() || m.parent != nil && m.parent.hasDestructors()
}

// tryRetain adds a reference, unless the object has ended. A kernel holds no
// references to its arguments, so it may name one that has.
func (m *Mem) tryRetain() bool {
	for {
		n := m.refs.Load()
		if n == 0 {
			return false
		}
		if m.refs.CompareAndSwap(n, n+1) {
			return true
		}
	}
}

// releaseLocked drops a reference while scheduler.mu is held.
func (m *Mem) releaseLocked() {
	if releaseUnlessLast(&m.refs) {
		return
	}
	if m.hasDestructors() {
		m.context.scheduler.callbacks.post(m.release)
	} else {
		m.context.destroyLater(m.release)
	}
}

func (m *Mem) release() {
	if m.refs.Add(-1) != 0 {
		return
	}
	if m.freePending {
		m.context.scheduler.lock()
		m.context.scheduler.pendingFrees--
		m.context.scheduler.unlock()
	}
	for _, descriptor := range m.descriptors {
		if descriptor != nil {
			descriptor.Free()
		}
	}
	if m.addressed.Load() {
		for domain := range m.storage.copies {
			m.context.directory.remove(m.addressIn(domain), m)
		}
	}
	if m.shared && !m.adopted && checker.On() {
		checker.Quarantine(m.addressIn(hostDomain), m.size, m.storage.free)
	} else if m.parent == nil {
		m.storage.free()
	}
	m.destructors.run()
	if m.parent != nil {
		m.parent.Release()
	}
	if m.Parent() == nil && !m.shared {
		m.context.Release()
	}
}

func (m *Mem) checkRange(offset, size uint64) error {
	if offset > m.size || size > m.size-offset {
		return fmt.Errorf("%w: %d bytes at offset %d do not fit in %d bytes", ErrValue, size, offset, m.size)
	}
	return nil
}

// addressIn returns the object's address in a domain where it has storage.
func (m *Mem) addressIn(domain int) uint64 {
	return m.storage.copies[domain].address.Load() + m.offset
}

// mapping is a range that the host has mapped.
type mapping struct {
	address      uint64
	offset, size uint64
	written      bool
}

// MapCount returns the number of mappings that are not yet unmapped.
func (m *Mem) MapCount() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.mappings)
}

func (m *Mem) addMapping(added mapping) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.mappings = append(m.mappings, added)
}

func (m *Mem) takeMapping(address uint64) (mapping, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i, found := range slices.Backward(m.mappings) {
		if found.address == address {
			m.mappings = slices.Delete(m.mappings, i, i+1)
			return found, true
		}
	}
	return mapping{}, false
}
