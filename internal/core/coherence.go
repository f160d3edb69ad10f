package core

import (
	"math/bits"

	"github.com/heddle-cl/heddle/internal/device"
)

// How the copies of a buffer in several domains are kept coherent. All of it needs scheduler.mu.
//
// A command's memory is placed when nothing else holds the command back. By then every command that
// OpenCL orders before it has been placed, so the spans record writes in an order that the application
// allows. Commands that it leaves unordered may share a range only if none of them writes it.
//
// Placing only enqueues transfers, and the spans say what will be current once those have run.
// Three rules keep the transfers in order:
//
//   - One follows the range's last writer, and all that the command which needs it waits for.
//   - A command that reads a copy depends on the transfer that fills it.
//   - A command that writes follows the transfers of the range that are under way.

// A placement is the placing of one command's memory.
type placement struct {
	*node
	// waits are the command's dependencies before any transfer was added.
	waits []dependency
}

// placeMemory brings what the command reads into the right domains, and then records what it writes.
func placeMemory(n *node) {
	p := placement{n, n.dependencies}
	for _, pass := range [...]access{reads, writes} {
		for _, u := range n.uses {
			if u.access&pass != 0 && u.size > 0 && u.mem.storage.tracked && n.err == nil {
				p.placeRange(u, pass)
			}
		}
	}
}

func (p placement) placeRange(u use, pass access) {
	storage, start := u.mem.storage, u.mem.offset+u.offset
	first := storage.split(start)
	end := storage.split(start + u.size)
	for i := first; i < end; i++ {
		s := &storage.spans[i]
		s.undoFailures()
		if pass == reads {
			p.fetch(u, s, start)
		} else {
			p.overwrite(u, s)
		}
		start = s.end
	}
	if len(storage.spans) > 1 {
		storage.merge()
	}
}

// fetch makes a span current in the use's domain. Transfers between two devices go through the host.
func (p placement) fetch(u use, s *span, start uint64) {
	if s.current != 0 && !s.isCurrent(u.domain) {
		if !s.isCurrent(hostDomain) {
			p.fail(p.transfer(u.mem, s, start, bits.TrailingZeros64(s.current), hostDomain))
		}
		if u.domain != hostDomain && p.err == nil {
			p.fail(p.transfer(u.mem, s, start, hostDomain, u.domain))
		}
	}
	if e := s.arrival(u.domain); e != nil && !e.ended() {
		p.dependOn(e)
	}
}

// overwrite makes the use's domain the only one in which a span is current.
func (p placement) overwrite(u use, s *span) {
	own, arrival := uint64(1)<<u.domain, s.arrival(u.domain)
	if u.access&reads == 0 {
		p.follow(arrival)
	}
	if s.current != own {
		for _, e := range s.arrivals {
			p.follow(e)
		}
		if s.isCurrent(u.domain) {
			s.keepFallback(arrival)
		} else {
			s.keepFallback(p.ensureEvent())
		}
	}
	if arrival == nil || arrival.ended() {
		s.arrivals = nil
	}
	s.current, s.writer = own, p.ensureEvent()
}

// transfer enqueues a copy of a span between the host and a device.
func (p placement) transfer(m *Mem, s *span, start uint64, from, to int) error {
	deviceDomain := max(from, to)
	var target uint64
	q, err := p.queue.transferQueue(deviceDomain)
	if err == nil {
		target, err = m.storage.allocateFor(to, s.end-start)
	}
	if err != nil {
		if p.queue.OnFault != nil {
			p.queue.OnFault(err)
		}
		return err
	}
	if sparse, ok := m.storage.copies[hostDomain].memory.(device.Sparse); ok {
		sparse.Use(s.end - start)
	}
	c := q.newCommand(device.OpCopy)
	c.work.Observed = true
	// The command itself follows on the same stream, and whoever waits for it starts both.
	c.work.Awaited = p.work.Awaited && q == p.queue
	c.work.Copy = device.Copy{
		To:     device.Place{Address: target + start, Host: to == hostDomain},
		From:   device.Place{Address: m.storage.copies[from].address.Load() + start, Host: from == hostDomain},
		Extent: Linear(s.end - start),
	}
	m.Retain()
	c.uses = append(c.uses, use{mem: m, domain: to, argument: -1})

	n := q.scheduler.newNode(c)
	n.placed = true
	for _, d := range p.waits {
		n.follow(d.event)
	}
	// The command's device works on a peer's copy, so its earlier commands may still be writing that.
	if q != p.queue && m.storage.domainFor(p.queue.domain) == deviceDomain {
		n.followStreams(p.queue)
	}
	n.follow(s.writer)
	if e := s.arrival(from); e != nil {
		n.dependOn(e)
	}
	s.addArrival(to, n.ensureEvent(), len(q.context.domains))
	q.scheduler.advance(n)
	return nil
}

// transferQueue returns a queue of the device that owns a domain: if it can, this one, whose
// order then covers the transfer.
func (q *Queue) transferQueue(domain int) (*Queue, error) {
	if q.domain == domain {
		return q, nil
	}
	c := q.context
	if c.transferQueues[domain] == nil {
		made, err := c.newQueue(c.domains[domain], QueueOptions{OutOfOrder: true})
		if err != nil {
			return nil, err
		}
		made.internal, made.OnFault = true, q.OnFault
		c.transferQueues[domain] = made
		c.scheduler.queues[made] = struct{}{}
	}
	return c.transferQueues[domain], nil
}
