package core

import (
	"fmt"
	"slices"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/profile"
)

// pollEvery is how many commands are submitted between two looks at the
// executor. Looking costs a cache miss or a driver call.
const pollEvery = 32

// QueueOptions describes a queue.
type QueueOptions struct {
	OutOfOrder bool
	Profiling  bool
	// Insight adds counters and spans to the profile of each event.
	Insight bool
	device.ExecutorOptions
}

// Queue orders commands for one device. A command goes to the executor as soon
// as all that it waits for has ended or is on an executor of the same device,
// so there is nothing to flush.
//
// When a command faults, the queue's later commands fail until the application
// has seen a failure: a read cannot succeed with the data of a faulted kernel.
type Queue struct {
	Owner any

	context  *Context
	device   device.Device
	domain   int
	executor device.Executor
	internal bool // holds no reference to the context

	// The rest is guarded by Context.mu.
	options    QueueOptions
	pending    int           // commands enqueued and not ended
	head, tail *Command      // those on the executor
	last       device.Ticket // the latest submitted
	gate       *Event        // an unsubmitted command that later ones must follow
	held       []*Event      // out of order: the unsubmitted commands
	watched    device.Ticket // the watcher stays until this is retired
	watching   bool
	fault      error         // not yet seen by the application
	skipped    device.Ticket // commands up to this were submitted behind a fault
	closed     bool
	track      profile.Track // zero until the profile has a command of the queue
}

// NewQueue makes a queue.
func (c *Context) NewQueue(d device.Device, options QueueOptions) (*Queue, error) {
	if !c.Has(d) {
		return nil, fmt.Errorf("%w: not in the context", ErrDevice)
	}
	q, err := c.newQueue(d, options)
	if err != nil {
		return nil, err
	}
	c.Retain()
	c.mu.Lock()
	defer c.unlock()
	c.queues[q] = struct{}{}
	return q, nil
}

func (c *Context) newQueue(d device.Device, options QueueOptions) (*Queue, error) {
	executor, err := d.NewExecutor(options.ExecutorOptions)
	if err != nil {
		return nil, err
	}
	return &Queue{context: c, device: d, domain: c.domainOf(d), executor: executor, options: options}, nil
}

// Context returns the queue's context.
func (q *Queue) Context() *Context { return q.context }

// Device returns the queue's device.
func (q *Queue) Device() device.Device { return q.device }

// Options returns the queue's options.
func (q *Queue) Options() QueueOptions {
	q.context.mu.Lock()
	defer q.context.unlock()
	return q.options
}

// SetMode changes the ordering and profiling of later commands, after finishing
// the earlier ones.
func (q *Queue) SetMode(outOfOrder, profiling bool) error {
	err := q.Finish()
	q.context.mu.Lock()
	defer q.context.unlock()
	q.options.OutOfOrder, q.options.Profiling = outOfOrder, profiling
	return err
}

// Release ends the queue once its commands have ended. It is called once.
func (q *Queue) Release() {
	q.context.mu.Lock()
	q.poll()
	if q.pending > 0 {
		q.close()
		q.context.unlock()
		return
	}
	q.internal = true // so that the context's destructors can run on this thread
	q.close()
	q.context.unlock()
	q.context.Release()
}

// Finish waits for every command enqueued so far. It returns the fault of a
// command, if the application has not yet seen it fail.
func (q *Queue) Finish() error {
	q.context.mu.Lock()
	ticket, running, blocked := q.last, q.head != nil, q.blocked()
	fault := q.fault
	q.context.unlock()
	switch {
	case blocked:
		marker, err := q.Marker().Enqueue(Submission{Event: true})
		if err != nil {
			return err
		}
		for !marker.ended() {
			marker.awaitChange()
		}
		fault = q.takeFault()
	case running:
		fault = q.await(ticket, device.Eager)
	}
	q.context.callbacks.settle()
	if fault != nil {
		_ = q.takeFault() // the same one
	}
	return fault
}

func (q *Queue) takeFault() error {
	q.context.mu.Lock()
	defer q.context.unlock()
	fault := q.fault
	q.fault = nil
	return fault
}

// await waits for a ticket and retires it. It returns the queue's unseen fault.
func (q *Queue) await(ticket device.Ticket, mode device.WaitMode) error {
	q.executor.Wait(ticket, mode)
	q.context.mu.Lock()
	defer q.context.unlock()
	q.retireThrough(ticket)
	if mode == device.Idle {
		q.poll()
	}
	return q.fault
}

// The methods below need Context.mu.

// blocked reports whether any command is yet to be submitted, or runs on the host.
func (q *Queue) blocked() bool {
	if q.gate != nil && q.gate.precedes(q.device) {
		q.gate = nil
	}
	q.dropSubmitted()
	return q.gate != nil || len(q.held) > 0
}

func (q *Queue) dropSubmitted() {
	if len(q.held) > 0 {
		q.held = slices.DeleteFunc(q.held, func(e *Event) bool { return e.precedes(q.device) })
	}
}

// hold records a command that later ones cannot yet follow on the executor.
func (q *Queue) hold(e *Event, barrier bool) {
	if barrier || !q.options.OutOfOrder {
		q.gate = e
		return
	}
	if len(q.held) == cap(q.held) {
		q.dropSubmitted()
		q.held = slices.Grow(q.held, len(q.held)+1)
	}
	q.held = append(q.held, e)
}

func (q *Queue) poll() {
	if q.head != nil {
		q.retireThrough(q.executor.Ended())
	}
}

func (q *Queue) retireThrough(ticket device.Ticket) {
	for q.head != nil && q.head.ticket <= ticket {
		c := q.head
		q.head = c.next
		c.retire()
	}
	if q.head != nil && q.head.event != nil && Status(q.head.event.status.Load()) > Running {
		q.head.event.setStatus(Running)
	}
}

// watch has a goroutine retire commands as they end, up to a ticket.
func (q *Queue) watch(ticket device.Ticket) {
	q.watched = max(q.watched, ticket)
	if !q.watching && q.head != nil && q.head.ticket <= q.watched {
		q.watching = true
		go func() { _ = guarded(q.runWatcher) }() // waits still retire without it
	}
}

func (q *Queue) runWatcher() error {
	for {
		q.context.mu.Lock()
		if q.head == nil || q.head.ticket > q.watched {
			q.watching = false
			q.context.unlock()
			return nil
		}
		ticket := q.head.ticket
		q.context.unlock()
		_ = q.await(ticket, device.Idle) // the fault is the application's to see
	}
}

func (q *Queue) close() {
	q.closed = true
	q.watch(q.last)
	q.destroyIfDone()
}

func (q *Queue) destroyIfDone() {
	if !q.closed || q.pending > 0 {
		return
	}
	c := q.context
	delete(c.queues, q)
	c.cleanups = append(c.cleanups, q.executor.Close)
	if !q.internal {
		c.releaseLocked()
	}
}
