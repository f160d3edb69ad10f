package core

import (
	"fmt"
	"sync"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/checker"
	"github.com/heddle-cl/heddle/internal/device"
)

// Command is work that a queue's methods have checked and readied. The caller
// must pass it on with Enqueue or Discard, and not touch it afterwards.
type Command struct {
	queue      *Queue
	work       device.Command
	uses       []use           // each holds a reference
	held       []*Mem          // references that are no uses
	program    *instance       // of a launch; holds a reference
	kernel     *abi.Kernel     // of a launch
	localBytes uint64          // of a launch's arguments, without padding
	checked    *checker.Launch // of a launch on a device that checks
	take       *take           // of a replay; holds a reference
	onHost     func() error    // runs on a goroutine in place of device work
	bytes      []byte          // the argument block or the fill pattern
	joins      bool            // without a wait list, follows all earlier commands
	barrier    bool            // all later commands follow it
	prompt     bool            // its end has effects that must not wait for a query

	// The rest is guarded by Context.mu.
	after    []dependency
	resolved int  // how many of after no longer hold the command back
	placed   bool // its memory is in the right domains, or on the way
	event    *Event
	strand   *strand
	ticket   device.Ticket
	err      error
	next     *Command
}

type dependency struct {
	event *Event
	// orderOnly says that the event's failure is not the command's.
	orderOnly bool
}

// Submission says how a command is enqueued.
type Submission struct {
	// After lists the events to wait for. It is not kept.
	After []*Event
	// Event asks for the command's event.
	Event bool
	// Blocking has Enqueue wait for the command and return its error.
	Blocking bool
}

var spareCommands = sync.Pool{New: func() any { return new(Command) }}

func (q *Queue) newCommand(op device.Op) *Command {
	c := spareCommands.Get().(*Command)
	c.queue, c.work.Op = q, op
	return c
}

// Marker readies a command that does nothing. Without a wait list it follows all
// earlier commands.
func (q *Queue) Marker() *Command {
	c := q.newCommand(device.OpMarker)
	c.joins = true
	return c
}

// Barrier readies a marker that all later commands follow.
func (q *Queue) Barrier() *Command {
	c := q.Marker()
	c.barrier = true
	return c
}

// After has the command wait for an event of its context, whatever its wait list.
func (c *Command) After(e *Event) { c.after = append(c.after, dependency{event: e}) }

// Enqueue hands the command to its queue. The event is nil unless it was asked
// for; a blocking command that failed returns both its event and its error.
func (c *Command) Enqueue(s Submission) (*Event, error) {
	if _, err := c.discardIf(c.queue.checkWaitList(s.After)); err != nil {
		return nil, err
	}
	for _, e := range s.After {
		c.After(e)
	}
	if s.Event || s.Blocking {
		c.ensureEvent()
	}
	event := c.event
	if farAhead := c.enqueue(s.Blocking); farAhead {
		pauseForBacklog()
	}
	var err error
	if s.Blocking {
		err = event.Wait()
	}
	if !s.Event {
		return nil, err
	}
	return event, err
}

func (q *Queue) checkWaitList(events []*Event) error {
	for _, e := range events {
		if e.context != q.context {
			return fmt.Errorf("%w: an event of the wait list and the queue", ErrContext)
		}
	}
	return nil
}

// Discard drops a command that will not be enqueued.
func (c *Command) Discard() {
	for _, u := range c.uses {
		u.mem.release()
	}
	for _, m := range c.held {
		m.release()
	}
	if c.program != nil {
		c.program.release()
	}
	if c.take != nil {
		c.take.release()
	}
	c.recycle()
}

// discardIf passes on a command, or the error that making it met.
func (c *Command) discardIf(err error) (*Command, error) {
	if err != nil {
		c.Discard()
		return nil, err
	}
	return c, nil
}

func (c *Command) recycle() {
	clear(c.uses)
	clear(c.after)
	clear(c.work.After)
	uses, after, fences, bytes := c.uses[:0], c.after[:0], c.work.After[:0], c.bytes[:0]
	*c = Command{}
	c.uses, c.after, c.work.After, c.bytes = uses, after, fences, bytes
	spareCommands.Put(c)
}

func (c *Command) ensureEvent() *Event {
	if c.event == nil {
		c.event = &Event{context: c.queue.context, queue: c.queue, onHost: c.onHost != nil, strand: c.strand, ticket: c.ticket}
		c.event.status.Store(int32(Queued))
	}
	return c.event
}
