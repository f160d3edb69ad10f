package core

import (
	"fmt"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/device"
)

// Status is how far a command has come. It only falls.
type Status int32

// The statuses. Complete and Failed are final.
const (
	Failed Status = iota - 1
	Complete
	Running
	Submitted
	Queued
)

// Times holds a command's moments on the clock of device.Now.
type Times struct{ Queued, Submitted, Started, Ended int64 }

// Measurements is what a device recorded of a command besides its times.
type Measurements struct {
	// Counters may be nil.
	Counters *device.Counters
	Spans    []device.Span
}

// Event is the state of a command, or a state that the application sets.
type Event struct {
	context *Context
	queue   *Queue       // nil for a user event
	status  atomic.Int32 // written under scheduler.mu, read without it
	onHost  bool         // the command ends on a goroutine, after its ticket does

	// The rest is guarded by scheduler.mu, and fixed once status is final.
	stream    *stream       // nil until the command is submitted
	ticket    device.Ticket // zero unless the command is on its executor
	err       error         // may be known before the command ends
	profile   *eventProfile // nil unless somebody profiles
	listeners *listeners
}

type eventProfile struct {
	Times
	measurements *Measurements
}

// listeners is the part of an event that most events never need.
type listeners struct {
	parked    []*node
	callbacks []eventCallback
	changed   chan struct{} // closed when the command is submitted or ends
}

type eventCallback struct {
	on Status
	f  func(error)
}

func newCommandEvent(c *Command) *Event {
	e := &Event{context: c.queue.context, queue: c.queue, onHost: c.onHost != nil}
	e.status.Store(int32(Queued))
	return e
}

// NewUserEvent makes an event that ends when Resolve is called.
func (c *Context) NewUserEvent() *Event {
	e := &Event{context: c}
	e.status.Store(int32(Submitted))
	return e
}

// Context returns the event's context.
func (e *Event) Context() *Context { return e.context }

// Queue returns the command's queue, or nil for a user event.
func (e *Event) Queue() *Queue { return e.queue }

// Resolve ends a user event, as failed if cause is not nil.
func (e *Event) Resolve(cause error) error {
	if e.queue != nil {
		return fmt.Errorf("%w: not a user event", ErrValue)
	}
	e.context.scheduler.lock()
	if e.ended() {
		e.context.scheduler.unlock()
		return ErrResolved
	}
	callbacks := e.listen().callbacks
	e.listeners.callbacks = nil
	e.end(cause)
	e.context.scheduler.submitReady()
	e.context.scheduler.unlock()
	for _, callback := range callbacks {
		callback.f(cause)
	}
	return nil
}

// Status returns the present status, and the cause when that is Failed.
func (e *Event) Status() (Status, error) {
	if !e.ended() && e.queue != nil {
		e.queue.Flush()
		e.context.scheduler.lock()
		e.context.scheduler.poll(e.queue)
		e.context.scheduler.submitReady()
		e.context.scheduler.unlock()
	}
	status := Status(e.status.Load())
	if status == Failed {
		return Failed, e.observe()
	}
	return status, nil
}

// Times returns the profile of a complete command of a profiling queue.
func (e *Event) Times() (times Times, ok bool) {
	if status, _ := e.Status(); status != Complete || e.profile == nil || e.profile.Queued == 0 {
		return Times{}, false
	}
	return e.profile.Times, true
}

// Measurements returns those of a complete command of a queue with Counters.
func (e *Event) Measurements() (measurements Measurements, ok bool) {
	if status, _ := e.Status(); status != Complete || e.profile == nil || e.profile.measurements == nil {
		return Measurements{}, false
	}
	return *e.profile.measurements, true
}

// OnStatus calls f once, when the status is on or lower, with the cause if the
// event has failed by then. If that is so already, f runs before OnStatus returns.
func (e *Event) OnStatus(on Status, f func(error)) {
	e.context.scheduler.lock()
	if e.queue != nil {
		e.context.scheduler.poll(e.queue)
		e.context.scheduler.submitReady()
	}
	status := Status(e.status.Load())
	if status > on {
		e.listen().callbacks = append(e.listen().callbacks, eventCallback{on, f})
		e.watch()
	}
	e.context.scheduler.unlock()
	if status == Failed {
		f(e.err)
	} else if status <= on {
		f(nil)
	}
}

// Wait returns when the event has ended, with the cause if it failed.
func (e *Event) Wait() error {
	e.AwaitEnd()
	e.context.scheduler.callbacks.awaitBriefly()
	return e.observe()
}

// AwaitEnd returns when the event has ended. Unlike Wait, it leaves a fault unseen.
func (e *Event) AwaitEnd() {
	for !e.ended() {
		e.awaitChange()
	}
}

func (e *Event) awaitChange() {
	e.context.scheduler.lock()
	switch ticket := e.ticket; {
	case e.ended():
		e.context.scheduler.unlock()
	case ticket != 0:
		e.context.scheduler.unlock()
		_ = e.stream.await(ticket, device.Eager) // the event has its own error
	default:
		l := e.listen()
		if l.changed == nil {
			l.changed = make(chan struct{})
		}
		changed := l.changed
		e.context.scheduler.unlock()
		<-changed
	}
}

// observe returns the error of an ended event. The application then knows of
// any fault, and the queue may go on.
func (e *Event) observe() error {
	if e.err != nil && e.queue != nil {
		_ = e.queue.takeFault() // e.err stands for it
	}
	return e.err
}

func (e *Event) ended() bool { return e.status.Load() <= int32(Complete) }

func (e *Event) succeeded() bool { return e.status.Load() == int32(Complete) }

// The methods below need scheduler.mu.

// canPrecede reports whether a command that is submitted to the device now can be made to follow
// this event: it has ended, or the same device will end it.
func (e *Event) canPrecede(d device.Device) bool {
	return e.ended() || e.ticket != 0 && !e.onHost && e.queue.device == d
}

func (e *Event) profiled() *eventProfile {
	if e.profile == nil {
		e.profile = new(eventProfile)
	}
	return e.profile
}

func (e *Event) listen() *listeners {
	if e.listeners == nil {
		e.listeners = new(listeners)
	}
	return e.listeners
}

// park has a command advance again when the event's status changes.
func (e *Event) park(n *node) {
	l := e.listen()
	l.parked = append(l.parked, n)
	e.watch()
}

// watch has a submitted command retired as soon as it ends.
func (e *Event) watch() {
	if e.ticket != 0 {
		e.stream.watch(e.ticket)
	}
}

func (e *Event) end(err error) {
	e.err, e.ticket = err, 0
	if err != nil {
		e.setStatus(Failed)
	} else {
		e.setStatus(Complete)
	}
}

func (e *Event) setStatus(status Status) {
	e.status.Store(int32(status))
	if e.listeners != nil {
		e.notifyListeners(status)
	}
}

func (e *Event) notifyListeners(status Status) {
	l := e.listeners
	var cause error
	if status == Failed {
		cause = e.err
	}
	for on := Submitted; on >= max(status, Complete); on-- {
		kept := l.callbacks[:0]
		for _, callback := range l.callbacks {
			if callback.on == on {
				e.context.scheduler.callbacks.post(func() { callback.f(cause) })
			} else {
				kept = append(kept, callback)
			}
		}
		l.callbacks = kept
	}
	e.context.scheduler.ready = append(e.context.scheduler.ready, l.parked...)
	l.parked = nil
	if l.changed != nil {
		close(l.changed)
		l.changed = nil
	}
	if len(l.callbacks) == 0 {
		e.listeners = nil
	} else {
		e.watch()
	}
}
