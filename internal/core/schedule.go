package core

import (
	"errors"
	"runtime/debug"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/profile"
)

// A command's life: enqueue, advance (again each time that it is unparked),
// submit, retire, end. Every command passes through its executor, a failed one
// as a marker, so that it keeps its place in the queue's order.

func (c *Command) enqueue(awaited bool) (farAhead bool) {
	q := c.queue
	q.context.mu.Lock()
	defer q.context.unlock()
	q.pending++
	c.work.Observed = c.event != nil // the events added from here on only keep order
	if q.options.Profiling && c.event != nil {
		c.work.Profile, c.work.Count = true, q.options.Insight
		c.event.profiled().Queued = device.Now()
	}
	if c.joins && len(c.after) == 0 {
		for _, e := range q.held {
			c.follow(e)
		}
		clear(q.held)
		q.held = q.held[:0]
		for _, s := range q.strands {
			if s.head != nil && q.spreads() {
				c.follow(s.tail.ensureEvent())
			}
		}
	}
	if c.follow(q.barrier); c.barrier && q.spreads() {
		q.barrier = c.ensureEvent()
	}
	if q.gate != nil && q.gate.precedes(q.device) {
		q.gate = nil
	}
	c.follow(q.gate)
	if c.onHost != nil {
		c.ensureEvent()
	}

	c.work.Awaited = awaited
	c.advance()
	if c.ticket == 0 {
		c.work.Awaited = false
	}
	if c.ticket == 0 || c.onHost != nil {
		q.hold(c.ensureEvent(), c.barrier)
	}
	s := c.strand
	if s == nil {
		return false
	}
	if c.work.Ran {
		s.retireThrough(c.ticket) // while it is still in the cache
	} else if c.ticket%pollEvery == 0 || s.backlog() > longestBacklog {
		q.poll()
	}
	return s.backlog() > longestBacklog
}

// The methods below need Context.mu.

// follow orders the command after an event, which may be nil.
func (c *Command) follow(e *Event) {
	if e != nil && !e.ended() {
		c.after = append(c.after, dependency{event: e, orderOnly: true})
	}
}

// advance submits the command, or parks it on the first event that holds it back.
func (c *Command) advance() {
	q := c.queue
	for ; c.resolved < len(c.after); c.resolved++ {
		d := c.after[c.resolved]
		if !d.event.precedes(q.device) {
			d.event.listen().parked = append(d.event.listen().parked, c)
			d.event.watch()
			return
		}
		c.inherit(d)
	}
	if c.err == nil && q.fault != nil && !q.options.OutOfOrder {
		c.err = ErrDependency
	}
	if len(q.context.domains) > 1 && !c.placed && c.err == nil {
		c.placed = true
		c.place()
		c.advance()
		return
	}
	c.submit()
}

func (c *Command) inherit(d dependency) {
	if d.event.err != nil && !d.orderOnly && c.err == nil {
		c.err = ErrDependency
	}
}

func (c *Command) submit() {
	q := c.queue
	s := q.strandFor(c)
	for _, d := range c.after {
		c.inherit(d)
		if e := d.event; !e.ended() && e.strand != s {
			c.work.After = append(c.work.After, device.Fence{Executor: e.strand.executor, Ticket: e.ticket})
		}
	}
	if c.err != nil {
		c.work.Op = device.OpMarker
	}
	if c.work.Profile {
		c.event.profile.Submitted = device.Now()
	}
	if profile.On {
		c.work.Profile, c.work.Count = true, true
	}
	var err error
	if c.ticket, err = s.executor.Submit(&c.work); err != nil {
		c.err = err
		q.noteFault(c)
		c.work = device.Command{Op: device.OpMarker}
		c.ticket, _ = s.executor.Submit(&c.work) // a plain marker cannot fail
	}

	c.strand = s
	s.add(c)
	if c.prompt || q.closed || c.err != nil || q.context.orphans > 0 {
		s.watch(c.ticket)
	}
	if e := c.event; e != nil {
		e.strand, e.ticket, e.err = s, c.ticket, c.err
		e.setStatus(Submitted)
	}
}

// retire takes an ended command off its executor.
func (c *Command) retire() {
	q, s := c.queue, c.strand
	outcome := s.executor.Retire(c.ticket)
	for _, d := range c.after {
		if e := d.event; e.ticket != 0 && e.strand != s && len(c.work.After) > 0 {
			e.strand.retireThrough(e.ticket)
		}
		c.inherit(d)
	}
	switch {
	case c.ticket <= s.skipped:
		if c.err == nil {
			c.err = ErrDependency
		}
	case outcome.Err != nil:
		s.skipped = s.last
		if c.err == nil && errors.Is(outcome.Err, device.ErrFence) {
			c.err = ErrDependency
		} else if c.err == nil {
			c.err = outcome.Err
			if c.take != nil && outcome.HasPart {
				c.err = c.take.steps[outcome.Part].explain(c.err)
			}
			q.noteFault(c)
		}
	}
	if c.onHost != nil && c.err == nil {
		c.event.ticket = 0
		c.event.setStatus(Running)
		go c.runOnHost()
		return
	}
	if profile.On {
		c.recordGroups(outcome.Spans)
	}
	if c.work.Count {
		c.ensureEvent().profiled().insight = &Insight{outcome.Counters, outcome.Spans}
	}
	c.end(outcome.Start, outcome.End)
}

func (c *Command) runOnHost() {
	debug.SetPanicOnFault(true) // it may touch memory that the application has unmapped
	start := device.Now()
	err := guarded(c.onHost)
	context := c.queue.context
	context.mu.Lock()
	defer context.unlock()
	if c.err = err; err != nil && c.kernel != nil {
		c.queue.noteFault(c)
	}
	c.end(start, device.Now())
}

func (c *Command) end(start, end int64) {
	q := c.queue
	if profile.On {
		c.record(start, end)
	}
	// References go first: whoever sees the event end may release the objects
	// and expect them to be gone.
	for _, u := range c.uses {
		u.mem.releaseLocked()
	}
	for _, m := range c.held {
		if !releaseUnlessLast(&m.refs) {
			q.context.callbacks.post(m.release) // it may be of another context
		}
	}
	if c.program != nil && !releaseUnlessLast(&c.program.refs) {
		q.context.cleanups = append(q.context.cleanups, c.program.release)
	}
	if c.take != nil && !releaseUnlessLast(&c.take.refs) {
		q.context.callbacks.post(c.take.release) // it may end objects that have destructors
	}
	if e := c.event; e != nil {
		if e.profile != nil || profile.On {
			p := e.profiled()
			p.Started = max(start, p.Submitted)
			p.Ended = max(end, p.Started)
		}
		e.end(c.err)
	}
	q.pending--
	q.destroyIfDone()
	c.recycle()
}

// noteFault records that a device failed a command, and tells the application.
func (q *Queue) noteFault(c *Command) {
	c.err = c.explain(c.err)
	if !q.internal {
		q.fault = c.err
	}
	if notify := q.context.notify; notify != nil {
		message := c.err.Error()
		q.context.callbacks.post(func() { notify(message) })
	}
}
