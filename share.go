package heddle

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/device"
)

// OpenShared opens a queue on each of the devices, which may repeat. Each queue's kernels take the
// buffers and images of all, and the data moves between the devices as it is needed.
//
// Commands that use the same buffer run in the order of their calls, whatever their queues, unless
// both only read it; see [ReadOnly]. Other commands of different queues run side by side.
// After a fault, the next wait on each of the queues returns it.
func OpenShared(devices ...Device) ([]*Queue, error) {
	var members []device.Device
	for _, d := range devices {
		if d.device == nil {
			return nil, fmt.Errorf("%w: a Device must come from Devices", ErrNoDevice)
		}
		members = append(members, d.device)
	}
	if members == nil {
		return nil, fmt.Errorf("%w: none was given", ErrNoDevice)
	}
	context, err := core.NewContext(members, nil)
	if err != nil {
		return nil, err
	}
	defer context.Release()
	g := new(group)
	var queues []*Queue
	for _, d := range devices {
		queue, err := context.NewQueue(d.device, core.QueueOptions{})
		if err != nil {
			for _, q := range queues {
				q.Close()
			}
			return nil, err
		}
		q := &Queue{device: d, queue: queue, group: g, resources: map[resource]struct{}{}}
		queue.OnFault = q.noteFault
		queues, g.queues = append(queues, q), append(g.queues, q)
	}
	return queues, nil
}

// A group is the queues that were opened together. Its locks are taken in the order of their fields.
type group struct {
	queues []*Queue
	// mu is held for reading while a call uses the core's objects, and for writing to release one.
	mu sync.RWMutex
	// order guards the histories of the group's buffers.
	order sync.Mutex
	// faulted says that one of the queues has had a fault.
	faulted atomic.Bool
}

// history holds the commands that the next one to use a buffer may have to follow.
type history struct {
	writer *core.Event
	// readers holds each queue's latest since the writer. A queue runs in order, so it stands for the others.
	readers map[*Queue]*core.Event
}

// use is what a command does with a buffer.
type use struct {
	*history
	writes bool
}

// enqueueInOrder puts a command behind those of other queues that conflict with it.
func (q *Queue) enqueueInOrder(command *core.Command, how core.Submission, uses []use) (*core.Event, error) {
	if len(q.group.queues) == 1 || len(uses) == 0 {
		return command.Enqueue(how)
	}
	q.group.order.Lock()
	defer q.group.order.Unlock()
	follow := func(e *core.Event) {
		if e != nil && e.Queue() != q.queue {
			command.Follow(q.group.endOf(e))
		}
	}
	for _, u := range uses {
		follow(u.writer)
		if u.writes {
			for _, reader := range u.readers {
				follow(reader)
			}
		}
	}
	how.Event = true
	event, err := command.Enqueue(how)
	if err != nil {
		return nil, err
	}
	for _, u := range uses {
		u.record(q, event)
	}
	return event, nil
}

// endOf returns an event that ends with another queue's. A device skips whatever waits for a command
// that it has skipped. So after a fault the host does the waiting, or a queue that has gone on could
// still lose commands to one that has not.
func (g *group) endOf(e *core.Event) *core.Event {
	if !g.faulted.Load() {
		return e
	}
	end := e.Context().NewUserEvent()
	e.OnStatus(core.Complete, func(error) { _ = end.Resolve(nil) }) // Nothing else resolves it.
	return end
}

func (u use) record(q *Queue, event *core.Event) {
	switch {
	case u.writes:
		u.writer = event
		clear(u.readers)
	case u.readers == nil:
		u.readers = map[*Queue]*core.Event{q: event}
	default:
		u.readers[q] = event
	}
}
