package core

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/device"
)

// CopyAcross makes a copy between buffers of two contexts, one of which is the queue's. The
// other buffer counts as being on the first device of its context, whose commands the copy does
// not wait for. The events to wait for may be of any context.
func (q *Queue) CopyAcross(to, from Place, size uint64, after []*Event) (*Command, error) {
	own, other := to.Mem, from.Mem
	if own.context != q.context {
		own, other = other, own
	}
	switch {
	case own.context != q.context:
		return nil, fmt.Errorf("%w: both buffers and the queue", ErrContext)
	case other.context == q.context:
		return q.copyWithin(to, from, size, after)
	case size == 0:
		return nil, fmt.Errorf("%w: the size is 0", ErrValue)
	}
	for _, p := range []Place{to, from} {
		if err := p.Mem.checkRange(p.Offset, size); err != nil {
			return nil, err
		}
	}
	c := q.Call(func() error {
		for _, e := range after {
			if e.Wait() != nil {
				return ErrDependency
			}
		}
		return q.copyAcross(to, from, size)
	})
	for _, m := range []*Mem{own, other} {
		if !m.tryRetain() {
			return c.discardIf(ErrReleased)
		}
		c.held = append(c.held, m)
	}
	return c, nil
}

func (q *Queue) copyWithin(to, from Place, size uint64, after []*Event) (*Command, error) {
	if err := q.checkWaitList(after); err != nil {
		return nil, err
	}
	c, err := q.Copy(to, from, Linear(size))
	if err != nil {
		return nil, err
	}
	for _, e := range after {
		c.After(e)
	}
	return c, nil
}

// copyAcross brings the source to where the target's device can read it, and has that device copy.
func (q *Queue) copyAcross(to, from Place, size uint64) error {
	reader, err := q.temporaryQueue(from.Mem.context)
	if err != nil {
		return err
	}
	defer reader.Release()
	writer, err := q.temporaryQueue(to.Mem.context)
	if err != nil {
		return err
	}
	defer writer.Release()

	domain := hostDomain
	// Only the devices of its own context can address shared memory.
	if card, ok := writer.device.(device.Card); ok && from.Mem.storage.tracked && !from.Mem.root().shared && card.Connect(reader.device) {
		domain = reader.domain
	}
	fetch := reader.newCommand(device.OpMarker)
	address, err := fetch.use(use{mem: from.Mem, offset: from.Offset, size: size, domain: domain, argument: -1, access: reads})
	if err := runBlocking(fetch.discardIf(err)); err != nil {
		return err
	}
	store := writer.newCommand(device.OpCopy)
	work := &store.work.Copy
	work.From, work.Extent = device.Place{Address: address + from.Offset, Host: domain == hostDomain}, Linear(size)
	work.To, err = useBox(store, &to, work.Extent, writes)
	return runBlocking(store.discardIf(err))
}

// temporaryQueue returns a new queue in a context: on q's device, if that is q's context.
func (q *Queue) temporaryQueue(c *Context) (*Queue, error) {
	if c == q.context {
		return c.NewQueue(q.device, QueueOptions{})
	}
	return c.NewQueue(c.devices[0], QueueOptions{})
}

// runBlocking runs a command to its end, unless making it has failed.
func runBlocking(c *Command, err error) error {
	if err == nil {
		_, err = c.Enqueue(Submission{Blocking: true})
	}
	return err
}
