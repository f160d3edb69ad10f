package core

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/checker"
	"github.com/heddle-cl/heddle/internal/device"
)

// storage is the bytes of a buffer and its views, with a copy in each domain
// that has needed one.
type storage struct {
	context *Context
	size    uint64
	mu      sync.Mutex // held to allocate
	copies  []storageCopy
	locked  atomic.Bool // the host's copy is locked in RAM
	written *checker.Written
	// tracked says that the domains have separate copies. Then spans, which
	// scheduler.mu guards, says where each range is current.
	tracked bool
	spans   []span
	// Shared memory has one address, and so a copy on at most one device: that of the domain home,
	// unless that is the host's. reachesHome is the set of domains that can address that copy.
	home        int
	reachesHome uint64
	// Fixed memory has one copy, which with onDevice is not in host memory.
	fixed, onDevice bool
}

// domainFor returns the domain whose copy serves the commands of another.
func (s *storage) domainFor(domain int) int {
	switch {
	case s.home == hostDomain:
		return domain
	case s.reachesHome&(1<<domain) != 0:
		return s.home
	}
	return hostDomain
}

type storageCopy struct {
	address atomic.Uint64 // zero until allocated
	memory  device.Memory // nil for the application's own memory
}

func newStorage(c *Context, options BufferOptions, content device.Copy) (*storage, error) {
	s := &storage{context: c, size: options.Size, copies: make([]storageCopy, len(c.domains))}
	s.copies[hostDomain].address.Store(addressOf(options.Use))
	if options.Use == nil && options.Copy == nil {
		written, err := checker.NewWritten(s.size)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrOutOfMemory, err)
		}
		s.written = written
	}
	home := c.domainOf(c.devices[0])
	if options.Use != nil || options.HostAccess || len(c.devices) > 1 {
		home = hostDomain
	}
	if c.hasSeveralDomains() {
		s.tracked, s.spans = true, []span{{end: s.size}}
		if options.Use == nil && options.Copy == nil && !options.HostAccess && len(c.devices) > 1 {
			return s, nil // it is not known yet which device will use it
		}
		if options.Use != nil || options.Copy != nil {
			s.spans[0].current = 1 << home
		}
	}
	address, err := s.allocate(home)
	if err == nil && options.Copy != nil {
		content.To.Address, content.To.Host = address, home == hostDomain
		content.From.Address, content.From.Host = addressOf(options.Copy), true
		err = c.copyNow(home, content)
	}
	if err != nil {
		s.free()
		return nil, err
	}
	return s, nil
}

// copyNow runs a copy into a domain, outside any queue.
func (c *Context) copyNow(domain int, work device.Copy) error {
	const threadedBytes = 1 << 20
	size := work.Extent[0]
	if domain == hostDomain && (size < threadedBytes || !c.domains[hostDomain].Info().HostMemory) && work.Extent[1]*work.Extent[2] == 1 {
		copy(bytesAt(pointerTo(work.To.Address), size), bytesAt(pointerTo(work.From.Address), size))
		return nil
	}
	executor, err := c.domains[domain].NewExecutor(device.ExecutorOptions{})
	if err != nil {
		return err
	}
	defer executor.Close()
	return runNow(executor, &device.Command{Op: device.OpCopy, Copy: work}).Err
}

// runNow runs a command on an executor that has no other.
func runNow(executor device.Executor, command *device.Command) device.Outcome {
	command.Awaited = true
	ticket, err := executor.Submit(command)
	if err != nil {
		return device.Outcome{Err: err}
	}
	executor.Wait(ticket, device.Eager)
	return executor.Retire(ticket)
}

// allocate returns the address of a domain's copy, making it if need be.
func (s *storage) allocate(domain int) (uint64, error) { return s.allocateFor(domain, s.size) }

// allocateFor is allocate for a caller that needs only so many bytes of the copy.
func (s *storage) allocateFor(domain int, needed uint64) (uint64, error) {
	own := &s.copies[domain]
	if address := own.address.Load(); address != 0 {
		return address, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if address := own.address.Load(); address != 0 {
		return address, nil
	}
	memory, err := s.newCopy(domain, needed)
	if err != nil {
		return 0, err
	}
	own.memory = memory
	own.address.Store(memory.Address())
	return memory.Address(), nil
}

func (s *storage) newCopy(domain int, needed uint64) (device.Memory, error) {
	d := s.context.domains[domain]
	if domain != hostDomain {
		return d.Alloc(s.size)
	}
	if pinning, ok := d.(device.Pinning); ok {
		return pinning.AllocHostCopy(s.size, needed)
	}
	return d.AllocHost(s.size)
}

func (s *storage) free() {
	s.written.Free()
	if s.locked.Load() {
		s.unlock()
	}
	for i := range s.copies {
		if memory := s.copies[i].memory; memory != nil {
			memory.Free()
		}
	}
}
