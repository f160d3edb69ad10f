package core

import (
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/profile"
)

// The scheduler's steps after a command has run. All but runOnHost need its lock, and their
// callers then call submitReady.

var errSkipped = fmt.Errorf("%w: commands did not run, since one before them waited for a command that faulted", ErrResources)

// poll retires the commands of a queue that have ended.
func (s *scheduler) poll(q *Queue) {
	for _, stream := range q.streams {
		s.pollStream(stream)
	}
}

func (s *scheduler) pollStream(stream *stream) {
	if stream.head != nil {
		s.retireThrough(stream, stream.executor.Ended())
	}
}

// retireThrough retires a stream's commands up to a ticket that has ended.
func (s *scheduler) retireThrough(stream *stream, ticket device.Ticket) {
	for stream.head != nil && stream.head.ticket <= ticket {
		n := stream.head
		stream.head = n.next
		s.retire(n)
	}
	if n := stream.head; n != nil && n.event != nil && Status(n.event.status.Load()) > Running {
		n.event.setStatus(Running)
	}
}

func (s *scheduler) retire(n *node) {
	outcome := n.stream.executor.Retire(n.ticket)
	// No event may be seen complete before those that it waited for.
	for _, d := range n.dependencies {
		if e := d.event; e.ticket != 0 && e.stream != n.stream && len(n.work.After) > 0 {
			s.retireThrough(e.stream, e.ticket)
		}
		n.inheritFailure(d)
	}
	if n.ticket <= n.stream.skipped {
		n.fail(ErrDependency)
	} else if outcome.Err != nil {
		s.noteFailure(n, &outcome)
	}
	if n.onHost != nil && n.err == nil {
		n.event.ticket = 0
		n.event.setStatus(Running)
		go s.runOnHost(n)
		return
	}
	if timer := n.work.Launch.Timer; timer != nil && n.err == nil && outcome.End != 0 {
		timer.Record(time.Duration(outcome.End - outcome.Start))
	}
	if profile.On {
		recordGroups(n, outcome.Spans)
	}
	if n.work.Count {
		n.ensureEvent().profiled().measurements = &Measurements{outcome.Counters, outcome.Spans}
	}
	s.complete(n, outcome.Start, outcome.End)
}

// noteFailure handles a command that failed on its executor, which skips all that stand behind it.
func (s *scheduler) noteFailure(n *node, outcome *device.Outcome) {
	q, stream := n.queue, n.stream
	stream.skipped = stream.last
	if n.err == nil && !errors.Is(outcome.Err, device.ErrFence) {
		n.err = outcome.Err
		if n.snapshot != nil && outcome.HasPart {
			n.err = explainFault(n.snapshot.batched[outcome.Part].Command, n.err)
		}
		s.reportFault(n)
		return
	}
	n.fail(ErrDependency)
	// The fault was another stream's. Commands that did not wait for it are lost too, and may
	// have no event to show that, so the queue must.
	if stream.head != nil && q.fault == nil && !q.internal {
		q.fault = errSkipped
	}
}

// reportFault records that a device failed a command, and tells the application.
func (s *scheduler) reportFault(n *node) {
	q := n.queue
	n.err = explainFault(n.Command, n.err)
	if !q.internal {
		q.fault = n.err
	}
	if q.OnFault != nil {
		q.OnFault(n.err)
	}
	if notify := q.context.notify; notify != nil {
		message := n.err.Error()
		s.callbacks.post(func() { notify(message) })
	}
}

func (s *scheduler) runOnHost(n *node) {
	debug.SetPanicOnFault(true) // it may touch memory that the application has unmapped
	start := device.Now()
	err := guarded(n.onHost)
	s.lock()
	defer s.unlock()
	n.err = err
	if err != nil && (n.kernel != nil || n.snapshot != nil) {
		s.reportFault(n)
	}
	s.complete(n, start, device.Now())
	s.submitReady()
}

func (s *scheduler) complete(n *node, start, end int64) {
	q := n.queue
	if profile.On {
		recordCommand(n, start, end)
	}
	// References go first: whoever sees the event end may release the objects
	// and expect them to be gone.
	s.dropReferences(n.Command)
	if e := n.event; e != nil {
		delete(s.offStream, n)
		if e.profile != nil || profile.On {
			p := e.profiled()
			p.Started = max(start, p.Submitted)
			p.Ended = max(end, p.Started)
			if n.serves != nil && n.onHost != nil {
				n.serves.lendTimes(p)
			}
		}
		e.end(n.err)
	}
	q.pending--
	q.allowInline()
	q.destroyIfDone()
	s.nodes.put(n)
}

// dropReferences is Command.Discard under the lock. A last release has to wait until that is free,
// and goes to the callbacks' thread if it may run the application's code.
func (s *scheduler) dropReferences(c *Command) {
	for _, u := range c.uses {
		u.mem.releaseLocked()
	}
	for _, m := range c.held {
		if !releaseUnlessLast(&m.refs) {
			s.callbacks.post(m.release)
		}
	}
	if c.program != nil && !releaseUnlessLast(&c.program.refs) {
		s.cleanups = append(s.cleanups, c.program.release)
	}
	if c.snapshot != nil && !releaseUnlessLast(&c.snapshot.refs) {
		s.callbacks.post(c.snapshot.release)
	}
	if c.onRelease != nil {
		s.callbacks.post(c.onRelease)
	}
}
