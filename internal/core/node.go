package core

import "github.com/heddle-cl/heddle/internal/device"

// A node is an enqueued command's place in the graph. The scheduler's lock guards it.
type node struct {
	*Command
	dependencies []dependency
	resolved     int  // how many of the dependencies no longer keep it from being submitted
	placed       bool // its memory is in the right domains, or on the way there
	event        *Event
	stream       *stream // nil until it is submitted
	ticket       device.Ticket
	err          error
	next         *node // on its stream, or among the scheduler's spare nodes
}

type dependency struct {
	event *Event
	// orderOnly says that the event's failure is not the command's.
	orderOnly bool
}

// dependOn has the node wait for an event, and fail if that fails.
func (n *node) dependOn(e *Event) {
	n.dependencies = append(n.dependencies, dependency{event: e})
}

// follow orders the node after an event, which may be nil.
func (n *node) follow(e *Event) {
	if e != nil && !e.ended() {
		n.dependencies = append(n.dependencies, dependency{event: e, orderOnly: true})
	}
}

// followStreams orders the node after all that its queue has submitted.
func (n *node) followStreams(q *Queue) {
	for _, s := range q.streams {
		if s.head != nil {
			n.follow(s.tail.ensureEvent())
		}
	}
}

func (n *node) inheritFailure(d dependency) {
	if d.event.err != nil && !d.orderOnly {
		n.fail(ErrDependency)
	}
}

// fail keeps the first error.
func (n *node) fail(err error) {
	if n.err == nil {
		n.err = err
	}
}

// ensureEvent gives an event to a command that the application enqueued without one.
func (n *node) ensureEvent() *Event {
	if n.event == nil {
		n.event = newCommandEvent(n.Command)
		n.event.stream, n.event.ticket = n.stream, n.ticket
	}
	return n.event
}

// maxSpareNodes bounds what a context keeps after a burst of commands.
const maxSpareNodes = 4096

// nodePool recycles nodes, which spares each enqueue an allocation.
type nodePool struct {
	spare *node
	count int
}

func (p *nodePool) get(c *Command) *node {
	n := p.spare
	if n == nil {
		return &node{Command: c}
	}
	p.spare, p.count = n.next, p.count-1
	n.Command, n.next = c, nil
	return n
}

// put recycles a node and its command.
func (p *nodePool) put(n *node) {
	n.recycle()
	if p.count == maxSpareNodes {
		return
	}
	clear(n.dependencies)
	*n = node{dependencies: n.dependencies[:0], next: p.spare}
	p.spare, p.count = n, p.count+1
}
