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
	// Counters adds Measurements to the profile of each event.
	Counters bool
	device.ExecutorOptions
}

// Queue orders commands for one device. A command goes to the executor as soon
// as all that it waits for has ended or is on an executor of the same device.
//
// When a command faults, the queue's later commands fail until the application
// has seen a failure: a read cannot succeed with the data of a faulted kernel.
type Queue struct {
	Owner any
	// OnFault, which may be set before the first command, hears of each fault, and of each failure
	// to move memory between devices. It must not call the core.
	OnFault func(error)

	context   *Context
	scheduler *scheduler // the context's
	device    device.Device
	domain    int
	first     stream
	// maxStreams bounds the streams of an out-of-order queue.
	maxStreams int
	internal   bool // holds no reference to the context
	inline     inlining

	// The rest is guarded by scheduler.mu.
	options QueueOptions
	streams []*stream
	pending int      // commands enqueued and not ended
	gate    *Event   // a parked or host command that all later ones must follow
	held    []*Event // out of order: the other parked and host commands
	barrier *Event   // the latest, if the queue uses several streams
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
	c.scheduler.lock()
	defer c.scheduler.unlock()
	c.scheduler.queues[q] = struct{}{}
	return q, nil
}

func (c *Context) newQueue(d device.Device, options QueueOptions) (*Queue, error) {
	executor, err := d.NewExecutor(options.ExecutorOptions)
	if err != nil {
		return nil, err
	}
	q := &Queue{context: c, scheduler: c.scheduler, device: d, domain: c.domainOf(d), options: options, maxStreams: int(d.Info().ParallelCommands)}
	q.first = stream{queue: q, executor: executor}
	q.streams = []*stream{&q.first}
	q.prepareInlining()
	return q, nil
}

// Context returns the queue's context.
func (q *Queue) Context() *Context { return q.context }

// Device returns the queue's device.
func (q *Queue) Device() device.Device { return q.device }

// Options returns the queue's options.
func (q *Queue) Options() QueueOptions {
	q.scheduler.lock()
	defer q.scheduler.unlock()
	return q.options
}

// sharedExecutorOptions describes one more executor for the queue, on the same compute units.
func (q *Queue) sharedExecutorOptions() device.ExecutorOptions {
	options := q.options.ExecutorOptions // they never change, so they need no lock
	options.Within = q.first.executor
	return options
}

// SetMode changes the ordering and profiling of later commands, after finishing
// the earlier ones.
func (q *Queue) SetMode(outOfOrder, profiling bool) error {
	err := q.Finish()
	q.scheduler.lock()
	defer q.scheduler.unlock()
	q.stopInline()
	q.options.OutOfOrder, q.options.Profiling = outOfOrder, profiling
	return err
}

// Release ends the queue once its commands have ended. It is called once.
func (q *Queue) Release() {
	q.scheduler.lock()
	q.scheduler.poll(q)
	q.scheduler.submitReady()
	if q.pending > 0 {
		q.close()
		q.scheduler.unlock()
		return
	}
	q.internal = true // so that the context's destructors can run on this thread
	q.close()
	q.scheduler.unlock()
	q.context.Release()
}

// Flush starts the commands that an executor has kept back.
func (q *Queue) Flush() {
	if flusher, keeps := q.first.executor.(device.Flusher); keeps {
		q.scheduler.lock()
		defer q.scheduler.unlock()
		flusher.Flush()
	}
}

// Finish waits for every command enqueued so far. It returns the fault of a
// command, if the application has not yet seen it fail.
func (q *Queue) Finish() error {
	if q.inline.allowed.Load() {
		q.scheduler.callbacks.awaitBriefly()
		return nil
	}
	q.scheduler.lock()
	var few [2]goal
	goals, blocked := q.appendGoals(few[:0]), q.isBlocked()
	fault, gate, inOrder := q.fault, q.gate, !q.options.OutOfOrder
	q.scheduler.unlock()
	switch {
	case inOrder && gate != nil: // It is the latest command.
		gate.AwaitEnd()
		fault = q.takeFault()
	case blocked:
		marker, err := q.Marker().Enqueue(Submission{Event: true})
		if err != nil {
			return err
		}
		marker.AwaitEnd()
		fault = q.takeFault()
	case len(goals) > 0:
		fault = awaitAll(goals)
	}
	q.scheduler.callbacks.awaitBriefly()
	if fault != nil {
		_ = q.takeFault() // the same one
	}
	return fault
}

func (q *Queue) checkWaitList(events []*Event) error {
	for _, e := range events {
		if e.context != q.context {
			return fmt.Errorf("%w: an event of the wait list and the queue", ErrContext)
		}
	}
	return nil
}

func (q *Queue) takeFault() error {
	q.scheduler.lock()
	defer q.scheduler.unlock()
	fault := q.fault
	q.fault = nil
	return fault
}

// The methods below need scheduler.mu.

func (q *Queue) close() {
	q.stopInline()
	q.closed = true
	q.watchAll()
	q.destroyIfDone()
}

func (q *Queue) destroyIfDone() {
	if !q.closed || q.pending > 0 {
		return
	}
	delete(q.scheduler.queues, q)
	for _, s := range slices.Backward(q.streams) {
		q.scheduler.cleanups = append(q.scheduler.cleanups, s.executor.Close)
	}
	if !q.internal {
		q.context.releaseLocked()
	}
}
