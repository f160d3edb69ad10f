package core

import (
	"fmt"
	"slices"

	"github.com/heddle-cl/heddle/internal/device"
)

// QueueOptions describes a queue.
type QueueOptions struct {
	OutOfOrder bool
	Profiling  bool
	// Insight adds counters and spans to the profile of each event.
	Insight bool
	device.ExecutorOptions
}

// Queue orders commands for one device. A command goes to the executor as soon
// as all that it waits for has ended or is on an executor of the same device.
//
// When a command faults, the queue's later commands fail until the application
// has seen a failure: a read cannot succeed with the data of a faulted kernel.
type Queue struct {
	Owner any

	context *Context
	device  device.Device
	domain  int
	first   strand
	// mostStrands bounds the strands of an out-of-order queue.
	mostStrands int
	internal    bool // holds no reference to the context

	// The rest is guarded by Context.mu.
	options QueueOptions
	strands []*strand
	pending int      // commands enqueued and not ended
	gate    *Event   // an unsubmitted command that later ones must follow
	held    []*Event // out of order: the unsubmitted commands
	barrier *Event   // the latest, if the queue spreads
	fault   error    // not yet seen by the application
	closed  bool
	number  int64 // zero until the profile has a command of the queue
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
	q := &Queue{context: c, device: d, domain: c.domainOf(d), options: options, mostStrands: int(d.Info().ParallelCommands)}
	q.first = strand{queue: q, executor: executor}
	q.strands = []*strand{&q.first}
	return q, nil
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

// Flush starts the commands that an executor has kept back.
func (q *Queue) Flush() {
	if flusher, keeps := q.first.executor.(device.Flusher); keeps {
		q.context.mu.Lock()
		defer q.context.unlock()
		flusher.Flush()
	}
}

// Finish waits for every command enqueued so far. It returns the fault of a
// command, if the application has not yet seen it fail.
func (q *Queue) Finish() error {
	q.context.mu.Lock()
	var few [2]goal
	goals, blocked := q.goals(few[:0]), q.blocked()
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
	case len(goals) > 0:
		fault = awaitAll(goals)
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

func (q *Queue) close() {
	q.closed = true
	q.watchAll()
	q.destroyIfDone()
}

func (q *Queue) destroyIfDone() {
	if !q.closed || q.pending > 0 {
		return
	}
	c := q.context
	delete(c.queues, q)
	for _, s := range slices.Backward(q.strands) {
		c.cleanups = append(c.cleanups, s.executor.Close)
	}
	if !q.internal {
		c.releaseLocked()
	}
}
