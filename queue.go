package heddle

import (
	"context"
	"time"

	"github.com/heddle-cl/heddle/internal/core"
)

// Queue runs commands on one device, in order. When a kernel faults, the commands behind it fail
// too, until a wait has returned the error.
type Queue struct {
	device    Device
	queue     *core.Queue
	group     *group
	faults    faults
	resources map[resource]struct{} // nil once closed; guarded by group.mu
}

// A resource is an object of the core that lives no longer than its queue.
type resource interface{ Release() }

// Device returns the queue's device.
func (q *Queue) Device() Device { return q.device }

// Wait returns when every command so far has ended, with the error of one that failed.
func (q *Queue) Wait(ctx context.Context) error { return q.wait(ctx) }

// wait also waits for the commands of other queues that stand before some uses of memory.
func (q *Queue) wait(ctx context.Context, before ...use) error {
	event, err := q.enqueue(submission{Submission: core.Submission{Event: true}, prepare: func(uses *[]use) (*core.Command, error) {
		*uses = before
		return q.queue.Marker(), nil
	}})
	if err != nil {
		return err
	}
	return event.Wait(ctx)
}

// Close frees the queue, with its programs and buffers. Commands already queued still run.
func (q *Queue) Close() {
	q.group.mu.Lock()
	defer q.group.mu.Unlock()
	if q.resources == nil {
		return
	}
	for r := range q.resources {
		r.Release()
	}
	q.resources = nil
	q.queue.Release()
}

// adopt makes a resource, which the queue then owns.
func adopt[R resource](q *Queue, create func() (R, error)) (r R, err error) {
	q.group.mu.Lock()
	defer q.group.mu.Unlock()
	if q.resources == nil {
		return r, ErrClosed
	}
	r, err = create()
	if err == nil {
		q.resources[r] = struct{}{}
	}
	return r, err
}

func (q *Queue) release(r resource) {
	q.group.mu.Lock()
	defer q.group.mu.Unlock()
	if q.owns(r) {
		delete(q.resources, r)
		r.Release()
	}
}

// owns needs group.mu.
func (q *Queue) owns(r resource) bool {
	_, ok := q.resources[r]
	return ok
}

// A submission is a command before it is made.
type submission struct {
	// prepare makes the command, under group.mu. It adds the memory that the command uses.
	prepare func(uses *[]use) (*core.Command, error)
	// needs must be open, unless it is nil.
	needs resource
	core.Submission
}

// enqueue queues a command. It has an event if the submission asks for one.
func (q *Queue) enqueue(s submission) (*Event, error) {
	q.group.mu.RLock()
	defer q.group.mu.RUnlock()
	if q.resources == nil || s.needs != nil && !q.owns(s.needs) {
		return nil, ErrClosed
	}
	var uses []use
	command, err := s.prepare(&uses)
	if err != nil {
		return nil, exportFault(err)
	}
	event, err := q.enqueueInOrder(command, s.Submission, uses)
	if err != nil || !s.Event {
		return nil, err
	}
	return &Event{q, event}, nil
}

// Event is the state of a launch.
type Event struct {
	queue *Queue
	event *core.Event
}

// Wait returns when the launch has ended, with its error.
func (e *Event) Wait(ctx context.Context) error {
	// A wait that is given up must leave a fault for the next.
	if err := await(ctx, func() error { e.event.AwaitEnd(); return nil }); err != nil {
		return err
	}
	return e.queue.report(e.event.Wait())
}

// Duration returns how long the launch ran on the device. It is zero until that has succeeded.
func (e *Event) Duration() time.Duration {
	times, _ := e.event.Times()
	return time.Duration(times.Ended - times.Started)
}
