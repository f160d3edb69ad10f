// Package core holds the OpenCL objects and the graph of pending commands. It
// knows nothing of C handles or error numbers.
//
// Contexts, memory objects and programs count references: each starts with one,
// and objects and commands hold those that they need. Events need no release.
// The Owner field of an object is for the layer above.
//
// A queue's methods validate work and make a Command (launch.go, transfer.go, host.go). The
// context's scheduler decides when it runs (scheduler.go, order.go, retire.go), and keeps the
// devices' copies of memory coherent (coherence.go).
//
// Lock order, outermost first: CommandBuffer.mu, Semaphore.mu, Kernel.mu, Program.mu,
// scheduler.mu, inlining.mu, Mem.mu, storage.mu, directory.mu, callbackRunner.mu. An executor's Submit, Ended and
// Retire run under scheduler.mu; its Wait and Close never do. Application callbacks run with no lock
// held, because they may call back into the API.
package core

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/device"
)

// hostDomain is the memory that the host and every device with HostMemory share.
// Each other device is a domain of its own.
const hostDomain = 0

// maxDomains is the width of span.current.
const maxDomains = 64

// Context is a set of devices that share objects.
type Context struct {
	Owner any

	devices []device.Device
	// domains holds the device that allocates for each domain.
	domains     []device.Device
	notify      func(message string)
	refs        atomic.Int64
	destructors destructors
	directory   directory
	scheduler   *scheduler

	// The rest is guarded by scheduler.mu.
	transferQueues []*Queue // by domain, made on demand
	defaultQueues  map[device.Device]DeviceQueue
}

// NewContext makes a context. Notify, which may be nil, is called with the report of each fault.
func NewContext(devices []device.Device, notify func(message string)) (*Context, error) {
	c := &Context{notify: notify, scheduler: newScheduler(), domains: make([]device.Device, 1)}
	for _, d := range devices {
		if c.Has(d) {
			continue
		}
		c.devices = append(c.devices, d)
		if !d.Info().HostMemory {
			c.domains = append(c.domains, d)
		} else if c.domains[hostDomain] == nil {
			c.domains[hostDomain] = d
		}
	}
	if len(c.devices) == 0 || len(c.domains) > maxDomains {
		return nil, fmt.Errorf("%w: a context needs a device, and takes at most %d with memory of their own", ErrValue, maxDomains-1)
	}
	if c.domains[hostDomain] == nil {
		c.domains[hostDomain] = c.devices[0]
	}
	c.transferQueues = make([]*Queue, len(c.domains))
	c.refs.Store(1)
	return c, nil
}

// Devices lists the context's devices, each once. The caller must not change it.
func (c *Context) Devices() []device.Device { return c.devices }

// Has reports whether the device belongs to the context.
func (c *Context) Has(d device.Device) bool { return slices.Contains(c.devices, d) }

// Retain adds a reference.
func (c *Context) Retain() { c.refs.Add(1) }

// Release drops a reference.
func (c *Context) Release() {
	if c.refs.Add(-1) != 0 {
		return
	}
	c.scheduler.lock()
	for _, q := range c.transferQueues {
		if q != nil {
			q.close()
		}
	}
	c.scheduler.unlock()
	for _, m := range c.directory.all() {
		if m.shared {
			m.release()
		}
	}
	c.destructors.run()
}

// OnDestroy registers a function to run when the last reference is gone. The
// functions run in the reverse of their order of registration.
func (c *Context) OnDestroy(f func()) { c.destructors.add(f) }

// releaseLocked drops a reference while scheduler.mu is held.
func (c *Context) releaseLocked() {
	if !releaseUnlessLast(&c.refs) {
		c.destroyLater(c.Release)
	}
}

// destroyLater arranges a last release from outside the lock. The thread that
// happens to notice the end of a command may hold the application's own locks,
// so it never runs the application's destructors.
func (c *Context) destroyLater(release func()) {
	if c.destructors.any() {
		c.scheduler.callbacks.post(release)
	} else {
		c.scheduler.cleanups = append(c.scheduler.cleanups, release)
	}
}

func (c *Context) hasSeveralDomains() bool { return len(c.domains) > 1 }

func (c *Context) domainOf(d device.Device) int {
	return slices.Index(c.domains[1:], d) + 1
}

// releaseUnlessLast drops a reference, unless that would leave none.
func releaseUnlessLast(refs *atomic.Int64) bool {
	for {
		n := refs.Load()
		if n == 1 {
			return false
		}
		if refs.CompareAndSwap(n, n-1) {
			return true
		}
	}
}
