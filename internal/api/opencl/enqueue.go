package opencl

import (
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

const nonBlocking boolean = cl.False

// A preparer checks a command's own arguments and makes the command. The calls that
// enqueue and those that record into a command buffer share them.
type preparer func(*queue) (*core.Command, error)

// enqueue does what all clEnqueue calls share: the queue, the wait list and the event.
func (id queueID) enqueue(kind cl.Enum, blocking boolean, order ordering, prepare preparer) error {
	q, err := id.get()
	if err != nil {
		return err
	}
	var few [8]*core.Event
	after, err := q.context.waitList(few[:0], order.wait)
	if err != nil {
		return err
	}
	command, err := prepare(q)
	if err != nil {
		return err
	}
	inner, err := command.Enqueue(core.Submission{After: after, Event: order.event != nil, Blocking: blocking != 0})
	if err != nil || inner == nil {
		return err
	}
	return q.returnEvent(inner, kind, order.event)
}

func (q *queue) returnEvent(inner *core.Event, kind cl.Enum, to *eventID) error {
	q.retainInternal()
	e := q.newEvent()
	e.core, e.kind = inner, kind
	if err := e.publish(e); err != nil {
		*to = 0
		return err
	}
	*to = eventID(e.handle)
	return nil
}

// waitList appends the events of a command's wait list.
func (c *context) waitList(after []*core.Event, wait list[eventID]) ([]*core.Event, error) {
	if !wait.consistent() {
		return nil, inconsistent(cl.InvalidEventWaitList, "event_wait_list")
	}
	return c.events(after, wait, cl.InvalidEventWaitList)
}

func (c *context) events(after []*core.Event, ids list[eventID], invalid cl.Code) ([]*core.Event, error) {
	for _, id := range ids.items() {
		e, err := lookup[*event](uintptr(id), invalid)
		if err != nil {
			return nil, err
		}
		if err := c.owns(e.context, "an event of the list"); err != nil {
			return nil, err
		}
		after = append(after, e.core)
	}
	return after, nil
}

func (q *queue) marker() (*core.Command, error)  { return q.core.Marker(), nil }
func (q *queue) barrier() (*core.Command, error) { return q.core.Barrier(), nil }

// noOp is a command without effect. Unlike a marker it waits for no more than its wait list.
func (q *queue) noOp() (*core.Command, error) { return q.core.Migrate(nil, false, false) }

func clEnqueueMarkerWithWaitList(commandQueue queueID, events ordering) error {
	return commandQueue.enqueue(cl.CommandMarker, nonBlocking, events, (*queue).marker)
}

func clEnqueueBarrierWithWaitList(commandQueue queueID, events ordering) error {
	return commandQueue.enqueue(cl.CommandBarrier, nonBlocking, events, (*queue).barrier)
}

func clEnqueueMarker(commandQueue queueID, event *eventID) error {
	return commandQueue.enqueue(cl.CommandMarker, nonBlocking, ordering{event: event}, func(q *queue) (*core.Command, error) {
		if event == nil {
			return nil, isNull("event")
		}
		return q.marker()
	})
}

func clEnqueueBarrier(commandQueue queueID) error {
	return clEnqueueBarrierWithWaitList(commandQueue, ordering{})
}

func clEnqueueWaitForEvents(commandQueue queueID, eventList list[eventID]) error {
	q, err := commandQueue.get()
	if err != nil {
		return err
	}
	if eventList.empty() {
		return emptyList("event_list")
	}
	if _, err := q.context.events(nil, eventList, cl.InvalidEvent); err != nil {
		return err
	}
	return clEnqueueBarrierWithWaitList(commandQueue, ordering{wait: eventList})
}
