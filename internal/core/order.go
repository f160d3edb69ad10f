package core

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/device"
)

// How a queue orders its commands, and shares them among its streams. All of it needs scheduler.mu.
//
// Commands on one stream need no dependency on each other. So a queue with one stream only has to
// track the commands that a later one could overtake: those that are parked or run on the host.

// addImpliedDependencies orders a new command after those that its queue puts before it.
func (q *Queue) addImpliedDependencies(n *node) {
	if n.waitsForAll && len(n.dependencies) == 0 {
		for _, e := range q.held {
			n.follow(e)
		}
		clear(q.held) // whatever must follow them can now follow this command
		q.held = q.held[:0]
		if q.usesSeveralStreams() {
			n.followStreams(q)
		}
	}
	n.follow(q.barrier)
	if n.barrier && q.usesSeveralStreams() {
		q.barrier = n.ensureEvent()
	}
	q.dropPassedGate()
	n.follow(q.gate)
}

// hold records a command that later ones cannot yet follow on the executor.
func (q *Queue) hold(e *Event, barrier bool) {
	if barrier || !q.options.OutOfOrder {
		q.gate = e // it follows the previous gate
		return
	}
	if len(q.held) == cap(q.held) {
		q.dropSubmitted()
		q.held = slices.Grow(q.held, len(q.held)+1)
	}
	q.held = append(q.held, e)
}

// isBlocked reports whether any command is parked or runs on the host.
func (q *Queue) isBlocked() bool {
	q.dropPassedGate()
	q.dropSubmitted()
	return q.gate != nil || len(q.held) > 0
}

func (q *Queue) dropPassedGate() {
	if q.gate != nil && q.gate.canPrecede(q.device) {
		q.gate = nil
	}
}

func (q *Queue) dropSubmitted() {
	if len(q.held) > 0 {
		q.held = slices.DeleteFunc(q.held, func(e *Event) bool { return e.canPrecede(q.device) })
	}
}

func (q *Queue) usesSeveralStreams() bool { return q.options.OutOfOrder && q.maxStreams > 1 }

// streamFor continues a stream whose last command this one waits for anyway. Failing that it takes
// an idle stream, a new one, or the one with the fewest commands.
//
// The command may come to stand behind one that it does not depend on, which OpenCL allows. That
// cannot deadlock: a submitted command waits only for commands that were submitted before it.
func (q *Queue) streamFor(n *node) *stream {
	if !q.usesSeveralStreams() {
		return &q.first
	}
	for _, d := range n.dependencies {
		if e := d.event; e.queue == q && e.ticket != 0 && e.ticket == e.stream.last {
			return e.stream
		}
	}
	shortest, fewest := &q.first, ^device.Ticket(0)
	for _, s := range q.streams {
		if s.head == nil {
			return s
		}
		running := s.last - s.executor.Ended()
		if running == 0 {
			return s
		}
		if running < fewest {
			shortest, fewest = s, running
		}
	}
	if len(q.streams) < q.maxStreams {
		if executor, err := q.device.NewExecutor(q.sharedExecutorOptions()); err == nil {
			shortest = &stream{queue: q, executor: executor}
			q.streams = append(q.streams, shortest)
		}
	}
	return shortest
}

// appendGoals appends the latest ticket of each stream that has commands.
func (q *Queue) appendGoals(goals []goal) []goal {
	for _, s := range q.streams {
		if s.head != nil {
			goals = append(goals, goal{s, s.last})
		}
	}
	return goals
}

// watchAll has every submitted command retired as soon as it ends.
func (q *Queue) watchAll() {
	for _, s := range q.streams {
		s.watch(s.last)
	}
}
