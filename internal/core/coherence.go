package core

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/heddle-cl/heddle/internal/device"
)

// access is what a command does to a range of memory.
type access uint8

const (
	reads  access = 1 << iota // needs the present content
	writes                    // leaves the other domains' copies stale
)

// use is a range of a memory object that a command holds.
type use struct {
	mem          *Mem
	offset, size uint64 // within mem
	domain       int
	argument     int // the index of a kernel argument, or -1
	access       access
}

// use adds a range to the command, and returns the object's address in the
// range's domain.
func (c *Command) use(u use) (uint64, error) {
	m := u.mem
	if m.context != c.queue.context {
		return 0, fmt.Errorf("%w: a memory object and the queue", ErrContext)
	}
	wanted := u.domain
	u.domain = m.storage.domainFor(wanted)
	if u.argument >= 0 && u.domain == hostDomain && wanted != hostDomain {
		return 0, fmt.Errorf("%w: the memory is on another device, which this one cannot reach", ErrUnsupported)
	}
	if !m.tryRetain() {
		return 0, ErrReleased
	}
	c.uses = append(c.uses, u)
	if m.storage.written != nil {
		c.noteWrite(u)
	}
	address, err := m.storage.allocateFor(u.domain, u.size)
	return address + m.offset, err
}

// span is a range of a storage that is current in the same domains. It starts
// where the one before it ends. Tracking ranges lets devices write different
// sub-buffers of one buffer at the same time.
type span struct {
	end      uint64
	current  uint64   // a set of domains; empty until the range is first written
	writer   *Event   // the last command that wrote it
	arrivals []*Event // by domain, the moves that made it current; never changed in place
}

func (s *span) arrival(domain int) *Event {
	if domain < len(s.arrivals) {
		return s.arrivals[domain]
	}
	return nil
}

// The functions below need Context.mu.

// split returns the index of the span that starts at an offset, making one if
// need be.
func (s *storage) split(offset uint64) int {
	if offset == 0 {
		return 0
	}
	i, found := slices.BinarySearchFunc(s.spans, offset, func(s span, offset uint64) int {
		if s.end < offset {
			return -1
		}
		return int(min(s.end-offset, 1))
	})
	if !found {
		s.spans = slices.Insert(s.spans, i, s.spans[i])
		s.spans[i].end = offset
	}
	return i + 1
}

// merge joins neighbours that no longer differ.
func (s *storage) merge() {
	merged := s.spans[:0]
	for _, next := range s.spans {
		if next.writer != nil && next.writer.ended() {
			next.writer = nil
		}
		if !slices.ContainsFunc(next.arrivals, func(e *Event) bool { return e != nil && (!e.ended() || e.err != nil) }) {
			next.arrivals = nil
		}
		if n := len(merged) - 1; n >= 0 && merged[n].current == next.current && merged[n].writer == next.writer && slices.Equal(merged[n].arrivals, next.arrivals) {
			merged[n].end = next.end
		} else {
			merged = append(merged, next)
		}
	}
	clear(s.spans[len(merged):])
	s.spans = merged
}

// place brings what the command reads into the right domains, and then records
// what it writes. It runs when nothing else holds the command back.
func (c *Command) place() {
	waits := len(c.after)
	for _, pass := range [...]access{reads, writes} {
		for _, u := range c.uses {
			if u.access&pass == 0 || u.size == 0 || c.err != nil || !u.mem.storage.tracked {
				continue
			}
			s, start := u.mem.storage, u.mem.offset+u.offset
			first := s.split(start)
			for i, end := first, s.split(start+u.size); i < end; i++ {
				if pass == reads {
					c.fetch(u, &s.spans[i], start, c.after[:waits])
				} else {
					c.overwrite(u, &s.spans[i])
				}
				start = s.spans[i].end
			}
			if len(s.spans) > 1 {
				s.merge()
			}
		}
	}
}

func (c *Command) fetch(u use, s *span, start uint64, after []dependency) {
	if e := s.arrival(u.domain); e != nil && e.err != nil && s.current != 1<<u.domain {
		s.current &^= 1 << u.domain // try a failed move again
	}
	if s.current != 0 && s.current&(1<<u.domain) == 0 {
		if s.current&(1<<hostDomain) == 0 {
			c.err = c.move(u.mem, s, start, bits.TrailingZeros64(s.current), hostDomain, after)
		}
		if u.domain != hostDomain && c.err == nil {
			c.err = c.move(u.mem, s, start, hostDomain, u.domain, after)
		}
	}
	if e := s.arrival(u.domain); e != nil && !e.ended() {
		c.after = append(c.after, dependency{event: e})
	}
}

func (c *Command) overwrite(u use, s *span) {
	if u.access&reads == 0 {
		c.follow(s.arrival(u.domain))
	}
	if s.current != 1<<u.domain {
		// A move out of another domain may still be in flight, into or out of this.
		for _, e := range s.arrivals {
			c.follow(e)
		}
	}
	if e := s.arrival(u.domain); e == nil || e.ended() {
		s.arrivals = nil
	}
	s.current, s.writer = 1<<u.domain, c.ensureEvent()
}

// move enqueues a copy of a span between the host and a device, behind the
// events that the command itself waits for.
func (c *Command) move(m *Mem, s *span, start uint64, from, to int, after []dependency) error {
	q, err := c.moverFor(max(from, to))
	if err != nil {
		return err
	}
	target, err := m.storage.allocateFor(to, s.end-start)
	if err != nil {
		return err
	}
	if sparse, ok := m.storage.copies[hostDomain].memory.(device.Sparse); ok {
		sparse.Use(s.end - start)
	}
	mover := q.newCommand(device.OpCopy)
	mover.work.Copy = device.Copy{
		To:     device.Place{Address: target + start, Host: to == hostDomain},
		From:   device.Place{Address: m.storage.copies[from].address.Load() + start, Host: from == hostDomain},
		Extent: device.Extent{s.end - start, 1, 1},
	}
	m.Retain()
	mover.uses = append(mover.uses, use{mem: m, domain: to, argument: -1})
	mover.placed, mover.work.Observed = true, true
	for _, d := range after {
		mover.follow(d.event)
	}
	mover.follow(s.writer)
	if e := s.arrival(from); e != nil {
		mover.after = append(mover.after, dependency{event: e})
	}

	arrivals := make([]*Event, len(q.context.domains))
	copy(arrivals, s.arrivals)
	arrivals[to] = mover.ensureEvent()
	s.arrivals = arrivals
	s.current |= 1 << to
	q.pending++
	mover.advance()
	return nil
}

// moverFor returns a queue of the device that owns a domain: if it can, the
// command's own, whose order then covers the move.
func (c *Command) moverFor(domain int) (*Queue, error) {
	if c.queue.domain == domain {
		return c.queue, nil
	}
	context := c.queue.context
	if context.transfers[domain] == nil {
		q, err := context.newQueue(context.domains[domain], QueueOptions{OutOfOrder: true})
		if err != nil {
			return nil, err
		}
		q.internal = true
		context.transfers[domain] = q
		context.queues[q] = struct{}{}
	}
	return context.transfers[domain], nil
}
