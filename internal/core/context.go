// Package core holds the OpenCL objects and the graph of pending commands. It
// knows nothing of C handles or error numbers.
//
// Contexts, memory objects and programs count references: each starts with one,
// and objects and commands hold those that they need. Events need no release.
// The Owner field of an object is for the layer above.
//
// Lock order, outermost first: Kernel.mu, Program.mu, Context.mu, Mem.mu,
// storage.mu. Application callbacks run with no lock held, because they may
// call back into the API.
package core

import (
	"fmt"
	"slices"
	"sync"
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
	callbacks   callbackRunner
	directory   directory

	// mu guards the state of all the context's queues, commands and events.
	mu        sync.Mutex
	queues    map[*Queue]struct{}
	transfers []*Queue   // by domain, made on demand
	unparked  []*Command // to advance before mu is released
	orphans   int        // released memory objects whose end must not wait for a query
	cleanups  []func()   // to run after mu is released

	defaultQueues map[device.Device]DeviceQueue
}

// NewContext makes a context. Notify, which may be nil, hears of faults.
func NewContext(devices []device.Device, notify func(message string)) (*Context, error) {
	c := &Context{notify: notify, queues: map[*Queue]struct{}{}, domains: make([]device.Device, 1)}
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
	c.transfers = make([]*Queue, len(c.domains))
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
	c.mu.Lock()
	for _, q := range c.transfers {
		if q != nil {
			q.close()
		}
	}
	c.unlock()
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

// releaseLocked drops a reference while mu is held.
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
		c.callbacks.post(release)
	} else {
		c.cleanups = append(c.cleanups, release)
	}
}

// unlock submits the commands that have become ready, and releases mu.
func (c *Context) unlock() {
	for i := 0; i < len(c.unparked); i++ {
		command := c.unparked[i]
		c.unparked[i] = nil
		command.advance()
	}
	c.unparked = c.unparked[:0]
	cleanups := c.cleanups
	c.cleanups = nil
	c.mu.Unlock()
	for _, f := range cleanups {
		f()
	}
}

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
