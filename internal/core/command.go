package core

import (
	"fmt"
	"slices"
	"sync"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/checker"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/profile"
)

// Command is validated work, with references to all that it needs. A queue's methods make
// it. The caller must pass it on with Enqueue, Discard or CommandBuffer.Add, and not touch it
// afterwards. When it runs is the business of the scheduler, which wraps it in a node.
type Command struct {
	queue *Queue
	work  device.Command
	// onHost, if not nil, runs on a goroutine once the work, then a marker, has ended.
	onHost   func() error
	bytes    []byte           // the argument block or the fill pattern
	prepared device.Kernel    // of a launch that has its code
	kernel   *abi.Kernel      // of a launch
	checks   *checker.Launch  // of a launch on a device that checks
	captured *capturedLaunch  // of a launch that is to be saved
	serves   *capturedLaunch  // of a command that only helps to save one
	profiled *profile.Details // of a launch, if the profile is on

	// The command holds a reference to each of these.
	uses      useList
	held      []*Mem // needs no coherence, and may be of another context
	program   *instance
	snapshot  *snapshot
	onRelease func()

	after   []*Event // besides the wait list
	follows []*Event // likewise, but their failure is not the command's
	// waitsForAll says that without a wait list it follows all earlier commands of its queue.
	waitsForAll bool
	// barrier says that all later commands of its queue follow it.
	barrier bool
	// watched says that its end has effects, such as output, that must not wait for a query.
	watched bool
	// indirect says that the application has let the kernel follow pointers that it finds in memory.
	indirect bool
	// unknownPointers says that it has pointers whose memory objects, if any, are not known.
	unknownPointers bool
}

// Submission says how a command is enqueued.
type Submission struct {
	// After lists the events to wait for. It is not kept.
	After []*Event
	// Event asks for the command's event.
	Event bool
	// Blocking has Enqueue wait for the command and return its error.
	Blocking bool
	// Awaited, with Event, says that the caller will wait for the command at once.
	Awaited bool
	// Timed, with Event, gives the event its Times on any queue.
	Timed bool
}

var spareCommands = sync.Pool{New: func() any { return new(Command) }}

func (q *Queue) newCommand(op device.Op) *Command {
	c := spareCommands.Get().(*Command)
	c.queue, c.work.Op = q, op
	return c
}

// Marker makes a command that does nothing. Without a wait list it follows all
// earlier commands.
func (q *Queue) Marker() *Command {
	c := q.newCommand(device.OpMarker)
	c.waitsForAll = true
	return c
}

// Barrier makes a marker that all later commands follow.
func (q *Queue) Barrier() *Command {
	c := q.Marker()
	c.barrier = true
	return c
}

// After has the command wait for an event of its context, whatever its wait list.
func (c *Command) After(e *Event) { c.after = append(c.after, e) }

// Follow orders the command after an event of its context, which may be nil or have failed.
func (c *Command) Follow(e *Event) {
	if e != nil && !e.ended() {
		c.follows = append(c.follows, e)
	}
}

// OnRelease sets a function to run once the command has ended, failed or been discarded.
func (c *Command) OnRelease(f func()) { c.onRelease = f }

// HasUnknownPointers says that the command may use any memory that has an address.
func (c *Command) HasUnknownPointers() { c.unknownPointers = true }

// Enqueue hands the command to its queue. The event is nil unless it was asked
// for; a blocking command that failed returns both its event and its error.
func (c *Command) Enqueue(s Submission) (*Event, error) {
	if c.captured != nil {
		return c.enqueueCaptured(s)
	}
	q := c.queue
	if err := q.checkWaitList(s.After); err != nil {
		c.Discard()
		return nil, err
	}
	// This is not done earlier, since a recorded launch may use what was allocated later.
	if c.indirect && q.context.hasSeveralDomains() {
		useAllAddressable(c)
	}
	ran, fault := c.runInline(&s)
	if ran && fault == nil {
		return c.completeInline(&s), nil
	}
	var event *Event
	if s.Event || s.Blocking {
		event = newCommandEvent(c)
	}
	farAhead := q.scheduler.enqueue(c, event, &s, fault)
	if farAhead {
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
	if c.snapshot != nil {
		c.snapshot.release()
	}
	if c.onRelease != nil {
		c.onRelease()
	}
	c.recycle()
}

// discardIf returns the command, or discards it and returns the error that making it met.
func (c *Command) discardIf(err error) (*Command, error) {
	if err != nil {
		c.Discard()
		return nil, err
	}
	return c, nil
}

func (c *Command) recycle() {
	clear(c.uses)
	clear(c.work.After)
	uses, fences, bytes := c.uses[:0], c.work.After[:0], c.bytes[:0]
	*c = Command{}
	c.uses, c.work.After, c.bytes = uses, fences, bytes
	spareCommands.Put(c)
}

// access is what a command does to a range of memory.
type access uint8

const (
	reads  access = 1 << iota // needs the present content
	writes                    // leaves the other domains' copies stale
)

// use is a range of a memory object that a command reads or writes in a domain.
type use struct {
	mem          *Mem
	offset, size uint64 // within mem
	domain       int
	argument     int // the index of a kernel argument, or -1
	access       access
}

type useList []use

// ArgumentBytes implements device.ArgumentMemory.
func (l *useList) ArgumentBytes(index int) uint64 {
	for _, u := range *l {
		if u.argument == index {
			return u.size
		}
	}
	return 0
}

// use adds a range to the command, and returns the object's address in the range's domain.
func (c *Command) use(u use) (uint64, error) {
	m := u.mem
	if m.context != c.queue.context {
		return 0, fmt.Errorf("%w: a memory object and the queue", ErrContext)
	}
	wanted := u.domain
	u.domain = m.storage.domainFor(wanted)
	if u.argument >= 0 && u.domain == hostDomain && wanted != hostDomain {
		return 0, fmt.Errorf("%w: the memory is on another device, which this one cannot reach", ErrUnsupported)
	}
	if !m.tryRetain() {
		return 0, ErrReleased
	}
	address, err := m.storage.allocateFor(u.domain, u.size)
	if err != nil {
		m.release()
		return 0, err
	}
	c.uses = append(c.uses, u)
	if m.storage.written != nil {
		markWritten(u, c.queue.device)
	}
	return address + m.offset, nil
}

// mayUse reports whether the command could touch the memory, which has an address.
func (c *Command) mayUse(m *Mem) bool {
	if c.snapshot != nil && slices.ContainsFunc(c.snapshot.all, func(s *step) bool { return s.mayUse(m) }) {
		return true
	}
	return c.indirect || c.unknownPointers || slices.ContainsFunc(c.uses, func(u use) bool { return u.mem.storage == m.storage })
}
