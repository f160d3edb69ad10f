package heddle

import (
	"context"
	"sync"
	"time"

	"github.com/heddle-cl/heddle/internal/core"
)

// Queue runs commands on one device, in order. When a kernel faults, the commands behind it fail
// too, until a wait has returned the error.
type Queue struct {
	device Device
	queue  *core.Queue

	// mu is held for reading while a call uses the core's objects, and for writing to release one.
	mu        sync.RWMutex
	resources map[resource]struct{} // nil once closed
}

// A resource is an object of the core that lives no longer than its queue.
type resource interface{ Release() }

// Device returns the queue's device.
func (q *Queue) Device() Device { return q.device }

// Wait returns when every command so far has ended, with the error of one that failed.
func (q *Queue) Wait(ctx context.Context) error {
	event, err := q.enqueue(func() (*core.Command, error) { return q.queue.Marker(), nil })
	if err != nil {
		return err
	}
	return event.Wait(ctx)
}

// Close frees the queue, with its programs and buffers. Commands already queued still run.
func (q *Queue) Close() {
	q.mu.Lock()
	defer q.mu.Unlock()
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
	q.mu.Lock()
	defer q.mu.Unlock()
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
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.owns(r) {
		delete(q.resources, r)
		r.Release()
	}
}

// owns needs mu.
func (q *Queue) owns(r resource) bool {
	_, ok := q.resources[r]
	return ok
}

// enqueue queues the command that prepare makes from the given resources.
func (q *Queue) enqueue(prepare func() (*core.Command, error), uses ...resource) (*Event, error) {
	q.mu.RLock()
	defer q.mu.RUnlock()
	open := q.resources != nil
	for _, r := range uses {
		open = open && q.owns(r)
	}
	if !open {
		return nil, ErrClosed
	}
	command, err := prepare()
	if err != nil {
		return nil, err
	}
	event, err := command.Enqueue(core.Submission{Event: true})
	if err != nil {
		return nil, err
	}
	return &Event{event}, nil
}

// Event is the state of a launch.
type Event struct{ event *core.Event }

// Wait returns when the launch has ended, with its error.
func (e *Event) Wait(ctx context.Context) error { return await(ctx, e.event.Wait) }

// Duration returns how long the launch ran on the device. It is zero until that has succeeded.
func (e *Event) Duration() time.Duration {
	times, _ := e.event.Times()
	return time.Duration(times.Ended - times.Started)
}
