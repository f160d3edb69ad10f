package core

import (
	"iter"
	"sync"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/profile"
)

// A scheduler holds the graph of a context's pending commands. It has no thread: whoever
// enqueues, waits or sets a user event moves the graph on. A command goes through these steps.
//
//	enqueue   adds the dependencies that its queue implies
//	advance   parks it on the first event that holds it back; runs again when that one changes
//	submit    hands it to the executor of a stream
//	retire    takes it off the stream once the executor has ended it
//	complete  drops its references and ends its event
//
// Every command passes through its executor, a failed one as a marker, so that it keeps its
// place in its queue's order. Only one that runs inline (inline.go) takes none of these steps.
//
// A change of an event only moves its parked commands to ready. Whatever may change an event
// calls submitReady before it unlocks, so ready is empty whenever mu is free.
type scheduler struct {
	callbacks callbackRunner

	// mu guards what follows, and the state of the context's queues, streams, nodes, events and spans.
	mu     sync.Mutex
	queues map[*Queue]struct{}
	ready  []*node
	// offStream holds the commands that were parked or run on the host, until they complete.
	offStream map[*node]struct{}
	// pendingFrees counts the released memory objects that must end as soon as their commands
	// do, while some command is parked. Every command is watched meanwhile.
	pendingFrees int
	cleanups     []func() // to run after mu is released
	nodes        nodePool
}

func newScheduler() *scheduler {
	return &scheduler{queues: map[*Queue]struct{}{}, offStream: map[*node]struct{}{}}
}

func (s *scheduler) lock() { s.mu.Lock() }

// unlock releases mu, and then frees what could not be freed under it.
func (s *scheduler) unlock() {
	cleanups := s.cleanups
	if cleanups == nil {
		s.mu.Unlock()
		return
	}
	s.cleanups = nil
	s.mu.Unlock()
	for _, f := range cleanups {
		f()
	}
}

// enqueue takes a command into the graph, and reports whether the application is far ahead
// of the device. The event may be nil. A fault is that of a command which has run inline.
func (s *scheduler) enqueue(c *Command, event *Event, how *Submission, fault error) (farAhead bool) {
	q := c.queue
	s.lock()
	defer s.unlock()
	n := s.newNode(c)
	n.event, c.work.Observed = event, event != nil // an event that is added later only keeps order
	if fault != nil {
		n.err = fault
		s.reportFault(n)
	}
	if (q.options.Profiling || how.Timed) && event != nil {
		c.work.Profile, c.work.Count = true, q.options.Counters
		event.profiled().Queued = device.Now()
	}
	for _, e := range c.after {
		n.dependOn(e)
	}
	for _, e := range how.After {
		n.dependOn(e)
	}
	q.addImpliedDependencies(n)
	for _, e := range c.follows {
		n.follow(e)
	}
	if c.onHost != nil {
		n.ensureEvent()
	}

	// Awaited lets the executor wake no thread, so it must not outlast this call.
	c.work.Awaited = how.Blocking || how.Awaited
	s.advance(n)
	if n.stream == nil {
		c.work.Awaited = false
	}
	if n.stream == nil || c.onHost != nil {
		s.offStream[n] = struct{}{}
		q.hold(n.ensureEvent(), c.barrier)
	}
	stream := n.stream
	switch {
	case stream == nil:
	case c.work.Ran:
		s.retireThrough(stream, n.ticket) // while it is still in the cache
	case n.ticket%pollEvery == 0 || stream.backlog() > longestBacklog:
		s.poll(q)
	}
	s.submitReady()
	return stream != nil && stream.backlog() > longestBacklog
}

// The methods below need mu.

func (s *scheduler) newNode(c *Command) *node {
	c.queue.stopInline()
	c.queue.pending++
	return s.nodes.get(c)
}

// submitReady advances the commands whose events have changed, and those that this makes ready in turn.
func (s *scheduler) submitReady() {
	for i := 0; i < len(s.ready); i++ { // the list grows meanwhile
		n := s.ready[i]
		s.ready[i] = nil
		s.advance(n)
	}
	s.ready = s.ready[:0]
}

// advance submits the command, or parks it on the first event that holds it back.
func (s *scheduler) advance(n *node) {
	q := n.queue
	for ; n.resolved < len(n.dependencies); n.resolved++ {
		d := n.dependencies[n.resolved]
		if !d.event.canPrecede(q.device) {
			d.event.park(n)
			return
		}
		n.inheritFailure(d)
	}
	if q.fault != nil && !q.options.OutOfOrder {
		n.fail(ErrDependency)
	}
	if q.context.hasSeveralDomains() && !n.placed && n.err == nil {
		n.placed = true
		placeMemory(n)
		s.advance(n) // it may now depend on transfers
		return
	}
	s.submit(n)
}

// submit does not wait for the dependencies to end. That is sound because each one that has not
// ended is on an executor of the same device: earlier on the same stream, which runs in order,
// or on another, for which the command gets a fence.
func (s *scheduler) submit(n *node) {
	q := n.queue
	stream := q.streamFor(n)
	for _, d := range n.dependencies {
		n.inheritFailure(d)
		if e := d.event; !e.ended() && e.stream != stream {
			n.work.After = append(n.work.After, device.Fence{Executor: e.stream.executor, Ticket: e.ticket})
		}
	}
	if n.err != nil {
		n.work.Op = device.OpMarker
	}
	if n.work.Profile {
		n.event.profile.Submitted = device.Now()
	}
	if profile.On {
		n.work.Profile, n.work.Count = true, true
	}
	n.work.Profile = n.work.Profile || n.work.Launch.Timer != nil
	ticket, err := stream.executor.Submit(&n.work)
	if err != nil {
		n.err = err
		s.reportFault(n)
		n.work = device.Command{Op: device.OpMarker}
		ticket, _ = stream.executor.Submit(&n.work) // a plain marker cannot fail
	}

	n.stream, n.ticket = stream, ticket
	stream.add(n)
	if n.watched || q.closed || n.err != nil || s.pendingFrees > 0 {
		stream.watch(ticket)
	}
	if e := n.event; e != nil {
		e.stream, e.ticket, e.err = stream, ticket, n.err
		e.setStatus(Submitted)
	}
}

// pending yields every command that has not completed, some of them twice.
func (s *scheduler) pending() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for n := range s.offStream {
			if !yield(n) {
				return
			}
		}
		for q := range s.queues {
			for _, stream := range q.streams {
				for n := stream.head; n != nil; n = n.next {
					if !yield(n) {
						return
					}
				}
			}
		}
	}
}
